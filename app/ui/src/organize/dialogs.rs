//! The questions that organising needs answered.

use knotwork_model::endpoints::{ChangeFolder, ChangeNote};
use knotwork_model::folders::FolderChange;
use knotwork_model::id::{NoteId, PlaceId};
use knotwork_model::notes::NoteChange;
use knotwork_model::threads::ThreadChange;
use leptos::prelude::*;

use super::{Actions, Item, Place};
use crate::api;
use crate::components::{Dialog, Icon, Prompt};
use crate::reminders::ReminderDialog;
use crate::sidebar::{folder_icon, space_icon};

#[derive(Clone, PartialEq)]
pub enum Ask {
    NewFolder(Place),
    NewThread(Place),
    NewGroup,
    Reminder(PlaceId),
    Rename(Item),
    WhereToMove(Vec<Item>),
    WhereToCopy(Vec<NoteId>),
    /// The notes are in another space than the place.
    MoveOrCopy(Vec<NoteId>, Place),
}

#[component]
pub fn Dialogs() -> impl IntoView {
    let actions = Actions::get();
    move || actions.asking.get().map(|question| untrack(|| dialog(actions, question)))
}

fn dialog(actions: Actions, question: Ask) -> AnyView {
    let on_close = Callback::new(move |()| actions.asking.set(None));
    let (title, action, initial) = match &question {
        Ask::NewFolder(_) => (tr!(app.organize.new_folder), tr!(app.organize.create), None),
        Ask::NewThread(_) => (tr!(threads.new_thread), tr!(app.organize.create), None),
        Ask::Reminder(id) => return view! { <ReminderDialog id=*id on_close /> }.into_any(),
        Ask::NewGroup => (tr!(app.organize.new_group), tr!(app.organize.create), None),
        Ask::Rename(Item::Note(id)) => (
            tr!(app.organize.rename),
            tr!(app.organize.rename),
            actions.workspace.note(*id).map(|note| note.title),
        ),
        Ask::Rename(Item::Folder(id)) => (
            tr!(app.organize.rename),
            tr!(app.organize.rename),
            actions.workspace.folder(*id).map(|folder| folder.name),
        ),
        Ask::WhereToMove(items) => {
            let chosen = items.clone();
            let choose = Callback::new(move |place| actions.move_to(&chosen, place));
            return picker(
                actions,
                tr!(app.organize.move_to),
                &|place| actions.accepts(items, place),
                choose,
                on_close,
            );
        }
        Ask::WhereToCopy(notes) => {
            let notes = notes.clone();
            let choose = Callback::new(move |place| actions.copy(notes.clone(), place));
            return picker(
                actions,
                tr!(app.organize.copy_to),
                &|place| actions.may_create_note(place),
                choose,
                on_close,
            );
        }
        Ask::MoveOrCopy(notes, to) => return move_or_copy(actions, notes.clone(), *to, on_close),
    };
    let submit = move |name| answer(actions, question.clone(), name);
    view! { <Prompt title label=tr!(app.name) action initial=initial.unwrap_or_default() submit on_close /> }.into_any()
}

async fn answer(actions: Actions, question: Ask, name: String) -> api::Result<()> {
    let workspace = actions.workspace;
    match question {
        Ask::NewFolder(place) => actions.create_folder(place, name).await?,
        Ask::NewThread(place) => actions.create_thread(place, name).await?,
        Ask::NewGroup => actions.create_group(name).await?,
        Ask::Rename(Item::Note(id)) => workspace
            .put(api::send(ChangeNote { id }, NoteChange { title: Some(name), slug: None }).await?),
        Ask::Rename(Item::Folder(id)) if untrack(|| workspace.is_thread(id)) => {
            actions
                .change_thread(id, ThreadChange { title: Some(name), ..ThreadChange::default() })
                .await?;
        }
        Ask::Rename(Item::Folder(id)) => {
            workspace.put_folder(
                api::send(ChangeFolder { id }, FolderChange { name: Some(name), parent_id: None })
                    .await?,
            );
        }
        Ask::WhereToMove(_) | Ask::WhereToCopy(_) | Ask::MoveOrCopy(..) | Ask::Reminder(_) => {}
    }
    Ok(())
}

fn picker(
    actions: Actions,
    title: &'static str,
    allows: &dyn Fn(Place) -> bool,
    choose: Callback<Place>,
    on_close: Callback<()>,
) -> AnyView {
    let row = |(place, icon, depth): (Place, _, usize)| {
        let choose = move |_| {
            on_close.run(());
            choose.run(place);
        };
        view! {
            <button class="nav-row" style=format!("--depth: {depth}") disabled=!allows(place) on:click=choose>
                <Icon icon />
                <span class="grow" dir="auto">{actions.name_of(place)}</span>
            </button>
        }
    };
    let mut places: Vec<_> = actions
        .workspace
        .spaces()
        .into_iter()
        .rev()
        .map(|space| (Place { space, folder: None }, space_icon(space), 0))
        .collect();
    let mut rows = Vec::new();
    while let Some((place, icon, depth)) = places.pop() {
        let children = actions.workspace.folders_in(place.listing()).into_iter().rev();
        places.extend(children.map(|folder| {
            (Place { folder: Some(folder.id), ..place }, folder_icon(&folder), depth + 1)
        }));
        rows.push(row((place, icon, depth)));
    }
    view! { <Dialog title on_close><div>{rows}</div></Dialog> }.into_any()
}

fn move_or_copy(
    actions: Actions,
    notes: Vec<NoteId>,
    to: Place,
    on_close: Callback<()>,
) -> AnyView {
    let is_movable = |&id: &NoteId| {
        actions.workspace.note(id).is_some_and(|note| note.permissions.move_to_group)
    };
    let may_move = to.space.group_id().is_some() && notes.iter().all(is_movable);
    let button = move |class, label, act: fn(Actions, Vec<NoteId>, Place)| {
        let notes = notes.clone();
        let choose = move |_| {
            on_close.run(());
            act(actions, notes.clone(), to);
        };
        view! { <button class=class on:click=choose>{label}</button> }
    };
    let place = actions.name_of(to);
    let (title, text) = match may_move {
        true => (tr!(app.organize.move_into, place), tr!(app.organize.move_warning)),
        false => (tr!(app.organize.copy_into, place), tr!(app.organize.only_copy)),
    };
    view! {
        <Dialog title on_close>
            <p>{text}</p>
            <div class="row">
                {button("button", tr!(app.organize.make_copy), Actions::copy)}
                {may_move.then(|| button("button primary", tr!(app.organize.confirm_move), Actions::move_into_group))}
            </div>
        </Dialog>
    }
    .into_any()
}
