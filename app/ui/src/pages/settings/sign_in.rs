//! A person's ways to sign in: their password, and the services that they have linked.

use knotwork_model::accounts::NewPassword;
use knotwork_model::accounts::sso::{Identities, Identity, LinkStart, Linkable};
use knotwork_model::endpoints::{ListIdentities, SetPassword, StartLink, Unlink};
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;

use crate::components::{Form, Remote, When};
use crate::pages::Section;
use crate::pages::entry::{NewPasswordField, PasswordForm, ReturnedError, ServiceIcon};
use crate::workspace::Workspace;
use crate::{api, browser};

#[component]
pub fn SignInMethods() -> impl IntoView {
    let (toasts, methods) = (Workspace::get().toasts, Remote::new(|| api::call(ListIdentities)));
    if use_query_map().read_untracked().get("linked").is_some() {
        Effect::new(move || toasts.say(tr!(access.own.linked)));
    }
    methods.view(move |Identities { identities, linkable, has_password, password_login_enabled }| {
        let password = match (has_password, password_login_enabled) {
            (true, is_accepted) => view! {
                <Section title=tr!(app.password) hint=if is_accepted { tr!(manage.login.hint) } else { tr!(access.own.passwords_off) }>
                    <PasswordForm on_change=move || toasts.say(tr!(manage.login.changed)) />
                </Section>
            }
            .into_any(),
            (false, true) => view! { <AddPassword methods /> }.into_any(),
            (false, false) => ().into_any(),
        };
        let services = (identities.len() + linkable.len() > 0).then(|| view! {
            <Section title=tr!(access.services.title) hint=tr!(access.own.hint)>
                <ReturnedError name="link_error" />
                <ul class="list">
                    {identities.into_iter().map(|identity| linked(identity, methods)).collect_view()}
                    {linkable.into_iter().map(unlinked).collect_view()}
                </ul>
            </Section>
        });
        (password, services)
    })
}

#[component]
fn AddPassword(methods: Remote<Identities>) -> impl IntoView {
    let (toasts, password) = (Workspace::get().toasts, RwSignal::default());
    let submit = move || async move {
        methods
            .change(api::send(SetPassword, NewPassword { new_password: password.get_untracked() }))
            .await?;
        toasts.say(tr!(access.own.password_added));
        Ok(())
    };
    view! {
        <Section title=tr!(app.password) hint=tr!(access.own.no_password)>
            <Form action=tr!(access.set_password) submit>
                <NewPasswordField value=password />
            </Form>
        </Section>
    }
}

fn linked(identity: Identity, methods: Remote<Identities>) -> AnyView {
    let (workspace, id) = (Workspace::get(), identity.id);
    let unlink = move |_| workspace.perform(methods.change(api::call(Unlink { id })));
    let (name, icon, state) = match identity.providers.into_iter().next() {
        Some(service) => (service.display_name, service.icon, tr!(access.own.since)),
        None => (identity.issuer, None, tr!(access.own.service_off)),
    };
    let action = match identity.unlinkable {
        true => {
            view! { <button class="button small" on:click=unlink>{tr!(access.own.unlink)}</button> }
                .into_any()
        }
        false => view! { <span class="badge">{tr!(access.own.only_way)}</span> }.into_any(),
    };
    view! {
        <li class="list-row">
            <ServiceIcon icon />
            <span class="grow">{name}<small>{state} " " <When at=identity.created_at /></small></span>
            {action}
        </li>
    }
    .into_any()
}

fn unlinked(Linkable { provider_id, display_name, icon, .. }: Linkable) -> AnyView {
    let workspace = Workspace::get();
    let link = move |_| {
        workspace.perform(async move {
            browser::load_page(&api::send(StartLink { provider_id }, LinkStart {}).await?.url);
            Ok(())
        })
    };
    view! {
        <li class="list-row">
            <ServiceIcon icon />
            <span class="grow">{display_name}<small>{tr!(access.own.not_linked)}</small></span>
            <button class="button small" on:click=link>{tr!(access.own.link)}</button>
        </li>
    }
    .into_any()
}
