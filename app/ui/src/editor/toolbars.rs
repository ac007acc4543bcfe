//! The toolbars that follow the writing: over a selection, over a table, above a phone's keyboard.

use icondata_lu as lu;
use knotwork_editor::{Command, Paint};
use knotwork_markdown::html::COLOR_NAMES;
use knotwork_surface::{Rect, visible_area};
use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::actions::{self, Action};
use super::assist::Assist;
use super::attachments::Attachments;
use super::session::Session;
use crate::components::Icon;

#[component]
pub fn Tool(
    label: &'static str,
    icon: icondata_core::Icon,
    #[prop(optional, into)] pressed: Option<Signal<bool>>,
    on_use: impl Fn() + 'static,
) -> impl IntoView {
    view! {
        <button
            type="button"
            class="icon-button"
            title=label
            aria-label=label
            aria-pressed=move || pressed.map(|pressed| pressed.get().to_string())
            on:mousedown=keep_focus
            on:click=move |_| on_use()
        >
            <Icon icon />
        </button>
    }
}

#[component]
pub fn SelectionToolbar(session: Session, assist: Assist) -> impl IntoView {
    let shows_colors = RwSignal::new(false);
    let is_shown = Memo::new(move |_| session.selected.with(Option::is_some));
    Effect::new(move || is_shown.with(|_| shows_colors.set(false)));
    let place = move || {
        session.moved.track();
        let selection = session.selected.get()?;
        let rect_at = |offset| session.with_surface(|surface| surface.rect_at(offset)).flatten();
        let start = rect_at(selection.start()).filter(|rect| rect.top > visible_area().top);
        start.or_else(|| rect_at(selection.head)).map(anchored)
    };
    view! {
        <Show when=move || is_shown.get()>
            <div class="editor-float editor-over" role="toolbar" aria-label=tr!(editor.formatting) style=place>
                <Show when=move || shows_colors.get()>
                    <Swatches session paint=Paint::Text />
                    <Swatches session paint=Paint::Background />
                </Show>
                <div class="editor-group">
                    {assist.tool()}
                    <Tools session actions=actions::formatting() />
                    <Tool
                        label=tr!(editor.color)
                        icon=lu::LuPalette
                        pressed=shows_colors
                        on_use=move || shows_colors.update(|shows| *shows = !*shows)
                    />
                    <span class="editor-divider" />
                    <Tools session actions=actions::blocks() />
                </div>
            </div>
        </Show>
    }
}

#[component]
pub fn TableToolbar(session: Session) -> impl IntoView {
    let is_shown = Memo::new(move |_| {
        session.caret_in_table.with(Option::is_some) && session.selected.with(Option::is_none)
    });
    let place = Memo::new(move |_| {
        session.moved.track();
        session.caret_in_table.get()?;
        let row = document().query_selector(".md-row.md-active").ok()??;
        let rows = std::iter::successors(Some(row), |row| row.previous_element_sibling());
        Some(anchored(Rect::of(
            &rows.take_while(|row| row.class_list().contains("md-row")).last()?,
        )))
    });
    view! {
        <Show when=move || is_shown.get()>
            <div class="editor-float editor-over editor-table editor-group" role="toolbar" aria-label=tr!(editor.table) style=move || place.get()>
                <TableTools session />
            </div>
        </Show>
    }
}

#[component]
pub fn PhoneToolbar(session: Session, assist: Assist) -> impl IntoView {
    // Browsers lay the page out behind the keyboard, so only the visual viewport knows its top.
    let bottom = RwSignal::new(None);
    Effect::new(move || {
        session.moved.track();
        bottom.set(Some(format!("top:{}px", visible_area().bottom as i64)));
    });
    let in_table = Memo::new(move |_| session.caret_in_table.with(Option::is_some));
    let has_selection = Memo::new(move |_| session.selected.with(Option::is_some));
    view! {
        <div class="editor-float editor-phone editor-group" role="toolbar" aria-label=tr!(editor.formatting) style=move || bottom.get()>
            <Tools session actions=actions::keys() />
            {assist.tool()}
            <Show when=move || in_table.get()>
                <TableTools session />
            </Show>
            <Tools session actions=[actions::formatting(), actions::blocks()].concat() />
            <Show when=move || has_selection.get()>
                <Swatches session paint=Paint::Text />
                <Swatches session paint=Paint::Background />
            </Show>
        </div>
    }
}

#[component]
fn TableTools(session: Session) -> impl IntoView {
    view! {
        <span class="editor-caption">{tr!(editor.row)}</span>
        <Tools session actions=actions::rows() />
        <span class="editor-divider" />
        <span class="editor-caption">{tr!(editor.column)}</span>
        <Tools session actions=actions::columns() />
    }
}

#[component]
fn Tools(session: Session, actions: Vec<Action>) -> impl IntoView {
    let attachments = expect_context::<Attachments>();
    let tool = |Action { label, icon, deed, .. }| view! { <Tool label icon on_use=move || deed.perform(session, attachments) /> };
    actions.into_iter().map(tool).collect_view()
}

#[component]
fn Swatches(session: Session, paint: Paint) -> impl IntoView {
    let (group, property) = match paint {
        Paint::Text => (tr!(editor.text_color), "color"),
        Paint::Background => (tr!(editor.background_color), "background-color"),
    };
    let labels = [
        tr!(editor.colors.default),
        tr!(editor.colors.gray),
        tr!(editor.colors.brown),
        tr!(editor.colors.red),
        tr!(editor.colors.orange),
        tr!(editor.colors.yellow),
        tr!(editor.colors.green),
        tr!(editor.colors.blue),
        tr!(editor.colors.purple),
        tr!(editor.colors.pink),
    ];
    let swatch = |(name, label): (&'static str, &'static str)| {
        let command = Command::Color(paint, Some(name).filter(|&name| name != "default"));
        view! {
            <button type="button" class="icon-button" title=label aria-label=label on:mousedown=keep_focus on:click=move |_| session.run(&command)>
                <span class=format!("editor-swatch {property}-{name}")>"A"</span>
            </button>
        }
    };
    view! {
        <div class="editor-group" role="group" aria-label=group>
            {COLOR_NAMES.into_iter().zip(labels).map(swatch).collect_view()}
        </div>
    }
}

/// Hands a place in the text to the style sheet, which keeps the popup on the screen.
pub fn anchored(rect: Rect) -> String {
    format!(
        "--left:{}px;--top:{}px;--bottom:{}px",
        rect.left as i64, rect.top as i64, rect.bottom as i64
    )
}

pub fn keep_focus(event: MouseEvent) {
    event.prevent_default();
}
