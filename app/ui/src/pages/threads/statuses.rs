//! A thread's status, and the list of statuses that its space has.

use icondata_lu::*;
use knotwork_model::endpoints::{GetStatuses, SetStatuses};
use knotwork_model::folders::{Folder, Space};
use knotwork_model::threads::*;
use leptos::prelude::*;

use crate::components::{FormDialog, Icon, IconButton, MenuItem, Menus, Remote, Select};
use crate::organize::Actions;
use crate::workspace::Workspace;
use crate::{api, browser};

#[component]
pub fn StatusPicker(folder: Memo<Folder>) -> impl IntoView {
    let (workspace, actions, menus) = (Workspace::get(), Actions::get(), Menus::get());
    let (Folder { id, space, .. }, is_editing) = (folder.get_untracked(), RwSignal::new(false));
    let list = Remote::new(move || {
        workspace.folders.track();
        load(space)
    });
    let choice = move |status: Status| {
        MenuItem::new(icon_of(status.icon), name_of(&status), move || {
            let change =
                ThreadChange { status: Some(status.id.clone()), ..ThreadChange::default() };
            workspace.perform(actions.change_thread(id, change));
        })
    };
    let open_menu = move |event| {
        let choices = list.get().into_iter().flat_map(|list| list.statuses).map(choice);
        let edit =
            MenuItem::new(LuSettings2, tr!(threads.statuses.edit), move || is_editing.set(true));
        menus.open(&event, choices.chain([edit]).collect());
    };
    let is_locked = move || !folder.read().permissions.manage || folder.read().is_archived();
    let dialog = move || {
        let held = is_editing.get().then(|| untrack(|| list.get()))??;
        Some(
            view! { <StatusesDialog space held list on_close=Callback::new(move |()| is_editing.set(false)) /> },
        )
    };
    view! {
        <button class="chip" title=tr!(threads.statuses.status) aria-haspopup="menu" disabled=is_locked hidden=move || list.get().is_none() on:click=open_menu>
            {move || list.get().and_then(|list| label(&list, &folder.read()))}
        </button>
        {dialog}
    }
}

#[component]
fn StatusesDialog(
    space: Space,
    held: Statuses,
    list: Remote<Statuses>,
    on_close: Callback<()>,
) -> impl IntoView {
    let named = |status: Status| Status { name: name_of(&status), ..status };
    let draft = RwSignal::new(Vec::from_iter(held.statuses.into_iter().map(named)));
    let submit = move || {
        let statuses = Statuses { statuses: draft.get_untracked() };
        list.change(api::send_with(SetStatuses, query(space), statuses))
    };
    let add = move |_| {
        let id = format!("{:x}{}", browser::now().0, draft.read().len());
        let (icon, color) = (StatusIcon::Circle, StatusColor::Gray);
        draft.write().push(Status { id, name: String::new(), icon, color });
    };
    view! {
        <FormDialog title=tr!(threads.statuses.title) submit on_close>
            <p class="muted">{tr!(threads.statuses.hint)}</p>
            <ul class="stack">
                <For each=move || draft.get() key=|status| status.id.clone() children=move |first| view! { <StatusRow draft first /> } />
            </ul>
            <div>
                <button type="button" class="button small" disabled=move || { draft.read().len() >= MAX_STATUSES } on:click=add>
                    <Icon icon=LuPlus />
                    {tr!(threads.statuses.add)}
                </button>
            </div>
        </FormDialog>
    }
}

