//! Short-lived tokens that a shell command can carry in place of a connection's own.

use std::time::Duration;

use knotwork_model::error::Code;
use knotwork_model::grants::Need;
use knotwork_model::id::{NoteId, UploadId};
use knotwork_model::time::{MINUTE, Timestamp};
use serde::{Deserialize, Serialize};

use super::Range;
use crate::attachments::{self, Attachment, Permit};
use crate::connections::tokens::{self, Kind};
use crate::error::ensure;
use crate::notes::access;
use crate::rates::Budget;
use crate::{Actor, Core, Result, spaces};

/// This is a stored format.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(tag = "purpose", rename_all = "snake_case")]
pub enum Purpose {
    /// One upload.
    Upload {
        note: NoteId,
    },
    Download {
        note: NoteId,
    },
    Files {
        range: Range,
        writable: bool,
    },
}

stored_json!(Purpose);

pub struct Issued {
    pub token: String,
    pub expires_at: Timestamp,
}

/// A request's transfer token. It acts with whatever grant its connection has now.
pub struct Transfer {
    pub actor: Actor,
    purpose: Purpose,
    hash: String,
}

impl Purpose {
    /// How long it lasts, and how many a connection may hold.
    fn allowance(self) -> (Duration, usize) {
        match self {
            Self::Upload { .. } => (10 * MINUTE, 5),
            Self::Download { .. } => (10 * MINUTE, 1000),
            Self::Files { .. } => (30 * MINUTE, 3),
        }
    }
}

pub async fn issue(core: &Core, actor: &Actor, purpose: Purpose) -> Result<Issued> {
    let (db, connection) = (&mut core.db.reader(), actor.connection_id().ok_or(Code::Forbidden)?);
    match purpose {
        Purpose::Upload { note } => _ = access::require(db, actor, note, |may| may.edit).await?,
        Purpose::Download { note } => {
            access::readable(db, actor, note).await?;
            core.spend(Budget::ContentRead, actor.id())?;
        }
        Purpose::Files { range, .. } => _ = range.extent(db, actor).await?,
    }
    let ((lifetime, most), mut tx) = (purpose.allowance(), core.db.begin().await?);
    spaces::lock(&mut tx, actor.id()).await?;
    let held = sql!(
        "SELECT purpose, expires_at FROM tokens WHERE connection_id = $1 AND purpose IS NOT NULL AND expires_at > $2 ORDER BY expires_at",
        connection,
        core.now(),
    );
    let mut held: Vec<(Purpose, Timestamp)> = held.all(&mut tx).await?;
    held.retain(|(other, _)| std::mem::discriminant(other) == std::mem::discriminant(&purpose));
    if held.len() >= most {
        let mut refusal = Code::TooManyRequests.retry_after(held[0].1.since(core.now()));
        refusal.error.message = format!(
            "This connection already holds {most} such tokens. Use or revoke one, or let it expire."
        );
        return Err(refusal.into());
    }
    let (expires_at, token) = (
        core.now() + lifetime,
        tokens::mint(core, &mut tx, connection, Kind::Transfer, Some(lifetime)).await?,
    );
    sql!("UPDATE tokens SET purpose = $2 WHERE token_hash = $1", tokens::hash(&token), purpose)
        .run(&mut tx)
        .await?;
    tx.commit().await.map(|()| Issued { token, expires_at })
}

/// `tool` is the one that issues the token that the caller should have sent.
pub async fn authenticate(core: &Core, address: &str, token: &str, tool: &str) -> Result<Transfer> {
    if let Some((actor, row)) = tokens::holder(core, token, Kind::Transfer).await? {
        let (actor, purpose) = (tokens::admit(core, actor).await?, row.get("purpose")?);
        return actor.require(Need::Read).map(|()| Transfer {
            actor,
            purpose,
            hash: tokens::hash(token),
        });
    }
    let message = match token.starts_with(Kind::Access.prefix()) {
        true => format!(
            "This endpoint doesn't accept API tokens. Get a transfer token from the MCP tool {tool}."
        ),
        false => format!(
            "The transfer token is invalid, expired or revoked. Get a new one from the MCP tool {tool}."
        ),
    };
    Err(tokens::refuse(core, address, Code::Unauthorized.because(message)))
}

impl Transfer {
    /// Uses the token up.
    pub async fn permit_upload(&self, core: &Core, to: NoteId) -> Result<Permit> {
        ensure_purpose(matches!(self.purpose, Purpose::Upload { note } if note == to))?;
        self.actor.require(Need::Add)?;
        let permit = attachments::permit(core, &self.actor, to).await?;
        self.end(core).await.map(|()| permit)
    }

    pub async fn download(&self, core: &Core, id: UploadId) -> Result<Attachment> {
        ensure_purpose(matches!(self.purpose, Purpose::Download { .. }))?;
        let attachment = attachments::readable(core, &self.actor, id).await?;
        ensure_purpose(
            matches!(self.purpose, Purpose::Download { note } if note == attachment.note_id),
        )?;
        core.spend(Budget::TokenRead, self.actor.id()).map(|()| attachment)
    }

    pub async fn revoke(&self, core: &Core) -> Result<()> {
        self.range(false)?;
        self.end(core).await
    }

    pub fn range(&self, for_writing: bool) -> Result<Range> {
        let Purpose::Files { range, writable } = self.purpose else {
            return Err(wrong_purpose().into());
        };
        ensure(!for_writing || writable && self.actor.allows(Need::Add), Code::InsufficientScope)
            .map(|()| range)
    }

    async fn end(&self, core: &Core) -> Result<()> {
        let ended = sql!("DELETE FROM tokens WHERE token_hash = $1", self.hash)
            .run(&mut core.db.writer())
            .await?;
        ensure(ended > 0, Code::Unauthorized.because("The transfer token has already been used."))
    }
}

fn ensure_purpose(fits: bool) -> Result<()> {
    ensure(fits, wrong_purpose())
}

fn wrong_purpose() -> knotwork_model::error::Refusal {
    Code::Forbidden.because("This transfer token can't be used for this action.")
}
