//! `/api/v1`: the tools of `/mcp` as REST operations. Path, query and body make up the arguments.

use std::sync::Arc;

use axum::Json;
use axum::body::HttpBody;
use axum::extract::Request;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER};
use axum::response::{IntoResponse, Response};
use futures::FutureExt;
use knotwork_core::{Result, attachments};
use knotwork_model::endpoint::Segment;
use knotwork_model::error::Code;
use knotwork_model::grants::Need;
use knotwork_model::id::{NoteId, UploadId};
use knotwork_model::limits::MAX_TOOL_CALL;
use serde_json::{Map, Value, json};

use crate::error::status;
use crate::guard::Sent;
use crate::openapi::{Document, Operation, content, path_parameters};
use crate::request::{self, JSON};
use crate::router::Routes;
use crate::tools::{Address, Answer, Context, Failure, OPERATION_ID, REVISION, Tool, refusals};
use crate::{Api, ApiError, files};

const ORIGINAL_FILE: &str = "getNoteFile";

/// The operation's name, its method and path, its status, and its tool.
type Route = (&'static str, &'static str, &'static str, u16, &'static str);

#[rustfmt::skip]
const ROUTES: &[Route] = &[
    ("getConnection", "GET", "/api/v1/connection", 200, "get_access"),
    ("getOperation", "GET", "/api/v1/operations/{operation_id}", 200, "get_operation"),
    ("listThreads", "GET", "/api/v1/threads", 200, "list_threads"),
    ("getThread", "GET", "/api/v1/threads/{thread_id}", 200, "get_thread"),
    ("listThreadNotes", "GET", "/api/v1/threads/{thread_id}/notes", 200, "get_thread"),
    ("createThread", "POST", "/api/v1/threads", 201, "create_thread"),
    ("updateThread", "PATCH", "/api/v1/threads/{thread_id}", 200, "update_thread"),
    ("archiveThread", "POST", "/api/v1/threads/{thread_id}/archive", 200, "archive_thread"),
    ("unarchiveThread", "POST", "/api/v1/threads/{thread_id}/unarchive", 200, "unarchive_thread"),
    ("trashThread", "POST", "/api/v1/threads/{thread_id}/trash", 200, "trash_thread"),
    ("restoreThread", "POST", "/api/v1/threads/{thread_id}/restore", 200, "restore_thread"),
    ("moveThread", "POST", "/api/v1/threads/{thread_id}/move", 200, "move_thread"),
    ("addToInbox", "POST", "/api/v1/inbox/notes", 201, "create_note"),
    ("createNote", "POST", "/api/v1/threads/{thread_id}/notes", 201, "create_note"),
    ("uploadImage", "POST", "/api/v1/threads/{thread_id}/images", 201, "upload_note_image"),
    ("getNote", "GET", "/api/v1/notes/{note_id}", 200, "get_note"),
    ("replaceNoteContent", "PUT", "/api/v1/notes/{note_id}/content", 200, "update_note"),
    ("updateNoteProperties", "PATCH", "/api/v1/notes/{note_id}", 200, "update_note_properties"),
    ("moveNote", "POST", "/api/v1/notes/{note_id}/move", 200, "move_note"),
    ("trashNote", "POST", "/api/v1/notes/{note_id}/trash", 200, "trash_note"),
    ("restoreNote", "POST", "/api/v1/notes/{note_id}/restore", 200, "restore_note"),
    ("listNoteVersions", "GET", "/api/v1/notes/{note_id}/versions", 200, "get_note_history"),
    ("getNoteVersion", "GET", "/api/v1/notes/{note_id}/versions/{version_id}", 200, "get_note_version"),
    ("restoreNoteVersion", "POST", "/api/v1/notes/{note_id}/versions/{version_id}/restore", 200, "restore_note_version"),
    ("getNoteImage", "GET", "/api/v1/notes/{note_id}/images/{image_id}", 200, "read_note_attachment"),
    (ORIGINAL_FILE, "GET", "/api/v1/notes/{note_id}/files/{file_id}", 200, "read_note_file"),
    ("getNoteFilePreview", "GET", "/api/v1/notes/{note_id}/files/{file_id}/preview", 200, "read_note_file"),
    ("getNoteFileText", "GET", "/api/v1/notes/{note_id}/files/{file_id}/text", 200, "read_note_file"),
    ("searchNotes", "GET", "/api/v1/search", 200, "search"),
    ("listStatuses", "GET", "/api/v1/statuses", 200, "list_statuses"),
    ("listFolders", "GET", "/api/v1/folders", 200, "list_folders"),
    ("createFolder", "POST", "/api/v1/folders", 201, "create_folder"),
    ("renameFolder", "PATCH", "/api/v1/folders/{folder_id}", 200, "rename_folder"),
    ("moveFolder", "POST", "/api/v1/folders/{folder_id}/move", 200, "move_folder"),
    ("trashFolder", "POST", "/api/v1/folders/{folder_id}/trash", 200, "trash_folder"),
    ("restoreFolder", "POST", "/api/v1/folders/{folder_id}/restore", 200, "restore_folder"),
    ("listThreadReminders", "GET", "/api/v1/threads/{thread_id}/reminders", 200, "list_reminders"),
    ("getNoteReminder", "GET", "/api/v1/notes/{note_id}/reminder", 200, "get_reminder"),
    ("getThreadReminder", "GET", "/api/v1/threads/{thread_id}/reminder", 200, "get_reminder"),
    ("setNoteReminder", "PUT", "/api/v1/notes/{note_id}/reminder", 200, "set_reminder"),
    ("setThreadReminder", "PUT", "/api/v1/threads/{thread_id}/reminder", 200, "set_reminder"),
    ("removeNoteReminder", "DELETE", "/api/v1/notes/{note_id}/reminder", 200, "remove_reminder"),
    ("removeThreadReminder", "DELETE", "/api/v1/threads/{thread_id}/reminder", 200, "remove_reminder"),
    ("listRequests", "GET", "/api/v1/requests", 200, "list_requests"),
    ("getRequest", "GET", "/api/v1/requests/{request_id}", 200, "get_request"),
    ("claimRequest", "POST", "/api/v1/requests/{request_id}/claim", 200, "claim_request"),
    ("reportRequestStatus", "POST", "/api/v1/requests/{request_id}/status", 200, "report_request_status"),
    ("completeRequest", "POST", "/api/v1/requests/{request_id}/result", 200, "complete_request"),
];

