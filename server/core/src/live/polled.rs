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
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::{Connection, Hangup, Outbox};
use crate::error::ensure;
use crate::{Actor, Admin, Core, Result, cluster, jobs};

/// Shorter than the time for which proxies let a request wait.
const WAIT: Duration = Duration::from_secs(20);
const IDLE: Duration = Duration::from_secs(30);
const MAX_PER_PERSON: usize = 100;
const PURPOSE: &str = "polled link";

#[derive(Default)]
pub(super) struct Links(Mutex<HashMap<String, Arc<Link>>>);

struct Link {
    owner: UserId,
    polled_at: Mutex<Timestamp>,
    outbox: Arc<Outbox>,
    /// `None` once it has ended.
    connection: tokio::sync::Mutex<Option<Connection>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Errand {
    Send(Frames),
    Poll,
    Close,
}

impl Errand {
    pub fn wait(&self) -> Duration {
        if matches!(self, Self::Poll) { WAIT } else { Duration::ZERO }
    }
}

/// The link's id names its owner and the server that holds it.
pub async fn open(core: &Core, actor: &Actor) -> Result<PolledLink> {
    let claims = format!("{}.{}.{}", actor.id(), core.cluster.id(), core.world.token());
    let (id, connection) = (core.secret.seal(PURPOSE, &claims), Connection::new(core.clone()));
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

pub async fn send(core: &Core, actor: &Actor, id: &str, frames: Frames) -> Result<()> {
    run(core, actor, id, Errand::Send(frames)).await.map(drop)
}

pub async fn poll(core: &Core, actor: &Actor, id: &str) -> Result<Frames> {
    run(core, actor, id, Errand::Poll).await
}

pub async fn close(core: &Core, actor: &Actor, id: &str) -> Result<()> {
    run(core, actor, id, Errand::Close).await.map(drop)
}

async fn run(core: &Core, actor: &Actor, id: &str, errand: Errand) -> Result<Frames> {
    let server = core.secret.open(PURPOSE, id).and_then(|claims| {
        claims.strip_prefix(&format!("{}.", actor.id()))?.split('.').next()?.parse().ok()
    });
    match server.ok_or(Code::NotFound)? {
        server if server == core.cluster.id() => run_here(core, id, errand).await,
        server => cluster::ask(core, server, id, errand).await,
    }
}

pub(crate) async fn run_here(core: &Core, id: &str, errand: Errand) -> Result<Frames> {
    let link = core.rooms.polled.0.lock().get(id).cloned().ok_or(Code::NotFound)?;
    let end = async || {
        core.rooms.polled.0.lock().remove(id);
        link.end().await;
    };
    let frames = match errand {
        Errand::Send(frames) => link.receive(frames).await.map(|()| Vec::new())?,
        Errand::Poll => {
            *link.polled_at.lock() = core.now();
            match core.stopping.run_until_cancelled(timeout(WAIT, link.outbox.next())).await {
                Some(Ok(Ok(frames))) => frames,
                Some(Err(_quiet)) => Vec::new(),
                Some(Ok(Err(_))) | None => {
                    end().await;
                    return Err(Code::NotFound.into());
                }
            }
        }
        Errand::Close => {
            end().await;
            Vec::new()
        }
    };
    Ok(Frames { frames: frames.iter().map(|frame| BASE64_STANDARD.encode(frame)).collect() })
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
    async fn receive(&self, Frames { frames }: Frames) -> Result<()> {
        let frames: Result<Vec<_>, _> =
            frames.iter().map(|frame| BASE64_STANDARD.decode(frame)).collect();
        let frames = frames.or(Err(Code::InvalidBody.because("Each frame must be base64.")))?;
        let mut connection = self.connection.lock().await;
        let connection = connection.as_mut().ok_or(Code::NotFound)?;
        for frame in frames {
            if let Err(hangup) = connection.receive(&frame).await {
                self.outbox.hang_up(hangup);
                break;
            }
        }
        Ok(())
    }

    async fn end(&self) {
        self.outbox.hang_up(Hangup::Timeout);
        if let Some(connection) = self.connection.lock().await.take() {
            connection.close().await;
        }
    }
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
