//! Accepts connections up to a limit, and serves HTTP/1 on each.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{ConnectInfo, Request};
use axum::response::IntoResponse;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use knotwork_core::Core;
use knotwork_model::error::Code;
use knotwork_model::time::SECOND;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tower::ServiceExt;

use crate::ApiError;

/// Longer than proxies keep a connection idle, so that it is they who close it.
const IDLE: Duration = Duration::from_secs(130);

/// A connection's place within the limit. A WebSocket takes it over from its request.
#[derive(Clone)]
pub(crate) struct Slot {
    _permit: Arc<OwnedSemaphorePermit>,
}

/// Returns when the server begins to stop. Requests under way go on among the core's tasks.
pub async fn serve(core: &Core, mut listener: TcpListener, app: Router, max_connections: usize) {
    let slots = Arc::new(Semaphore::new(max_connections));
    while let Some((stream, peer)) =
        core.stopping.run_until_cancelled(Listener::accept(&mut listener)).await
    {
        // A keystroke should not wait for the next one. Without this it is only slower.
        _ = stream.set_nodelay(true);
        match slots.clone().try_acquire_owned() {
            Ok(permit) => {
                let slot = Slot { _permit: Arc::new(permit) };
                core.tasks.spawn(converse(core.clone(), stream, peer, slot, app.clone()))
            }
            Err(_full) => tokio::spawn(refuse(stream)),
        };
    }
}

async fn converse(core: Core, stream: TcpStream, peer: SocketAddr, slot: Slot, app: Router) {
    let answer = service_fn(|mut request: Request<_>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        request.extensions_mut().insert(slot.clone());
        app.clone().oneshot(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(IDLE);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), answer).with_upgrades());
    // A failure is the peer's, and there is nobody left to tell.
    if core.stopping.run_until_cancelled(&mut connection).await.is_none() {
        connection.as_mut().graceful_shutdown();
        _ = connection.await;
    }
}

async fn refuse(stream: TcpStream) {
    let answer = service_fn(|_| {
        let mut refusal = Code::ServerBusy.retry_after(5 * SECOND);
        refusal.error.message = "The server has as many connections as it takes.".into();
        std::future::ready(Ok::<_, !>(ApiError(refusal).into_response()))
    });
    let mut http = http1::Builder::new();
    let connection = http.keep_alive(false).serve_connection(TokioIo::new(stream), answer);
    _ = tokio::time::timeout(SECOND, connection).await;
}