pub(crate) fn add(routes: &mut Routes) {
    for route @ &(_, method, path, ..) in ROUTES {
        routes.describe(|document| describe(document, route));
        let handler = Arc::new(move |api, request| serve(api, route, request).boxed());
        routes.mount(method, path, handler, refuse);
    }
}

fn tool(&(.., name): &Route) -> &'static Tool {
    Address::Full.tool(name).expect("each route names a tool")
}

async fn serve(
    api: Api,
    route @ &(name, _, path, success, _): &Route,
    request: Request,
) -> Result<Response> {
    let tool = tool(route);
    let (mut parts, body) = request.into_parts();
    request::screen(&api, &parts, (!body.is_end_stream()).then_some(JSON))?;
    let actor = api.connection(&parts).await?;
    let segments = request::segments(&mut parts).await?;
    if let (ORIGINAL_FILE, [note, file]) = (name, &segments[..]) {
        actor.require(Need::Read)?;
        api.core.spend_on_token(&actor, false)?;
        let file = attachments::in_note(
            &api.core,
            &actor,
            NoteId::from_segment(note),
            UploadId::from_segment(file),
        )
        .await?;
        return files::send(&api.core, file, &parts.headers).await;
    }

    let mut arguments: Map<_, _> =
        request::parse(&request::read_object(body, MAX_TOOL_CALL).await?)?;
    for (key, text) in request::parse_query::<Vec<(String, String)>>(&parts)? {
        let is_text = tool.schema["properties"][&key]["type"] == "string";
        arguments
            .insert(key, text.parse().ok().filter(|_| !is_text).unwrap_or(Value::String(text)));
    }
    // A malformed id names nothing, as everywhere in the API.
    arguments.extend(
        parameters(path)
            .map(str::to_owned)
            .zip(segments.iter().map(|id| json!(NoteId::from_segment(id)))),
    );
    if let Some(form @ ("preview" | "text")) = path.rsplit('/').next() {
        arguments.insert("form".into(), form.into());
    }
    if let Some(id) = parts.headers.get("operation-id").filter(|_| tool.writes()) {
        arguments.insert(OPERATION_ID.into(), id.to_str().unwrap_or("?").into());
    }
    // Nothing compares it, so a script need not read first.
    if tool.schema["properties"][REVISION].is_object() {
        arguments.entry(REVISION).or_insert(0.into());
    }
    let context = Context { core: api.core.clone(), actor, address: Address::Full };
    Ok(match context.call(tool.name, arguments, false).await {
        Ok(Answer { image: Some((mime_type, bytes)), .. }) => {
            ([(CONTENT_TYPE, mime_type)], bytes).into_response()
        }
        Ok(Answer { fields, .. }) => (status(success), Json(fields)).into_response(),
        Err(Failure::Refused { code, body }) => rejection(code, body),
        Err(Failure::Malformed(message)) => return Err(Code::InvalidBody.because(message).into()),
    })
}

