//! A person's private reminders: one for each note and thread at most.

mod schedule;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use knotwork_model::endpoint::Segment;
use knotwork_model::error::Code;
use knotwork_model::grants::Need;
use knotwork_model::id::{ConnectionId, FolderId, NoteId, PlaceId};
use knotwork_model::notes::Change;
use knotwork_model::reminders::{Reminder, Reminders, Rule, Snooze};
use knotwork_model::time::Timestamp;
use schedule::Schedule;
use serde::{Deserialize, Serialize};

use crate::activity::{self, Deed};
use crate::db::{Conn, Query};
use crate::error::ensure;
use crate::notes::access;
use crate::rates::Budget;
use crate::{Actor, Core, Result, folders, spaces, threads};

/// This is a stored format.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    Note(NoteId),
    Thread(FolderId),
}

stored_json!(Rule);
stored!(Text(&str), |day| day.to_string(), |text| text.parse()?; Date);

struct Stored {
    note_id: Option<NoteId>,
    thread_id: Option<FolderId>,
    title: String,
    rule: Rule,
    next_date: Date,
    snoozed_until: Option<Timestamp>,
    added_by: Option<ConnectionId>,
    time_zone: Option<String>,
}

from_row!(Stored {
    note_id,
    thread_id,
    title,
    rule,
    next_date,
    snoozed_until,
    added_by,
    time_zone
});

impl Target {
    /// The thread with this id, or else the note.
    pub async fn of(core: &Core, actor: &Actor, id: PlaceId) -> Result<Self> {
        let (thread, note) =
            (FolderId::from_segment(&id.to_string()), NoteId::from_segment(&id.to_string()));
        Ok(folders::find(&mut core.db.reader(), actor, thread)
            .await?
            .map_or(Self::Note(note), |_| Self::Thread(thread)))
    }

    fn id(self) -> PlaceId {
        match self {
            Self::Note(id) => id.into(),
            Self::Thread(id) => id.into(),
        }
    }

    async fn require(self, db: &mut Conn, actor: &Actor) -> Result<()> {
        actor.require(Need::Read)?;
        match self {
            Self::Note(id) => access::readable(db, actor, id).await.map(drop),
            Self::Thread(id) => threads::visible(db, actor, id).await.map(drop),
        }
    }
}

/// All of them, or those on one thread and its notes.
pub async fn list(core: &Core, actor: &Actor, thread: Option<FolderId>) -> Result<Reminders> {
    let db = &mut core.db.reader();
    if let Some(id) = thread {
        Target::Thread(id).require(db, actor).await?;
    }
    let mut stored: Vec<Stored> = select(actor).all(db).await?;
    stored.retain(|reminder| thread.is_none() || reminder.thread_id == thread);
    let mut reminders = stored.into_iter().map(Stored::present).collect::<Result<Vec<_>>>()?;
    reminders.sort_by_key(|reminder| reminder.due_at);
    Ok(Reminders { reminders })
}

pub async fn get(core: &Core, actor: &Actor, target: Target) -> Result<Option<Reminder>> {
    find(&mut core.db.reader(), actor, target).await?.map(Stored::present).transpose()
}

pub async fn set(
    core: &Core,
    actor: &Actor,
    target: Target,
    rule: Rule,
    replace: bool,
) -> Result<Reminder> {
    let schedule = Schedule::new(&rule, time_zone(core, actor).await?)?;
    let (mut tx, held) = begin(core, actor, target).await?;
    ensure(replace || held.is_none(), Code::ReminderExists)?;
    ensure_own(actor, held.as_ref())?;
    let (note, thread) = match target {
        Target::Note(id) => (Some(id), None),
        Target::Thread(id) => (None, Some(id)),
    };
    let upsert = sql!(
        "INSERT INTO reminders (user_id, target_id, note_id, thread_id, rule, next_date, added_by) VALUES ($1, $2, $3, $4, $5, $6, $7)
         ON CONFLICT (user_id, target_id) DO UPDATE SET rule = $5, next_date = $6, added_by = $7, snoozed_until = NULL",
        actor.id(),
        target.id(),
        note,
        thread,
        rule,
        schedule.opening(core.now()),
        actor.connection_id(),
    );
    upsert.run(&mut tx).await?;
    let reminder = find(&mut tx, actor, target).await?.ok_or(Code::NotFound)?.present()?;
    activity::record(
        core,
        &mut tx,
        actor,
        Deed::Reminder { target, from: held.map(|held| held.rule), to: Some(rule) },
    )
    .await?;
    commit(core, tx, actor).await.map(|()| reminder)
}

pub async fn remove(core: &Core, actor: &Actor, target: Target) -> Result<()> {
    let (mut tx, held) = begin(core, actor, target).await?;
    ensure_own(actor, held.as_ref())?;
    only(sql!("DELETE FROM reminders"), actor, target).run(&mut tx).await?;
    activity::record(
        core,
        &mut tx,
        actor,
        Deed::Reminder { target, from: held.map(|held| held.rule), to: None },
    )
    .await?;
    commit(core, tx, actor).await
}

