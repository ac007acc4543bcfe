//! Personal tokens and connected apps, and what they have done.

use unicode_normalization::UnicodeNormalization;

use crate::error::{Code, Refusal};
use crate::grants::{Grant, Level, Scope};
use crate::id::{ActivityId, ConnectionId, FolderId, NoteId, PlaceId};
use crate::time::Timestamp;

const MAX_LABEL_CHARS: usize = 32;

words! {
    pub enum ConnectionKind {
        /// A personal token.
        Pat,
        Oauth,
    }

    pub enum Decision {
        Allow,
        Deny,
    }

    pub enum ActivityKind {
        Created,
        Edited,
        Renamed,
        Moved,
        /// A pin, a done mark, or a thread's status, description or archiving.
        Changed,
        Trashed,
        Restored,
        /// A folder went to the trash, and what it held moved up.
        Dissolved,
        Reminder,
    }
}

/// Requests that also choose a grant: by `scope`, or by `level` and what follows it.
macro_rules! granting {
    ($($(#[$meta:meta])* pub struct $name:ident { $($fields:tt)* })*) => {$(
        requests! {
            $(#[$meta])*
            pub struct $name {
                $($fields)*
                ? /// Instead of `level`. It reaches every place, unless places were chosen before.
                pub scope: String,
                ? pub level: Level,
                ? pub may_move: bool,
                ? /// On by default at `full`.
                pub may_delete: bool,
                ? /// Groups, folders and threads. Null is everything.
                pub places: Option<Vec<PlaceId>>,
                ? pub exclude: Vec<PlaceId>,
                ? /// Groups and shared notes to write in. Null is all of them.
                pub shared_places: Option<Vec<PlaceId>>,
            }
        }

        impl $name {
            /// The grant that this makes of `held`, the one that it changes.
            pub fn grant(&self, held: Option<&Grant>) -> Result<Grant, Refusal> {
                let has_rights = self.may_move.or(self.may_delete).is_some();
                let mut grant = starting_grant(held, self.scope.as_deref(), self.level, has_rights)?;
                let is_full = grant.level == Level::Full;
                grant.may_move = is_full && self.may_move.unwrap_or(grant.may_move);
                grant.may_delete = is_full && self.may_delete.unwrap_or(grant.may_delete);
                grant.places = self.places.clone().unwrap_or(grant.places);
                grant.exclude = self.exclude.clone().unwrap_or(grant.exclude);
                grant.shared_places = self.shared_places.clone().unwrap_or(grant.shared_places);
                Ok(grant)
            }
        }
    )*};
}

granting! {
    #[derive(Default)]
    pub struct NewToken {
        /// From 1 to 64 characters.
        pub name: String,
        /// 30, 90 or 365, or null for no expiry.
        pub expires_in_days: Option<u32>,
        ? pub receives_requests: bool,
    }

    #[derive(Default)]
    pub struct ConnectionChange {
        ? /// Null goes back to the label made from the name.
        pub agent_label: Option<String>,
        ? pub at_name: String,
        ? pub paused: bool,
        ? pub receives_requests: bool,
        ? /// Raising `level` or its rights needs this, unless the person has just signed in.
        pub password: String,
    }

    pub struct Consent {
        pub req: String,
        pub decision: Decision,
        ? pub receives_requests: bool,
    }
}

requests! {
    #[derive(Default)]
    pub struct ConnectionQuery {
        ? /// Also lists those that ended in the last 30 days, whose changes can still be undone.
        pub ended: bool,
    }

    pub struct ConsentQuery {
        pub req: String,
    }

    #[derive(Default)]
    pub struct ActivityQuery {
        ? pub cursor: String,
    }

    /// Give one of the two.
    #[derive(Default)]
    pub struct Undo {
        ? pub activity_id: ActivityId,
        ? /// Undoes everything from this moment on, newest first.
        pub since: Timestamp,
    }
}

responses! {
    pub struct Connections {
        pub tokens: Vec<Connection>,
    }

    pub struct Connection {
        pub id: ConnectionId,
        pub kind: ConnectionKind,
        pub name: String,
        /// Shown after the person's username wherever it works.
        pub agent_label: String,
        /// What a request addresses it by, without the `@`.
        pub at_name: String,
        pub scope: Scope,
        #[serde(flatten)]
        pub grant: Grant,
        pub paused: bool,
        pub receives_requests: bool,
        pub client_id: Option<String>,
        pub created_at: Timestamp,
        pub last_used_at: Option<Timestamp>,
        pub expires_at: Option<Timestamp>,
        pub revoked_at: Option<Timestamp>,
    }

    pub struct IssuedToken {
        #[serde(flatten)]
        pub connection: Connection,
        /// Shown only here.
        pub token: String,
    }

    pub struct ConsentRequest {
        pub client_name: String,
        /// The host that the browser returns to, or an app's scheme.
        pub redirect_host: String,
        /// The most that the app can be given.
        pub scope: Scope,
        pub scopes: Vec<String>,
        pub existing_scope: Option<Scope>,
        pub replaces_existing: bool,
        /// What the app holds now.
        pub existing: Option<Connection>,
    }

    pub struct ConsentOutcome {
        pub redirect_to: String,
    }

    pub struct ActivityPage {
        /// Newest first.
        pub activity: Vec<Activity>,
        pub next_cursor: Option<String>,
    }

    pub struct Activity {
        pub id: ActivityId,
        pub kind: ActivityKind,
        pub note_id: Option<NoteId>,
        /// A folder or a thread.
        pub folder_id: Option<FolderId>,
        /// Null once the person can no longer see it.
        pub title: Option<String>,
        pub created_at: Timestamp,
        pub undone_at: Option<Timestamp>,
    }

    pub struct Undone {
        pub undone: Vec<ActivityId>,
        /// What was left as it is.
        pub kept: Vec<Kept>,
    }

    pub struct Kept {
        pub activity: Activity,
        /// `stale` where someone's later work would have been lost.
        pub code: Code,
        pub message: String,
    }
}

impl Connection {
    /// The settings page that proposes `level`, or else the next one up.
    pub fn manage_path(&self, level: Option<Level>) -> String {
        let level = <&str>::from(level.unwrap_or(self.grant.level.next()));
        format!("/settings/authorization?connection={}&level={level}", self.id)
    }
}

/// The label of a connection that was not given one.
pub fn label_for(name: &str) -> String {
    let word =
        name.split_whitespace().next().unwrap_or_default().nfkc().flat_map(char::to_lowercase);
    let label: String = word.filter(|&c| is_label_char(c)).take(MAX_LABEL_CHARS).collect();
    if label.is_empty() { "agent".to_owned() } else { label }
}

pub fn check_label(label: &str) -> Result<(), Refusal> {
    if !(1..=MAX_LABEL_CHARS).contains(&label.len()) || !label.chars().all(is_label_char) {
        let message = "Use 1 to 32 letters (a-z), digits, dots, hyphens and underscores.";
        return Err(Code::InvalidBody.because(message));
    }
    Ok(())
}

/// The `@names` in a text, in lower case. A full stop or hyphen that ends one is punctuation.
pub fn mentions(text: &str) -> impl Iterator<Item = String> {
    let names = text.split_whitespace().filter_map(|word| word.strip_prefix('@'));
    names.map(|rest| {
        let name = rest.split(|c| !is_label_char(c)).next().unwrap_or_default();
        at_name_key(name)
    })
}

/// The form in which an `@name` is stored.
pub fn at_name_key(name: &str) -> String {
    name.trim_end_matches(['.', '-']).to_ascii_lowercase()
}

fn is_label_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-')
}

fn starting_grant(
    held: Option<&Grant>,
    scope: Option<&str>,
    level: Option<Level>,
    has_rights: bool,
) -> Result<Grant, Refusal> {
    let invalid = |reason| Code::InvalidBody.because(format!("scope is not valid: {reason}."));
    let scope: Option<Scope> = scope.map(str::parse).transpose().map_err(invalid)?;
    Ok(match (scope, level, held.cloned()) {
        (Some(scope), None, None) if !has_rights => Grant::of(scope),
        (Some(scope), None, Some(held)) if !has_rights => held.with_scope(scope),
        (None, Some(level), None) => Grant::at(level),
        (None, Some(level), Some(held)) if level != held.level => {
            Grant { level, may_delete: true, ..held }
        }
        (None, _, Some(held)) => held,
        _ => return Err(Code::InvalidBody.because("Give either scope or level.")),
    })
}
