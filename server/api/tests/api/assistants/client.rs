//! A person's assistants: how they connect, and how they call.

use std::collections::HashMap;

use knotwork_core::{SystemWorld, World};
use knotwork_model::id::OperationId;
use url::Url;

use crate::support::*;

pub const WRITE: &str = "notes:read notes:write";
pub const EVERY_SCOPE: &str = "notes:read notes:write notes:move notes:delete";
pub const CALLBACK: &str = "http://127.0.0.1:7777/callback";
/// The pair from RFC 7636.
pub const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
pub const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

const TAKE_NO_REVISION: [&str; 7] =
    ["create_", "upload_", "_reminder", "_request", "copy_note", "edit_note", "_to_group"];

impl Person {
    pub fn bearing(&self, token: &str) -> Self {
        let bearer = self.with("cookie", "").with("authorization", &format!("Bearer {token}"));
        bearer
            .with("host", "notes.example.com")
            .with("accept", "application/json, text/event-stream")
    }

    /// A personal token. Its `id` is the connection's.
    pub async fn token(&self, access: Value) -> Self {
        let issued = self
            .post(
                "/api/auth/tokens",
                with(json!({ "name": "Script", "expiresInDays": null }), access),
            )
            .await
            .is("201");
        let mut token = self.bearing(&text(&issued, "token"));
        token.id = text(&issued, "id");
        token
    }

    /// An app that came through OAuth. Its `id` is the connection's.
    pub async fn app(&self, access: Value) -> Self {
        let client = self.register(json!({ "client_name": "Helper" })).await;
        let tokens = self
            .redeem(&client, &self.consent(&client, &[], access).await["code"], &[])
            .await
            .is("200");
        let mut app = self.bearing(&text(&tokens, "access_token"));
        app.id = text(&self.get("/api/auth/tokens").await.json()["tokens"][0], "id");
        app
    }

    pub async fn register(&self, metadata: Value) -> String {
        text(
            &self
                .post("/oauth/register", with(json!({ "redirect_uris": [CALLBACK] }), metadata))
                .await
                .is("201"),
            "client_id",
        )
    }

    pub async fn authorize(&self, client: &str, changes: &[(&str, &str)]) -> Reply {
        let usual = [
            ("response_type", "code"),
            ("client_id", client),
            ("redirect_uri", CALLBACK),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
        ];
        self.get(format!("/oauth/authorize?{}", encode(&usual, changes))).await
    }

    /// Allows an app, and returns the query that its callback gets.
    pub async fn consent(
        &self,
        client: &str,
        changes: &[(&str, &str)],
        access: Value,
    ) -> HashMap<String, String> {
        let request = &query(self.authorize(client, changes).await.header("location"))["req"];
        let outcome = self
            .post(
                "/api/oauth/decision",
                with(json!({ "req": request, "decision": "allow" }), access),
            )
            .await;
        query(&text(&outcome.is("200"), "redirectTo"))
    }

    pub async fn redeem(&self, client: &str, code: &str, changes: &[(&str, &str)]) -> Reply {
        let usual = [
            ("grant_type", "authorization_code"),
            ("client_id", client),
            ("code", code),
            ("redirect_uri", CALLBACK),
            ("code_verifier", VERIFIER),
        ];
        self.form("/oauth/token", &usual, changes).await
    }

    pub async fn form(
        &self,
        path: &str,
        usual: &[(&str, &str)],
        changes: &[(&str, &str)],
    ) -> Reply {
        self.raw("POST", path, "application/x-www-form-urlencoded", encode(usual, changes)).await
    }