pub async fn snooze(
    core: &Core,
    actor: &Actor,
    target: Target,
    Snooze { until }: Snooze,
) -> Result<()> {
    ensure(until > core.now(), Code::InvalidBody.because("until must be in the future."))?;
    let (mut tx, held) = begin(core, actor, target).await?;
    held.ok_or(Code::NotFound)?;
    only(sql!("UPDATE reminders SET snoozed_until = $1", until), actor, target)
        .run(&mut tx)
        .await?;
    commit(core, tx, actor).await
}

/// However many times were missed, the next is in the future. One that is not yet due stays, so
/// that dismissing in two tabs does not skip a time.
pub async fn dismiss(core: &Core, actor: &Actor, target: Target) -> Result<()> {
    let (mut tx, held) = begin(core, actor, target).await?;
    let change = match held.ok_or(Code::NotFound)?.schedule()?.after(core.now()) {
        Some(day) => sql!("UPDATE reminders SET next_date = $1, snoozed_until = NULL", day),
        None => sql!("DELETE FROM reminders"),
    };
    only(change, actor, target).run(&mut tx).await?;
    commit(core, tx, actor).await
}

/// UTC until the person has one.
pub async fn time_zone(core: &Core, actor: &Actor) -> Result<TimeZone> {
    let name: Option<String> = sql!("SELECT time_zone FROM users WHERE id = $1", actor.id())
        .one(&mut core.db.reader())
        .await?;
    Ok(zone(name.as_deref()))
}

fn zone(name: Option<&str>) -> TimeZone {
    name.and_then(|name| TimeZone::get(name).ok()).unwrap_or(TimeZone::UTC)
}

impl Stored {
    fn schedule(&self) -> Result<Schedule> {
        Ok(Schedule::new(&self.rule, zone(self.time_zone.as_deref()))?)
    }

    fn present(self) -> Result<Reminder> {
        let due_at = self.snoozed_until.unwrap_or(self.schedule()?.moment(self.next_date));
        let Self { note_id, thread_id, title, rule, time_zone, .. } = self;
        Ok(Reminder {
            note_id,
            thread_id,
            title,
            rule,
            time_zone: time_zone.unwrap_or("UTC".into()),
            due_at,
        })
    }
}

/// Those whose note or thread the actor can see now.
fn select(actor: &Actor) -> Query {
    let (visible, note_reached, thread_reached) =
        (access::visible_to("$1"), actor.reaches_note(), actor.reaches_folder("f.id"));
    sql!(
        "SELECT r.note_id, f.id AS thread_id, COALESCE(n.title, f.name) AS title, r.rule, r.next_date, r.snoozed_until,
             r.added_by, u.time_zone
         FROM reminders r JOIN users u ON u.id = r.user_id LEFT JOIN notes n ON n.id = r.note_id
         LEFT JOIN folders f ON f.id = COALESCE(r.thread_id, n.folder_id) AND f.kind = 'thread' AND f.trashed_at IS NULL
             AND f.space_id IN (SELECT $1 UNION ALL SELECT group_id FROM members WHERE user_id = $1) AND {thread_reached}
         WHERE r.user_id = $1 AND (r.note_id IS NULL AND f.id IS NOT NULL
             OR r.note_id IS NOT NULL AND n.trashed_at IS NULL AND {visible} AND {note_reached})",
        actor.id(),
    )
}

async fn find(db: &mut Conn, actor: &Actor, target: Target) -> Result<Option<Stored>> {
    target.require(db, actor).await?;
    select(actor).then(" AND r.target_id = ").value(&target.id()).optional(db).await
}

fn only(statement: Query, actor: &Actor, target: Target) -> Query {
    statement
        .then(" WHERE user_id = ")
        .value(&actor.id())
        .then(" AND target_id = ")
        .value(&target.id())
}

fn ensure_own(actor: &Actor, held: Option<&Stored>) -> Result<()> {
    let may = actor.allows(Need::Organize)
        || held.is_none_or(|held| held.added_by == actor.connection_id());
    ensure(
        may,
        Code::EditNotAllowed.because("This connection can change only the reminders that it set."),
    )
}

async fn begin(core: &Core, actor: &Actor, target: Target) -> Result<(Conn, Option<Stored>)> {
    actor.require(Need::Add)?;
    let mut tx = core.db.begin().await?;
    spaces::lock(&mut tx, actor.id()).await?;
    let held = find(&mut tx, actor, target).await?;
    core.spend(Budget::Folder, actor.id()).map(|()| (tx, held))
}

async fn commit(core: &Core, tx: Conn, actor: &Actor) -> Result<()> {
    tx.commit().await?;
    core.publish([actor.space()], Change::Reminders);
    Ok(())
}
