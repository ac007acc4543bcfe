//! Who is in a note and where their cursor is, in the awareness format of y-protocols.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use yrs::encoding::write::Write;
use yrs::{Assoc, IndexScope, StickyIndex};

use crate::document::TEXT_ROOT;
use crate::protocol::{MAX_CLIENT_ID, Malformed, Reader};
use crate::reading::CharId;

/// Someone else in the note.
#[derive(Debug, Clone, PartialEq)]
pub struct Peer {
    pub client_id: u64,
    pub name: String,
    pub color: String,
    pub cursor: Option<Cursor>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    pub anchor: StickyIndex,
    pub head: StickyIndex,
}

/// How a person appears to others. The server decides it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    pub id: String,
    pub name: String,
    pub color: String,
}

/// An assistant at work, which only the server presents.
pub struct AssistantState {
    pub client_id: u64,
    /// Its connection's id.
    pub id: String,
    pub handle: String,
    pub label: String,
    /// The character that its cursor stands before. `None` is the start of the note.
    pub cursor: Option<CharId>,
}

/// The server's record of the states in one note, each held by the seat that announced it.
#[derive(Default)]
pub struct Roster {
    states: BTreeMap<u64, HeldState>,
}

/// The accepted part of what a seat announced.
pub struct Announcement {
    pub update: Vec<u8>,
    /// It says only that its states still hold.
    pub is_renewal: bool,
}

struct HeldState {
    seat: u64,
    person: String,
    clock: u32,
    json: String,
}

const MAX_STATE_BYTES: usize = 4096;
const MAX_STATES_PER_SEAT: usize = 4;
const REMOVED: &str = "null";
/// Holds the states that another server's seats announced.
const MIRRORED: u64 = u64::MAX;
/// Holds those of them that have not been renewed since the last sweep.
const SILENT: u64 = u64::MAX - 1;

impl Roster {
    /// Records what `seat` announced, and returns the part to relay.
    pub fn announce(
        &mut self,
        seat: u64,
        identity: &Identity,
        update: &[u8],
    ) -> Result<Option<Announcement>, Malformed> {
        let (mut accepted, mut is_renewal) = (Vec::new(), true);
        for Entry { client, clock, json } in decode(update)? {
            let allowed = match self.states.get(&client) {
                // A person who reconnects takes their state over from the old seat.
                Some(held) => {
                    held.person == identity.id
                        && match json {
                            REMOVED => held.seat == seat && clock >= held.clock,
                            _ => clock > held.clock,
                        }
                }
                None => json != REMOVED && self.held_by(seat).count() < MAX_STATES_PER_SEAT,
            };
            if !allowed || json.len() > MAX_STATE_BYTES {
                continue;
            }
            let (json, earlier) = match serde_json::from_str(json).or(Err(Malformed))? {
                Value::Null => (REMOVED.to_owned(), self.states.remove(&client)),
                Value::Object(mut state) => {
                    // Only the server may present an assistant.
                    state.remove("knotebook");
                    state.insert("user".to_owned(), json!(identity));
                    let (json, person) = (Value::Object(state).to_string(), identity.id.clone());
                    let held = HeldState { seat, person, clock, json: json.clone() };
                    (json, self.states.insert(client, held))
                }
                _ => return Err(Malformed),
            };
            is_renewal &= earlier.is_some_and(|earlier| earlier.json == json);
            accepted.push((client, clock, json));
        }
        let entries =
            accepted.iter().map(|&(client, clock, ref json)| Entry { client, clock, json });
        Ok(encode(entries).map(|update| Announcement { update, is_renewal }))
    }

    /// Records what another server accepted, and returns the part that is news here.
    pub fn mirror(&mut self, update: &[u8]) -> Result<Option<Vec<u8>>, Malformed> {
        let mut entries = decode(update)?;
        entries.retain(|&Entry { client, clock, json }| {
            let held = self.states.get(&client);
            if json == REMOVED {
                // Someone who has moved to this server is still here.
                let is_gone = held.is_some_and(|held| held.seat >= SILENT && clock >= held.clock);
                return is_gone && self.states.remove(&client).is_some();
            }
            let is_news = held.is_none_or(|held| clock > held.clock);
            if is_news {
                let state: Value = serde_json::from_str(json).unwrap_or_default();
                let person = state["user"]["id"].as_str().unwrap_or_default().to_owned();
                self.states
                    .insert(client, HeldState { seat: MIRRORED, person, clock, json: json.into() });
            }
            is_news
        });
        Ok(encode(entries))
    }

    /// Forgets mirrored states that have not been renewed since the last call.
    pub fn forget_silent_mirrors(&mut self) -> Option<Vec<u8>> {
        let removal = self.leave(SILENT);
        let mirrored = self.states.values_mut().filter(|held| held.seat == MIRRORED);
        mirrored.for_each(|held| held.seat = SILENT);
        removal
    }

    pub fn announced_by(&self, seat: u64) -> Option<Vec<u8>> {
        encode(self.held_by(seat))
    }