    pub async fn rpc(&self, address: &str, method: &str, params: Value) -> Reply {
        self.post(address, json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))
            .await
    }

    pub async fn tools(&self, address: &str) -> Vec<Value> {
        self.rpc(address, "tools/list", json!({})).await.is("200")["result"]["tools"]
            .as_array()
            .unwrap()
            .clone()
    }

    pub async fn call(&self, address: &str, tool: &str, arguments: Value) -> Outcome {
        Outcome(
            self.rpc(address, "tools/call", json!({ "name": tool, "arguments": arguments }))
                .await
                .is("200")["result"]
                .clone(),
        )
    }

    /// A call at `/api/mcp`.
    pub async fn compact(&self, tool: &str, arguments: Value) -> Outcome {
        self.call("/api/mcp", tool, arguments).await
    }

    /// A read at `/mcp` that succeeds.
    pub async fn read(&self, tool: &str, arguments: Value) -> Value {
        self.call("/mcp", tool, arguments).await.ok()
    }

    /// A write at `/mcp`, with a new operation id.
    pub async fn write(&self, tool: &str, arguments: Value) -> Outcome {
        let mut usual = json!({ "operation_id": new_uuid() });
        if !TAKE_NO_REVISION.iter().any(|part| tool.contains(part)) {
            usual["expected_revision"] = json!(1);
        }
        self.call("/mcp", tool, with(usual, arguments)).await
    }

    /// A write at `/mcp` that succeeds. Returns the id of what it made or changed.
    pub async fn done(&self, tool: &str, arguments: Value) -> String {
        text(&self.write(tool, arguments).await.ok(), "entity_id")
    }

    pub async fn edit(&self, note: &str, edit: Value) -> Reply {
        self.post(format!("/api/notes/{note}/edits"), edit).await
    }

    pub async fn revert(&self, note: &str, edit: &Value) -> Reply {
        self.post(format!("/api/notes/{note}/edits/{}/revert", text(edit, "editId")), Value::Null)
            .await
    }

    pub async fn content(&self, note: &str) -> Value {
        self.get(format!("/api/notes/{note}/content")).await.is("200")
    }

    /// A thread at the top of the person's notes, or in a folder.
    pub async fn thread(&self, title: &str, folder: Option<&str>) -> String {
        let place = folder
            .map_or(json!({ "space": { "kind": "personal" } }), |id| json!({ "parentId": id }));
        self.create("/api/threads", with(json!({ "title": title }), place)).await
    }

    pub async fn say(&self, thread: &str, content: &str) -> String {
        self.create(&format!("/api/threads/{thread}/notes"), json!({ "content": content })).await
    }

    pub async fn timeline(&self, thread: &str) -> Value {
        self.get(format!("/api/threads/{thread}/notes")).await.is("200")["entries"].clone()
    }
}

/// The result of a tool call.
pub struct Outcome(pub Value);

impl Outcome {
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_ne!(self.0["isError"], true, "{}", self.0);
        assert_eq!(self.body(), self.0["structuredContent"]);
        self.body()
    }

    #[track_caller]
    pub fn refused(&self, code: &str) -> Value {
        assert_eq!((&self.0["isError"], self.code().as_str()), (&json!(true), code), "{}", self.0);
        self.body()
    }

    /// Empty for success, and for an error that has none.
    pub fn code(&self) -> String {
        self.body()["code"].as_str().unwrap_or_default().to_owned()
    }

    pub fn body(&self) -> Value {
        let last = self.0["content"].as_array().unwrap().last().unwrap();
        serde_json::from_str(&text(last, "text")).unwrap_or_default()
    }
}

pub fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

pub fn new_uuid() -> String {
    OperationId::from(<dyn World>::random(&SystemWorld)).to_string()
}

pub fn query(url: &str) -> HashMap<String, String> {
    ORIGIN.parse::<Url>().unwrap().join(url).unwrap().query_pairs().into_owned().collect()
}

pub fn personal() -> Value {
    json!({ "kind": "personal" })
}

pub fn sha256(bytes: &[u8]) -> String {
    ring::digest::digest(&ring::digest::SHA256, bytes)
        .as_ref()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// A real PNG of seeded noise, which does not compress.
pub fn picture(width: u32, height: u32) -> Vec<u8> {
    let (mut random, mut file) = (fastrand::Rng::with_seed(1), std::io::Cursor::new(Vec::new()));
    let pixels = image::RgbImage::from_fn(width, height, |_, _| {
        [random.u8(..), random.u8(..), random.u8(..)].into()
    });
    pixels.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

fn encode(usual: &[(&str, &str)], changes: &[(&str, &str)]) -> String {
    let kept = usual.iter().filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
    serde_urlencoded::to_string(Vec::from_iter(kept.chain(changes))).unwrap()
}
