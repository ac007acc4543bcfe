//! A live connection with no socket: its frames come and go in plain requests.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::*;
use knotwork_model::error::Code;
use knotwork_model::id::UserId;
use knotwork_model::notes::{Frames, Network, PolledLink};
use knotwork_model::time::{DAY, HOUR, SECOND, Timestamp};
use parking_lot::Mutex;
use tokio::time::timeout;

use super::{Connection, Hangup, Outbox};
use crate::error::ensure;
use crate::{Actor, Admin, Core, Result, jobs};

/// Shorter than the time for which proxies let a request wait.
const WAIT: Duration = Duration::from_secs(20);
const IDLE: Duration = Duration::from_secs(30);
const MAX_PER_PERSON: usize = 100;

#[derive(Default)]
pub(super) struct Links(Mutex<HashMap<String, Arc<Link>>>);

struct Link {
    owner: UserId,
    polled_at: Mutex<Timestamp>,
    outbox: Outbox,
    /// `None` once it has ended.
    connection: tokio::sync::Mutex<Option<Connection>>,
}

pub async fn open(core: &Core, actor: &Actor) -> Result<PolledLink> {
    let (id, connection) = (core.world.token(), Connection::new(core.clone()));
    let (owner, polled_at, outbox) = (actor.id(), core.now().into(), connection.outbox());
    {
        let mut links = core.rooms.polled.0.lock();
        let held = links.values().filter(|link| link.owner == owner).count();
        ensure(held < MAX_PER_PERSON, Code::TooManyRequests.retry_after(10 * SECOND))?;
        links.insert(
            id.clone(),
            Arc::new(Link { owner, polled_at, outbox, connection: Some(connection).into() }),
        );
    }
    jobs::log_failure("recording a blocked WebSocket", report(core).await);
    Ok(PolledLink { id })
}

pub async fn send(core: &Core, actor: &Actor, id: &str, Frames { frames }: Frames) -> Result<()> {
    let frames: Result<Vec<_>, _> =
        frames.iter().map(|frame| BASE64_STANDARD.decode(frame)).collect();
    let frames = frames.or(Err(Code::InvalidBody.because("Each frame must be base64.")))?;
    let link = find(core, actor, id)?;
    let mut connection = link.connection.lock().await;
    let connection = connection.as_mut().ok_or(Code::NotFound)?;
    for frame in frames {
        if let Err(hangup) = connection.receive(&frame).await {
            link.outbox.hang_up(hangup);
            break;
        }
    }
    Ok(())
}

pub async fn poll(core: &Core, actor: &Actor, id: &str) -> Result<Frames> {
    let link = find(core, actor, id)?;
    *link.polled_at.lock() = core.now();
    match core.stopping.run_until_cancelled(timeout(WAIT, link.outbox.next())).await {
        Some(Ok(Ok(frames))) => Ok(Frames {
            frames: frames.iter().map(|frame| BASE64_STANDARD.encode(frame)).collect(),
        }),
        Some(Err(_quiet)) => Ok(Frames { frames: Vec::new() }),
        Some(Ok(Err(_))) | None => close(core, actor, id).await.and(Err(Code::NotFound.into())),
    }
}

pub async fn close(core: &Core, actor: &Actor, id: &str) -> Result<()> {
    let link = find(core, actor, id)?;
    core.rooms.polled.0.lock().remove(id);
    link.end().await;
    Ok(())
}

pub async fn network(core: &Core, _: &Admin) -> Result<Network> {
    let blocked = sql!(
        "SELECT web_socket_blocked_at FROM site WHERE web_socket_blocked_at > $1",
        core.now() - DAY
    );
    Ok(Network { web_socket_blocked_at: blocked.optional(&mut core.db.reader()).await? })
}

pub(super) async fn close_idle(core: &Core) {
    let is_idle =
        |_: &String, link: &mut Arc<Link>| core.now().since(*link.polled_at.lock()) >= IDLE;
    let idle: Vec<_> = core.rooms.polled.0.lock().extract_if(is_idle).collect();
    for (_, link) in idle {
        link.end().await;
    }
}

impl Link {
    async fn end(&self) {
        self.outbox.hang_up(Hangup::Timeout);
        if let Some(connection) = self.connection.lock().await.take() {
            connection.close().await;
        }
    }
}

fn find(core: &Core, actor: &Actor, id: &str) -> Result<Arc<Link>> {
    Ok(core
        .rooms
        .polled
        .0
        .lock()
        .get(id)
        .filter(|link| link.owner == actor.id())
        .cloned()
        .ok_or(Code::NotFound)?)
}

/// Once an hour at most.
async fn report(core: &Core) -> Result<()> {
    let now = core.now();
    let first = sql!(
        "UPDATE site SET web_socket_blocked_at = $1 WHERE COALESCE(web_socket_blocked_at, 0) <= $2",
        now,
        now - HOUR
    );
    if first.run(&mut core.db.writer()).await? > 0 {
        tracing::warn!(
            "a browser could not open a WebSocket; the proxy must pass the Upgrade and Connection headers on /collab"
        );
    }
    Ok(())
}
