//! The server's end of one socket, without the socket: frames in, frames out.

use std::collections::BTreeMap;
use std::sync::Arc;

use knotwork_sync::{Frame, Message, PING, PONG, reason};

use super::outbox::NoWire;
use super::room::Room;
use super::{Outbox, admission, commit};
use crate::{Core, jobs};

const MAX_ADDRESSES: usize = 100;
const MAX_ADDRESS_BYTES: usize = 200;
/// What may wait for a token. A client that sends more reconnects, and syncs it in one step.
const MAX_EARLY_FRAMES: usize = 1000;
const MAX_EARLY_BYTES: usize = 1 << 20;

/// Why the whole socket closes. The value is the WebSocket close code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u16)]
pub enum Hangup {
    Stopping = 1001,
    TooBig = 1009,
    Resync = 4205,
    UnreadableAddress = 4401,
    Timeout = 4408,
}

pub struct Connection {
    core: Core,
    outbox: Arc<Outbox>,
    addresses: BTreeMap<String, Address>,
    early_bytes: usize,
}

enum Address {
    /// Frames that came before the token.
    Waiting(Vec<Vec<u8>>),
    Seated(Arc<Room>, u64),
    /// Everything but a new token is dropped.
    Closed,
}

impl Connection {
    /// Its frames wait in its outbox until they are taken.
    pub fn new(core: Core) -> Self {
        Self::with_outbox(core, Arc::new(Outbox::new(NoWire)))
    }

    pub fn with_outbox(core: Core, outbox: Arc<Outbox>) -> Self {
        Self { core, outbox, addresses: BTreeMap::new(), early_bytes: 0 }
    }

    pub fn outbox(&self) -> Arc<Outbox> {
        self.outbox.clone()
    }

    pub fn is_seated(&self) -> bool {
        self.seats().next().is_some()
    }

    pub async fn receive(&mut self, bytes: &[u8]) -> Result<(), Hangup> {
        match bytes {
            PING => {
                self.outbox.push(&PONG.into());
                return Ok(());
            }
            PONG => return Ok(()),
            _ => {}
        }
        let address =
            Frame::address_of(bytes).ok().filter(|address| address.len() <= MAX_ADDRESS_BYTES);
        let address = address.ok_or(Hangup::UnreadableAddress)?;
        if !self.addresses.contains_key(address) {
            if self.addresses.len() >= MAX_ADDRESSES {
                self.addresses.retain(|_, state| !matches!(state, Address::Closed));
            }
            if self.addresses.len() >= MAX_ADDRESSES {
                return Err(Hangup::Resync);
            }
            self.addresses.insert(address.to_owned(), Address::Waiting(Vec::new()));
        }

        match (Frame::decode(bytes).map(|frame| frame.message), self.addresses.get_mut(address)) {
            // Boxed, so that an idle socket does not hold room for a database query.
            (Ok(Message::Token(token)), _) => Box::pin(self.authenticate(address, token)).await,
            (Ok(_), Some(Address::Waiting(frames))) => {
                self.early_bytes += bytes.len();
                if frames.len() >= MAX_EARLY_FRAMES || self.early_bytes > MAX_EARLY_BYTES {
                    return Err(Hangup::Resync);
                }
                frames.push(bytes.to_vec());
            }
            (Err(_), Some(Address::Waiting(_))) => return Err(Hangup::Resync),
            (Ok(message), _) => self.deliver(address, message).await,
            (Err(_), _) => self.expel(address, reason::BAD_MESSAGE).await,
        }
        Ok(())
    }

    /// Commits what this socket has sent, so that the outbox holds every acknowledgement.
    pub async fn flush(&self) {
        let rooms: Vec<_> = self.seats().map(|(room, _)| room.clone()).collect();
        jobs::log_failure("storing the last edits", commit::rooms(&self.core, &rooms).await);
    }

    /// Gives up every seat. Typing that is pending is still stored.
    pub async fn close(self) {
        for (room, seat) in self.seats() {
            room.state.lock().await.unseat(seat, None);
        }
    }

    async fn authenticate(&mut self, address: &str, token: &str) {
        if let Some(Address::Seated(room, seat)) = self.addresses.get(address)
            && room.state.lock().await.seat(*seat).is_some()
        {
            if let Err(denial) = admission::check_token(&self.core, address, token).await {
                self.expel(address, denial.on_entry()).await;
            }
            return;
        }
        let entry = match admission::enter(&self.core, address, token, &self.outbox).await {
            Ok((room, seat)) => Address::Seated(room, seat),
            Err(denial) => {
                self.outbox.push(&Message::Denied(denial.on_entry()).encode(address).into());
                Address::Closed
            }
        };
        if let Some(Address::Waiting(frames)) = self.addresses.insert(address.to_owned(), entry) {
            self.early_bytes -= frames.iter().map(Vec::len).sum::<usize>();
            for frame in frames.iter().flat_map(|bytes| Frame::decode(bytes)) {
                self.deliver(address, frame.message).await;
            }
        }
    }

    async fn deliver(&mut self, address: &str, message: Message<'_>) {
        if let Some(entry) = self.addresses.get_mut(address)
            && let Address::Seated(room, seat) = entry
            && !room.receive(&self.core, *seat, message).await
        {
            *entry = Address::Closed;
        }
    }

    async fn expel(&mut self, address: &str, reason: &str) {
        if let Some(Address::Seated(room, seat)) =
            self.addresses.insert(address.to_owned(), Address::Closed)
        {
            room.state.lock().await.unseat(seat, Some(reason));
        }
    }

    fn seats(&self) -> impl Iterator<Item = (&Arc<Room>, u64)> {
        self.addresses.values().filter_map(|address| match address {
            Address::Seated(room, seat) => Some((room, *seat)),
            _ => None,
        })
    }
}
