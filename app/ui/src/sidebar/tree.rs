//! The tree of spaces, folders and notes, by pointer, by drag and by keyboard.

use icondata_lu::*;
use leptos::ev::{DragEvent, KeyboardEvent, MouseEvent};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::rows::{Kind, Row, Rows};
use super::{current_if, space_icon};
use crate::browser;
use crate::components::{Icon, IconButton, Menus};
use crate::organize::{Actions, Ask, Item, Place};
use crate::workspace::Workspace;

#[derive(Clone, Copy)]
struct Context {
    workspace: Workspace,
    actions: Actions,
    menus: Menus,
    rows: Rows,
    dragged: StoredValue<Vec<Item>>,
    drop_place: RwSignal<Option<Place>>,
}

#[component]
pub fn Tree() -> impl IntoView {
    let (workspace, actions, menus) = (Workspace::get(), Actions::get(), Menus::get());
    let rows = Rows::new(workspace, actions);
    let tree = Context {
        workspace,
        actions,
        menus,
        rows,
        dragged: StoredValue::default(),
        drop_place: RwSignal::default(),
    };
    let selected = Memo::new(move |_| {
        let shown = rows.shown.read();
        Vec::from_iter(
            rows.selected
                .get()
                .into_iter()
                .filter(|&item| shown.iter().any(|row| row.item() == Some(item))),
        )
    });
    let has_selection = move || !selected.read().is_empty();
    view! {
        <div class="tree">
            <For each=move || rows.shown.get() key=|row| *row children=move |row| tree.row(row) />
            <button class="nav-row space" on:click=move |_| actions.ask(Ask::NewGroup)>
                <Icon icon=LuPlus />
                {tr!(app.organize.new_group)}
            </button>
        </div>
        <Show when=has_selection>
            <div class="row selection">
                <span class="grow">{move || tr!(app.sidebar.selected, number = selected.read().len())}</span>
                <IconButton icon=LuEllipsis label=tr!(app.sidebar.selection_actions) on_click=move |event| menus.open(&event, actions.items_menu(selected.get())) />
                <IconButton icon=LuX label=tr!(app.sidebar.clear_selection) on_click=move |_| rows.selected.set(Vec::new()) />
            </div>
        </Show>
    }
}

impl Context {
    fn row(self, row: Row) -> AnyView {
        let depth = format!("--depth: {}", row.depth);
        let load = move |_| self.workspace.load(row.place.listing());
        let main = match row.kind {
            Kind::Item(Item::Note(id)) => view! {
                <a class="nav-row" href=id.path() aria-current=move || (self.actions.current.get() == Some(id)).then_some("page")>
                    <Icon icon=LuFileText />
                    <span class="grow" dir="auto">{move || self.workspace.notes.read().get(&id).map(|note| note.title.clone())}</span>
                </a>
            }
            .into_any(),
            Kind::Thread(id) => view! {
                <a class="nav-row" href=id.path() aria-current=current_if(id.path())>
                    <Icon icon=LuMessagesSquare />
                    <span class="grow" dir="auto">{move || self.actions.name_of(row.place)}</span>
                </a>
            }
            .into_any(),
            Kind::Space | Kind::Item(Item::Folder(_)) => view! {
                <button class="nav-row" class:space=row.kind == Kind::Space aria-expanded=move || self.rows.is_open(row.place).to_string()>
                    <Icon icon=if row.kind == Kind::Space { space_icon(row.place.space) } else { LuChevronRight } />
                    <span class="grow" dir="auto">{move || self.actions.name_of(row.place)}</span>
                </button>
            }
            .into_any(),
            Kind::More => view! { <button class="nav-row hint" on:click=load>{tr!(app.sidebar.more)}</button> }.into_any(),
            Kind::Failed => view! { <button class="nav-row hint" on:click=load>{tr!(app.sidebar.failed)}</button> }.into_any(),
            Kind::Loading => view! { <p class="nav-row hint loading">{tr!(app.loading)}</p> }.into_any(),
            Kind::Empty => view! { <p class="nav-row hint">{tr!(app.sidebar.empty)}</p> }.into_any(),
        };
        let menu = (row.folds() || row.item().is_some()).then(|| {
            view! { <IconButton icon=LuEllipsis label=tr!(app.sidebar.actions) on_click=move |event| self.open_menu(row, &event) /> }
        });
        view! {
            <div
                class="tree-row"
                class:selected=move || row.item().is_some_and(|item| self.rows.selected.read().contains(&item))
                class:drop-target=move || (row.folds() || matches!(row.kind, Kind::Thread(_))) && self.drop_place.get() == Some(row.place)
                style=depth
                draggable=row.item().is_some().to_string()
                on:click=move |event| self.click(row, &event)
                on:contextmenu=move |event| self.open_menu(row, &event)
                on:keydown=move |event| self.press(row, &event)
                on:dragstart=move |event| self.start_drag(row, &event)
                on:dragover=move |event| self.drag_over(row, &event)
                on:dragleave=move |_| self.drop_place.set(None)
                on:drop=move |event| self.drop(row, &event)
                on:dragend=move |_| self.end_drag()
            >
                {main}
                {menu}
            </div>
        }
        .into_any()
    }

