//! Tells each person's open tabs what to load again.

use std::sync::Arc;

use knotwork_model::id::{NoteId, SpaceId};
use knotwork_model::notes::Change;
use knotwork_model::time::MINUTE;
use tokio::sync::broadcast;
use tokio::time::{Instant, timeout_at};

use crate::cluster::Notice;
use crate::crowd::Ticket;
use crate::db::Conn;
use crate::{Actor, Core, Result, accounts, spaces};

/// `None` is everyone.
type Audience = Option<Arc<[SpaceId]>>;

pub(crate) struct Bus(broadcast::Sender<(Audience, Change)>);

impl Bus {
    /// Reaches only the tabs on this server.
    pub fn send(&self, audience: Audience, change: Change) {
        // It fails only when nobody is listening.
        _ = self.0.send((audience, change));
    }
}

impl Default for Bus {
    fn default() -> Self {
        Self(broadcast::Sender::new(1024))
    }
}

impl Core {
    /// Call after the commit. A person's own space reaches them, and a group's its members.
    pub(crate) fn publish(&self, audience: impl IntoIterator<Item = SpaceId>, change: Change) {
        let audience = Vec::from_iter(audience);
        self.events.send(Some(audience[..].into()), change);
        self.cluster.tell(Notice::Changed(audience, change));
    }

    pub(crate) fn has_listeners(&self) -> bool {
        self.events.0.receiver_count() > 0 || self.cluster.is_possible()
    }

    /// Tells everyone who can see the note.
    pub(crate) async fn publish_note(&self, id: NoteId) -> Result<()> {
        if self.has_listeners() {
            self.publish(audience(&mut self.db.reader(), id).await?, Change::Note { id });
        }
        Ok(())
    }
}

pub(crate) async fn audience(conn: &mut Conn, note: NoteId) -> Result<Vec<SpaceId>> {
    let spaces = sql!(
        "SELECT space_id FROM notes WHERE id = $1
         UNION ALL SELECT user_id FROM shares WHERE note_id = $1",
        note,
    );
    spaces.all(conn).await
}

pub struct Subscription {
    core: Core,
    actor: Actor,
    spaces: Vec<SpaceId>,
    /// When to see whether the session has expired.
    recheck_at: Instant,
    changes: broadcast::Receiver<(Audience, Change)>,
    _ticket: Ticket,
}

pub async fn subscribe(core: Core, actor: Actor) -> Result<Subscription> {
    let (_ticket, changes) = (core.crowd.admit(actor.id())?, core.events.0.subscribe());
    let spaces = spaces::of(&mut core.db.reader(), &actor).await?;
    Ok(Subscription { core, actor, spaces, recheck_at: Instant::now() + MINUTE, changes, _ticket })
}

impl Subscription {
    /// `None` once the session has ended or the server is stopping.
    pub async fn next(&mut self) -> Option<Change> {
        loop {
            let received = tokio::select! {
                () = self.core.stopping.cancelled() => return None,
                received = timeout_at(self.recheck_at, self.changes.recv()) => received,
            };
            let change = match received {
                Ok(Ok((Some(audience), _)))
                    if !audience.iter().any(|id| self.spaces.contains(id)) =>
                {
                    continue;
                }
                Ok(Ok((_, change))) => Some(change),
                Ok(Err(_lagged)) => Some(Change::Everything),
                Err(_quiet) => None,
            };
            if matches!(change, None | Some(Change::Everything)) {
                self.recheck_at = Instant::now() + MINUTE;
                accounts::sessions::resume(&self.core, &self.actor.session).await.ok()??;
                self.spaces = spaces::of(&mut self.core.db.reader(), &self.actor).await.ok()?;
            }
            if change.is_some() {
                return change;
            }
        }
    }
}
