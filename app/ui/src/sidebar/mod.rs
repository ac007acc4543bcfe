//! The sidebar.

mod rows;
mod tree;

use icondata_lu::*;
use knotwork_model::folders::{Folder, Space};
use leptos::prelude::*;
use leptos_router::hooks::use_location;

use crate::components::{Avatar, Icon, IconButton, Logo, MenuItem, Menus};
use crate::offline;
use crate::organize::Actions;
use crate::palette::Palette;
use crate::reminders::Reminders;
use crate::workspace::Workspace;

#[component]
pub fn Sidebar() -> impl IntoView {
    let (actions, palette) = (Actions::get(), Palette::get());
    let due = Reminders::get().due;
    let badge = move || {
        let number = due.read().len();
        (number > 0).then(
            || view! { <span class="badge alert" title=tr!(threads.reminders.due)>{number}</span> },
        )
    };
    view! {
        <nav class="sidebar" aria-label=tr!(app.sidebar.name)>
            <div class="row sidebar-head">
                <a class="grow" href="/"><Logo /></a>
                <IconButton icon=LuSquarePen label=tr!(app.sidebar.new_note) on_click=move |_| actions.create(Space::Personal, None) />
            </div>
            <button class="nav-row" on:click=move |_| palette.open()>
                <Icon icon=LuSearch />
                {tr!(app.sidebar.search)}
            </button>
            {link("/", LuClock, tr!(app.sidebar.recent), None)}
            {link("/inbox", LuInbox, tr!(threads.inbox), None)}
            {link("/threads", LuMessagesSquare, tr!(threads.title), None)}
            {link("/reminders", LuBell, tr!(threads.reminders.title), Some(badge.into_any()))}
            <tree::Tree />
            {link("/trash", LuTrash2, tr!(app.sidebar.trash), None)}
            <AccountButton />
        </nav>
    }
}

fn link(
    path: &'static str,
    icon: icondata_core::Icon,
    label: &'static str,
    badge: Option<AnyView>,
) -> AnyView {
    view! {
        <a class="nav-row" href=path aria-current=current_if(path.to_owned())>
            <Icon icon />
            <span class="grow">{label}</span>
            {badge}
        </a>
    }
    .into_any()
}

/// The `aria-current` of a link to `path`.
fn current_if(path: String) -> impl Fn() -> Option<&'static str> + Send + Clone {
    let current = use_location().pathname;
    move || (current.get() == path).then_some("page")
}

pub fn folder_icon(folder: &Folder) -> icondata_core::Icon {
    match folder.thread {
        None => LuFolder,
        Some(_) if folder.is_inbox() => LuInbox,
        Some(_) => LuMessagesSquare,
    }
}

pub fn space_icon(space: Space) -> icondata_core::Icon {
    match space {
        Space::Personal => LuNotebook,
        Space::Shared => LuShare2,
        Space::Group { .. } => LuUsers,
    }
}

#[component]
fn AccountButton() -> impl IntoView {
    let (workspace, actions, menus) = (Workspace::get(), Actions::get(), Menus::get());
    let sign_out = move || offline::sign_out(workspace);
    let open_menu = move |event| {
        let admin =
            MenuItem::new(LuShield, tr!(app.sidebar.admin), move || actions.go("/admin/users"));
        let items = [
            Some(MenuItem::new(LuSettings, tr!(app.sidebar.settings), move || {
                actions.go("/settings/account")
            })),
            workspace.user.read().is_admin.then_some(admin),
            Some(MenuItem::new(LuLogOut, tr!(app.sidebar.sign_out), sign_out)),
        ];
        menus.open(&event, items.into_iter().flatten().collect());
    };
    let person = move || {
        let user = workspace.user.get();
        view! {
            <span aria-hidden="true"><Avatar name=user.display_name.clone() color=user.id.color() /></span>
            <span class="grow">{user.display_name}</span>
        }
    };
    view! {
        <button class="nav-row account" aria-haspopup="menu" on:click=open_menu>
            <span class="spoken">{tr!(app.sidebar.account)}</span>
            {person}
            <Icon icon=LuChevronsUpDown />
        </button>
    }
}