    fn click(self, row: Row, event: &MouseEvent) {
        match row.item() {
            Some(item) if event.shift_key() => {
                self.rows.select_through(item, self.actions.current.get().map(Item::Note))
            }
            Some(item) if event.ctrl_key() || event.meta_key() => self.rows.toggle_selected(item),
            _ => {
                self.rows.selected.set(Vec::new());
                if row.folds() {
                    self.rows.set_open(row.place, !self.rows.is_open(row.place));
                }
                return;
            }
        }
        event.prevent_default();
    }

    fn open_menu(self, row: Row, event: &MouseEvent) {
        let targets = row.item().map(|item| self.rows.targets(item));
        let items = match (row.item(), targets) {
            (_, Some(targets)) if targets.len() > 1 => self.actions.items_menu(targets),
            (Some(Item::Note(id)), _) => {
                self.workspace.note(id).map(|note| self.actions.menu(&note)).unwrap_or_default()
            }
            (_, Some(thread)) if !row.folds() => self.actions.items_menu(thread),
            (_, Some(folder)) => {
                [self.actions.place_menu(row.place), self.actions.items_menu(folder)].concat()
            }
            (_, None) => self.actions.place_menu(row.place),
        };
        self.menus.open(event, items);
    }

    fn press(self, row: Row, event: &KeyboardEvent) {
        if event.ctrl_key() || event.meta_key() || event.alt_key() {
            return;
        }
        match (event.key().as_str(), row.item()) {
            (key @ ("ArrowDown" | "ArrowUp"), item) => {
                let next = self.step(row, event, if key == "ArrowDown" { 1 } else { -1 });
                if let Some(next) = next.and_then(Row::item).filter(|_| event.shift_key()) {
                    self.rows.select_through(next, item);
                }
            }
            (key @ ("ArrowRight" | "ArrowLeft"), _) if row.folds() => {
                self.rows.set_open(row.place, key == "ArrowRight")
            }
            ("x", Some(item)) => self.rows.toggle_selected(item),
            ("m", Some(item)) => self.actions.ask(Ask::WhereToMove(self.rows.targets(item))),
            ("F2", Some(item)) if self.actions.may_rename(item) => {
                self.actions.ask(Ask::Rename(item))
            }
            ("Delete", Some(item)) if self.actions.may_delete(&self.rows.targets(item)) => {
                self.actions.delete(self.rows.targets(item))
            }
            ("Escape", _) => self.rows.selected.set(Vec::new()),
            _ => return,
        }
        event.prevent_default();
    }

    /// Focuses the next row that takes focus, and returns it.
    fn step(self, from: Row, event: &KeyboardEvent, step: isize) -> Option<Row> {
        let tree = event.current_target()?.unchecked_into::<HtmlElement>().parent_element()?;
        let (rows, elements) =
            (self.rows.shown.get(), browser::select_all(&tree, ".tree-row > .nav-row"));
        let mut index = rows.iter().position(|&row| row == from)?.checked_add_signed(step)?;
        while matches!(rows.get(index)?.kind, Kind::Loading | Kind::Empty) {
            index = index.checked_add_signed(step)?;
        }
        elements.get(index)?.focus().ok().map(|()| rows[index])
    }

    fn start_drag(self, row: Row, event: &DragEvent) {
        self.dragged.set_value(row.item().map(|item| self.rows.targets(item)).unwrap_or_default());
        // Firefox starts no drag that carries nothing.
        event.data_transfer().map(|data| data.set_data("application/x-knotwork", ""));
    }

    fn drag_over(self, row: Row, event: &DragEvent) {
        if self.actions.accepts(&self.dragged.read_value(), row.place) {
            event.prevent_default();
            self.drop_place.set(Some(row.place));
        }
    }

    fn drop(self, row: Row, event: &DragEvent) {
        event.prevent_default();
        self.actions.move_to(&self.dragged.get_value(), row.place);
        self.rows.selected.set(Vec::new());
        self.end_drag();
    }

    fn end_drag(self) {
        self.dragged.set_value(Vec::new());
        self.drop_place.set(None);
    }
}
