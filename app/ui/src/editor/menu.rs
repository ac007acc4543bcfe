//! The `/` menu and the `[[` picker. The caret stays in the text while they are open.

use std::time::Duration;

use icondata_lu as lu;
use knotwork_editor::{Command, Trigger, TriggerKind};
use knotwork_model::notes::Note;
use knotwork_surface::{Listener, visible_area};
use leptos::ev::KeyboardEvent;
use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;

use super::actions::{self, Action, Deed};
use super::attachments::Attachments;
use super::links::{Links, search_titles};
use super::session::Session;
use super::toolbars::{anchored, keep_focus};
use crate::browser::{is_composing, link_key};
use crate::components::Icon;

const SEARCH_PAUSE: Duration = Duration::from_millis(250);
const MAX_NOTES: usize = 20;
/// With less room than this under the caret, the menu opens upwards.
const ROOM_NEEDED: f64 = 240.0;
const MENU_ID: &str = "editor-menu";

#[derive(Clone)]
struct Item {
    label: String,
    icon: icondata_core::Icon,
    hint: String,
    choice: Choice,
}

#[derive(Clone)]
enum Choice {
    Act(Deed),
    Link(Box<Note>),
    Create(String),
}

#[component]
pub fn Menu(session: Session, links: Links, text: NodeRef<Div>) -> impl IntoView {
    let attachments = expect_context::<Attachments>();
    let found = notes_found(session);
    let active = RwSignal::new(0_usize);
    let dismissed_at = RwSignal::new(None);
    Effect::new(move || {
        active.set(0);
        if session.trigger.with(Option::is_none) {
            dismissed_at.set(None);
        }
    });

    let in_text = [actions::blocks(), actions::constructs(), actions::formatting()].concat();
    let in_table = [actions::rows(), actions::columns(), actions::formatting()].concat();
    let items = Memo::new_with_compare(
        move |_| match session
            .trigger
            .get()
            .filter(|trigger| dismissed_at.get() != Some(trigger.range.start))
        {
            Some(Trigger { kind: TriggerKind::Slash, query, .. }) => action_items(
                if session.caret_in_table.get_untracked().is_some() { &in_table } else { &in_text },
                &query,
            ),
            Some(Trigger { query, .. }) => {
                note_items(&links.candidates(&found.read()), query.trim())
            }
            None => Vec::new(),
        },
        |old, new| old.is_none_or(|old| !old.is_empty()) || new.is_some_and(|new| !new.is_empty()),
    );
    let is_open = Memo::new(move |_| items.with(|items| !items.is_empty()));

    let choose = move |index: usize| {
        let (Some(item), Some(trigger)) = (
            items.with_untracked(|items| items.get(index).cloned()),
            session.trigger.get_untracked(),
        ) else {
            return;
        };
        let replace = |command: &Command| {
            session.with_surface(|surface| surface.run_over(trigger.range.clone(), command))
        };
        match item.choice {
            Choice::Act(Deed::Run(command)) => _ = replace(&command),
            Choice::Act(deed) => {
                replace(&Command::Paste(String::new()));
                deed.perform(session, attachments);
            }
            Choice::Link(note) => {
                replace(&Command::Paste(format!("[[{}]]", note.title)));
                links.bind(&note);
            }
            Choice::Create(title) => {
                replace(&Command::Paste(format!("[[{title}]]")));
                spawn_local(async move { _ = links.find_or_create(title).await });
            }
        }
    };
    let on_key = move |event: KeyboardEvent| {
        let count = items.with_untracked(Vec::len);
        if count == 0 || is_composing(&event) || event.shift_key() {
            return;
        }
        match &*event.key() {
            "ArrowDown" => active.update(|active| *active = (*active + 1) % count),
            "ArrowUp" => active.update(|active| *active = (*active + count - 1) % count),
            "Enter" | "Tab" => choose(active.get_untracked()),
            "Escape" => {
                dismissed_at.set(session.trigger.get_untracked().map(|trigger| trigger.range.start))
            }
            _ => return,
        }
        event.prevent_default();
    };
    Effect::new(move |_| {
        text.get().filter(|_| is_open.get()).map(|text| {
            Listener::capturing(&text, "keydown", move |event| on_key(event.unchecked_into()))
        })
    });
    Effect::new(move |_| announce(text, is_open.get().then(|| active.get())));

    let place = move || {
        session.moved.track();
        let start = session.trigger.get()?.range.start;
        let (rect, area) =
            (session.with_surface(|surface| surface.rect_at(start))??, visible_area());
        let (above, below) = (rect.top - area.top, area.bottom - rect.bottom);
        let (flip, room) =
            if below < ROOM_NEEDED && above > below { (1, above) } else { (0, below) };
        Some(format!("{};--flip:{flip};--room:{}px", anchored(rect), room as i64))
    };
    let option = move |(index, item): (usize, Item)| {
        view! {
            <div
                role="option"
                id=format!("{MENU_ID}-{index}")
                aria-selected=move || (active.get() == index).to_string()
                on:mousemove=move |_| active.set(index)
                on:click=move |_| choose(index)
            >
                <Icon icon=item.icon />
                <span dir="auto">{item.label}</span>
                <small>{item.hint}</small>
            </div>
        }
    };
    view! {
        <Show when=move || is_open.get()>
            <div id=MENU_ID class="editor-float editor-menu" role="listbox" aria-label=tr!(editor.suggestions) style=place on:mousedown=keep_focus>
                {move || items.get().into_iter().enumerate().map(option).collect_view()}
            </div>
        </Show>
    }
}

