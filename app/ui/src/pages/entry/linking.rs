//! Proving that an account is one's own, before a new sign-in is linked to it.

use knotwork_model::accounts::sso::{PasswordProof, PendingChoice, PendingLink, SignInProvider};
use knotwork_model::endpoints::{CancelLink, ConfirmLink, GetPendingLink, ProveLink};
use knotwork_model::error::Code;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Card, ReturnedError, ServiceIcon};
use crate::components::{Field, Form, Remote, Toasts};
use crate::{api, browser, language};

#[component]
pub fn LinkAccountPage() -> impl IntoView {
    let pending = Remote::new(|| async { Ok(api::call(GetPendingLink).await) });
    let cancel = |_| {
        spawn_local(async {
            _ = api::call(CancelLink).await;
            browser::load_page("/login");
        })
    };
    view! {
        <Card title=tr!(access.link.title)>
            {pending.view(|pending| match pending {
                Ok(pending) => view! { <Proofs pending /> }.into_any(),
                Err(refusal) => {
                    let is_gone = refusal.error.code == Code::Unauthorized;
                    let refusal = if is_gone { language::translate(Code::OidcLinkExpired.into()) } else { refusal };
                    view! { <p class="notice" role="alert">{refusal.to_string()}</p> }.into_any()
                }
            })}
            <button class="text-button" on:click=cancel>{tr!(access.back)}</button>
        </Card>
    }
}

#[component]
fn Proofs(pending: PendingLink) -> impl IntoView {
    let PendingLink { pending_id, email, provider_display_name, methods } = pending;
    let (toasts, id, password) = (Toasts::get(), StoredValue::new(pending_id), RwSignal::default());
    let submit = move || async move {
        let proof =
            PasswordProof { password: password.get_untracked(), pending_id: id.get_value() };
        browser::load_page(&api::send(ConfirmLink, proof).await?.next);
        Ok(())
    };
    let witness = move |SignInProvider { id: provider_id, display_name, icon }| {
        let prove = move |_| {
            spawn_local(async move {
                match api::send(
                    ProveLink { provider_id },
                    PendingChoice { pending_id: id.get_value() },
                )
                .await
                {
                    Ok(navigation) => browser::load_page(&navigation.url),
                    Err(refusal) => toasts.error(refusal.to_string()),
                }
            })
        };
        view! {
            <button class="button" on:click=prove>
                <ServiceIcon icon />
                {tr!(access.link.confirm_with, name = display_name)}
            </button>
        }
    };
    let name = provider_display_name.unwrap_or_else(|| tr!(access.link.unnamed).to_owned());
    view! {
        <p>{tr!(access.link.why, email, name)}</p>
        <ReturnedError name="error" />
        {methods.password.then(|| view! {
            <Form action=tr!(access.link.confirm) submit>
                <Field label=tr!(app.password) kind="password" autocomplete="current-password" value=password />
            </Form>
        })}
        {methods.providers.into_iter().map(witness).collect_view()}
    }
}
