//! Setting a new password: with a reset link, or in place of a temporary one.

use knotwork_model::accounts::{LinkToken, PasswordChange, PasswordReset};
use knotwork_model::endpoints::{ChangePassword, InspectReset, ResetPassword};
use leptos::prelude::*;

use super::{Card, next_page};
use crate::components::{Field, Form, Remote};
use crate::{api, browser};

#[component]
pub fn ResetPasswordPage() -> impl IntoView {
    // The token is in the fragment, which the server never sees.
    let token = || browser::fragment_value("token").unwrap_or_default();
    let link = Remote::new(move || async move {
        Ok(api::send(InspectReset, LinkToken { token: token() }).await)
    });
    let password = RwSignal::default();
    let submit = move || async move {
        api::send(
            ResetPassword,
            PasswordReset { token: token(), new_password: password.get_untracked() },
        )
        .await?;
        browser::load_page("/");
        Ok(())
    };
    view! {
        <Card title=tr!(access.reset.title)>
            {link.view(move |link| match link {
                Err(refusal) => view! { <p class="notice" role="alert">{refusal.to_string()}</p> }.into_any(),
                Ok(link) => view! {
                    <p class="muted">{tr!(access.reset.whose, email = link.email)}</p>
                    <Form action=tr!(access.set_password) submit>
                        <NewPasswordField value=password />
                    </Form>
                }
                .into_any(),
            })}
            <a href="/login">{tr!(access.back)}</a>
        </Card>
    }
}

#[component]
pub fn ChangePasswordPage() -> impl IntoView {
    let next = next_page();
    view! {
        <Card title=tr!(access.reset.title)>
            <p class="muted">{tr!(access.reset.temporary)}</p>
            <PasswordForm on_change=move || browser::load_page(&next) />
            <a href="/login">{tr!(access.back)}</a>
        </Card>
    }
}

#[component]
pub fn PasswordForm(#[prop(into)] on_change: Callback<()>) -> impl IntoView {
    let [current, new] = [(); 2].map(|()| RwSignal::<String>::default());
    let submit = move || async move {
        let change = PasswordChange {
            current_password: current.get_untracked(),
            new_password: new.get_untracked(),
        };
        api::send(ChangePassword, change).await?;
        current.try_set(String::new());
        new.try_set(String::new());
        on_change.try_run(());
        Ok(())
    };
    view! {
        <Form action=tr!(manage.login.change) submit>
            <Field label=tr!(manage.login.current) kind="password" autocomplete="current-password" value=current />
            <NewPasswordField value=new />
        </Form>
    }
}

#[component]
pub fn NewPasswordField(value: RwSignal<String>) -> impl IntoView {
    view! { <Field label=tr!(manage.login.new) kind="password" autocomplete="new-password" hint=tr!(app.password_hint) value /> }
}
