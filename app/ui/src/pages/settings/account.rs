//! A person's name, appearance and password.

use knotwork_model::accounts::{PasswordChange, ProfileChange};
use knotwork_model::endpoints::{ChangePassword, ChangeProfile};
use leptos::prelude::*;

use crate::components::{Field, Form, Select, Toggle};
use crate::pages::Section;
use crate::workspace::Workspace;
use crate::{api, browser};

#[component]
pub fn Account() -> impl IntoView {
    let workspace = Workspace::get();
    let user = workspace.user.get_untracked();
    let (name, handle) = (RwSignal::new(user.display_name), RwSignal::new(user.handle));
    let save = move |change| async move {
        api::send(ChangeProfile, change).await.map(|user| workspace.user.set(user))
    };
    let submit = move || async move {
        let handle = Some(handle.get_untracked())
            .filter(|handle| *handle != workspace.user.read_untracked().handle);
        save(ProfileChange {
            handle,
            display_name: Some(name.get_untracked()),
            auto_versions: None,
        })
        .await?;
        workspace.toasts.say(tr!(manage.saved));
        Ok(())
    };
    let set_versions = move |on| {
        workspace
            .perform(save(ProfileChange { auto_versions: Some(on), ..ProfileChange::default() }))
    };

    let theme = RwSignal::new(String::new());
    Effect::new(move || theme.set(browser::recall("theme").unwrap_or_default()));
    let themes = [
        ("", tr!(manage.account.system)),
        ("light", tr!(manage.account.light)),
        ("dark", tr!(manage.account.dark)),
    ];
    let set_theme = move |choice: String| {
        browser::remember("theme", &choice);
        apply_theme(&choice);
        theme.set(choice);
    };
    view! {
        <Section title=tr!(manage.account.profile)>
            <p class="muted">{tr!(manage.account.signed_in_as, email = user.email)}</p>
            <Form action=tr!(manage.save) submit>
                <Field label=tr!(app.name) value=name />
                <Field label=tr!(manage.account.handle) hint=tr!(manage.account.handle_hint) value=handle />
            </Form>
        </Section>
        <Section title=tr!(manage.account.preferences)>
            <div class="toggle">
                {tr!(manage.account.theme)}
                <Select
                    label=tr!(manage.account.theme)
                    options=themes.map(|(value, label)| (value.to_owned(), label.to_owned())).to_vec()
                    value=theme
                    on_change=set_theme
                />
            </div>
            <Toggle
                label=tr!(manage.account.auto_versions)
                hint=tr!(manage.account.auto_versions_hint)
                checked=Signal::derive(move || workspace.user.read().auto_versions)
                on_change=set_versions
            />
        </Section>
    }
}

#[component]
pub fn Password() -> impl IntoView {
    let toasts = Workspace::get().toasts;
    let [current, new] = [(); 2].map(|()| RwSignal::<String>::default());
    let submit = move || async move {
        let change = PasswordChange {
            current_password: current.get_untracked(),
            new_password: new.get_untracked(),
        };
        api::send(ChangePassword, change).await?;
        current.try_set(String::new());
        new.try_set(String::new());
        toasts.say(tr!(manage.login.changed));
        Ok(())
    };
    view! {
        <Section title=tr!(app.password) hint=tr!(manage.login.hint)>
            <Form action=tr!(manage.login.change) submit>
                <Field label=tr!(manage.login.current) kind="password" autocomplete="current-password" value=current />
                <Field label=tr!(manage.login.new) kind="password" autocomplete="new-password" hint=tr!(app.password_hint) value=new />
            </Form>
        </Section>
    }
}

/// `light`, `dark`, or anything else to follow the system.
pub fn apply_theme(theme: &str) {
    document().document_element().map(|root| root.set_attribute("data-theme", theme));
}
