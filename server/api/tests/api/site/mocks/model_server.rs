//! An AI provider of either protocol, whose stream a test writes piece by piece.

use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use tokio::sync::{Mutex, mpsc, oneshot};

use crate::support::*;

pub const API_KEY: &str = "sk-secret-key";

pub struct ModelServer {
    pub protocol: &'static str,
    pub base_url: String,
    requests: Mutex<mpsc::UnboundedReceiver<Answer>>,
}

/// A request that waits for its answer.
pub struct Answer {
    pub headers: HeaderMap,
    pub request: Value,
    is_anthropic: bool,
    respond: Option<oneshot::Sender<StatusCode>>,
    chunks: mpsc::Sender<Bytes>,
}

impl ModelServer {
    pub async fn start(protocol: &'static str) -> Self {
        let (is_anthropic, (arrivals, requests)) =
            (protocol == "anthropic", mpsc::unbounded_channel());
        let arrivals = Arc::new(arrivals);
        let handler = async move |uri: Uri, headers: HeaderMap, body: Bytes| -> Response {
            let expected = if is_anthropic { "/v1/messages" } else { "/v1/chat/completions" };
            if uri.path() == "/v1/models" {
                return list_models(&headers);
            } else if uri.path() != expected {
                return StatusCode::NOT_FOUND.into_response();
            }
            let ((respond, status), (chunks, mut sent)) = (oneshot::channel(), mpsc::channel(1));
            let request = serde_json::from_slice(&body).unwrap();
            _ = arrivals.send(Answer {
                headers,
                request,
                is_anthropic,
                respond: Some(respond),
                chunks,
            });
            let stream = futures::stream::poll_fn(move |context| {
                sent.poll_recv(context).map(|chunk| chunk.map(Ok::<_, !>))
            });
            let status = status.await.unwrap_or(StatusCode::BAD_GATEWAY);
            (status, [("content-type", "text/event-stream")], Body::from_stream(stream))
                .into_response()
        };
        let origin = super::serve(Router::new().fallback(handler)).await;
        let base_url = if is_anthropic { origin } else { format!("{origin}/v1") };
        Self { protocol, base_url, requests: Mutex::new(requests) }
    }

    /// Adds it as a provider with one model, the default, and returns their ids.
    pub async fn add_to(&self, site: &Site, key: Option<&str>) -> (String, String) {
        let mut provider =
            json!({ "name": "Mock", "type": self.protocol, "baseUrl": self.base_url });
        key.inspect(|key| provider["apiKey"] = json!(key));
        let provider = site.admin.create("/api/admin/ai/providers", provider).await;
        let model = json!({ "providerId": provider, "modelId": "small", "displayName": "Small", "isDefault": true });
        (provider, site.admin.create("/api/admin/ai/models", model).await)
    }

    pub async fn next_request(&self) -> Answer {
        self.requests.lock().await.recv().await.unwrap()
    }
}

fn list_models(headers: &HeaderMap) -> Response {
    let key =
        headers.get("x-api-key").or(headers.get("authorization")).map(|key| key.to_str().unwrap());
    match key.filter(|key| !key.ends_with(API_KEY)) {
        Some(wrong) => {
            (StatusCode::UNAUTHORIZED, format!("Incorrect API key: {wrong}")).into_response()
        }
        None => axum::Json(json!({ "data": [{ "id": "small" }] })).into_response(),
    }
}

impl Answer {
    /// Real providers quote the key in their errors.
    pub async fn refuse(mut self, status: StatusCode) {
        self.respond.take().unwrap().send(status).unwrap();
        _ = self.chunks.send(json!({ "error": { "message": API_KEY } }).to_string().into()).await;
    }

    /// The opening events, with a keep-alive and some reasoning.
    pub async fn begin(&mut self) {
        self.respond.take().unwrap().send(StatusCode::OK).unwrap();
        if self.is_anthropic {
            self.event(json!({ "type": "message_start", "message": { "content": [], "stop_reason": null } })).await;
            self.event(json!({ "type": "ping" })).await;
            self.block(json!({ "type": "thinking_delta", "thinking": "Hmm." })).await;
            let block = json!({ "type": "text", "text": "" });
            self.event(
                json!({ "type": "content_block_start", "index": 1, "content_block": block }),
            )
            .await;
        } else {
            self.write(": PROCESSING\n\n").await;
            self.event(json!({ "choices": [], "prompt_filter_results": [] })).await;
            self.choice(
                json!({ "role": "assistant", "content": null, "reasoning_content": "Hmm." }),
                None,
            )
            .await;
        }
    }

    pub async fn say(&self, text: &str) {
        match self.is_anthropic {
            true => self.block(json!({ "type": "text_delta", "text": text })).await,
            false => self.choice(json!({ "content": text }), None).await,
        }
    }

    pub async fn finish(self, ran_out: bool) {
        if self.is_anthropic {
            let reason = if ran_out { "max_tokens" } else { "end_turn" };
            self.event(json!({ "type": "content_block_stop", "index": 1 })).await;
            self.event(json!({ "type": "message_delta", "delta": { "stop_reason": reason } }))
                .await;
            self.event(json!({ "type": "message_stop" })).await;
        } else {
            self.choice(json!({}), Some(if ran_out { "length" } else { "stop" })).await;
            self.write("data: [DONE]\n\n").await;
        }
    }

    pub async fn fail(self) {
        self.event(
            json!({ "type": "error", "error": { "type": "overloaded_error", "message": API_KEY } }),
        )
        .await;
    }

    pub async fn hung_up(&self) {
        self.chunks.closed().await;
    }

    async fn block(&self, delta: Value) {
        self.event(json!({ "type": "content_block_delta", "index": 1, "delta": delta })).await;
    }

    async fn choice(&self, delta: Value, reason: Option<&str>) {
        self.event(json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": reason }] }))
            .await;
    }

    async fn event(&self, data: Value) {
        let name = data["type"]
            .as_str()
            .filter(|_| self.is_anthropic)
            .map(|name| format!("event: {name}\r\n"));
        self.write(&format!("{}data: {data}\r\n\r\n", name.unwrap_or_default())).await;
    }

    /// Each byte is an HTTP chunk of its own, so that every event and character is split.
    async fn write(&self, text: &str) {
        for byte in text.bytes() {
            _ = self.chunks.send(vec![byte].into()).await;
        }
    }
}
