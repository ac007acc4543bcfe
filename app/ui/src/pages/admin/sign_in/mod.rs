//! The ways into the site.

mod editor;
mod services;

use knotwork_model::accounts::{AuthSettings, AuthSettingsChange};
use knotwork_model::endpoints::{ChangeAuthSettings, GetAuthSettings};
use leptos::prelude::*;

use super::parts::as_stored;
use crate::api;
use crate::components::{Confirm, Remote, Toggle};
use crate::pages::Section;
use crate::workspace::Workspace;

#[component]
pub fn SignIn() -> impl IntoView {
    let (workspace, settings) = (Workspace::get(), Remote::new(|| api::call(GetAuthSettings)));
    let save = move |registration_enabled, password_login_enabled| {
        settings.change(api::send(
            ChangeAuthSettings,
            AuthSettingsChange { registration_enabled, password_login_enabled },
        ))
    };
    let is_confirming = RwSignal::new(false);
    let on_close = move || {
        is_confirming.set(false);
        workspace.changed.notify();
    };
    let set_passwords = move |is_on| match is_on {
        true => workspace.perform(save(None, Some(true))),
        false => {
            settings.reload();
            is_confirming.set(true);
        }
    };
    let switches = move |current: AuthSettings| {
        view! {
            <Toggle
                label=tr!(access.passwords.allow)
                hint=tr!(access.passwords.hint)
                checked=as_stored(current.password_login_enabled)
                on_change=set_passwords
            />
            {current.password_login_forced.then(|| view! { <p class="notice">{tr!(access.passwords.forced)}</p> })}
            <Toggle
                label=tr!(manage.registration.open)
                hint=tr!(manage.registration.hint)
                checked=as_stored(current.registration_enabled)
                on_change=move |is_on| workspace.perform(save(Some(is_on), None))
            />
        }
    };
    let stranded = move || {
        settings.get().map(|current| {
            tr!(access.passwords.stranded, number = current.password_login_impact.users_without_sso)
        })
    };
    view! {
        <Section title=tr!(access.passwords.title)>{settings.view(switches)}</Section>
        <services::Services />
        <Show when=move || is_confirming.get()>
            <Confirm title=tr!(access.passwords.confirm) action=tr!(access.turn_off) submit=move || save(None, Some(false)) on_close>
                <p>{stranded}</p>
            </Confirm>
        </Show>
    }
}