fn refuse(api: &Api, sent: Sent, error: ApiError) -> Response {
    let code = error.0.error.code;
    api.challenge("/mcp", sent, code, rejection(code, refusals::rejected(&error)))
}

fn rejection(code: Code, mut body: Value) -> Response {
    body["retryable"] = matches!(
        code,
        Code::TooManyRequests | Code::ServerBusy | Code::TransactionLost | Code::Conflict
    )
    .into();
    let retry_after =
        body["details"]["retry_after"].as_u64().map(|seconds| [(RETRY_AFTER, seconds)]);
    (status(code.status()), retry_after, Json(body)).into_response()
}

/// The tool's names for a path's parameters.
fn parameters(path: &str) -> impl Iterator<Item = &str> {
    path_parameters(path).map(|name| if name == "image_id" { "attachment_id" } else { name })
}

fn describe(document: &mut Document, route @ &(name, method, path, status, _): &Route) {
    let tool = tool(route);
    let is_elsewhere = |key: &str| {
        key == OPERATION_ID || key == "form" || parameters(path).any(|parameter| parameter == key)
    };
    let mut schema = tool.schema.clone();
    schema["properties"]
        .as_object_mut()
        .into_iter()
        .for_each(|properties| properties.retain(|key, _| !is_elsewhere(key)));
    let required = tool.schema["required"].as_array().into_iter().flatten().flat_map(Value::as_str);
    schema["required"] =
        required.clone().filter(|&key| key != REVISION && !is_elsewhere(key)).collect();
    let schema: schemars::Schema = schema.try_into().unwrap_or_default();
    let (query, body) = if tool.writes() {
        (Default::default(), Some(content(JSON, schema)))
    } else {
        (schema, None)
    };
    let operation = Operation {
        name,
        summary: &tool.description,
        method,
        path,
        status,
        security: json!([{ "token": [] }]),
    };
    let entry = document.add(operation, query, body, Some(content("*/*", Default::default())));
    entry["responses"]["default"] =
        json!({ "description": "A refusal: status, code, message, details and retryable." });
    if let (true, Some(parameters)) = (tool.writes(), entry["parameters"].as_array_mut()) {
        let is_required = required.into_iter().any(|key| key == OPERATION_ID);
        parameters.push(json!({ "name": "Operation-Id", "in": "header", "required": is_required, "schema": { "type": "string", "format": "uuid" } }));
    }
}