    /// Records or renews an assistant's state, and returns it to relay.
    pub fn present(&mut self, seat: u64, assistant: &AssistantState) -> Option<Vec<u8>> {
        let AssistantState { id, handle, label, .. } = assistant;
        let start = || StickyIndex::new(IndexScope::Root(TEXT_ROOT.into()), Assoc::Before);
        let place = assistant.cursor.map_or_else(start, CharId::anchor);
        let json = json!({
            "user": Identity { id: id.clone(), name: format!("{handle} ({label})"), color: "#7c3aed".into() },
            "cursor": Cursor { anchor: place.clone(), head: place },
            "knotebook": { "v": 1, "kind": "agent", "handle": handle, "label": label },
        });
        let client = assistant.client_id & MAX_CLIENT_ID;
        let clock = self.states.get(&client).map_or(1, |held| held.clock + 1);
        self.states
            .insert(client, HeldState { seat, person: id.clone(), clock, json: json.to_string() });
        self.announced_by(seat)
    }

    /// Forgets what `seat` announced, and returns the removal to relay.
    pub fn leave(&mut self, seat: u64) -> Option<Vec<u8>> {
        let removal = encode(self.held_by(seat).map(|entry| Entry { json: REMOVED, ..entry }));
        self.states.retain(|_, held| held.seat != seat);
        removal
    }

    pub fn everyone(&self) -> Option<Vec<u8>> {
        encode(self.states.iter().map(entry))
    }

    fn held_by(&self, seat: u64) -> impl Iterator<Item = Entry<'_>> {
        self.states.iter().filter(move |(_, held)| held.seat == seat).map(entry)
    }
}

fn entry<'a>((&client, held): (&u64, &'a HeldState)) -> Entry<'a> {
    Entry { client, clock: held.clock, json: &held.json }
}

impl Peer {
    /// `None` when the entry removes its client.
    pub(crate) fn read(entry: &Entry) -> Option<Self> {
        #[derive(Deserialize)]
        struct Named {
            user: Identity,
        }
        #[derive(Deserialize)]
        struct Placed {
            cursor: Cursor,
        }
        let Named { user } = serde_json::from_str(entry.json).ok()?;
        // Other editors may describe a cursor in their own way, and are present all the same.
        let cursor = serde_json::from_str(entry.json).ok().map(|Placed { cursor }| cursor);
        Some(Self { client_id: entry.client, name: user.name, color: user.color, cursor })
    }
}

pub(crate) struct Entry<'a> {
    pub client: u64,
    pub clock: u32,
    pub json: &'a str,
}

pub(crate) fn decode(update: &[u8]) -> Result<Vec<Entry<'_>>, Malformed> {
    const MAX_ENTRIES: u32 = 10_000;
    let mut reader = Reader::new(update);
    let count = Some(reader.number()?).filter(|&count| count <= MAX_ENTRIES).ok_or(Malformed)?;
    (0..count)
        .map(|_| {
            Ok(Entry {
                client: reader.client()?.get(),
                clock: reader.number()?,
                json: reader.string()?,
            })
        })
        .collect()
}

pub(crate) fn encode<'a>(entries: impl IntoIterator<Item = Entry<'a>>) -> Option<Vec<u8>> {
    let entries: Vec<_> = entries.into_iter().collect();
    let mut update = Vec::new();
    update.write_var(entries.len());
    for entry in &entries {
        update.write_var(entry.client);
        update.write_var(entry.clock);
        update.write_string(entry.json);
    }
    (!entries.is_empty()).then_some(update)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Announces a state for client 7, and returns the name that others are shown.
    fn announce(roster: &mut Roster, seat: u64, person: &str, clock: u32) -> Option<String> {
        let identity = Identity { id: person.into(), name: person.into(), color: "#000".into() };
        let json = r#"{"user":{"name":"someone else"},"cursor":12}"#;
        let update = encode([Entry { client: 7, clock, json }]).unwrap();
        let relayed = roster.announce(seat, &identity, &update).unwrap()?.update;
        Some(Peer::read(&decode(&relayed).unwrap()[0]).unwrap().name)
    }

    #[test]
    fn nobody_appears_as_someone_else() {
        let mut roster = Roster::default();
        assert_eq!(announce(&mut roster, 1, "owner", 1).as_deref(), Some("owner"));
        assert_eq!(announce(&mut roster, 2, "guest", 2), None);
    }

    #[test]
    fn a_mirrored_state_lasts_while_it_is_renewed() {
        let (mut there, mut here) = (Roster::default(), Roster::default());
        for clock in 1..4 {
            announce(&mut there, 1, "owner", clock);
            assert!(here.mirror(&there.everyone().unwrap()).unwrap().is_some());
            assert_eq!(here.forget_silent_mirrors(), None);
        }
        assert_eq!(here.forget_silent_mirrors(), there.leave(1));
    }

    #[test]
    fn a_person_who_moved_here_outlasts_their_removal_there() {
        let (mut there, mut here) = (Roster::default(), Roster::default());
        announce(&mut there, 1, "owner", 1);
        here.mirror(&there.everyone().unwrap()).unwrap();
        assert_eq!(announce(&mut here, 1, "guest", 2), None);
        assert!(announce(&mut here, 1, "owner", 2).is_some());
        assert_eq!(here.mirror(&there.leave(1).unwrap()).unwrap(), None);
        assert!(here.everyone().is_some());
    }

    #[test]
    fn a_state_follows_its_person_to_a_new_seat() {
        let mut roster = Roster::default();
        announce(&mut roster, 1, "owner", 1);
        assert_eq!(announce(&mut roster, 2, "owner", 1), None);
        assert!(announce(&mut roster, 2, "owner", 2).is_some());
        assert_eq!(roster.leave(1), None);
        assert_eq!(decode(&roster.leave(2).unwrap()).unwrap()[0].json, "null");
        assert_eq!(roster.everyone(), None);
    }
}
