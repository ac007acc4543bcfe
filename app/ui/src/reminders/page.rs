//! The reminders that are due, and those to come.

use icondata_lu::{LuAlarmClock, LuBell, LuBellRing, LuPencil};
use knotwork_model::endpoints::{DismissReminder, SnoozeReminder};
use knotwork_model::reminders::{Reminder, Snooze};
use knotwork_model::time::{DAY, HOUR, MINUTE};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::dialog::repeat_name;
use super::{Reminders, notification, path, subject};
use crate::components::{Empty, Icon, IconButton, MenuItem, Menus, When};
use crate::organize::{Actions, Ask};
use crate::pages::{Page, Section};
use crate::workspace::Workspace;
use crate::{api, browser};

#[component]
pub fn RemindersPage() -> impl IntoView {
    let Reminders { list, due } = Reminders::get();
    // Titles may have changed since the list was loaded.
    list.reload();
    let may_ask = RwSignal::new(notification::is_undecided());
    let ask = move |_| {
        spawn_local(async move {
            notification::ask_permission().await;
            may_ask.try_set(notification::is_undecided());
        })
    };
    let part = |title, reminders: Vec<Reminder>, is_due| {
        (!reminders.is_empty()).then(|| {
            let rows = reminders.into_iter().map(move |reminder| view! { <Row reminder is_due /> });
            view! { <Section title><ul class="list">{rows.collect_view()}</ul></Section> }
        })
    };
    let contents = move |all: Vec<Reminder>| {
        if all.is_empty() {
            return view! { <Empty icon=LuBell text=tr!(threads.reminders.none) /> }.into_any();
        }
        let later =
            move || all.iter().filter(|reminder| !due.read().contains(reminder)).cloned().collect();
        view! {
            {move || part(tr!(threads.reminders.due), due.get(), true)}
            {move || part(tr!(threads.reminders.later), later(), false)}
        }
        .into_any()
    };
    view! {
        <Page title=tr!(threads.reminders.title)>
            {list.view(contents)}
            <Show when=move || may_ask.get()>
                <div class="row spread">
                    <p class="muted">{tr!(threads.reminders.notify_hint)}</p>
                    <button class="button" on:click=ask>{tr!(threads.reminders.notify)}</button>
                </div>
            </Show>
        </Page>
    }
}

#[component]
fn Row(reminder: Reminder, is_due: bool) -> impl IntoView {
    let (workspace, actions, menus) = (Workspace::get(), Actions::get(), Menus::get());
    let (list, id) = (Reminders::get().list, subject(&reminder));
    let snooze = move |(span, label)| {
        MenuItem::new(LuAlarmClock, label, move || {
            let snooze = Snooze { until: browser::now() + span };
            workspace.perform(list.change(api::send(SnoozeReminder { id }, snooze)));
        })
    };
    let offer_snoozes = move |event| {
        let spans = [
            (10 * MINUTE, tr!(threads.reminders.ten_minutes)),
            (HOUR, tr!(threads.reminders.hour)),
            (DAY, tr!(threads.reminders.day)),
            (7 * DAY, tr!(threads.reminders.week)),
        ];
        menus.open(&event, spans.map(snooze).into());
    };
    let dismiss = move |_| workspace.perform(list.change(api::call(DismissReminder { id })));
    let controls = match is_due {
        true => view! {
            <IconButton icon=LuAlarmClock label=tr!(threads.reminders.snooze) on_click=offer_snoozes />
            <button class="button small" on:click=dismiss>{tr!(threads.reminders.dismiss)}</button>
        }
        .into_any(),
        false => view! { <IconButton icon=LuPencil label=tr!(threads.reminders.change) on_click=move |_| actions.ask(Ask::Reminder(id)) /> }.into_any(),
    };
    let repeat = reminder.rule.repeat.flatten().and_then(repeat_name);
    view! {
        <li class="list-row">
            <Icon icon=if is_due { LuBellRing } else { LuBell } />
            <span class="grow">
                <a href=path(&reminder) dir="auto">{reminder.title.clone()}</a>
                <small><When at=reminder.due_at /> {repeat.map(|name| format!(" · {name}"))}</small>
            </span>
            {controls}
        </li>
    }
}
