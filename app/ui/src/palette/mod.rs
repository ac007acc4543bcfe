//! The palette that Ctrl-K or Cmd-K opens: it finds notes and runs commands.

mod choices;
mod marks;
mod search;

use icondata_lu::LuSearch;
use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::html::Dialog;
use leptos::prelude::*;

use self::choices::{Choice, choices};
use self::marks::marked;
use self::search::TextSearch;
use crate::browser::{self, on_window};
use crate::components::Icon;
use crate::organize::Actions;
use crate::workspace::Workspace;

#[derive(Clone, Copy)]
pub struct Palette(RwSignal<bool>);

impl Palette {
    pub fn provide() {
        let palette = Self(RwSignal::new(false));
        provide_context(palette);
        on_window("keydown", move |event: KeyboardEvent| {
            // The editor takes the same keys to make a link of selected text.
            if (event.ctrl_key() || event.meta_key())
                && event.key() == "k"
                && !event.default_prevented()
            {
                event.prevent_default();
                palette.open();
            }
        });
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn open(self) {
        self.0.set(true);
    }

    pub fn view(self) -> impl IntoView {
        view! {
            <Show when=move || self.0.get()>
                <Finder is_open=self.0 />
            </Show>
        }
    }
}

#[component]
fn Finder(is_open: RwSignal<bool>) -> impl IntoView {
    let (workspace, actions) = (Workspace::get(), Actions::get());
    let (query, active) = (RwSignal::<String>::default(), RwSignal::new(0));
    let search = TextSearch::new(query);
    let found = Memo::new(move |_| choices(workspace, &query.read(), &search.hits.read()));
    let current = Memo::new(move |_| active.get().min(found.read().len().saturating_sub(1)));
    Effect::new(move || {
        let option = document().get_element_by_id(&option_id(current.get()));
        let options = web_sys::ScrollIntoViewOptions::new();
        options.set_block(web_sys::ScrollLogicalPosition::Nearest);
        option.inspect(|option| option.scroll_into_view_with_scroll_into_view_options(&options));
    });

    let dialog = NodeRef::<Dialog>::new();
    dialog.on_load(|dialog| _ = dialog.show_modal());
    let close = move || _ = dialog.get_untracked().map(|dialog| dialog.close());
    let choose = move |index: usize| {
        if let Some(choice) = found.get_untracked().into_iter().nth(index) {
            close();
            choice.command.run(workspace, actions);
        }
    };
    let on_key = move |event: KeyboardEvent| {
        let count = found.read().len().max(1);
        match event.key().as_str() {
            _ if browser::is_composing(&event) => return,
            "ArrowDown" => active.set((current.get() + 1) % count),
            "ArrowUp" => active.set((current.get() + count - 1) % count),
            // Until the text has been searched, the only choice may be to create a note.
            "Enter" if count == 1 && search.is_pending.get() => {}
            "Enter" => choose(current.get()),
            _ => return,
        }
        event.prevent_default();
    };
    let on_input = move |event| {
        query.set(event_target_value(&event).trim().to_owned());
        active.set(0);
    };
    let option = move |(index, Choice { icon, label, place, excerpt, .. }): (usize, Choice)| {
        let query = query.get();
        view! {
            <li
                id=option_id(index)
                class="list-row"
                role="option"
                aria-selected=move || (current.get() == index).to_string()
                on:pointermove=move |_| active.set(index)
                on:click=move |_| choose(index)
            >
                <Icon icon />
                <span class="grow">
                    <bdi>{marked(&label, &query)}</bdi>
                    {excerpt.map(|excerpt| view! { <small dir="auto">{marked(&excerpt, &query)}</small> })}
                </span>
                <span class="muted wide-only">{place}</span>
            </li>
        }
    };
    view! {
        <dialog
            class="dialog palette"
            node_ref=dialog
            aria-label=tr!(manage.palette.name)
            on:close=move |_: web_sys::Event| is_open.set(false)
            on:mousedown=move |event: MouseEvent| if event.target() == event.current_target() { close() }
        >
            <div class="row">
                <Icon icon=LuSearch />
                <input
                    role="combobox"
                    maxlength="200"
                    autocomplete="off"
                    aria-label=tr!(manage.palette.name)
                    aria-expanded="true"
                    aria-controls="palette-options"
                    aria-activedescendant=move || option_id(current.get())
                    placeholder=tr!(manage.palette.prompt)
                    on:input=on_input
                    on:keydown=on_key
                />
            </div>
            <ul id="palette-options" role="listbox" aria-busy=move || search.is_pending.get().to_string()>
                {move || found.get().into_iter().enumerate().map(option).collect_view()}
            </ul>
            <small aria-live="polite">{move || search.status(&query.read())}</small>
        </dialog>
    }
}

fn option_id(index: usize) -> String {
    format!("palette-option-{index}")
}
