//! A refusal in the words of each address, with what the model should do next.

use knotwork_core::{Error, folders, trash};
use knotwork_model::error::Code;
use knotwork_model::grants::{Grant, Level, Need};
use serde_json::{Value, json};

use super::call::snake_case;
use super::{Address, Context, Failure, Tool, compact};
use crate::ApiError;

/// Some clients never show a model the server's instructions, so each level refusal ends with this.
pub(super) const ASK_FOR_MORE: &str = "If the person asks for something that your tools don't do, call get_access and give them its manage_url.";

pub(super) async fn of(context: &Context, tool: &Tool, arguments: &Value, error: Error) -> Failure {
    let mut error = ApiError::from(error);
    let outline =
        error.0.current.take().map(|current| compact::outline_page(&current.outline, 0, false));
    let is_missing =
        matches!(error.0.error.code, Code::NotFound | Code::FolderNotFound | Code::GroupNotFound);
    if context.address == Address::Compact {
        let mut body = compact_body(error.in_scope_terms());
        outline.into_iter().for_each(|outline| body["outline"] = outline);
        return Failure::Refused { code: Code::InvalidBody, body };
    }
    if is_missing && let Some(code) = deleted(context, tool, arguments).await {
        error = code.into();
    }
    let (code, mut body) = (error.0.error.code, rejected(&error));
    outline.into_iter().for_each(|outline| body["details"]["outline"] = snake_case(outline));
    let concerns_access = code.is_about_level() || code == Code::SharedPlaceWrite;
    if let Some(connection) = context.actor.connection.as_ref().filter(|_| concerns_access) {
        let needs = level_needed(code, tool, connection.grant.level);
        body["message"] = format!("{} {ASK_FOR_MORE}", error.0).into();
        body["details"]["needs"] = json!(needs);
        body["details"]["manage_url"] =
            (context.core.origin() + &connection.manage_path(Some(needs))).into();
    }
    Failure::Refused { code, body }
}

/// The shape of `/mcp` and `/api/v1`.
pub(crate) fn rejected(error: &ApiError) -> Value {
    let reason = &error.0.error;
    let code = match reason.code {
        Code::NotFound | Code::FolderNotFound | Code::GroupNotFound => "unavailable".to_owned(),
        Code::InvalidBody | Code::FolderCrossSpace => "invalid_request".to_owned(),
        Code::TooManyRequests => "rate_limited".to_owned(),
        Code::NoteTooLarge | Code::FileTooLarge => "content_too_large".to_owned(),
        code => code.to_string(),
    };
    let details = [
        ("retry_after", error.retry_after().map(Value::from)),
        ("limit_bytes", reason.limit_bytes.map(Value::from)),
    ];
    let details: Value =
        details.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
    json!({ "status": "rejected", "code": code, "message": reason.message, "details": details })
}

fn compact_body(error: ApiError) -> Value {
    let (code, advice) = match error.0.error.code {
        Code::NotFound => {
            (Code::NotFound, " Find ids with list_notes, search_notes or list_trash.")
        }
        Code::FolderNotFound => (Code::NotFound, " Find folders with list_folders."),
        Code::SectionNotFound => {
            (Code::SectionNotFound, " Call read_note_outline for the current ids.")
        }
        Code::FolderCrossSpace => (Code::InvalidBody, ""),
        Code::FolderNameTaken | Code::FolderTooDeep | Code::FolderCycle | Code::FolderLimit => {
            (Code::Conflict, "")
        }
        Code::InsufficientScope => {
            (Code::InsufficientScope, " The person can change that in Settings, under Connections.")
        }
        code => (code, ""),
    };
    let mut body = json!({ "code": code, "message": format!("{}{advice}", error.0) });
    error.retry_after().into_iter().for_each(|seconds| body["retryAfterSeconds"] = seconds.into());
    error.0.error.limit_bytes.into_iter().for_each(|bytes| body["limitBytes"] = bytes.into());
    body
}

/// The lowest level that keeps what the connection can do, and adds what it lacked.
fn level_needed(code: Code, tool: &Tool, held: Level) -> Level {
    let is_enough = |level: &Level| {
        let grant = Grant::at(*level);
        *level != held
            && !Grant::at(held).is_raised_from(&grant)
            && tool
                .needs
                .first()
                .is_none_or(|&need| grant.allows(need) || tool.needs.contains(&Need::Add))
    };
    match code {
        Code::SharedPlaceWrite => held,
        Code::ReadNotAllowed => Level::ReadAdd,
        Code::WriteNotAllowed => {
            [Level::Append, Level::ReadAdd].into_iter().find(is_enough).unwrap_or(Level::Full)
        }
        _ => Level::Full,
    }
}

/// Tells what is in the trash from what is not there at all, to a connection that could list it.
async fn deleted(
    Context { core, actor, .. }: &Context,
    tool: &Tool,
    arguments: &Value,
) -> Option<Code> {
    actor.allows(Need::Read).then_some(())?;
    let note = serde_json::from_value(arguments["note_id"].clone()).ok();
    if let Some(note) = note
        && trash::holds(core, actor, note).await.ok()?
    {
        return Some(Code::EntityDeleted);
    }
    let mut is_subject = note.is_none() && !tool.name.starts_with("create_");
    for key in ["thread_id", "folder_id", "parent_id", "destination_id"] {
        let Ok(id) = serde_json::from_value(arguments[key].clone()) else { continue };
        if folders::get(core, actor, id).await.ok()?.deleted_at.is_some() {
            return Some(if is_subject { Code::EntityDeleted } else { Code::ParentDeleted });
        }
        is_subject = false;
    }
    None
}
