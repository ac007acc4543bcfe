//! The OpenAPI document, generated from the endpoints' types.

use knotwork_model::endpoint::{Endpoint, File};
use knotwork_model::error::Refusal;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use crate::guard::Guard;
use crate::request::{JSON, is};

pub(crate) struct Document {
    paths: Value,
    requests: SchemaGenerator,
    responses: SchemaGenerator,
}

impl Default for Document {
    fn default() -> Self {
        let settings = SchemaSettings::draft2020_12();
        let requests = settings.clone().with(|settings| settings.inline_subschemas = true);
        let responses = settings
            .for_serialize()
            .with(|settings| settings.definitions_path = "/components/schemas".into());
        Self { paths: json!({}), requests: requests.into(), responses: responses.into() }
    }
}

impl Document {
    pub fn describe<E>(&mut self)
    where
        E: Endpoint<Caller: Guard, Query: JsonSchema, Body: JsonSchema, Response: JsonSchema>,
    {
        let query = self.requests.subschema_for::<E::Query>();
        let request = match () {
            () if is::<E::Body, ()>() => None,
            () if is::<E::Body, File>() => Some(file_form()),
            () => Some(content(JSON, self.requests.subschema_for::<E::Body>())),
        };
        let response = match () {
            () if is::<E::Response, ()>() => None,
            () if is::<E::Response, File>() => Some(content("*/*", Schema::default())),
            () => Some(content(JSON, self.responses.subschema_for::<E::Response>())),
        };
        let operation = Operation {
            name: E::NAME,
            summary: E::SUMMARY,
            method: E::METHOD,
            path: E::PATH,
            status: E::STATUS,
            security: E::Caller::security(),
        };
        self.add(operation, query, request, response);
    }

    pub fn finish(mut self) -> Value {
        let error = content(JSON, self.responses.subschema_for::<Refusal>());
        json!({
            "openapi": "3.1.0",
            "info": { "title": "Knotwork", "version": env!("CARGO_PKG_VERSION") },
            "paths": self.paths,
            "components": {
                "schemas": self.responses.take_definitions(true),
                "responses": { "Error": { "description": "A refusal or a failure.", "content": error } },
                "securitySchemes": {
                    "session": { "type": "apiKey", "in": "cookie", "name": crate::session::NAME },
                    "token": { "type": "http", "scheme": "bearer", "description": "A personal or OAuth token." },
                    "transfer": { "type": "http", "scheme": "bearer", "description": "A transfer token from an MCP tool." },
                },
            },
        })
    }

    /// Returns the entry, for what only some routes have.
    pub fn add(
        &mut self,
        operation: Operation,
        query: Schema,
        request: Option<Value>,
        response: Option<Value>,
    ) -> &mut Value {
        let Operation { name, summary, method, path, status, security } = operation;
        let mut described = json!({
            "operationId": name,
            "summary": summary.trim(),
            "parameters": parameters(path, query.as_value()),
            "security": security,
            "responses": {
                status.to_string(): { "description": "Success." },
                "default": { "$ref": "#/components/responses/Error" },
            },
        });
        if let Some(content) = request {
            described["requestBody"] = json!({ "content": content });
        }
        if let Some(content) = response {
            described["responses"][status.to_string()]["content"] = content;
        }
        let entry = &mut self.paths[path][method.to_lowercase()];
        *entry = described;
        entry
    }
}

pub(crate) struct Operation<'a> {
    pub name: &'a str,
    pub summary: &'a str,
    pub method: &'a str,
    pub path: &'a str,
    pub status: u16,
    pub security: Value,
}

/// A schema that names its own media type overrides `usual`.
pub(crate) fn content(usual: &str, mut schema: Schema) -> Value {
    let own = schema.remove("contentMediaType");
    let media_type = own.as_ref().and_then(Value::as_str).unwrap_or(usual);
    json!({ media_type: { "schema": schema } })
}

fn file_form() -> Value {
    let file = json!({ "type": "string", "contentMediaType": "application/octet-stream" });
    let form = schemars::json_schema!({ "type": "object", "properties": { "file": file }, "required": ["file"] });
    content("multipart/form-data", form)
}

/// The names in a path's braces.
pub(crate) fn path_parameters(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter_map(|segment| segment.strip_circumfix('{', '}'))
}

fn parameters(path: &str, query: &Value) -> Vec<Value> {
    let in_path =
        path_parameters(path).map(|name| json!({ "name": name, "in": "path", "required": true, "schema": { "type": "string" } }));
    let in_query = query["properties"].as_object().into_iter().flatten().map(|(name, schema)| {
        let required =
            query["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
        json!({ "name": name, "in": "query", "required": required, "schema": schema })
    });
    in_path.chain(in_query).collect()
}
