//! The models that actions can run on.

use knotwork_model::ai::*;
use knotwork_model::error::Code;
use knotwork_model::id::AiModelId;
use knotwork_model::text;

use crate::db::Conn;
use crate::error::{ensure, ensure_some_change};
use crate::{Admin, Core, Result, site};

from_row!(Model {
    id,
    provider_id,
    model_id,
    display_name,
    purpose,
    is_default,
    enabled,
    created_at
});

pub async fn list(core: &Core, _: &Admin) -> Result<Models> {
    let models = sql!("SELECT * FROM ai_models ORDER BY created_at, id");
    Ok(Models { models: models.all(&mut core.db.reader()).await? })
}

pub async fn create(core: &Core, _: &Admin, new: NewModel) -> Result<Model> {
    let mut tx = core.db.begin().await?;
    site::lock(&mut tx).await?;
    let model = Model {
        id: core.new_id(),
        provider_id: new.provider_id,
        model_id: new.model_id,
        display_name: new.display_name,
        purpose: Purpose::Chat,
        is_default: new.is_default.unwrap_or(false),
        enabled: new.enabled.unwrap_or(true),
        created_at: core.now(),
    };
    save(tx, model).await
}

pub async fn change(core: &Core, _: &Admin, id: AiModelId, change: ModelChange) -> Result<Model> {
    ensure_some_change(&change)?;
    let mut tx = core.db.begin().await?;
    site::lock(&mut tx).await?;
    let old = sql!("SELECT * FROM ai_models WHERE id = $1", id).optional(&mut tx).await?;
    let old: Model = old.ok_or(Code::NotFound)?;
    let model = Model {
        provider_id: change.provider_id.unwrap_or(old.provider_id),
        model_id: change.model_id.unwrap_or(old.model_id),
        display_name: change.display_name.unwrap_or(old.display_name),
        is_default: change.is_default.unwrap_or(old.is_default),
        enabled: change.enabled.unwrap_or(old.enabled),
        ..old
    };
    save(tx, model).await
}

pub async fn delete(core: &Core, _: &Admin, id: AiModelId) -> Result<()> {
    let deleted =
        sql!("DELETE FROM ai_models WHERE id = $1", id).run(&mut core.db.writer()).await?;
    ensure(deleted > 0, Code::NotFound)
}

/// The model that an action bound to `bound` runs on: that one, the default, or the oldest.
pub(super) async fn resolve(conn: &mut Conn, bound: Option<AiModelId>) -> Result<Option<Model>> {
    let usable = sql!(
        "SELECT m.* FROM ai_models m JOIN ai_providers p ON p.id = m.provider_id
         WHERE m.enabled = 1 AND p.enabled = 1
         ORDER BY CASE WHEN m.id = $1 THEN 0 ELSE 1 END, m.is_default DESC, m.created_at, m.id LIMIT 1",
        bound,
    );
    usable.optional(conn).await
}

async fn save(mut tx: Conn, model: Model) -> Result<Model> {
    let model_id = text::bounded(&model.model_id, 200, "A model's id", Code::InvalidBody)?;
    let display_name = text::bounded(&model.display_name, 200, "A name", Code::InvalidBody)?;
    let provider = sql!("SELECT id FROM ai_providers WHERE id = $1", model.provider_id);
    ensure(
        provider.exists(&mut tx).await?,
        Code::InvalidBody.because("There is no such provider."),
    )?;
    let rival = sql!(
        "SELECT id FROM ai_models WHERE provider_id = $1 AND model_id = $2 AND id <> $3",
        model.provider_id,
        model_id,
        model.id,
    );
    ensure(!rival.exists(&mut tx).await?, Code::ModelTaken)?;
    if model.is_default {
        sql!("UPDATE ai_models SET is_default = 0").run(&mut tx).await?;
    }
    let upsert = sql!(
        "INSERT INTO ai_models (id, provider_id, model_id, display_name, purpose, is_default, enabled,
             created_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
         ON CONFLICT (id) DO UPDATE SET provider_id = $2, model_id = $3, display_name = $4,
             is_default = $6, enabled = $7
         RETURNING *",
        model.id,
        model.provider_id,
        model_id,
        display_name,
        model.purpose,
        model.is_default,
        model.enabled,
        model.created_at,
    );
    let saved = upsert.one(&mut tx).await?;
    tx.commit().await.map(|()| saved)
}
