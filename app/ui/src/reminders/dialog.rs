//! Setting a reminder.

use knotwork_model::endpoints::{RemoveReminder, SetReminder};
use knotwork_model::id::PlaceId;
use knotwork_model::reminders::{Every, MonthlyOn, Repeat, Rule};
use knotwork_model::time::{DAY, MINUTE, Timestamp};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Reminders, notification};
use crate::components::{Choice, Field, FormDialog};
use crate::workspace::Workspace;
use crate::{api, browser};

#[component]
pub fn ReminderDialog(id: PlaceId, on_close: Callback<()>) -> impl IntoView {
    let (workspace, reminders) = (Workspace::get(), Reminders::get());
    let held = untrack(|| reminders.on(id)).map(|reminder| reminder.rule);
    let is_set = held.is_some();
    let Rule { date, time, repeat } =
        held.unwrap_or_else(|| Rule { date: tomorrow(), time: "09:00".into(), repeat: None });
    let (date, time) = (RwSignal::new(date), RwSignal::new(time));
    let repeat = RwSignal::new(repeat.flatten().map(plain));
    let submit = move || {
        spawn_local(notification::ask_permission());
        let repeat = Some(repeat.get_untracked());
        let rule = Rule { date: date.get_untracked(), time: time.get_untracked(), repeat };
        reminders.list.change(api::send(SetReminder { id }, rule))
    };
    let remove = move |_| {
        workspace.perform(reminders.list.change(api::call(RemoveReminder { id })));
        on_close.run(());
    };
    let options = repeats().map(|(repeat, text)| (repeat, text.to_owned())).to_vec();
    let zone = workspace.user.read_untracked().time_zone.clone().unwrap_or_else(|| "UTC".into());
    view! {
        <FormDialog title=tr!(threads.reminders.reminder) submit on_close>
            <div class="row pair">
                <Field label=tr!(threads.reminders.date) kind="date" value=date />
                <Field label=tr!(threads.reminders.time) kind="time" value=time />
            </div>
            <Choice label=tr!(threads.reminders.repeat) options value=repeat />
            <div class="row spread">
                <small>{tr!(threads.reminders.private, zone)}</small>
                {is_set.then(|| view! { <button type="button" class="button small danger" on:click=remove>{tr!(threads.reminders.remove)}</button> })}
            </div>
        </FormDialog>
    }
}

pub(super) fn repeat_name(repeat: Repeat) -> Option<&'static str> {
    repeats().into_iter().find(|(known, _)| *known == Some(plain(repeat))).map(|(_, name)| name)
}

fn repeats() -> [(Option<Repeat>, &'static str); 9] {
    let every = |every, interval, on| Some(Repeat { every, interval, on });
    [
        (None, tr!(threads.reminders.once)),
        (every(Every::Day, None, None), tr!(threads.reminders.daily)),
        (every(Every::Weekday, None, None), tr!(threads.reminders.weekdays)),
        (every(Every::Week, None, None), tr!(threads.reminders.weekly)),
        (every(Every::Week, Some(2), None), tr!(threads.reminders.fortnightly)),
        (every(Every::Month, None, None), tr!(threads.reminders.monthly)),
        (
            every(Every::Month, None, Some(MonthlyOn::Weekday)),
            tr!(threads.reminders.monthly_weekday),
        ),
        (every(Every::Month, None, Some(MonthlyOn::LastDay)), tr!(threads.reminders.month_end)),
        (every(Every::Year, None, None), tr!(threads.reminders.yearly)),
    ]
}

/// The same rule without the parts that only restate a default.
fn plain(repeat: Repeat) -> Repeat {
    let interval = repeat.interval.filter(|&weeks| weeks != 1);
    Repeat { interval, on: repeat.on.filter(|&on| on != MonthlyOn::Day), ..repeat }
}

/// By the browser's calendar.
fn tomorrow() -> String {
    let behind_utc_ms =
        js_sys::Date::new_0().get_timezone_offset() as i64 * MINUTE.as_millis() as i64;
    (Timestamp(browser::now().0 - behind_utc_ms) + DAY).to_string()[..10].to_owned()
}
