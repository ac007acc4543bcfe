//! One run of an action: the request, its answer, and the edit that follows.

use std::ops::Range;

use futures::future::{AbortHandle, abortable};
use knotwork_editor::{Change, Edit};
use knotwork_markdown::{diff, normalize};
use knotwork_model::ai::{AiEvent, AiRequest, ApplyMode, OfferedAction};
use knotwork_model::endpoints::RunAction;
use knotwork_model::error::Code;
use knotwork_surface::Surface;
use knotwork_sync::Cursor;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Assist;
use super::merge::{Proposal, propose};
use crate::{api, language};

#[derive(Clone, PartialEq)]
pub enum Stage {
    Choosing,
    Writing,
    Reviewing { is_cut_short: bool },
    Failed(String),
}

#[derive(Clone, Copy)]
pub struct Run {
    assist: Assist,
    pub stage: RwSignal<Stage>,
    pub answer: RwSignal<String>,
    target: StoredValue<Option<Target>>,
    request: StoredValue<Option<AbortHandle>>,
}

#[derive(Clone)]
struct Target {
    /// `None` for the whole note.
    place: Option<Cursor>,
    given: String,
}

impl Run {
    /// Its request is cancelled when the calling view goes.
    pub fn new(assist: Assist) -> Self {
        let run = Self {
            assist,
            stage: RwSignal::new(Stage::Choosing),
            answer: RwSignal::default(),
            target: StoredValue::new(None),
            request: StoredValue::new(None),
        };
        on_cleanup(move || run.hang_up());
        run
    }

    pub fn start(self, action: &OfferedAction, instruction: Option<String>) {
        let session = self.assist.session;
        let place = session
            .selected
            .get_untracked()
            .and_then(|_| session.with_surface(Surface::bookmark)?);
        let Some((_, text)) = self.read(place.as_ref()) else { return };
        let given = text.trim().to_owned();
        let (action_id, note_id) = (action.id.to_string(), session.live.id.to_string());
        let request =
            AiRequest { action_id, note_id, text: given.clone(), instruction, focus: None };
        let mode = action.apply_mode;
        self.target.set_value(Some(Target { place, given }));
        self.answer.set(String::new());
        self.stage.set(Stage::Writing);

        let (streaming, handle) = abortable(api::stream(RunAction, request, move |_, data| {
            _ = serde_json::from_str(data).map(|event| self.receive(event, mode));
        }));
        self.hang_up();
        self.request.set_value(Some(handle));
        spawn_local(async move {
            // A stream that ends with neither `done` nor `error` was cut on the way here.
            if let Ok(outcome) = streaming.await
                && self.stage.try_get_untracked() == Some(Stage::Writing)
            {
                let refusal =
                    outcome.err().unwrap_or_else(|| language::translate(Code::Unreachable.into()));
                self.stage.set(Stage::Failed(refusal.to_string()));
            }
        });
    }

    pub fn stop(self) {
        self.hang_up();
        let has_text = !self.answer.read_untracked().trim().is_empty();
        self.stage.set(if has_text {
            Stage::Reviewing { is_cut_short: true }
        } else {
            Stage::Choosing
        });
    }

    pub fn proposal(self) -> Option<Proposal> {
        self.locate().map(|(_, proposal)| proposal)
    }

    /// Applies the answer as one undo step, unless it needs a review and differs from what was
    /// `reviewed`. The editor refuses, and says so, if the note would be too large.
    pub fn accept(self, reviewed: Option<&Proposal>) {
        let session = self.assist.session;
        let Some((range, proposal)) = self.locate() else { return };
        if proposal.needs_review && reviewed != Some(&proposal) {
            return session.settled.notify();
        }
        let mut change = Change::default();
        for splice in diff(&proposal.current, &proposal.proposed) {
            change.push(
                range.start + splice.range.start..range.start + splice.range.end,
                splice.insert,
            );
        }
        let (is_same, revision) = (change.is_empty(), session.revision());
        session.with_surface(|surface| {
            surface.edit(|_, selection| Some(Edit::keeping(selection, change)))
        });
        if is_same {
            session.toasts.say(tr!(ai.unchanged));
        }
        if is_same || session.revision() != revision {
            self.assist.close();
            session.focus();
        }
    }

    fn receive(self, event: AiEvent, mode: ApplyMode) {
        if self.stage.try_get_untracked() != Some(Stage::Writing) {
            return;
        }
        match event {
            AiEvent::Delta { text } => self.answer.write().push_str(&text),
            AiEvent::Error { code, message } => self
                .stage
                .set(Stage::Failed(language::translate(code.because(message)).to_string())),
            AiEvent::Done { .. } if self.answer.read_untracked().trim().is_empty() => {
                self.stage.set(Stage::Failed(tr!(ai.empty).to_owned()))
            }
            AiEvent::Done { truncated } => {
                self.stage.set(Stage::Reviewing { is_cut_short: truncated });
                if mode == ApplyMode::Direct && !truncated {
                    self.accept(None);
                }
            }
        }
    }

    fn locate(self) -> Option<(Range<usize>, Proposal)> {
        let Target { place, given } = self.target.get_value()?;
        let (range, current) = self.read(place.as_ref())?;
        Some((range, propose(&given, current, &normalize(self.answer.read_untracked().trim()))))
    }

    fn read(self, place: Option<&Cursor>) -> Option<(Range<usize>, String)> {
        let session = self.assist.session;
        let selection = match place {
            Some(place) => Some(session.with_surface(|surface| surface.resolve(place))??.range()),
            None => None,
        };
        session.read(|document, _| {
            let range = selection.unwrap_or(0..document.text().len());
            (range.clone(), document.text().slice(range))
        })
    }

    fn hang_up(self) {
        self.request.try_get_value().flatten().inspect(|request| request.abort());
    }
}
