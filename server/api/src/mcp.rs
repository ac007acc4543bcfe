//! The two MCP addresses: stateless, with JSON responses, over the one registry of tools.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::Request;
use axum::http::header::{ALLOW, CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use base64::prelude::*;
use futures::FutureExt;
use knotwork_core::{Actor, Result};
use knotwork_model::connections::ConnectionKind;
use knotwork_model::endpoint::Connected;
use knotwork_model::error::Code;
use knotwork_model::grants::Level;
use knotwork_model::limits::{MAX_TOOL_CALL, MAX_WRITE};
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::guard::{Guard, Sent};
use crate::openapi::{Operation, content};
use crate::request::{self, JSON};
use crate::router::Routes;
use crate::tools::{Address, Answer, Context, Failure, guides};
use crate::{Api, ApiError};

const MAX_BATCH: usize = 50;
/// The key of the one question that a call can ask.
const QUESTION: &str = "confirm";

type Transport = StreamableHttpService<Server, NeverSessionManager>;

#[derive(Clone)]
struct Server {
    api: Api,
    address: Address,
}

pub(crate) fn add(routes: &mut Routes, api: &Api) {
    for address in [Address::Compact, Address::Full] {
        let transport = Arc::new(transport(Server { api: api.clone(), address }));
        let handler =
            Arc::new(move |api, request| serve(api, address, transport.clone(), request).boxed());
        let (name, refuse, security): (_, fn(&Api, Sent, ApiError) -> Response, _) = match address {
            Address::Compact => ("CompactMcp", Connected::refuse, Connected::security()),
            Address::Full => (
                "Mcp",
                |api, sent, error| api.challenge("/mcp", sent, error.0.error.code, error),
                json!([{ "token": [] }]),
            ),
        };
        for method in ["POST", "GET", "DELETE"] {
            routes.mount(method, address.path(), handler.clone(), refuse);
        }
        routes.describe(move |document| {
            let summary = "The MCP server: JSON-RPC over Streamable HTTP.";
            let operation = Operation {
                name,
                summary,
                method: "POST",
                path: address.path(),
                status: 200,
                security: security.clone(),
            };
            let message = || Some(content(JSON, Default::default()));
            document.add(operation, Default::default(), message(), message());
        });
    }
}

fn transport(server: Server) -> Transport {
    // A proxy may pass on its own address for the server, and may drop the port.
    let hosts = [
        server.api.core.public_url.host_str().unwrap_or_default(),
        "localhost",
        "127.0.0.1",
        "::1",
    ];
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_allowed_hosts(hosts)
        .with_max_request_body_bytes(usize::MAX);
    Transport::new(move || Ok(server.clone()), Arc::default(), config)
}

async fn serve(
    api: Api,
    address: Address,
    transport: Arc<Transport>,
    request: Request,
) -> Result<Response> {
    let (mut parts, body) = request.into_parts();
    request::screen(&api, &parts, parts.headers.contains_key(CONTENT_TYPE).then_some(JSON))?;
    let (actor, max_bytes) = match address {
        Address::Compact => (api.person_or_connection(&parts).await?, MAX_WRITE),
        Address::Full => (api.connection(&parts).await?, MAX_TOOL_CALL),
    };
    let needs_oauth = actor
        .connection
        .as_ref()
        .is_some_and(|own| own.kind == ConnectionKind::Pat && own.grant.level == Level::Full);
    if address == Address::Full && needs_oauth {
        return Err(Code::OauthRequired.into());
    }
    if parts.method != Method::POST {
        let error = json!({ "jsonrpc": "2.0", "id": null, "error": { "code": -32000, "message": "This server keeps no sessions. Use POST." } });
        return Ok((StatusCode::METHOD_NOT_ALLOWED, [(ALLOW, "POST")], Json(error)).into_response());
    }
    let bytes = request::read_bytes(body, max_bytes).await?;
    let message: Value = request::parse(&bytes)?;
    parts.headers.remove(CONTENT_LENGTH);
    parts.extensions.insert(actor.clone());
    let pass_on = async |message: &Value, bytes: Body| -> Result<Response> {
        // A tool call pays for itself, so that its refusal reaches the model.
        if message["method"] != "tools/call" {
            api.core.spend_on_token(&actor, false)?;
        }
        Ok(transport.handle(Request::from_parts(parts.clone(), bytes)).await.map(Body::new))
    };
    let Some(batch) = message.as_array() else { return pass_on(&message, bytes.into()).await };
    if !(1..=MAX_BATCH).contains(&batch.len()) {
        return Err(Code::InvalidBody
            .because(format!("A batch holds 1 to {MAX_BATCH} messages."))
            .into());
    }
    let mut answers = Vec::new();
    for message in batch {
        let response = pass_on(message, message.to_string().into())
            .await
            .unwrap_or_else(|error| ApiError::from(error).into_response());
        let (status, body) =
            (response.status(), request::read_bytes(response.into_body(), usize::MAX).await?);
        let failed = || json!({ "jsonrpc": "2.0", "id": message["id"], "error": { "code": -32000, "message": status.to_string() } });
        if status != StatusCode::ACCEPTED {
            answers.push(
                request::parse::<Value>(&body)
                    .ok()
                    .filter(|answer| answer["jsonrpc"] == "2.0")
                    .unwrap_or_else(failed),
            );
        }
    }
    Ok(if answers.is_empty() {
        StatusCode::ACCEPTED.into_response()
    } else {
        Json(answers).into_response()
    })
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = match self.address {
            Address::Compact => ServerCapabilities::builder().enable_tools().build(),
            Address::Full => {
                ServerCapabilities::builder().enable_resources().enable_tools().build()
            }
        };
        ServerConfig::new(capabilities)
            .with_server_info(
                Implementation::new("knotwork", env!("CARGO_PKG_VERSION")).with_title("Knotwork"),
            )
            .with_instructions(guides::instructions(self.address))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        request: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let actor = actor(&request)?;
        let listed =
            self.address.tools().iter().filter(|tool| tool.is_listed(self.address, &actor));
        Ok(ListToolsResult::with_all_items(
            listed.map(|tool| typed(tool.listing())).collect::<Result<_, _>>()?,
        ))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let can_ask = request
            .protocol_version()
            .is_some_and(|version| version >= ProtocolVersion::V_2026_07_28)
            && request.client_capabilities().is_some_and(|client| client.elicitation.is_some());
        let mut arguments = call.arguments.unwrap_or_default();
        let is_declined = call
            .input_responses
            .as_ref()
            .and_then(|responses| responses.get(QUESTION))
            .map(|response| response["action"] != "accept");
        if let (Some(false), Some(token)) = (is_declined, call.request_state) {
            arguments.insert("confirm".into(), token.into());
        }
        let context =
            Context { core: self.api.core.clone(), actor: actor(&request)?, address: self.address };
        let calling =
            async move { context.call(&call.name, arguments, is_declined == Some(true)).await };
        // As in any request: a client that hangs up must not stop a write half-way.
        let outcome = self
            .api
            .core
            .tasks
            .spawn(tracing::Instrument::in_current_span(calling))
            .await
            .map_err(|_| ErrorData::internal_error("The tool failed.", None))?;
        Ok(match outcome {
            Ok(Answer { fields, image }) => {
                let image = image.map(|(mime_type, bytes)| json!({ "type": "image", "mimeType": mime_type, "data": BASE64_STANDARD.encode(bytes) }));
                let blocks =
                    Vec::from_iter(image.into_iter().chain([text_block(&fields.to_string())]));
                CallToolResponse::Complete(result(blocks, Some(fields))?)
            }
            Err(Failure::Refused { body, .. })
                if can_ask && body["code"] == "confirmation_required" =>
            {
                let (details, schema) =
                    (&body["details"], json!({ "type": "object", "properties": {} }));
                let params = json!({ "mode": "form", "message": details["question"], "requestedSchema": schema });
                let questions = typed(
                    json!({ QUESTION: { "method": "elicitation/create", "params": params } }),
                )?;
                CallToolResponse::InputRequired(InputRequiredResult::new(
                    Some(questions),
                    details["confirm"].as_str().map(str::to_owned),
                ))
            }
            Err(Failure::Refused { body, .. }) => {
                CallToolResponse::Complete(result(vec![text_block(&body.to_string())], None)?)
            }
            Err(Failure::Malformed(message)) => {
                CallToolResponse::Complete(result(vec![text_block(&message)], None)?)
            }
        })
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let resources = guides::RESOURCES
            .map(|(uri, name, _)| json!({ "uri": uri, "name": name, "mimeType": "text/markdown" }));
        Ok(ListResourcesResult::with_all_items(typed(json!(resources))?))
    }

    async fn read_resource(
        &self,
        wanted: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let found = guides::RESOURCES.into_iter().find(|(uri, ..)| *uri == wanted.uri);
        let (uri, _, text) = found
            .ok_or_else(|| ErrorData::resource_not_found("There is no such resource.", None))?;
        Ok(ReadResourceResult::new(typed(
            json!([{ "uri": uri, "mimeType": "text/markdown", "text": text }]),
        )?)
        .into())
    }
}

fn actor(request: &RequestContext<RoleServer>) -> Result<Actor, ErrorData> {
    let actor = request.extensions.get::<Parts>().and_then(|parts| parts.extensions.get::<Actor>());
    actor.cloned().ok_or_else(|| ErrorData::internal_error("The request has no actor.", None))
}

/// A result with no fields is an error.
fn result(blocks: Vec<Value>, fields: Option<Value>) -> Result<CallToolResult, ErrorData> {
    let blocks = typed(blocks.into())?;
    let mut result = if fields.is_some() {
        CallToolResult::success(blocks)
    } else {
        CallToolResult::error(blocks)
    };
    result.structured_content = fields;
    Ok(result)
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn typed<T: DeserializeOwned>(value: Value) -> Result<T, ErrorData> {
    serde_json::from_value(value)
        .map_err(|error| ErrorData::internal_error(error.to_string(), None))
}
