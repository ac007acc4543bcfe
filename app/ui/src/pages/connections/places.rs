//! The places that a connection reaches, and the shared ones that it may write in.

use icondata_lu::{LuFileText, LuNotebook, LuUsers};
use knotwork_model::folders::Space;
use knotwork_model::grants::Grant;
use knotwork_model::id::{PlaceId, SpaceId};
use leptos::prelude::*;

use crate::components::Icon;
use crate::sidebar::{folder_icon, space_icon};
use crate::workspace::{Listing, Workspace, folder_name};

#[derive(Clone, PartialEq)]
struct Branch {
    /// `None` for "Shared with me", which can be chosen only by its folders.
    id: Option<PlaceId>,
    name: String,
    icon: icondata_core::Icon,
    /// The places that hold it.
    above: Vec<PlaceId>,
    depth: usize,
}

/// A tree of ticks. A tick that differs from the one above it is a chosen place or an exclusion.
#[component]
pub fn Reach(grant: RwSignal<Grant>) -> impl IntoView {
    let workspace = Workspace::get();
    let branches = Memo::new(move |_| branches(workspace));
    let set_everything = move |event| {
        let mut grant = grant.write();
        grant.places = (!event_target_checked(&event)).then(Vec::new);
        grant.exclude.clear();
    };
    let row = move |Branch { id, name, icon, above, depth }| {
        let above = StoredValue::new(above);
        let tick = id.map(|id| {
            let is_reached = move || reaches(&grant.read(), above.get_value().into_iter().chain([id]));
            // "Everything" has no list of places, in which to name one inside an exclusion.
            let is_barred = move || grant.read().places.is_none() && !reaches(&grant.read(), above.get_value().into_iter());
            let set = move |event| {
                let inside = branches.get().into_iter().filter(|other| other.above.contains(&id));
                let cleared: Vec<_> = inside.filter_map(|other| other.id).chain([id]).collect();
                set_reach(&mut grant.write(), id, &above.read_value(), &cleared, event_target_checked(&event));
            };
            view! { <input type="checkbox" prop:checked=is_reached disabled=is_barred on:change=set /> }
        });
        view! {
            <label class="nav-row" style=format!("--depth: {depth}")>
                {tick}
                <Icon icon />
                <span class="grow" dir="auto">{name}</span>
            </label>
        }
    };
    view! {
        <fieldset class="options">
            <legend>{tr!(assistants.access.places)}</legend>
            <small>{tr!(assistants.access.places_hint)}</small>
            <div class="place-list">
                <label class="nav-row">
                    <input type="checkbox" prop:checked=move || grant.read().places.is_none() on:change=set_everything />
                    {tr!(assistants.access.everything)}
                </label>
                {move || branches.get().into_iter().map(row).collect_view()}
            </div>
        </fieldset>
    }
}

#[component]
pub fn SharedPlaces(grant: RwSignal<Grant>) -> impl IntoView {
    let workspace = Workspace::get();
    let allows_all = move || grant.read().shared_places.is_none();
    let row = move |(id, icon, name): (PlaceId, _, String)| {
        let set = move |event| {
            if let Some(ids) = &mut grant.write().shared_places {
                ids.retain(|&other| other != id);
                ids.extend(event_target_checked(&event).then_some(id));
            }
        };
        view! {
            <label class="nav-row" style="--depth: 1">
                <input type="checkbox" prop:checked=move || grant.read().writes_in(id) disabled=allows_all on:change=set />
                <Icon icon />
                <span class="grow" dir="auto">{name}</span>
            </label>
        }
    };
    let rows = move || {
        let own = [(
            SpaceId::from(workspace.user.read().id).into(),
            LuNotebook,
            tr!(assistants.access.own_shared).to_owned(),
        )];
        let groups =
            workspace.groups.get().into_iter().map(|group| (group.id.into(), LuUsers, group.name));
        let notes =
            workspace.notes_in(Listing::Recent).into_iter().filter_map(|id| workspace.note(id));
        let notes = notes.filter(|note| note.space() == Space::Shared && note.permissions.edit);
        own.into_iter()
            .chain(groups)
            .chain(notes.map(|note| (note.id.into(), LuFileText, note.title)))
            .map(row)
            .collect_view()
    };
    let set_all =
        move |event| grant.write().shared_places = (!event_target_checked(&event)).then(Vec::new);
    view! {
        <fieldset class="options">
            <legend>{tr!(assistants.access.shared)}</legend>
            <small>{tr!(assistants.access.shared_hint)}</small>
            <div class="place-list">
                <label class="nav-row">
                    <input type="checkbox" prop:checked=allows_all on:change=set_all />
                    {tr!(assistants.access.all_shared)}
                </label>
                {rows}
            </div>
        </fieldset>
    }
}

fn branches(workspace: Workspace) -> Vec<Branch> {
    let mut branches = Vec::new();
    for space in workspace.spaces() {
        let id = match space {
            Space::Personal => Some(SpaceId::from(workspace.user.read().id).into()),
            Space::Group { group_id } => Some(group_id.into()),
            Space::Shared if workspace.folders_in(Listing::Top(space)).is_empty() => continue,
            Space::Shared => None,
        };
        let (name, icon) = (workspace.space_name(space), space_icon(space));
        let top = Branch { id, name, icon, above: Vec::new(), depth: 1 };
        unfold(workspace, Listing::Top(space), top, &mut branches);
    }
    branches
}

fn unfold(workspace: Workspace, listing: Listing, branch: Branch, branches: &mut Vec<Branch>) {
    let (above, depth): (Vec<_>, _) =
        (branch.above.iter().copied().chain(branch.id).collect(), branch.depth + 1);
    branches.push(branch);
    for folder in workspace.all_folders_in(listing) {
        let (id, name, icon) = (Some(folder.id.into()), folder_name(&folder), folder_icon(&folder));
        let inner = Branch { id, name, icon, above: above.clone(), depth };
        unfold(workspace, Listing::Folder(folder.id), inner, branches);
    }
}

/// `path` leads down to a place. The nearest choice or exclusion on it decides.
fn reaches(grant: &Grant, path: impl DoubleEndedIterator<Item = PlaceId>) -> bool {
    let decide = |id| match grant.exclude.contains(&id) {
        true => Some(false),
        false => grant.places.as_ref()?.contains(&id).then_some(true),
    };
    path.rev().find_map(decide).unwrap_or(grant.places.is_none())
}

fn set_reach(
    grant: &mut Grant,
    id: PlaceId,
    above: &[PlaceId],
    cleared: &[PlaceId],
    is_reached: bool,
) {
    for ids in grant.places.iter_mut().chain([&mut grant.exclude]) {
        ids.retain(|other| !cleared.contains(other));
    }
    match (reaches(grant, above.iter().copied()), is_reached) {
        (true, false) => grant.exclude.push(id),
        (false, true) => grant.places.get_or_insert_default().push(id),
        _ => {}
    }
}
