//! The editor's part of the top bar: word count, find, mode, page width and printing.

use icondata_lu as lu;
use knotwork_model::public::PageWidth;
use leptos::prelude::*;

use super::assist::Assist;
use super::find::Find;
use super::preview::Preview;
use super::session::{Mode, Session};
use super::toolbars::Tool;
use crate::browser;
use crate::components::{IconButton, MenuItem, Menus};

const WIDTHS: [PageWidth; 3] = [PageWidth::Standard, PageWidth::Wide, PageWidth::Full];

#[component]
pub fn Controls(
    session: Session,
    assist: Assist,
    find: Find,
    preview: Preview,
    width: RwSignal<PageWidth>,
) -> impl IntoView {
    let menus = Menus::get();
    let modes = move || {
        let labels = [
            tr!(editor.mode_live),
            tr!(editor.mode_source),
            tr!(editor.mode_split),
            tr!(editor.mode_reading),
        ];
        let icons = [lu::LuPenLine, lu::LuCodeXml, lu::LuColumns2, lu::LuBookOpen];
        Mode::ALL.into_iter().zip(labels.into_iter().zip(icons))
    };
    let mode_tool = move |(mode, (label, icon))| {
        let pressed = Signal::derive(move || session.mode.get() == mode);
        view! { <Tool label icon pressed on_use=move || session.mode.set(mode) /> }
    };
    let open_menu = move |event| {
        let ticked = |is_current: bool, icon| if is_current { lu::LuCheck } else { icon };
        let mut items =
            vec![MenuItem::new(lu::LuSearch, tr!(editor.find_and_replace), move || find.open())];
        items.extend(modes().map(|(mode, (label, icon))| {
            MenuItem::new(ticked(session.mode.get() == mode, icon), label, move || {
                session.mode.set(mode)
            })
        }));
        let labels = [tr!(editor.width_standard), tr!(editor.width_wide), tr!(editor.width_full)];
        items.extend(WIDTHS.into_iter().zip(labels).map(|(choice, label)| {
            MenuItem::new(ticked(width.get() == choice, lu::LuUnfoldHorizontal), label, move || {
                width.set(choice)
            })
        }));
        items.push(MenuItem::new(lu::LuPrinter, tr!(editor.print), move || preview.print()));
        menus.open(&event, items);
    };
    view! {
        <div class="editor-group">
            <div class="editor-group editor-modes" role="group" aria-label=tr!(editor.mode)>
                {modes().map(mode_tool).collect_view()}
            </div>
            {assist.tool()}
            <IconButton icon=lu::LuSettings2 label=tr!(editor.view_options) on_click=open_menu />
        </div>
    }
}

#[component]
pub fn WordCount(session: Session) -> impl IntoView {
    let words = Memo::new(move |_| {
        session.settled.track();
        session.read(|document, _| document.word_count()).unwrap_or_default()
    });
    let text = move || match words.get() {
        0 => String::new(),
        1 => tr!(editor.one_word).into(),
        words => tr!(editor.words, words),
    };
    view! { <div class="editor-words">{text}</div> }
}

/// Keeps this browser's mode and page width from one note to the next.
pub fn remember(mode: RwSignal<Mode>, width: RwSignal<PageWidth>) {
    remember_choice("editor-mode", mode, &Mode::ALL, Mode::name);
    remember_choice("page-width", width, &WIDTHS, <&str>::from);
}

fn remember_choice<T: Copy + Send + Sync + 'static>(
    key: &'static str,
    choice: RwSignal<T>,
    all: &'static [T],
    name: fn(T) -> &'static str,
) {
    Effect::new(move |loaded: Option<()>| {
        let current = choice.get();
        if loaded.is_some() {
            browser::remember(key, name(current));
        } else if let Some(stored) = browser::recall(key) {
            all.iter().find(|&&known| name(known) == stored).inspect(|&&known| choice.set(known));
        }
    });
}
