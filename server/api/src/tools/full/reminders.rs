//! Reminders.

use knotwork_core::Result;
use knotwork_core::notes::lookup;
use knotwork_core::reminders::{self, Target};
use knotwork_model::error::Code;
use knotwork_model::id::{FolderId, NoteId};
use knotwork_model::reminders::{Every, MonthlyOn, Repeat, Rule};
use serde_json::{Value, json};

use crate::tools::Context;

arguments! {
    /// Lists the person's reminders on a thread and on its notes, soonest first.
    pub(super) struct List {
        thread_id: FolderId,
    }

    /// Gives the reminder on a thread, or on one of its notes. It is null if there is none.
    pub(super) struct One {
        thread_id: Option<FolderId>,
        /// For the reminder on this note, rather than on the thread.
        note_id: Option<NoteId>,
    }

    /// Reminds the person of a thread, or of one of its notes. A reminder has no text of its own, so
    /// put what it is about in a note. If there is one already, this answers reminder_exists.
    pub(super) struct Set {
        thread_id: Option<FolderId>,
        note_id: Option<NoteId>,
        rule: When,
        /// True to replace the one that is there.
        replace: Option<bool>,
    }

    /// In the person's time zone, which get_access gives.
    struct When {
        /// YYYY-MM-DD.
        date: String,
        /// HH:MM.
        time: String,
        /// Once, if left out or null.
        repeat: Option<Again>,
    }

    struct Again {
        #[schemars(with = "String", extend("enum" = ["day", "weekday", "week", "month", "year"]))]
        every: Every,
        /// For week: 1 or 2.
        interval: Option<u32>,
        /// For month: the same day, the last day, or the same weekday (such as the second Tuesday).
        #[schemars(with = "Option<String>", extend("enum" = ["day", "last_day", "weekday"]))]
        on: Option<MonthlyOn>,
    }
}

pub(super) async fn list(c: Context, List { thread_id }: List) -> Result<Value> {
    Ok(
        json!({ "reminders": reminders::list(&c.core, &c.actor, Some(thread_id)).await?.reminders, "next_cursor": null }),
    )
}

pub(super) async fn get(c: Context, one: One) -> Result<Value> {
    Ok(json!({ "reminder": reminders::get(&c.core, &c.actor, target(&c, one).await?).await? }))
}

pub(super) async fn set(
    c: Context,
    Set { thread_id, note_id, rule: When { date, time, repeat }, replace }: Set,
) -> Result<()> {
    let rule = Rule {
        date,
        time,
        repeat: Some(repeat.map(|Again { every, interval, on }| Repeat { every, interval, on })),
    };
    reminders::set(
        &c.core,
        &c.actor,
        target(&c, One { thread_id, note_id }).await?,
        rule,
        replace == Some(true),
    )
    .await
    .map(drop)
}

pub(super) async fn remove(c: Context, one: One) -> Result<()> {
    reminders::remove(&c.core, &c.actor, target(&c, one).await?).await
}

async fn target(c: &Context, One { thread_id, note_id }: One) -> Result<Target> {
    match (thread_id, note_id) {
        (Some(thread), Some(note))
            if lookup::by_id(&c.core, &c.actor, note).await?.folder_id != Some(thread) =>
        {
            Err(Code::NotFound.because("That note is not in that thread.").into())
        }
        (_, Some(note)) => Ok(Target::Note(note)),
        (Some(thread), None) => Ok(Target::Thread(thread)),
        (None, None) => Err(Code::InvalidBody.because("Give thread_id or note_id.").into()),
    }
}
