//! What a connection can learn of itself, of its writes, and of how to work here.

use knotwork_core::{Result, operations, reminders};
use knotwork_model::error::Code;
use knotwork_model::grants::Level;
use knotwork_model::id::OperationId;
use knotwork_model::limits::{Limit, MAX_WRITE};
use serde_json::{Value, json};

use super::notes::MAX_MARKDOWN_BYTES;
use crate::tools::{Context, guides};

arguments! {
    pub(super) struct Describe {}

    /// Says whether one of this connection's writes happened. A receipt means that it did, so do
    /// not write again; `not_completed` means that it is safe to send it again.
    pub(super) struct Operation {
        operation_id: OperationId,
    }

    /// Gives a guide: `formatting` for all the Markdown that notes take, or `working` for the tools,
    /// editing, retries, limits and errors.
    pub(super) struct Guide {
        topic: Topic,
    }

    enum Topic {
        Formatting,
        Working,
    }
}

pub(super) async fn describe(c: Context, Describe {}: Describe) -> Result<Value> {
    let connection = c.actor.connection.as_deref().ok_or(Code::Unauthorized)?;
    let grant = &connection.grant;
    let (can, cannot) = match grant.level {
        Level::Full if grant.may_delete => (
            "Read, add and edit notes, and organize threads and folders, including Archive and Trash.",
            "Can’t delete permanently.",
        ),
        Level::Full => (
            "Read, add and edit notes, and organize threads and folders, including Archive.",
            "Can’t use Trash.",
        ),
        Level::ReadAdd => (
            "Read and search notes. Add notes, threads and reminders, and change or move to Trash the notes it added.",
            "Can’t change other notes.",
        ),
        Level::Read => ("Read and search notes, including earlier versions.", "No changes."),
        Level::Append => {
            ("Add notes to threads you choose and see those threads’ titles.", "Can’t read notes.")
        }
        Level::Inbox => ("Add notes to your Inbox.", "Can’t read notes."),
    };
    Ok(json!({
        "id": connection.id,
        "name": connection.name,
        "at_name": connection.at_name,
        "level": grant.level,
        "can": can,
        "cannot": cannot,
        "manage_url": c.core.origin() + &connection.manage_path(None),
        "places": grant.places,
        "shared_places": grant.shared_places,
        "receives_requests": connection.receives_requests,
        "token_scopes": connection.scope.names(),
        "time_zone": reminders::time_zone(&c.core, &c.actor).await?.iana_name(),
        "now": c.core.now(),
        "capabilities": {
            "move_between_spaces": grant.may_move,
            "max_markdown_bytes": MAX_MARKDOWN_BYTES,
            "max_note_bytes": MAX_WRITE,
            "max_page_size": 50,
            "reads_per_minute": c.core.limit(Limit::RateTokenRead),
            "writes_per_ten_minutes": c.core.limit(Limit::RateTokenWrite),
        },
    }))
}

pub(super) async fn operation(c: Context, Operation { operation_id }: Operation) -> Result<Value> {
    let receipt = operations::receipt(&c.core, &c.actor, operation_id).await?;
    let mut receipt =
        receipt.unwrap_or(json!({ "status": "not_completed", "operation_id": operation_id }));
    // Only repeating the claim itself shows it again.
    receipt.as_object_mut().and_then(|fields| fields.remove("claim_id"));
    Ok(receipt)
}

pub(super) async fn guide(_: Context, Guide { topic }: Guide) -> Result<Value> {
    Ok(match topic {
        Topic::Formatting => json!({ "topic": "formatting", "text": guides::FORMATTING }),
        Topic::Working => json!({ "topic": "working", "text": guides::WORKING }),
    })
}
