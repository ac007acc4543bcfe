//! The site's limits, and who changed them.

use std::collections::BTreeMap;

use knotwork_model::endpoints::{ChangeLimits, GetLimits};
use knotwork_model::limits::{Limit, LimitChange, LimitItem, LimitsChange, SiteLimits};
use leptos::prelude::*;

use super::whole_number;
use crate::api;
use crate::components::{Form, Remote, Toasts, When, byte_size};
use crate::pages::Section;

#[component]
pub fn Limits() -> impl IntoView {
    let (toasts, limits) = (Toasts::get(), Remote::new(|| api::call(GetLimits)));
    limits.view(move |SiteLimits { items, machine, changes }| {
        let fields: Vec<_> = items
            .into_iter()
            .map(|item| {
                let stored = item.stored.map(|stored| shown(item.key, stored).to_string());
                (item, RwSignal::new(stored.unwrap_or_default()))
            })
            .collect();
        let rows = fields.iter().map(|(item, typed)| row(item, *typed)).collect_view();
        let submit = move || {
            let set = changed(&fields);
            async move {
                let set = set?;
                if !set.is_empty() {
                    limits.set(api::send(ChangeLimits, LimitsChange { set }).await?);
                }
                toasts.say(tr!(manage.saved));
                Ok(())
            }
        };
        let machine = tr!(
            manage.limits.machine,
            cpus = machine.cpus,
            memory = byte_size(machine.memory_bytes)
        );
        let history = match changes.is_empty() {
            true => view! { <p class="muted">{tr!(manage.limits.no_changes)}</p> }.into_any(),
            false => {
                view! { <ul class="list">{changes.into_iter().map(change_row).collect_view()}</ul> }
                    .into_any()
            }
        };
        view! {
            <Section title=tr!(manage.limits.tab) hint=tr!(manage.limits.hint)>
                <Form class="limits" action=tr!(manage.save) submit>
                    <ul class="list">{rows}</ul>
                    <small>{machine}</small>
                </Form>
            </Section>
            <Section title=tr!(manage.limits.changes)>{history}</Section>
        }
    })
}

fn changed(fields: &[(LimitItem, RwSignal<String>)]) -> api::Result<BTreeMap<Limit, Option<i64>>> {
    let mut set = BTreeMap::new();
    for (item, typed) in fields.iter().filter(|(item, _)| !item.locked) {
        let value = whole_number(*typed)?.map(|number| i64::from(number) * item.key.bounds().step);
        if value != item.stored {
            set.insert(item.key, value);
        }
    }
    Ok(set)
}

/// Each limit is shown in the unit that it steps by: megabytes, seconds or hours.
fn shown(limit: Limit, value: i64) -> i64 {
    value / limit.bounds().step
}

fn row(item: &LimitItem, typed: RwSignal<String>) -> AnyView {
    let (key, bounds) = (item.key, item.key.bounds());
    let (min, max) = (shown(key, bounds.min), shown(key, bounds.max));
    let default = shown(key, item.auto_value.or(bounds.default).unwrap_or(item.value));
    let (hint, value) = match item.locked {
        true => (tr!(manage.limits.locked).to_owned(), shown(key, item.value).to_string()),
        false => (tr!(manage.limits.range, min, max), typed.get_untracked()),
    };
    view! {
        <li>
            <label class="list-row">
                <span class="grow">{name(key)}<small>{hint}</small></span>
                <input
                    type="number"
                    min=min
                    max=max
                    placeholder=default
                    disabled=item.locked
                    prop:value=value
                    on:input=move |event| typed.set(event_target_value(&event))
                />
            </label>
        </li>
    }
    .into_any()
}

fn change_row(change: LimitChange) -> AnyView {
    let [old, new] =
        [change.old_effective, change.new_effective].map(|value| shown(change.key, value));
    let actor = change
        .actor
        .map_or_else(|| tr!(manage.former_account).to_owned(), |actor| actor.display_name);
    view! {
        <li class="list-row">
            <span class="grow">{name(change.key)}<small>{actor} " · " <When at=change.changed_at /></small></span>
            <span>{format!("{old} → {new}")}</span>
        </li>
    }
    .into_any()
}

fn name(limit: Limit) -> &'static str {
    match limit {
        Limit::UploadMaxBytes => tr!(manage.limits.upload_size),
        Limit::NoteMaxBytes => tr!(manage.limits.note_size),
        Limit::ParseWorkers => tr!(manage.limits.workers),
        Limit::NoteCacheMb => tr!(manage.limits.cache),
        Limit::ParseTimeoutMs => tr!(manage.limits.timeout),
        Limit::ParseQueueWaitMs => tr!(manage.limits.queue),
        Limit::RateTokenRead => tr!(manage.limits.token_reads),
        Limit::RateTokenWrite => tr!(manage.limits.token_writes),
        Limit::RateContentRead => tr!(manage.limits.content_reads),
        Limit::RateEdit => tr!(manage.limits.edits),
        Limit::RateSearch => tr!(manage.limits.searches),
        Limit::RateUpload => tr!(manage.limits.uploads),
        Limit::RateAi => tr!(manage.limits.ai),
        Limit::RateTransferExport => tr!(manage.limits.exports),
        Limit::RateTransferWrite => tr!(manage.limits.file_writes),
        Limit::SessionTtlSeconds => tr!(manage.limits.session),
        Limit::ApiTokensPerUser => tr!(manage.limits.tokens),
    }
}
