//! What carries a session's frames: a WebSocket, or plain requests where those are blocked.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use base64::prelude::*;
use futures::StreamExt;
use futures::channel::mpsc;
use futures::future::{AbortHandle, Abortable, try_join};
use js_sys::Uint8Array;
use knotwork_model::endpoints::{CloseLink, OpenLink, PollFrames, SendFrames};
use knotwork_model::error::Code;
use knotwork_model::notes::Frames;
use knotwork_model::time::Timestamp;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;
use web_sys::{BinaryType, MessageEvent, WebSocket};

use crate::api;
use crate::browser::{self, Listener, listen};

/// One failure may be a server that was restarting.
const FAILURES_BEFORE_POLLING: u32 = 2;
const RETRY_SOCKETS_AFTER: Duration = Duration::from_secs(300);

thread_local! {
    /// How many sockets in a row never opened although a request had just worked, and when the last.
    static BLOCKED: Cell<(u32, Timestamp)> = Cell::default();
}

pub(super) enum Heard<'a> {
    Opened,
    Frame(&'a [u8]),
    Closed,
}

/// It ends when it is dropped, and nothing more is heard.
pub(super) enum Link {
    Socket { socket: WebSocket, has_opened: Rc<Cell<bool>>, _listeners: [Listener; 3] },
    Polled { outgoing: mpsc::UnboundedSender<Vec<u8>>, task: AbortHandle },
}

impl Link {
    pub fn open(hear: impl Fn(Heard) + 'static) -> Option<Self> {
        let (failures, at) = BLOCKED.get();
        if failures >= FAILURES_BEFORE_POLLING && browser::now().since(at) < RETRY_SOCKETS_AFTER {
            return Some(Self::polled(hear));
        }
        let socket =
            WebSocket::new(&format!("{}/collab", browser::origin().replacen("http", "ws", 1)))
                .ok()?;
        socket.set_binary_type(BinaryType::Arraybuffer);
        let hear = Rc::new(hear);
        let has_opened = Rc::new(Cell::new(false));
        let (opened, closed, mark) = (hear.clone(), hear.clone(), has_opened.clone());
        let _listeners = [
            listen(&socket, "open", move |_: JsValue| {
                BLOCKED.take();
                mark.set(true);
                opened(Heard::Opened)
            }),
            listen(&socket, "close", move |_: JsValue| closed(Heard::Closed)),
            listen(&socket, "message", move |event: MessageEvent| {
                hear(Heard::Frame(&Uint8Array::new(&event.data()).to_vec()))
            }),
        ];
        Some(Self::Socket { socket, has_opened, _listeners })
    }

    /// A write that fails is followed by `Closed`, and the next sync repeats it.
    pub fn send(&self, frame: Vec<u8>) {
        match self {
            // The browser would drop the frame too, and log an error.
            Self::Socket { socket, .. } if socket.ready_state() != WebSocket::OPEN => {}
            Self::Socket { socket, .. } => _ = socket.send_with_u8_array(&frame),
            Self::Polled { outgoing, .. } => _ = outgoing.unbounded_send(frame),
        }
    }

    /// Call when it has closed or stayed silent, as opposed to being left.
    pub fn note_failure(&self) {
        if matches!(self, Self::Socket { has_opened, .. } if !has_opened.get()) {
            BLOCKED.set((BLOCKED.get().0 + 1, browser::now()));
        }
    }

    fn polled(hear: impl Fn(Heard) + 'static) -> Self {
        let ((outgoing, waiting), (task, registration)) =
            (mpsc::unbounded(), AbortHandle::new_pair());
        let handle = task.clone();
        let hear = move |heard: Heard| _ = (!handle.is_aborted()).then(|| hear(heard));
        spawn_local(async move {
            let Ok(link) = api::call(OpenLink).await else { return hear(Heard::Closed) };
            hear(Heard::Opened);
            _ = Abortable::new(
                try_join(write(&link.id, waiting), read(&link.id, &hear)),
                registration,
            )
            .await;
            hear(Heard::Closed);
            _ = api::call(CloseLink { id: link.id }).await;
        });
        Self::Polled { outgoing, task }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        match self {
            // It fails only for a bad close code.
            Self::Socket { socket, .. } => _ = socket.close(),
            Self::Polled { task, .. } => task.abort(),
        }
    }
}

/// One request at a time keeps the frames in order. Those that wait meanwhile go together.
async fn write(id: &str, waiting: mpsc::UnboundedReceiver<Vec<u8>>) -> api::Result<()> {
    let mut batches = waiting.ready_chunks(500);
    while let Some(batch) = batches.next().await {
        let frames = batch.iter().map(|frame| BASE64_STANDARD.encode(frame)).collect();
        api::send(SendFrames { id: id.to_owned() }, Frames { frames }).await?;
    }
    Ok(())
}

async fn read(id: &str, hear: &impl Fn(Heard)) -> api::Result<()> {
    loop {
        for frame in api::call(PollFrames { id: id.to_owned() }).await?.frames {
            hear(Heard::Frame(&BASE64_STANDARD.decode(frame).or(Err(Code::Unreachable))?));
        }
    }
}
