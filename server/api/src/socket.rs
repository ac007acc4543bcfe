//! A WebSocket that one task reads, and that any task can write to without waiting.

use std::io::{self, ErrorKind, Read};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::{Buf, Bytes, BytesMut};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use knotwork_core::live::{Outbox, Wire};
use parking_lot::Mutex;
use socket2::SockRef;
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::Notify;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::frame::FrameHeader;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

const MAX_HEADER_BYTES: usize = 10;
/// Small messages are copied together to share a write. Larger ones are written where they lie.
const MAX_COPIED_BYTES: usize = 32 << 10;
/// Most frames are one keystroke, and this buffer is held for every socket.
const READ_BUFFER_BYTES: usize = 1024;

/// Reads messages. What it writes, such as pongs, goes in order with the rest.
pub(crate) type Socket = WebSocketStream<Link>;

pub(crate) struct Link(Arc<Outbox<Writer>>);

pub(crate) struct Writer {
    stream: TcpStream,
    /// What the peer has had no room for.
    stuck: Mutex<BytesMut>,
    pub got_stuck: Notify,
}

/// The reader would keep, and reuse, the room that its largest frame took. While that frame is
/// held it cannot, so it moves on to a small buffer, and both can go.
#[derive(Default)]
pub(crate) struct LargeFrame(Option<Bytes>);

impl LargeFrame {
    pub fn note(&mut self, frame: &Bytes) {
        self.0.take_if(|held| held.is_unique());
        if frame.len() > READ_BUFFER_BYTES {
            self.0 = Some(frame.clone());
        }
    }
}

/// `None` unless the connection is plain TCP, which is all that the server listens on.
pub(crate) async fn open(
    upgraded: Upgraded,
    largest: usize,
) -> Option<(Socket, Arc<Outbox<Writer>>)> {
    let parts = upgraded.downcast::<TokioIo<TcpStream>>().ok()?;
    let stream = parts.io.into_inner();
    let writer = Writer { stream, stuck: Mutex::default(), got_stuck: Notify::new() };
    let outbox = Arc::new(Outbox::new(writer));
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_frame_size(Some(largest))
        .max_message_size(Some(largest));
    let (link, early) = (Link(outbox.clone()), parts.read_buf.to_vec());
    Some((Socket::from_partially_read(link, early, Role::Server, Some(config)).await, outbox))
}

impl Writer {
    /// Sends binary messages behind whatever is stuck.
    pub fn send(&self, messages: &[Bytes]) {
        self.write_framed(&mut self.stuck.lock(), messages);
    }

    /// Waits until nothing is stuck.
    pub async fn drain(&self) -> io::Result<()> {
        loop {
            self.stream.writable().await?;
            let mut stuck = self.stuck.lock();
            match self.stream.try_write(&stuck) {
                Ok(written) => stuck.advance(written),
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                Err(error) => return Err(error),
            }
            if stuck.is_empty() {
                *stuck = BytesMut::new();
                return Ok(());
            }
        }
    }

    fn write_framed(&self, stuck: &mut BytesMut, messages: &[Bytes]) {
        let header = FrameHeader { opcode: OpCode::Data(Data::Binary), ..FrameHeader::default() };
        let room = |message: &Bytes| MAX_HEADER_BYTES + message.len().min(MAX_COPIED_BYTES);
        let mut batch = Vec::with_capacity(messages.iter().map(room).sum());
        for message in messages {
            // Writing to a vector cannot fail.
            _ = header.format(message.len() as u64, &mut batch);
            if message.len() <= MAX_COPIED_BYTES {
                batch.extend_from_slice(message);
            } else {
                self.write(stuck, &batch);
                self.write(stuck, message);
                batch.clear();
            }
        }
        self.write(stuck, &batch);
    }

    fn write(&self, stuck: &mut BytesMut, bytes: &[u8]) {
        let may_write = stuck.is_empty() && !bytes.is_empty();
        // After a failure the bytes are stuck, and `drain` meets the failure again.
        // `try_write` would first look up the socket's readiness, which is a cache miss for each.
        let send = || SockRef::from(&self.stream).send(bytes).unwrap_or(0);
        let written = if may_write { send() } else { 0 };
        if written < bytes.len() {
            stuck.extend_from_slice(&bytes[written..]);
            self.got_stuck.notify_one();
        }
    }
}

impl Wire for Writer {
    fn offer(&self, messages: &[Bytes]) -> bool {
        let mut stuck = self.stuck.lock();
        let is_clear = stuck.is_empty();
        if is_clear {
            self.write_framed(&mut stuck, messages);
        }
        is_clear
    }
}

impl AsyncRead for Link {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        let (stream, room, mut count) = (&self.0.wire.stream, buffer.initialize_unfilled(), None);
        while count.is_none() {
            ready!(stream.poll_read_ready(context))?;
            let outcome = stream.try_io(Interest::READABLE, || {
                let read = *count.insert((&*SockRef::from(stream)).read(room)?);
                // A short read has emptied the socket, and saying so spares a call that finds nothing.
                if read < room.len() { Err(ErrorKind::WouldBlock.into()) } else { Ok(()) }
            });
            if let Err(error) = outcome
                && error.kind() != ErrorKind::WouldBlock
            {
                return Poll::Ready(Err(error));
            }
        }
        buffer.advance(count.unwrap_or(0));
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Link {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let writer = &self.0.wire;
        writer.write(&mut writer.stuck.lock(), bytes);
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
