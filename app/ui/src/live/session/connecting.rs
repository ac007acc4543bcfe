//! Opening a session's link, watching it, and trying again when it fails.

use std::rc::Rc;
use std::time::Duration;

use knotwork_model::endpoints::IssueCollabToken;
use knotwork_model::error::Code;
use knotwork_model::notes::{CollabToken, CollabTokenRequest};
use knotwork_model::permissions::Role;
use knotwork_model::time::SECOND;
use knotwork_sync::NOTE_SCHEMA_VERSION;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Phase, Session, Status, show};
use crate::live::link::{Heard, Link};
use crate::{api, browser, deferred, offline};

const HEARTBEAT: Duration = Duration::from_secs(10);
/// How long the server may stay silent when it owes an answer. It doubles after each time that
/// it runs out, so that a long note still gets through on a slow link.
const PATIENCE: Duration = Duration::from_secs(10);

impl Session {
    pub(super) fn tick(self: &Rc<Self>) {
        let now = browser::now();
        let patience = PATIENCE * 2_u32.pow(self.failures.get().min(3));
        match self.phase.get() {
            Phase::Waiting { until, shown } if until <= now => {
                self.phase.set(Phase::Connecting { shown });
                spawn_local(self.clone().connect());
            }
            _ if self.owed_since.get().is_some_and(|since| now.since(since) > patience) => {
                self.retry(None)
            }
            Phase::Open if now.since(self.sent_at.get()) > HEARTBEAT => {
                self.client.borrow_mut().announce();
                self.flush();
            }
            _ => {}
        }
        // While the server answers promptly, typing does not pay for a second copy.
        if self.owed_since.get().is_some_and(|since| now.since(since) > SECOND) {
            self.write_down();
        }
        self.tick_later();
    }

    /// An open link needs little watching, and each tick takes time from typing.
    fn tick_later(&self) {
        let (key, is_open) = (self.key(), self.phase.get() == Phase::Open);
        let pause = if is_open { 2 * SECOND } else { SECOND / 2 };
        let timer = set_timeout_with_handle(move || Self::with(key, Self::tick), pause);
        self.timer.replace(timer.ok()).inspect(TimeoutHandle::clear);
    }

    async fn connect(self: Rc<Self>) {
        let issued = match self.token().await {
            Ok(issued) => issued,
            Err(refusal) => {
                self.show_kept().await;
                return self.retry(
                    (refusal.error.code == Code::Unauthorized).then_some(Status::SignedOut),
                );
            }
        };
        if issued.role == Role::None {
            let unsaved = !self.client.borrow().is_saved();
            self.end(Status::Gone { unsaved });
            return offline::forget(self.note);
        }
        if !self.keeping.enter_epoch(issued.restored_at.unwrap_or_default()) {
            return self.end(Status::Restored);
        }
        let key = self.key();
        let hear = move |heard: Heard| {
            Self::with(key, |session| match heard {
                Heard::Opened => {
                    session.client.borrow_mut().connected(&issued.token);
                    session.flush();
                }
                Heard::Frame(frame) => session.receive(frame),
                Heard::Closed => session.retry(None),
            })
        };
        let Some(link) = Link::open(hear) else { return self.retry(None) };
        self.owed_since.set(Some(browser::now()));
        self.link.replace(Some(link));
    }

    /// By the time that it answers, unsent edits from the store are in the document.
    async fn token(self: &Rc<Self>) -> api::Result<CollabToken> {
        let issue = || {
            api::send(
                IssueCollabToken { id: self.note },
                CollabTokenRequest { note_schema_version: Some(NOTE_SCHEMA_VERSION) },
            )
        };
        let key = self.key();
        // On a link that is nearly dead, the kept copy should not wait for the request to time out.
        set_timeout(
            move || Self::with(key, |session| spawn_local(session.clone().show_kept_if_waiting())),
            3 * SECOND,
        );
        let (issued, has_changes) = futures::join!(issue(), self.take_in_unsent());
        if !has_changes || issued.is_err() {
            return issued;
        }
        deferred::send_changes(self.note).await?;
        self.keeping.owes_changes.set(false);
        issue().await
    }

    pub(super) fn retry(self: &Rc<Self>, shown: Option<Status>) {
        self.link.borrow().iter().for_each(Link::note_failure);
        let failures = self.failures.replace(self.failures.get() + 1);
        let pause = (SECOND / 2 * failures).min(5 * SECOND);
        self.hang_up(Phase::Waiting { until: browser::now() + pause, shown });
    }

    pub(super) fn end(self: &Rc<Self>, status: Status) {
        self.may_edit.set(false);
        // A newer app will send what this one cannot.
        if status == Status::Outdated {
            self.write_down()
        } else {
            self.give_up()
        }
        self.hang_up(Phase::Ended(status));
    }

    fn hang_up(self: &Rc<Self>, phase: Phase) {
        self.link.take();
        self.write_down();
        self.client.borrow_mut().disconnected();
        self.phase.set(phase);
        self.owed_since.set(None);
        self.storage_failing.set(false);
        show(self.signals.peers, Vec::new());
        self.tick_later();
        self.flush();
    }
}
