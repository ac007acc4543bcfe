//! Writes that happen once however often they are sent. The receipt commits with the write.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use knotwork_model::error::Code;
use knotwork_model::id::{FolderId, NoteId, OperationId};
use knotwork_model::time::{DAY, Timestamp};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::db::Conn;
use crate::error::ensure;
use crate::{Actor, Core, Result, secret};

pub const KEPT_FOR: Duration = DAY.saturating_mul(30);

stored_json!(Value);

#[derive(Clone)]
pub struct Operation {
    id: OperationId,
    arguments_hash: String,
    expires_at: Timestamp,
}

/// What a receipt is about.
#[derive(Clone, Copy)]
pub(crate) enum Entity {
    Note(NoteId),
    Folder(FolderId),
}

/// Makes repeats wait for the first, so that they spend no budget and get its whole answer.
/// Between servers, the receipt's key does the same job.
#[derive(Default)]
pub(crate) struct Running(Mutex<HashMap<(String, OperationId), Weak<Turn>>>);

type Turn = tokio::sync::Mutex<()>;

pub struct Outcome {
    pub answer: Value,
    pub is_repeat: bool,
}

impl Operation {
    /// Without an id of the caller's, it gets one that nobody will send again.
    pub fn new(core: &Core, id: Option<OperationId>, arguments: &str, kept_for: Duration) -> Self {
        let id = id.unwrap_or_else(|| core.new_id());
        Self { id, arguments_hash: secret::hash(arguments), expires_at: core.now() + kept_for }
    }

    /// Runs `write` unless it has run already. If it answers null, the receipt is the answer.
    pub async fn once<F: Future<Output = Result<Value>>>(
        self,
        core: &Core,
        actor: &Actor,
        write: impl FnOnce(Actor) -> F,
    ) -> Result<Outcome> {
        let turn = core.operations.turn(owner(actor), self.id);
        let _turn = turn.lock().await;
        if let Some(answer) = self.recall(core, actor).await? {
            return Ok(Outcome { answer, is_repeat: true });
        }
        let answer = match write(Actor { operation: Some(self.clone()), ..actor.clone() }).await {
            Ok(Value::Null) => self.recall(core, actor).await?.ok_or(Code::Internal)?,
            Ok(answer) => {
                let whole = sql!(
                    "UPDATE receipts SET answer = $3 WHERE owner_id = $1 AND operation_id = $2",
                    owner(actor),
                    self.id,
                    answer,
                );
                whole.run(&mut core.db.writer()).await.map(|_| answer)?
            }
            // Another server may have run it meanwhile.
            Err(error) => self.recall(core, actor).await?.ok_or(error)?,
        };
        Ok(Outcome { answer, is_repeat: false })
    }

    pub(crate) async fn forget(&self, core: &Core, actor: &Actor) -> Result<()> {
        let receipt = sql!(
            "DELETE FROM receipts WHERE owner_id = $1 AND operation_id = $2",
            owner(actor),
            self.id
        );
        receipt.run(&mut core.db.writer()).await.map(drop)
    }

    async fn recall(&self, core: &Core, actor: &Actor) -> Result<Option<Value>> {
        let stored = sql!(
            "SELECT arguments_hash, COALESCE(answer, receipt), expires_at FROM receipts
             WHERE owner_id = $1 AND operation_id = $2",
            owner(actor),
            self.id,
        );
        match stored.optional::<(String, Value, Timestamp)>(&mut core.db.reader()).await? {
            Some((.., expires_at)) if expires_at <= core.now() => {
                self.forget(core, actor).await.map(|()| None)
            }
            Some((hash, answer, _)) => {
                ensure(hash == self.arguments_hash, Code::OperationIdReused).map(|()| Some(answer))
            }
            None => Ok(None),
        }
    }
}

/// `None` if the write never committed.
pub async fn receipt(core: &Core, actor: &Actor, id: OperationId) -> Result<Option<Value>> {
    sql!("SELECT receipt FROM receipts WHERE owner_id = $1 AND operation_id = $2", owner(actor), id)
        .optional(&mut core.db.reader())
        .await
}

/// Leaves the receipt of the actor's operation, if there is one. `more` adds or replaces fields.
pub(crate) async fn prove(
    core: &Core,
    tx: &mut Conn,
    actor: &Actor,
    entity: Entity,
    more: Value,
) -> Result<()> {
    let Some(operation) = &actor.operation else { return Ok(()) };
    let mut receipt = match entity {
        Entity::Note(id) => {
            let note = sql!(
                "SELECT n.revision, d.head_seq, COALESCE(f.is_inbox, 0) FROM notes n
                 JOIN documents d ON d.note_id = n.id LEFT JOIN folders f ON f.id = n.folder_id WHERE n.id = $1",
                id,
            );
            let (revision, content_revision, is_in_inbox): (i64, i64, bool) = note.one(tx).await?;
            json!({
                "entity_id": id,
                "url": core.origin() + &id.path(),
                "revision": revision,
                "content_revision": content_revision,
                "delivery": if is_in_inbox { "account" } else { "thread" },
            })
        }
        Entity::Folder(id) => {
            let folder = sql!("SELECT revision, kind FROM folders WHERE id = $1", id);
            let (revision, kind): (i64, String) = folder.optional(tx).await?.unwrap_or_default();
            let path = if kind == "thread" { id.path() } else { "/".to_owned() };
            json!({ "entity_id": id, "url": core.origin() + &path, "revision": revision })
        }
    };
    (receipt["status"], receipt["operation_id"]) = (json!("completed"), json!(operation.id));
    for (name, value) in more.as_object().into_iter().flatten() {
        receipt[name] = value.clone();
    }
    let insert = sql!(
        "INSERT INTO receipts (owner_id, operation_id, arguments_hash, receipt, expires_at)
         VALUES ($1, $2, $3, $4, $5)",
        owner(actor),
        operation.id,
        operation.arguments_hash,
        receipt,
        operation.expires_at,
    );
    insert.run(tx).await.map(drop)
}

/// For a write that finds nothing left to do.
pub(crate) async fn prove_unchanged(core: &Core, actor: &Actor, entity: Entity) -> Result<()> {
    prove(core, &mut core.db.writer(), actor, entity, Value::Null).await
}

fn owner(actor: &Actor) -> String {
    actor.connection_id().map_or(actor.id().to_string(), |id| id.to_string())
}

impl Running {
    fn turn(&self, owner: String, id: OperationId) -> Arc<Turn> {
        let mut running = self.0.lock();
        running.retain(|_, turn| turn.strong_count() > 0);
        let slot = running.entry((owner, id)).or_default();
        let turn = slot.upgrade().unwrap_or_default();
        *slot = Arc::downgrade(&turn);
        turn
    }
}
