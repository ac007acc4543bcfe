//! The bars, menus and lists around the text. Typing needs none of them.

use leptos::portal::Portal;
use leptos::prelude::*;

use super::Editing;
use super::attachments::UploadList;
use super::controls::{Controls, WordCount};
use super::find::FindBar;
use super::menu::Menu;
use super::outline::Outline;
use super::toolbars::{PhoneToolbar, SelectionToolbar, TableToolbar};

pub fn find_bar(Editing { session, find, .. }: Editing) -> impl IntoView {
    view! {
        <Show when=move || find.is_open.get() && session.shows_text()>
            <FindBar find />
        </Show>
    }
}

pub fn toolbars(Editing { session, assist, links, text, .. }: Editing) -> impl IntoView {
    view! {
        <Show when=move || session.is_writable()>
            <SelectionToolbar session assist />
            <TableToolbar session />
            <PhoneToolbar session assist />
            <Menu session links text />
        </Show>
    }
}

pub fn surroundings(editing: Editing) -> impl IntoView {
    let Editing { session, attachments, find, preview, assist, width, tools, outline, .. } =
        editing;
    assist.load_actions();
    view! {
        <Show when=move || session.is_writable()>{assist.view()}</Show>
        <WordCount session />
        <UploadList attachments />
        {move || tools.get().map(|mount| view! { <Portal mount><Controls session assist find preview width /></Portal> })}
        {move || outline.get().map(|mount| view! { <Portal mount><Outline session /></Portal> })}
    }
}
