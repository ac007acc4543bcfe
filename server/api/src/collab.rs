//! Carries a live connection's frames over a WebSocket.

use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use bytes::Bytes;
use futures::SinkExt;
use knotwork_core::Core;
use knotwork_core::live::{Connection, Hangup};
use knotwork_model::limits::{Limit, MIB};
use knotwork_model::time::{MINUTE, SECOND};
use tokio::time::{Instant, interval_at, timeout};

use crate::Api;

const PING_EVERY: Duration = Duration::from_secs(30);
/// For silence, and for a socket that has no note open.
const PATIENCE: Duration = MINUTE;
/// Long enough for a whole note on a slow link.
const WRITE_TIME: Duration = Duration::from_secs(120);

pub(crate) async fn upgrade(State(api): State<Api>, upgrade: WebSocketUpgrade) -> Response {
    // A note that an admin's lower limit has overtaken must still be able to sync.
    let largest = (api.core.limit(Limit::NoteMaxBytes).max(5 * MIB) + MIB) as usize;
    upgrade
        // Most frames are one keystroke, and these buffers are held for every socket.
        .read_buffer_size(1024)
        .write_buffer_size(4096)
        .max_frame_size(largest)
        .max_message_size(largest)
        .on_upgrade(move |socket| api.core.tasks.clone().track_future(serve(api.core, socket)))
}

async fn serve(core: Core, mut socket: WebSocket) {
    let mut connection = Connection::new(core.clone());
    let ending = core.stopping.run_until_cancelled(exchange(&mut socket, &mut connection)).await;
    let hangup = ending.unwrap_or(Some(Hangup::Stopping));
    if hangup == Some(Hangup::Stopping) {
        Box::pin(connection.flush()).await;
    }
    let last_frames = connection.outbox().take().unwrap_or_default();
    connection.close().await;
    let farewell = async {
        write(&mut socket, last_frames).await.ok()?;
        let frame = hangup.map(|hangup| CloseFrame { code: hangup as u16, reason: "".into() });
        socket.send(Message::Close(frame)).await.ok()?;
        // Closing with unread input would reset the link, and the peer could lose the last frames.
        while let Some(Ok(_)) = socket.recv().await {}
        Some(())
    };
    // The peer may be gone already, and nothing depends on it hearing this.
    _ = timeout(SECOND, farewell).await;
}

/// Returns why the server hangs up, or `None` if the peer did.
async fn exchange(socket: &mut WebSocket, connection: &mut Connection) -> Option<Hangup> {
    let outbox = connection.outbox();
    let mut pings = interval_at(Instant::now() + PING_EVERY, PING_EVERY);
    let (mut heard_at, mut seated_at) = (Instant::now(), Instant::now());
    loop {
        tokio::select! {
            frames = outbox.next() => match frames {
                Ok(frames) => write(socket, frames).await.ok()?,
                Err(hangup) => return Some(hangup),
            },
            message = socket.recv() => {
                heard_at = Instant::now();
                let received = match message? {
                    // Boxed, so that an idle socket does not hold room for a database query.
                    Ok(Message::Binary(frame)) => Box::pin(connection.receive(&frame)).await,
                    Ok(Message::Ping(_) | Message::Pong(_)) => Ok(()),
                    Ok(Message::Text(_)) => Err(Hangup::UnreadableAddress),
                    Ok(Message::Close(_)) => return None,
                    // Any other failure to read means that the peer will not get the code.
                    Err(_) => Err(Hangup::TooBig),
                };
                if let Err(hangup) = received {
                    return Some(hangup);
                }
            }
            _ = pings.tick() => {
                if connection.is_seated() {
                    seated_at = Instant::now();
                }
                if heard_at.min(seated_at).elapsed() >= PATIENCE {
                    return Some(Hangup::Timeout);
                }
                timeout(WRITE_TIME, socket.send(Message::Ping(Bytes::new()))).await.ok()?.ok()?;
            }
        }
    }
}

/// Writes the frames with as few system calls as they allow.
async fn write(socket: &mut WebSocket, frames: Vec<Bytes>) -> Result<(), axum::Error> {
    let write_all = async {
        for frame in frames {
            socket.feed(Message::Binary(frame)).await?;
        }
        socket.flush().await
    };
    timeout(WRITE_TIME, write_all).await.map_err(axum::Error::new)?
}
