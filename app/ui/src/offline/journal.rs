//! A note's document in the store: a whole state, then what has changed since.
//!
//! Each tab writes records of its own, and replaces only those that it has taken in, so two tabs
//! on one note lose nothing of each other's.

use knotwork_model::id::NoteId;
use knotwork_model::time::Timestamp;
use yrs::{Doc, ReadTxn, StateVector, Transact};

use super::{database, key};

/// Past this many records, they are replaced by one.
const MAX_RECORDS: usize = 200;
/// Ends the key of a record with edits that the server had not confirmed.
pub(super) const UNSENT: &str = "/unsent";

pub struct Journal {
    note: NoteId,
    keys: Vec<String>,
    /// What this tab's records hold.
    written: Option<StateVector>,
    count: u32,
}

/// What an earlier tab left.
pub struct Kept {
    pub updates: Vec<Vec<u8>>,
    /// When the site had last been restored. `None` for a note that was made offline.
    pub epoch: Option<Timestamp>,
    pub has_unsent: bool,
}

impl Journal {
    pub async fn open(note: NoteId) -> Self {
        Self { note, keys: database::keys(&key(note, "text/")).await, written: None, count: 0 }
    }

    pub fn has_unsent(&self) -> bool {
        self.keys.iter().any(|key| key.ends_with(UNSENT))
    }

    /// Reads the records, which the journal that comes with them may then replace.
    pub async fn load(note: NoteId) -> (Self, Kept) {
        let prefix = key(note, "text/");
        let (keys, updates): (Vec<_>, _) = database::records(&prefix).await.into_iter().unzip();
        let epoch = keys
            .iter()
            .find_map(|key| key[prefix.len()..].split('/').next()?.parse().ok().map(Timestamp));
        let journal = Self { note, keys, written: None, count: 0 };
        let has_unsent = journal.has_unsent();
        (journal, Kept { updates, epoch, has_unsent })
    }

    pub fn write(&mut self, doc: &Doc, epoch: Option<Timestamp>, has_unsent: bool) {
        let transaction = doc.transact();
        let since = self
            .written
            .replace(transaction.state_vector())
            .filter(|_| has_unsent && self.keys.len() < MAX_RECORDS);
        let replaced = if since.is_none() { std::mem::take(&mut self.keys) } else { Vec::new() };
        let (epoch, ending) = (
            epoch.map(|epoch| epoch.0.to_string()).unwrap_or_default(),
            if has_unsent { UNSENT } else { "/sent" },
        );
        self.count += 1;
        let key = key(
            self.note,
            &format!("text/{epoch}/{}/{:08}{ending}", doc.client_id().get(), self.count),
        );
        database::write(
            &replaced,
            &[(key.clone(), &transaction.encode_diff_v1(&since.unwrap_or_default()))],
        );
        self.keys.push(key);
    }

    pub fn discard(self) {
        database::write(&self.keys, &[]);
    }
}
