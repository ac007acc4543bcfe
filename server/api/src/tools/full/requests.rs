//! The requests that a person has addressed to this connection.

use knotwork_core::Result;
use knotwork_core::threads::assignments::{self, Report};
use knotwork_model::error::Code;
use knotwork_model::id::RequestId;
use knotwork_model::threads::RequestState;
use serde_json::{Value, json};
use strum::VariantArray;

use super::notes::{Content, MAX_MARKDOWN_BYTES};
use crate::tools::Context;

arguments! {
    /// Lists what the person has asked this connection to do, oldest first. Read one with
    /// get_request, and claim it before you start.
    pub(super) struct List {
        /// `open` (the default), `all`, or one state, such as `queued` or `needs_input`.
        state: Option<String>,
        cursor: Option<String>,
    }

    /// Reads a request, with its questions, the person's answers and its result, in order. Check its
    /// state as you work: at `cancellation_requested`, stop and report `cancelled`.
    pub(super) struct One {
        request_id: RequestId,
    }

    /// Tells the person how a request is going. With needs_input, a question appears in the thread,
    /// and get_request shows the answer when it comes. To finish, use complete_request.
    pub(super) struct Status {
        request_id: RequestId,
        state: Reported,
        /// From claim_request. Leaving it out claims a request that nobody has.
        claim_id: Option<String>,
        /// One line of up to 200 characters.
        message: Option<String>,
        /// Markdown, with needs_input.
        question: Option<Content>,
    }

    enum Reported {
        Running,
        NeedsInput,
        Failed,
        OutcomeUnknown,
        Cancelled,
    }

    /// Posts a request's result in its thread, and closes it. The result cannot be changed afterwards.
    pub(super) struct Complete {
        request_id: RequestId,
        content: Content,
        /// From claim_request. Leaving it out claims a request that nobody has.
        claim_id: Option<String>,
    }
}

pub(super) async fn list(c: Context, List { state, cursor }: List) -> Result<Value> {
    let states = match state.as_deref() {
        None | Some("open" | "active") => {
            RequestState::VARIANTS.iter().copied().filter(|state| state.is_open()).collect()
        }
        Some("all") => RequestState::VARIANTS.to_vec(),
        Some(one) => vec![one.parse().or(Err(
            Code::InvalidBody.because("state is open, all, or the state of a request."),
        ))?],
    };
    let (requests, next) = assignments::list(&c.core, &c.actor, &states, cursor.as_deref()).await?;
    Ok(json!({ "requests": requests, "next_cursor": next }))
}

pub(super) async fn get(c: Context, One { request_id }: One) -> Result<Value> {
    let (request, turns) = assignments::get(&c.core, &c.actor, request_id).await?;
    let mut request = json!(request);
    (request["content"], request["notes"]) =
        (json!(turns.first().map(|turn| &turn.content)), json!(turns.get(1..)));
    Ok(json!({ "request": request }))
}

pub(super) async fn claim(c: Context, One { request_id }: One) -> Result<()> {
    assignments::report(&c.core, &c.actor, request_id, RequestState::Running, Report::default())
        .await
}

pub(super) async fn report(
    c: Context,
    Status { request_id, state, claim_id, message, question }: Status,
) -> Result<()> {
    let state = match state {
        Reported::Running => RequestState::Running,
        Reported::NeedsInput => RequestState::NeedsInput,
        Reported::Failed => RequestState::Failed,
        Reported::OutcomeUnknown => RequestState::OutcomeUnknown,
        Reported::Cancelled => RequestState::Cancelled,
    };
    let content = question
        .map(|question| question.into_markdown(MAX_MARKDOWN_BYTES))
        .transpose()?
        .filter(|text| !text.is_empty());
    if content.is_some() && state != RequestState::NeedsInput {
        return Err(Code::InvalidBody
            .because("A question goes with the state needs_input.")
            .into());
    }
    let message = message.filter(|message| !message.is_empty());
    assignments::report(&c.core, &c.actor, request_id, state, Report { claim_id, message, content })
        .await
}

pub(super) async fn complete(
    c: Context,
    Complete { request_id, content, claim_id }: Complete,
) -> Result<()> {
    let report = Report {
        claim_id,
        message: None,
        content: Some(content.into_markdown(MAX_MARKDOWN_BYTES)?),
    };
    assignments::report(&c.core, &c.actor, request_id, RequestState::Completed, report).await
}
