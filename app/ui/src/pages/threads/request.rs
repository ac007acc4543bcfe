//! How a request is getting on, and answering its questions.

use icondata_lu::*;
use knotwork_model::endpoints::{AnswerRequest, CancelRequest};
use knotwork_model::threads::{Entry, Post, Request, RequestPart, RequestState};
use leptos::prelude::*;

use super::OpenThread;
use super::composer::Composer;
use crate::api;
use crate::components::Icon;
use crate::workspace::Workspace;

/// What follows the text of a note that belongs to a request.
#[component]
pub fn RequestFoot(thread: OpenThread, entry: Memo<Entry>) -> impl IntoView {
    let own_request = Memo::new(move |_| {
        entry.get().request.filter(|_| entry.read().part == Some(RequestPart::Request))
    });
    let unanswered = Memo::new(move |_| {
        let Entry { note, request, .. } = entry.get();
        let request = request
            .filter(|request| request.is_own && request.state == RequestState::NeedsInput)?;
        let is_question = |other: &&Entry| {
            other.part == Some(RequestPart::Question)
                && other.request.as_ref().is_some_and(|other| other.id == request.id)
        };
        (thread.timeline.read().as_ref()?.entries.iter().rfind(is_question)?.note.id == note.id)
            .then_some(request.id)
    });
    let answer_box = move |id| {
        let send =
            move |content| thread.fetched.change(api::send(AnswerRequest { id }, Post { content }));
        view! { <Composer prompt=tr!(threads.request.your_answer) action=tr!(threads.request.send_answer) send /> }
    };
    view! {
        {move || own_request.get().map(|request| view! { <Progress thread request /> })}
        {move || unanswered.get().map(answer_box)}
    }
}

#[component]
fn Progress(thread: OpenThread, request: Request) -> impl IntoView {
    let (workspace, Request { id, state, message, at_name, is_own, .. }) =
        (Workspace::get(), request);
    let (icon, text) = match state {
        RequestState::Queued => (LuClock, tr!(threads.request.queued)),
        RequestState::Delivered => (LuEye, tr!(threads.request.delivered)),
        RequestState::Running => (LuCircleDot, tr!(threads.request.running)),
        RequestState::NeedsInput => (LuMessageCircle, tr!(threads.request.needs_input)),
        RequestState::Completed => (LuCircleCheck, tr!(threads.request.completed)),
        RequestState::Failed => (LuCircleX, tr!(threads.request.failed)),
        RequestState::OutcomeUnknown => (LuTriangleAlert, tr!(threads.request.outcome_unknown)),
        RequestState::CancellationRequested => (LuClock, tr!(threads.request.stopping)),
        RequestState::Cancelled => (LuCircleX, tr!(threads.request.cancelled)),
    };
    let action = match state {
        RequestState::CancellationRequested => tr!(threads.request.close),
        _ => tr!(threads.request.cancel),
    };
    let cancel = move |_| workspace.perform(thread.fetched.change(api::call(CancelRequest { id })));
    view! {
        <div class="request" data-state={<&str>::from(state)}>
            <Icon icon />
            <span class="grow wraps" role="status">
                {format!("@{at_name} · {text}")}
                {message.map(|message| view! { <small dir="auto">{message}</small> })}
            </span>
            {(is_own && state.is_open()).then(|| view! { <button class="button small" on:click=cancel>{action}</button> })}
        </div>
    }
}

pub fn part_name(part: RequestPart) -> &'static str {
    match part {
        RequestPart::Request => tr!(threads.request.request),
        RequestPart::Question => tr!(threads.request.question),
        RequestPart::Answer => tr!(threads.request.answer),
        RequestPart::Result => tr!(threads.request.result),
    }
}
