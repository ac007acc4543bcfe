//! Find and replace. The browser's own find would see only the lines that are drawn.

use std::ops::Range;

use icondata_lu as lu;
use knotwork_editor::{Direction, Edit, Query};
use leptos::ev::KeyboardEvent;
use leptos::html::Input;
use leptos::prelude::*;

use super::session::{Mode, Session};
use super::toolbars::Tool;
use crate::browser::is_composing;

#[derive(Clone, Copy)]
pub struct Find {
    session: Session,
    pub is_open: RwSignal<bool>,
    input: NodeRef<Input>,
    query: RwSignal<Query>,
    /// The selected match, if there is one, and how many there are.
    tally: RwSignal<(Option<usize>, usize)>,
}

impl Find {
    pub fn new(session: Session) -> Self {
        Self {
            session,
            is_open: RwSignal::new(false),
            input: NodeRef::new(),
            query: RwSignal::default(),
            tally: RwSignal::default(),
        }
    }

    pub fn open(self) {
        let selected =
            self.session.read(|document, selection| document.text().slice(selection.range()));
        if let Some(text) = selected.filter(|text| !text.is_empty() && !text.contains('\n')) {
            self.query.write().text = text;
        }
        if self.session.mode.get_untracked() == Mode::Reading {
            self.session.mode.set(Mode::Live);
        }
        self.is_open.set(true);
    }

    pub fn close(self) {
        self.is_open.set(false);
        self.session.with_surface(|surface| surface.set_matches(Vec::new(), None));
        self.session.focus();
    }

    /// Searches afresh. With a direction, it also selects the nearest match that way.
    fn search(self, step: Option<Step>) -> Option<()> {
        let query = self.query.get_untracked();
        let (matches, selected) = self
            .session
            .read(|document, selection| (query.matches(document.text()), selection.range()))?;
        let current = match step {
            Some(step) => step.from(&selected, &matches),
            None => matches.iter().position(|found| *found == selected),
        };
        if let Some(index) = current.filter(|_| step.is_some()) {
            self.session.jump_to(matches[index].clone().into());
        }
        self.tally.set((current, matches.len()));
        self.session.with_surface(|surface| surface.set_matches(matches, current))
    }

    fn replace(self, replacement: &str) {
        let query = self.query.get_untracked();
        self.session.with_surface(|surface| {
            surface.edit(|document, selection| {
                query
                    .matches(document.text())
                    .contains(&selection.range())
                    .then(|| Edit::replace(selection.range(), replacement))
            })
        });
        self.search(Some(Step::Nearest));
    }

    fn replace_all(self, replacement: &str) {
        let query = self.query.get_untracked();
        self.session.with_surface(|surface| {
            surface.edit(|document, selection| {
                Some(Edit::keeping(selection, query.replace_all(document.text(), replacement)))
            })
        });
        self.search(None);
    }
}

#[derive(Clone, Copy)]
enum Step {
    /// The first match from the start of the selection on, which may be the selection itself.
    Nearest,
    Past(Direction),
}

impl Step {
    fn from(self, selected: &Range<usize>, matches: &[Range<usize>]) -> Option<usize> {
        let before = |offset: usize| matches.partition_point(|found| found.start < offset);
        let index = match self {
            Self::Nearest => before(selected.start),
            Self::Past(Direction::Forward) => before(selected.end),
            Self::Past(Direction::Backward) => {
                (before(selected.start) + matches.len()).checked_sub(1)?
            }
        };
        index.checked_rem(matches.len())
    }
}

#[component]
pub fn FindBar(find: Find) -> impl IntoView {
    let Find { session, query, tally, input, .. } = find;
    let replacement = RwSignal::new(String::new());
    let step = move |direction| _ = find.search(Some(Step::Past(direction)));
    Effect::new(move || {
        query.track();
        find.search(Some(Step::Nearest));
    });
    Effect::new(move || {
        session.settled.track();
        find.search(None);
    });
    Effect::new(move || {
        find.is_open.track();
        if let Some(input) = input.get() {
            input.focus().ok();
            input.select();
        }
    });
    let on_key = move |event: KeyboardEvent, on_enter: &dyn Fn()| {
        match &*event.key() {
            _ if is_composing(&event) => return,
            "Enter" if event.shift_key() => step(Direction::Backward),
            "Enter" => on_enter(),
            "Escape" => find.close(),
            _ => return,
        }
        event.prevent_default();
    };
    let replace = move || find.replace(&replacement.get_untracked());
    let summary = move || match tally.get() {
        _ if query.with(|query| query.text.is_empty()) => String::new(),
        (_, 0) => tr!(editor.no_matches).into(),
        (current, total) => {
            tr!(editor.match_of, current = current.map_or(0, |index| index + 1), total)
        }
    };
    view! {
        <div class="editor-find" role="search">
            <div>
                <input
                    type="text"
                    node_ref=input
                    aria-label=tr!(editor.find)
                    placeholder=tr!(editor.find)
                    prop:value=move || query.with(|query| query.text.clone())
                    on:input:target=move |event| query.write().text = event.target().value()
                    on:keydown=move |event| on_key(event, &|| step(Direction::Forward))
                />
                <span class="editor-tally" aria-live="polite">{summary}</span>
                <Tool
                    label=tr!(editor.match_case)
                    icon=lu::LuCaseSensitive
                    pressed=Signal::derive(move || query.with(|query| query.match_case))
                    on_use=move || query.update(|query| query.match_case = !query.match_case)
                />
                <Tool label=tr!(editor.previous_match) icon=lu::LuChevronUp on_use=move || step(Direction::Backward) />
                <Tool label=tr!(editor.next_match) icon=lu::LuChevronDown on_use=move || step(Direction::Forward) />
                <Tool label=tr!(editor.close_find) icon=lu::LuX on_use=move || find.close() />
            </div>
            <Show when=move || session.live.editable.get()>
                <div>
                    <input
                        type="text"
                        aria-label=tr!(editor.replace_with)
                        placeholder=tr!(editor.replace_with)
                        bind:value=replacement
                        on:keydown=move |event| on_key(event, &replace)
                    />
                    <button type="button" class="button small" on:click=move |_| replace()>{tr!(editor.replace)}</button>
                    <button type="button" class="button small" on:click=move |_| find.replace_all(&replacement.get_untracked())>{tr!(editor.replace_all)}</button>
                </div>
            </Show>
        </div>
    }
}
