//! Following links, going to a section of the note, and making wikilinks.

use knotwork_editor::Selection;
use knotwork_markdown::{Resolver, heading_anchor, is_safe_link, upload_id};
use knotwork_model::content::LinkTargets;
use knotwork_model::endpoints::{CreateNote, Search, SetLinks};
use knotwork_model::notes::{NewNote, Note};
use knotwork_model::search::{MatchedOn, SearchQuery};
use knotwork_sync::{Cursor, section_anchor};
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_router::hooks::use_location;
use percent_encoding::percent_decode_str;
use wasm_bindgen::JsCast;
use web_sys::Element;

use super::session::{Mode, Session};
use crate::browser::link_key;
use crate::organize::Actions;
use crate::workspace::{Listing, Workspace};
use crate::{api, deferred};

#[derive(Clone, Copy)]
pub struct Links {
    session: Session,
    workspace: Workspace,
    actions: Actions,
}

impl Links {
    pub fn new(session: Session) -> Self {
        let links = Self { session, workspace: Workspace::get(), actions: Actions::get() };
        let hash = use_location().hash;
        Effect::new(move || {
            hash.track();
            // The text has no layout until the page has switched from its first paint.
            if session.live.synced.get() {
                request_animation_frame(move || {
                    _ = links.go_to_section(&location().hash().unwrap_or_default())
                });
            }
        });
        links
    }

    /// Handles a click on a rendered link, in a widget or in the preview.
    pub fn on_click(self, event: &MouseEvent) {
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let Some(link) = target.and_then(|target| target.closest("a[href], .unresolved").ok()?)
        else {
            return;
        };
        if let Some(title) =
            link.get_attribute("data-title").filter(|_| self.session.live.editable.get_untracked())
        {
            spawn_local(deferred::open_wikilink(self, title));
        } else if let Some(address) =
            link.get_attribute("href").filter(|_| !event.ctrl_key() && !event.meta_key())
        {
            event.prevent_default();
            self.follow(&address);
        }
    }

    /// Follows an address as it is written in the Markdown.
    pub fn follow_written(self, address: &str) {
        match upload_id(address) {
            Some(id) => self.follow(&self.session.resources.upload_url(id)),
            None if is_safe_link(address) && !address.is_empty() => self.follow(address),
            None => {}
        }
    }

    /// The notes to offer for a wikilink: those this tab knows, most recent first, then `found`.
    pub fn candidates(self, found: &[Note]) -> Vec<Note> {
        let known = self.workspace.notes_in(Listing::Recent);
        let unknown = found.iter().filter(|note| !known.contains(&note.id)).cloned();
        let notes = known.iter().filter_map(|&id| self.workspace.note(id)).chain(unknown);
        notes
            .filter(|note| {
                note.id != self.session.live.id
                    && !note.untitled
                    && !note.title.contains(['[', ']', '|'])
            })
            .collect()
    }

    /// Says which note a title means here, in case several have it.
    pub fn bind(self, note: &Note) {
        let targets = LinkTargets { link_target_ids: vec![note.id] };
        self.workspace.perform(api::send(SetLinks { id: self.session.live.id }, targets));
    }

    /// Goes to the note with this title, which it makes if there is none.
    pub async fn open(self, title: String) {
        if let Some(note) = self.find_or_create(title).await {
            self.actions.go(note.id.path());
        }
    }

    /// A new note goes beside this one, unless this one is someone else's.
    pub async fn find_or_create(self, title: String) -> Option<Note> {
        let found = async {
            let key = link_key(&title);
            if let Some(note) = search_titles(title.clone())
                .await?
                .into_iter()
                .find(|note| link_key(&note.title) == key)
            {
                return Ok(note);
            }
            let here = untrack(|| self.workspace.note(self.session.live.id));
            let group_id = here.as_ref().and_then(|note| note.group_id).map(|id| id.to_string());
            let folder_id = here.and_then(|note| note.folder_id).map(|id| id.to_string());
            api::send(
                CreateNote,
                NewNote { title: Some(title), group_id, folder_id, ..NewNote::default() },
            )
            .await
        };
        let note = found
            .await
            .inspect_err(|refusal| self.session.toasts.error(refusal.to_string()))
            .ok()?;
        self.bind(&note);
        self.workspace.put(note.clone());
        Some(note)
    }

    fn follow(self, address: &str) {
        let path = address.strip_prefix(&crate::browser::origin()).unwrap_or(address);
        if path.starts_with('#') {
            self.go_to_section(path);
        } else if ["/notes/", "/n/", "/g/"].iter().any(|start| path.starts_with(start)) {
            self.actions.go(path);
        } else {
            _ = window().open_with_url_and_target_and_features(
                address,
                "_blank",
                "noopener,noreferrer",
            );
        }
    }

    /// Takes `#b-` and a section's id, a heading's anchor, or a footnote's.
    fn go_to_section(self, hash: &str) -> Option<()> {
        let name = percent_decode_str(hash.strip_prefix('#')?).decode_utf8_lossy();
        let by_id = || {
            let head = section_anchor(name.strip_prefix("b-")?)?;
            let cursor = Cursor { anchor: head.clone(), head };
            let start = self.session.with_surface(|surface| surface.resolve(&cursor))??.head;
            self.session.read(|document, _| document.text().line_index(start))
        };
        let by_title = || {
            let anchors = [name.to_string(), heading_anchor(&name)];
            let headings = self.session.read(|document, _| document.outline())?;
            headings
                .iter()
                .find(|heading| anchors.contains(&heading_anchor(&heading.title)))
                .map(|heading| heading.line)
        };
        match by_id().or_else(by_title) {
            Some(line) => self.session.jump_to(Selection::caret(
                self.session.read(|document, _| document.text().line_end(line))?,
            )),
            None if self.session.mode.get_untracked() != Mode::Live => {
                document().get_element_by_id(&name)?.scroll_into_view()
            }
            None => {}
        }
        Some(())
    }
}

pub async fn search_titles(words: String) -> api::Result<Vec<Note>> {
    let results =
        api::query(Search, SearchQuery { q: words, limit: Some(50), ..SearchQuery::default() })
            .await?;
    Ok(results
        .hits
        .into_iter()
        .filter(|hit| hit.matched_on != MatchedOn::Body)
        .map(|hit| hit.note)
        .collect())
}
