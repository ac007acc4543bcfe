//! A person's reminders, and telling them when one falls due.

mod dialog;
mod notification;
pub mod page;

use icondata_lu::LuBell;
use knotwork_model::endpoints::ListReminders;
use knotwork_model::id::PlaceId;
use knotwork_model::reminders::Reminder;
use leptos::prelude::*;

pub use self::dialog::ReminderDialog;
use crate::components::{Clock, Icon, Remote, When};
use crate::organize::{Actions, Ask};
use crate::workspace::Workspace;
use crate::{api, browser};

/// Holds the reminders that this browser has announced, so that a reload does not repeat them.
const STORAGE_KEY: &str = "reminded";

#[derive(Clone, Copy)]
pub struct Reminders {
    list: Remote<Vec<Reminder>>,
    pub due: Memo<Vec<Reminder>>,
}

impl Reminders {
    pub fn provide() {
        let (list, Clock(now)) = (Remote::<Vec<Reminder>>::unfetched(), expect_context());
        let due = Memo::new(move |_| {
            let reminders = list.get().unwrap_or_default().into_iter();
            reminders.filter(|reminder| reminder.due_at <= now.get()).collect::<Vec<_>>()
        });
        provide_context(Self { list, due });
    }

    /// Keeps the list current, and announces each reminder that falls due.
    pub fn follow(self) {
        let (workspace, actions, Self { list, due }) = (Workspace::get(), Actions::get(), self);
        list.fill_from(move || {
            workspace.reminders_changed.track();
            async { Ok(api::call(ListReminders).await?.reminders) }
        });
        Effect::new(move || {
            let (due, announced) = (due.get(), browser::recall(STORAGE_KEY).unwrap_or_default());
            for reminder in due.iter().filter(|reminder| !announced.contains(&key(reminder))) {
                let path = path(reminder);
                workspace.toasts.say(tr!(threads.reminders.toast, title = reminder.title.clone()));
                notification::show(&reminder.title, &key(reminder), move || actions.go(path));
            }
            if !due.is_empty() {
                browser::remember(STORAGE_KEY, &due.iter().map(key).collect::<String>());
            }
        });
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// The reminder on a note or a thread.
    pub fn on(self, id: PlaceId) -> Option<Reminder> {
        self.list.get()?.into_iter().find(|reminder| subject(reminder) == id)
    }
}

/// Shows when the reminder on a note or thread is due, if there is one, and opens it.
#[component]
pub fn ReminderChip(id: PlaceId) -> impl IntoView {
    let (reminders, actions) = (Reminders::get(), Actions::get());
    let due_at = Memo::new(move |_| Some(reminders.on(id)?.due_at));
    move || {
        due_at.get().map(|at| {
            view! {
                <button class="chip reminder" title=tr!(threads.reminders.reminder) on:click=move |_| actions.ask(Ask::Reminder(id))>
                    <Icon icon=LuBell />
                    <When at />
                </button>
            }
        })
    }
}

fn subject(reminder: &Reminder) -> PlaceId {
    reminder.note_id.map(Into::into).or(reminder.thread_id.map(Into::into)).unwrap_or_default()
}

fn path(reminder: &Reminder) -> String {
    match (reminder.note_id, reminder.thread_id) {
        (Some(note), _) => note.path(),
        (None, thread) => thread.unwrap_or_default().path(),
    }
}

fn key(reminder: &Reminder) -> String {
    format!("{}@{} ", subject(reminder), reminder.due_at.0)
}
