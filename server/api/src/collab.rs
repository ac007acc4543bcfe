//! Carries a live connection's frames over a WebSocket.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::response::Response;
use bytes::Bytes;
use futures::{SinkExt, StreamExt};
use knotwork_core::Core;
use knotwork_core::live::{Connection, Hangup, Outbox};
use knotwork_model::error::Code;
use knotwork_model::limits::{Limit, MIB};
use knotwork_model::time::{MINUTE, SECOND};
use tokio::time::{Instant, interval_at, timeout};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;

use crate::listener::Slot;
use crate::openapi::{Document, Operation};
use crate::socket::{self, LargeFrame, Socket, Writer};
use crate::{Api, ApiError};

const PING_EVERY: Duration = Duration::from_secs(30);
/// For silence, and for a socket that has no note open.
const PATIENCE: Duration = MINUTE;
/// Long enough for a whole note on a slow link.
const WRITE_TIME: Duration = Duration::from_secs(120);

pub(crate) async fn upgrade(
    State(api): State<Api>,
    request: Request,
) -> Result<Response, ApiError> {
    let response = create_response_with_body(&request, Body::empty)
        .or(Err(Code::InvalidBody.because("This address takes only a WebSocket.")))?;
    let largest = largest_frame(&api.core);
    let slot = request.extensions().get::<Slot>().cloned();
    let (core, upgraded) = (api.core, hyper::upgrade::on(request));
    core.tasks.clone().spawn(async move {
        let _slot = slot;
        let (socket, outbox) = Box::pin(socket::open(upgraded.await.ok()?, largest)).await?;
        serve(core, socket, outbox).await
    });
    Ok(response)
}

/// A note that an admin's lower limit has overtaken must still be able to sync.
pub(crate) fn largest_frame(core: &Core) -> usize {
    (core.limit(Limit::NoteMaxBytes).max(5 * MIB) + MIB) as usize
}

async fn serve(core: Core, mut socket: Socket, outbox: Arc<Outbox<Writer>>) -> Option<()> {
    let (mut connection, writer) =
        (Connection::with_outbox(core.clone(), outbox.clone()), &outbox.wire);
    let exchange = exchange(&mut socket, &outbox, &mut connection);
    let hangup =
        core.stopping.run_until_cancelled(exchange).await.unwrap_or(Some(Hangup::Stopping));
    if hangup == Some(Hangup::Stopping) {
        Box::pin(connection.flush()).await;
    }
    connection.close().await;
    let farewell = async {
        writer.send(&outbox.take().unwrap_or_default());
        let frame =
            hangup.map(|hangup| CloseFrame { code: (hangup as u16).into(), reason: "".into() });
        // If the peer closed first, this only flushes the reply.
        _ = socket.send(Message::Close(frame)).await;
        writer.drain().await.ok()?;
        // Closing with unread input would reset the link, and the peer could lose the last frames.
        while let Some(Ok(_)) = socket.next().await {}
        Some(())
    };
    // The peer may be gone already, and nothing depends on it hearing this.
    timeout(SECOND, farewell).await.ok()?
}

/// Returns why the server hangs up, or `None` if the peer did.
async fn exchange(
    socket: &mut Socket,
    outbox: &Outbox<Writer>,
    connection: &mut Connection,
) -> Option<Hangup> {
    let writer = &outbox.wire;
    let (mut hung_up, mut got_stuck) = (pin!(outbox.hung_up()), pin!(writer.got_stuck.notified()));
    let mut pings = interval_at(Instant::now() + PING_EVERY, PING_EVERY);
    let (mut heard_at, mut seated_at) = (Instant::now(), Instant::now());
    let mut large_frame = LargeFrame::default();
    loop {
        tokio::select! {
            // A peer that does not read is not listened to.
            biased;
            () = &mut got_stuck => {
                got_stuck.set(writer.got_stuck.notified());
                timeout(WRITE_TIME, writer.drain()).await.ok()?.ok()?;
                heard_at = Instant::now();
                outbox.flush();
            }
            hangup = &mut hung_up => return Some(hangup),
            _ = pings.tick() => {
                if connection.is_seated() {
                    seated_at = Instant::now();
                }
                if heard_at.min(seated_at).elapsed() >= PATIENCE {
                    return Some(Hangup::Timeout);
                }
                socket.send(Message::Ping(Bytes::new())).await.ok()?;
            }
            message = socket.next() => {
                heard_at = Instant::now();
                let received = match message? {
                    Ok(Message::Binary(frame)) => {
                        large_frame.note(&frame);
                        connection.receive(&frame).await
                    }
                    Ok(Message::Ping(_) | Message::Pong(_) | Message::Frame(_)) => Ok(()),
                    Ok(Message::Text(_)) => Err(Hangup::UnreadableAddress),
                    Ok(Message::Close(_)) => return None,
                    // Any other failure to read means that the peer will not get the code.
                    Err(_) => Err(Hangup::TooBig),
                };
                if let Err(hangup) = received {
                    return Some(hangup);
                }
            }
        }
    }
}

pub(crate) fn describe(document: &mut Document) {
    let operation = Operation {
        name: "OpenLiveSocket",
        summary: "A WebSocket for live editing, in the Hocuspocus protocol. Its first message is a collab token.",
        method: "GET",
        path: "/collab",
        status: 101,
        security: serde_json::json!([]),
    };
    document.add(operation, Default::default(), None, None);
}
