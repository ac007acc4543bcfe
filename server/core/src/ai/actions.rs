//! The prompts that people can run. The migration adds the five built-in ones.

use knotwork_model::ai::*;
use knotwork_model::error::Code;
use knotwork_model::id::AiActionId;
use knotwork_model::text;

use super::{models, prompt};
use crate::db::Conn;
use crate::error::{ensure, ensure_some_change, in_range};
use crate::{Actor, Admin, Core, Result, site};

const MAX_PROMPT_CHARS: usize = 20_000;
const MAX_SORT_ORDER: u32 = 100_000;
const IN_ORDER: &str = "ORDER BY sort_order, name, id";

from_row!(AiAction {
    id,
    name,
    system_prompt,
    user_template,
    model_id,
    apply_mode,
    sort_order,
    enabled,
    builtin,
    kind
});
from_row!(OfferedAction { id, name, apply_mode, kind });

pub async fn list(core: &Core, _: &Admin) -> Result<AiActions> {
    let actions = sql!("SELECT * FROM ai_actions {IN_ORDER}").all(&mut core.db.reader()).await?;
    Ok(AiActions { actions })
}

/// Every action falls back to any usable model, so either all of them can run or none can.
pub async fn offered(core: &Core, _: &Actor) -> Result<OfferedActions> {
    let db = &mut core.db.reader();
    let actions = match models::resolve(db, None).await? {
        Some(_) => sql!("SELECT * FROM ai_actions WHERE enabled = 1 {IN_ORDER}").all(db).await?,
        None => Vec::new(),
    };
    Ok(OfferedActions { actions })
}

pub async fn create(core: &Core, _: &Admin, new: NewAction) -> Result<AiAction> {
    let mut tx = core.db.begin().await?;
    let last: Option<u32> = sql!("SELECT MAX(sort_order) FROM ai_actions").one(&mut tx).await?;
    let action = AiAction {
        id: core.new_id(),
        name: new.name,
        system_prompt: new.system_prompt,
        user_template: new.user_template,
        model_id: new.model_id.flatten(),
        apply_mode: new.apply_mode,
        sort_order: new.sort_order.unwrap_or(MAX_SORT_ORDER.min(last.unwrap_or(0) + 10)),
        enabled: new.enabled.unwrap_or(true),
        builtin: false,
        kind: ActionKind::Quick,
    };
    save(tx, action).await
}

pub async fn change(
    core: &Core,
    _: &Admin,
    id: AiActionId,
    change: ActionChange,
) -> Result<AiAction> {
    ensure_some_change(&change)?;
    let mut tx = core.db.begin().await?;
    site::lock(&mut tx).await?;
    let old = load(&mut tx, id).await?;
    let action = AiAction {
        name: change.name.unwrap_or(old.name),
        system_prompt: change.system_prompt.unwrap_or(old.system_prompt),
        user_template: change.user_template.unwrap_or(old.user_template),
        model_id: change.model_id.unwrap_or(old.model_id),
        apply_mode: change.apply_mode.unwrap_or(old.apply_mode),
        sort_order: change.sort_order.unwrap_or(old.sort_order),
        enabled: change.enabled.unwrap_or(old.enabled),
        ..old
    };
    save(tx, action).await
}

pub async fn delete(core: &Core, _: &Admin, id: AiActionId) -> Result<()> {
    ensure(!load(&mut core.db.reader(), id).await?.builtin, Code::BuiltinAction)?;
    sql!("DELETE FROM ai_actions WHERE id = $1", id).run(&mut core.db.writer()).await.map(drop)
}

pub(super) async fn load(conn: &mut Conn, id: AiActionId) -> Result<AiAction> {
    Ok(sql!("SELECT * FROM ai_actions WHERE id = $1", id)
        .optional(conn)
        .await?
        .ok_or(Code::NotFound)?)
}

async fn save(mut tx: Conn, action: AiAction) -> Result<AiAction> {
    check_prompts(&action)?;
    let may_apply = action.kind == ActionKind::Quick || action.apply_mode == ApplyMode::Preview;
    ensure(may_apply, Code::InstructPreviewOnly)?;
    if let Some(model) = action.model_id {
        let exists = sql!("SELECT id FROM ai_models WHERE id = $1", model).exists(&mut tx).await?;
        ensure(exists, Code::InvalidBody.because("There is no such model."))?;
    }
    let upsert = sql!(
        "INSERT INTO ai_actions (id, name, system_prompt, user_template, model_id, apply_mode,
             sort_order, enabled)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
         ON CONFLICT (id) DO UPDATE SET name = $2, system_prompt = $3, user_template = $4,
             model_id = $5, apply_mode = $6, sort_order = $7, enabled = $8
         RETURNING *",
        action.id,
        text::bounded(&action.name, 80, "A name", Code::InvalidBody)?,
        action.system_prompt,
        action.user_template,
        action.model_id,
        action.apply_mode,
        in_range("sortOrder", action.sort_order, 0..=MAX_SORT_ORDER)?,
        action.enabled,
    );
    let saved = upsert.one(&mut tx).await?;
    tx.commit().await.map(|()| saved)
}

fn check_prompts(action: &AiAction) -> Result<()> {
    for text in [&action.system_prompt, &action.user_template] {
        let too_long = format!("A prompt has {MAX_PROMPT_CHARS} characters at most.");
        ensure(text.chars().count() <= MAX_PROMPT_CHARS, Code::InvalidBody.because(too_long))?;
    }
    let instruction = (action.kind == ActionKind::Instruct).then_some(prompt::INSTRUCTION);
    for placeholder in instruction.into_iter().chain([prompt::TEXT]) {
        let missing = Code::InvalidBody.because(format!("The template must hold {placeholder}."));
        ensure(action.user_template.contains(placeholder), missing)?;
    }
    Ok(())
}