#[component]
fn StatusRow(draft: RwSignal<Vec<Status>>, first: Status) -> impl IntoView {
    let (id, name) = (StoredValue::new(first.id.clone()), first.name.clone());
    let index = move || draft.read().iter().position(|status| status.id == *id.read_value());
    let status = Memo::new(move |_| {
        index().map_or_else(|| first.clone(), |index| draft.read()[index].clone())
    });
    let edit = move |change: &dyn Fn(&mut Vec<Status>, usize)| {
        _ = index().inspect(|&index| change(&mut draft.write(), index))
    };
    let icons = [
        (StatusIcon::Circle, tr!(threads.statuses.circle)),
        (StatusIcon::Progress, tr!(threads.statuses.progress)),
        (StatusIcon::Clock, tr!(threads.statuses.clock)),
        (StatusIcon::Check, tr!(threads.statuses.check)),
        (StatusIcon::Cross, tr!(threads.statuses.cross)),
        (StatusIcon::Flag, tr!(threads.statuses.flag)),
    ];
    let colors = [
        (StatusColor::Gray, tr!(threads.statuses.gray)),
        (StatusColor::Brown, tr!(threads.statuses.brown)),
        (StatusColor::Red, tr!(threads.statuses.red)),
        (StatusColor::Orange, tr!(threads.statuses.orange)),
        (StatusColor::Yellow, tr!(threads.statuses.yellow)),
        (StatusColor::Green, tr!(threads.statuses.green)),
        (StatusColor::Blue, tr!(threads.statuses.blue)),
        (StatusColor::Purple, tr!(threads.statuses.purple)),
        (StatusColor::Pink, tr!(threads.statuses.pink)),
    ];
    view! {
        <li class="row status-row">
            {move || mark(&status.read())}
            <input required maxlength="40" dir="auto" aria-label=tr!(app.name) value=name on:input=move |event| edit(&|list, index| list[index].name = event_target_value(&event)) />
            <Select label=tr!(threads.statuses.icon) options=icons value=Signal::derive(move || status.read().icon) on_change=move |icon| edit(&|list, index| list[index].icon = icon) />
            <Select label=tr!(threads.statuses.color) options=colors value=Signal::derive(move || status.read().color) on_change=move |color| edit(&|list, index| list[index].color = color) />
            <IconButton icon=LuArrowUp label=tr!(threads.statuses.up) on_click=move |_| edit(&|list, index| list.swap(index, index.saturating_sub(1))) />
            <IconButton icon=LuX label=tr!(threads.statuses.remove) on_click=move |_| edit(&|list, index| _ = list.remove(index)) />
        </li>
    }
}

pub async fn load(space: Space) -> api::Result<Statuses> {
    api::query(GetStatuses, query(space)).await
}

/// The icon and name of a thread's status.
pub fn label(statuses: &Statuses, folder: &Folder) -> Option<AnyView> {
    let status = statuses.find(folder.thread.as_ref()?.status_id.as_deref())?;
    Some(view! { {mark(status)} <bdi>{name_of(status)}</bdi> }.into_any())
}

fn query(space: Space) -> StatusQuery {
    StatusQuery { group_id: space.group_id().map(|id| id.to_string()) }
}

fn mark(status: &Status) -> AnyView {
    let color = format!("var(--hue-{})", <&str>::from(status.color));
    view! { <span class="status-mark" style:color=color><Icon icon=icon_of(status.icon) /></span> }
        .into_any()
}

/// The statuses that a space starts with are stored in English.
fn name_of(status: &Status) -> String {
    let translated = [
        tr!(threads.statuses.todo),
        tr!(threads.statuses.in_progress),
        tr!(threads.statuses.waiting),
        tr!(threads.statuses.done),
    ];
    let mut defaults = Statuses::default().statuses.into_iter().zip(translated);
    let default = defaults.find(|(default, _)| default.name == status.name);
    default.map_or(&*status.name, |(_, name)| name).to_owned()
}

fn icon_of(icon: StatusIcon) -> icondata_core::Icon {
    match icon {
        StatusIcon::Circle => LuCircle,
        StatusIcon::Progress => LuCircleDot,
        StatusIcon::Clock => LuClock,
        StatusIcon::Check => LuCircleCheck,
        StatusIcon::Cross => LuCircleX,
        StatusIcon::Flag => LuFlag,
    }
}
