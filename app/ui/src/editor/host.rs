//! Connects the surface to the note's socket and to the page.

use std::rc::Rc;

use knotwork_editor::{Command, EditError};
use knotwork_model::accounts::SiteConfig;
use knotwork_surface::{Host, Notice, Surface};
use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::attachments::Attachments;
use super::links::Links;
use super::session::{Mode, Session};
use crate::components::byte_size;
use crate::lazy;

pub fn mount(parent: NodeRef<Div>, session: Session, attachments: Attachments, links: Links) {
    let (live, config) = (session.live, expect_context::<RwSignal<SiteConfig>>());
    let is_mounted = RwSignal::new(false);
    parent.on_load(move |parent| {
        let page = Page { session, attachments, links };
        session.attach(Surface::new(&parent, live.doc(), tr!(editor.content), Rc::new(page)));
        live.on_remote_update(move |update| {
            _ = session.with_surface(|surface| surface.receive(update))
        });
        is_mounted.set(true);
    });
    let follow = |apply: Box<dyn Fn(&Surface)>| {
        Effect::new(move |_| is_mounted.get().then(|| session.with_surface(&apply)));
    };
    follow(Box::new(move |surface| surface.set_editable(session.is_writable())));
    follow(Box::new(move |surface| surface.set_peers(live.peers.get())));
    follow(Box::new(move |surface| {
        surface.set_live(matches!(session.mode.get(), Mode::Live | Mode::Reading))
    }));
    follow(Box::new(move |surface| {
        surface.set_max_bytes(config.with(|config| config.note_max_bytes) as usize)
    }));
    follow(Box::new(move |surface| {
        session.resources.changed.track();
        surface.refresh_widgets();
    }));
    Effect::new(move |_| live.synced.get().then(|| session.settled.notify()));
}

#[derive(Clone, Copy)]
struct Page {
    session: Session,
    attachments: Attachments,
    links: Links,
}

impl Host for Page {
    fn render(&self, markdown: &str) -> String {
        self.session.resources.render(markdown)
    }

    fn notify(&self, notice: Notice) {
        let Self { session, attachments, links } = *self;
        untrack(|| match notice {
            Notice::Update(update) => session.live.send_update(update),
            Notice::Cursor(cursor) => session.live.send_cursor(cursor),
            Notice::Status(status) => session.mirror(status),
            Notice::Moved => session.moved.notify(),
            Notice::Refused(error) => session.toasts.error(explain(error)),
            Notice::Files(files) => attachments.upload(files),
            Notice::Html { html, plain } => _ = self.paste_html(html, plain),
            Notice::Pasted(text) => attachments.adopt(&text),
            Notice::Follow(address) => links.follow_written(&address),
        });
    }
}

impl Page {
    fn paste_html(self, html: String, plain: String) -> Option<()> {
        let place = self.session.with_surface(Surface::bookmark)??;
        spawn_local(async move {
            let markdown = lazy::markdown_from_html(html).await;
            let paste = if markdown.is_empty() {
                Command::Paste(plain)
            } else {
                Command::PasteMarkdown(markdown.clone())
            };
            self.session.with_surface(|surface| surface.run_at(&place, &paste));
            self.attachments.adopt(&markdown);
        });
        Some(())
    }
}

fn explain(error: EditError) -> String {
    match error {
        EditError::TooLarge { bytes, max_bytes } => {
            tr!(
                editor.note_too_large,
                size = byte_size(bytes as i64),
                limit = byte_size(max_bytes as i64)
            )
        }
        EditError::BadUpdate => tr!(editor.bad_update).into(),
    }
}
