//! The two protocols that providers speak.
//!
//! What a provider says about a failure is neither passed on nor logged: it can quote the key.

use futures::{Stream, StreamExt};
use knotwork_model::ai::Protocol;
use knotwork_model::error::{Code, Refusal};
use knotwork_model::time::SECOND;
use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};
use sse_stream::SseByteStream;

use super::prompt::Prompt;

/// Anthropic needs a bound, and refuses one above what the model can write.
const ANTHROPIC_MAX_TOKENS: u32 = 8192;

type Result<T> = std::result::Result<T, Refusal>;

pub(super) struct Upstream {
    pub http: reqwest::Client,
    pub protocol: Protocol,
    pub base_url: String,
    pub key: Option<String>,
}

/// What one event adds to an answer.
#[derive(Default)]
pub(super) struct Piece {
    pub text: String,
    pub ending: Option<Ending>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Complete,
    CutShort,
}

impl Upstream {
    pub async fn list_models(&self) -> Result<()> {
        let response = send(self.request(Method::GET, "models").timeout(15 * SECOND)).await?;
        // A wrong address often answers 200 with a web page.
        let listed = response.json::<Value>().await;
        listed.map(drop).or(Err(failure("That address does not answer as an AI provider does.")))
    }

    /// Dropping the stream hangs up on the provider.
    pub async fn answer(
        self,
        model: String,
        Prompt { system, user }: Prompt,
    ) -> Result<impl Stream<Item = Result<Piece>>> {
        let user = json!({ "role": "user", "content": user });
        let request = match self.protocol {
            Protocol::OpenaiCompatible => {
                self.request(Method::POST, "chat/completions").json(&json!({
                    "model": model,
                    "stream": true,
                    "messages": [{ "role": "system", "content": system }, user],
                }))
            }
            Protocol::Anthropic => self.request(Method::POST, "messages").json(&json!({
                "model": model,
                "stream": true,
                "max_tokens": ANTHROPIC_MAX_TOKENS,
                "system": system,
                "messages": [user],
            })),
        };
        let protocol = self.protocol;
        Ok(SseByteStream::new(send(request).await?.bytes_stream()).map(move |event| {
            read(protocol, event.or(Err(broken_off()))?.data.unwrap_or_default().trim())
        }))
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let base = self.base_url.trim_end_matches('/');
        match (self.protocol, &self.key) {
            (Protocol::OpenaiCompatible, None) => {
                self.http.request(method, format!("{base}/{path}"))
            }
            (Protocol::OpenaiCompatible, Some(key)) => {
                self.http.request(method, format!("{base}/{path}")).bearer_auth(key)
            }
            (Protocol::Anthropic, key) => self
                .http
                .request(method, format!("{}/v1/{path}", base.trim_end_matches("/v1")))
                .header("anthropic-version", "2023-06-01")
                .header("x-api-key", key.as_deref().unwrap_or_default()),
        }
    }
}

pub(super) fn broken_off() -> Refusal {
    failure("The AI provider broke off its answer.")
}

pub(super) fn failure(message: impl Into<String>) -> Refusal {
    Code::UpstreamError.because(message)
}

async fn send(request: RequestBuilder) -> Result<Response> {
    let response = request.send().await.map_err(|error| {
        tracing::warn!("cannot reach an AI provider: {:#}", anyhow::Error::from(error));
        failure("The AI provider cannot be reached.")
    })?;
    Err(match response.status().as_u16() {
        200..300 => return Ok(response),
        401 | 403 => failure("The AI provider refused the key."),
        404 => failure("The AI provider does not know that address or model."),
        429 => failure("The AI provider is limiting requests. Try again shortly."),
        status => failure(format!("The AI provider answered with status {status}.")),
    })
}

fn read(protocol: Protocol, data: &str) -> Result<Piece> {
    let event: Value = match data {
        "" => return Ok(Piece::default()),
        "[DONE]" => return Ok(Piece { ending: Some(Ending::Complete), ..Piece::default() }),
        _ => serde_json::from_str(data).or(Err(broken_off()))?,
    };
    // Reasoning comes in fields of its own, which are not read.
    let (text, reason) = match protocol {
        Protocol::OpenaiCompatible => {
            (&event["choices"][0]["delta"]["content"], &event["choices"][0]["finish_reason"])
        }
        Protocol::Anthropic => (&event["delta"]["text"], &event["delta"]["stop_reason"]),
    };
    if !event["error"].is_null() || reason == "error" {
        return Err(failure("The AI provider reported an error in the middle of its answer."));
    }
    let ending = reason.as_str().filter(|reason| !reason.is_empty()).map(|reason| match reason {
        "length"
        | "content_filter"
        | "max_tokens"
        | "model_context_window_exceeded"
        | "refusal" => Ending::CutShort,
        _ => Ending::Complete,
    });
    Ok(Piece { text: text.as_str().unwrap_or_default().to_owned(), ending })
}
