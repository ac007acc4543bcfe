//! How long versions and deleted notes are kept.

use knotwork_model::endpoints::*;
use knotwork_model::trash::TrashSettings;
use knotwork_model::versions::{VersionSettings, VersionSettingsChange};
use leptos::prelude::*;

use super::whole_number;
use crate::api;
use crate::components::{Field, Form, Remote, Toasts, Toggle};
use crate::pages::Section;

#[component]
pub fn Versions() -> impl IntoView {
    let (toasts, settings) = (Toasts::get(), Remote::new(|| api::call(GetVersionSettings)));
    let form = move |settings: VersionSettings| {
        let is_on = RwSignal::new(settings.auto_versions_enabled);
        let [wait, keep_all, keep_daily] =
            [settings.auto_wait_minutes, settings.keep_all_days, settings.daily_until_days]
                .map(|number| RwSignal::new(number.to_string()));
        let submit = move || async move {
            let change = VersionSettingsChange {
                auto_versions_enabled: Some(is_on.get_untracked()),
                auto_wait_minutes: whole_number(wait)?,
                keep_all_days: whole_number(keep_all)?,
                daily_until_days: whole_number(keep_daily)?,
            };
            api::send(ChangeVersionSettings, change).await.map(|_| toasts.say(tr!(manage.saved)))
        };
        view! {
            <Form action=tr!(manage.save) submit>
                <Toggle label=tr!(manage.account.auto_versions) checked=is_on on_change=move |on| is_on.set(on) />
                <Field label=tr!(manage.retention.wait) kind="number" value=wait />
                <Field label=tr!(manage.retention.keep_all) kind="number" value=keep_all />
                <Field label=tr!(manage.retention.keep_daily) hint=tr!(manage.retention.keep_weekly) kind="number" value=keep_daily />
            </Form>
        }
    };
    view! {
        <Section title=tr!(manage.retention.versions) hint=tr!(manage.retention.versions_hint)>{settings.view(form)}</Section>
    }
}

#[component]
pub fn Trash() -> impl IntoView {
    let (toasts, settings) = (Toasts::get(), Remote::new(|| api::call(GetTrashSettings)));
    let form = move |settings: TrashSettings| {
        let days =
            RwSignal::new(settings.retention_days.map(|days| days.to_string()).unwrap_or_default());
        let submit = move || async move {
            let change = TrashSettings { retention_days: whole_number(days)? };
            api::send(ChangeTrashSettings, change).await.map(|_| toasts.say(tr!(manage.saved)))
        };
        view! {
            <Form action=tr!(manage.save) submit>
                <Field label=tr!(manage.retention.trash_days) hint=tr!(manage.retention.trash_forever) kind="number" optional=true value=days />
            </Form>
        }
    };
    view! {
        <Section title=tr!(manage.trash.title) hint=tr!(manage.retention.trash_hint)>{settings.view(form)}</Section>
    }
}