/// What the server finds for the title being typed, asked once the typing pauses.
fn notes_found(session: Session) -> RwSignal<Vec<Note>> {
    let found = RwSignal::new(Vec::new());
    let title = Memo::new(move |_| {
        let trigger =
            session.trigger.get().filter(|trigger| trigger.kind == TriggerKind::Wikilink)?;
        Some(trigger.query.trim().to_owned()).filter(|title| !title.is_empty())
    });
    Effect::new(move || {
        let Some(typed) = title.get() else { return };
        let search = move || {
            if title.try_get_untracked().flatten().as_ref() == Some(&typed) {
                spawn_local(async move {
                    _ = search_titles(typed).await.map(|notes| found.try_set(notes))
                });
            }
        };
        set_timeout(search, SEARCH_PAUSE);
    });
    found
}

/// Tells a screen reader which option is active, and scrolls to it.
fn announce(text: NodeRef<Div>, active: Option<usize>) -> Option<()> {
    let textbox = text.get_untracked()?.query_selector("[role=textbox]").ok()??;
    let Some(index) = active else { return textbox.remove_attribute("aria-activedescendant").ok() };
    let id = format!("{MENU_ID}-{index}");
    textbox.set_attribute("aria-controls", MENU_ID).ok()?;
    textbox.set_attribute("aria-activedescendant", &id).ok()?;
    let option = document().get_element_by_id(&id)?;
    let menu = option.parent_element()?;
    let (inner, outer) = (option.get_bounding_client_rect(), menu.get_bounding_client_rect());
    menu.scroll_by_with_x_and_y(
        0.0,
        (inner.top() - outer.top()).min(0.0) + (inner.bottom() - outer.bottom()).max(0.0),
    );
    Some(())
}

fn action_items(actions: &[Action], query: &str) -> Vec<Item> {
    let query = query.to_lowercase();
    let mut ranked: Vec<_> = actions
        .iter()
        .filter_map(|action| {
            let name =
                format!(" {} {}", action.label, action.hint.trim_start_matches('<')).to_lowercase();
            let initials: String = name.split(' ').filter_map(|word| word.chars().next()).collect();
            let rank = name
                .find(&format!(" {query}"))
                .or(initials.starts_with(&query).then_some(usize::MAX))?;
            Some((rank > 0, action))
        })
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    let item = |Action { label, icon, hint, deed }| Item {
        label: label.into(),
        icon,
        hint: hint.into(),
        choice: Choice::Act(deed),
    };
    ranked.into_iter().map(|(_, action)| item(action.clone())).collect()
}

fn note_items(notes: &[Note], query: &str) -> Vec<Item> {
    let key = link_key(query);
    let mut ranked: Vec<_> = notes
        .iter()
        .filter_map(|note| {
            let title = link_key(&note.title);
            Some(((title != key, title.find(&key)? > 0), note))
        })
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    let is_new = !key.is_empty() && ranked.first().is_none_or(|((differs, _), _)| *differs);
    let item = |(_, note): (_, &Note)| Item {
        label: note.title.clone(),
        icon: lu::LuFileText,
        hint: note.owner_handle.clone().unwrap_or_default(),
        choice: Choice::Link(Box::new(note.clone())),
    };
    let new_note = || Item {
        label: tr!(editor.create_note, title = query),
        icon: lu::LuFilePlus,
        hint: String::new(),
        choice: Choice::Create(query.into()),
    };
    ranked.into_iter().take(MAX_NOTES).map(item).chain(is_new.then(new_note)).collect()
}
