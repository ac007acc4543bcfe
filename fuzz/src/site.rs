//! A site in this process, for the parsers that only a request reaches.

use std::cell::RefCell;
use std::net::SocketAddr;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::ConnectInfo;
use axum::http::{Request, Response};
use knotwork_api::{Api, TrustProxy};
use knotwork_core::accounts::registration;
use knotwork_core::{Core, Options};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;
use tower::ServiceExt;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().expect("a runtime"));

/// After this many a site is replaced, before it fills up or runs into a rate limit.
const INPUTS_PER_SITE: usize = 500;
const SCOPE: &str = "notes:read notes:write notes:move notes:delete";
const HOST: &str = "notes.example.com";

thread_local! {
    static CURRENT: RefCell<Option<(Site, usize)>> = const { RefCell::new(None) };
}

/// Runs `work` on a site that has an admin, tokens, and a few notes in a thread.
pub fn with<T>(work: impl AsyncFnOnce(&Site) -> Result<T>) -> Result<T> {
    RUNTIME.block_on(async {
        let (site, inputs) = match CURRENT.take() {
            Some((site, INPUTS_PER_SITE)) => {
                site.core.close(Duration::from_secs(5)).await?;
                (Site::start().await?, 0)
            }
            Some(current) => current,
            None => (Site::start().await?, 0),
        };
        let outcome = work(&site).await;
        CURRENT.set(Some((site, inputs + 1)));
        outcome
    })
}

pub struct Site {
    core: Core,
    _folder: TempDir,
    router: Router,
    cookie: String,
    writer: String,
    /// For `/mcp`, which takes no personal token with full access.
    reader: String,
    pub token_id: String,
    pub thread: String,
    pub note: String,
}

impl Site {
    async fn start() -> Result<Self> {
        let folder = TempDir::new()?;
        let address = format!("https://{HOST}").parse()?;
        let core = Core::open(Options::new(folder.path().into(), address, "secret".into())).await?;
        let api = Api { core: core.clone(), trust_proxy: Arc::new(TrustProxy::Hops(0)) };
        let router = knotwork_api::router(api, Router::new());
        let (cookie, writer, reader, token_id, thread, note) = Default::default();
        let mut site =
            Self { core, _folder: folder, router, cookie, writer, reader, token_id, thread, note };
        site.fill().await?;
        Ok(site)
    }

    async fn fill(&mut self) -> Result<()> {
        let token = registration::setup_token(&self.core).await?;
        let form =
            json!({ "token": token, "email": "a@example.com", "password": "a long password" });
        let answer = self.send_json(None, "POST", "/api/auth/setup", form).await?;
        let cookie = answer.headers().get("set-cookie").context("no session")?.to_str()?;
        self.cookie = cookie.split(';').take(1).collect();

        let rates = ["TokenRead", "Search", "Edit", "Upload"];
        let set: Value = rates.iter().map(|rate| (format!("rate{rate}"), 30_000)).collect();
        self.call("PATCH", "/api/admin/limits", json!({ "set": set })).await?;
        let access = json!({ "name": "Writer", "expiresInDays": null, "scope": SCOPE });
        let issued = self.call("POST", "/api/auth/tokens", access).await?;
        (self.writer, self.token_id) = (text(&issued["token"])?, text(&issued["id"])?);
        let access = json!({ "name": "Reader", "expiresInDays": null, "level": "read_add", "receivesRequests": true });
        self.reader = text(&self.call("POST", "/api/auth/tokens", access).await?["token"])?;
        for title in ["First word", "Second word"] {
            let thread = json!({ "title": title, "space": { "kind": "personal" } });
            self.thread = text(&self.call("POST", "/api/threads", thread).await?["id"])?;
            let path = format!("/api/threads/{}/notes", self.thread);
            for content in ["One word", "Another word"] {
                let note = self.call("POST", &path, json!({ "content": content })).await?;
                self.note = text(&note["id"])?;
            }
        }
        Ok(())
    }

    /// A request by the admin that has to succeed.
    pub async fn call(&self, method: &str, path: &str, body: Value) -> Result<Value> {
        let answer = self.send_json(None, method, path, body).await?;
        ensure!(answer.status().is_success(), "{method} {path}: {:?}", answer.body());
        Ok(serde_json::from_slice(answer.body())?)
    }

    /// Calls an MCP tool with a token. `None` if it refuses.
    pub async fn tool(&self, address: &str, name: &str, arguments: Value) -> Result<Option<Value>> {
        let params = json!({ "name": name, "arguments": arguments });
        let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        let token = if address == "/mcp" { &self.reader } else { &self.writer };
        let answer = self.send_json(Some(token), "POST", address, call).await?;
        let answer: Value = serde_json::from_slice(answer.body())?;
        let result = answer.get("result").with_context(|| format!("{name}: {answer}"))?;
        if let Some(fields) = result.get("structuredContent") {
            return Ok(Some(fields.clone()));
        }
        ensure!(!text(&result["content"][0]["text"])?.contains("\"internal"), "{name}: {result}");
        Ok(None)
    }

    /// Sends as the admin, or with `token`. A refusal is an answer; a server error is not.
    pub async fn send(
        &self,
        token: Option<&str>,
        (method, path): (&str, &str),
        media_type: &str,
        body: Vec<u8>,
    ) -> Result<Response<Bytes>> {
        let request = Request::builder()
            .method(method)
            .uri(path)
            .extension(ConnectInfo(SocketAddr::from(([127, 0, 0, 1], 1))))
            .header("host", HOST)
            .header("accept", "application/json, text/event-stream")
            .header("content-type", media_type);
        let request = match token {
            Some(token) => request.header("authorization", format!("Bearer {token}")),
            None => request.header("cookie", &self.cookie),
        };
        let answer = self.router.clone().oneshot(request.body(Body::from(body))?).await?;
        let (head, body) = answer.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await?;
        ensure!(!head.status.is_server_error(), "{method} {path}: {body:?}");
        Ok(Response::from_parts(head, body))
    }

    async fn send_json(
        &self,
        token: Option<&str>,
        method: &str,
        path: &str,
        body: Value,
    ) -> Result<Response<Bytes>> {
        let body = if body.is_null() { Vec::new() } else { body.to_string().into() };
        self.send(token, (method, path), "application/json", body).await
    }
}

fn text(value: &Value) -> Result<String> {
    value.as_str().map(str::to_owned).with_context(|| format!("{value} is not text"))
}
