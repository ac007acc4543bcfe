//! A person's name and preferences.

use std::collections::BTreeSet;

use js_sys::{Intl, Reflect};
use knotwork_model::accounts::ProfileChange;
use knotwork_model::endpoints::ChangeProfile;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::components::{Field, Form, Select, Toggle};
use crate::language::LanguageSelect;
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
            ..ProfileChange::default()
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
    let zone = Memo::new(move |_| workspace.user.read().time_zone.clone());
    let zones = RwSignal::new(Vec::new());
    Effect::new(move || {
        let known = Intl::supported_values_of(Intl::SupportedValuesKey::TimeZone)
            .into_iter()
            .filter_map(|name| name.as_string());
        let all = BTreeSet::from_iter(known.chain(zone.get()));
        zones.set(
            all.into_iter().map(|name| (Some(name.clone()), name.replace('_', " "))).collect(),
        );
    });
    let set_zone = move |zone| {
        workspace.perform(save(ProfileChange { time_zone: Some(zone), ..ProfileChange::default() }))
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
                    options=themes.map(|(value, label)| (value.to_owned(), label))
                    value=theme
                    on_change=set_theme
                />
            </div>
            <div class="toggle">{tr!(app.language_label)} <LanguageSelect /></div>
            <div class="toggle">
                {tr!(access.time_zone)}
                {move || view! { <Select label=tr!(access.time_zone) options=zones.get() value=zone on_change=set_zone /> }}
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

/// Applies this browser's theme, and gives the account its time zone if it has none yet.
pub fn adopt_preferences() {
    let user = Workspace::get().user;
    Effect::new(move || {
        browser::recall("theme").inspect(|theme| apply_theme(theme));
        if user.read_untracked().time_zone.is_none() {
            let change =
                ProfileChange { time_zone: Some(browser_time_zone()), ..ProfileChange::default() };
            spawn_local(async move {
                _ = api::send(ChangeProfile, change).await.map(|saved| user.set(saved))
            });
        }
    });
}

fn browser_time_zone() -> Option<String> {
    Reflect::get(&Intl::DateTimeFormat::default().resolved_options(), &"timeZone".into())
        .ok()?
        .as_string()
}

/// `light`, `dark`, or anything else to follow the system.
fn apply_theme(theme: &str) {
    document().document_element().map(|root| root.set_attribute("data-theme", theme));
}
