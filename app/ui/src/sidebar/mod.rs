//! The sidebar.

mod rows;
mod tree;

use icondata_lu::*;
use knotwork_model::endpoints::LogOut;
use knotwork_model::folders::Space;
use leptos::prelude::*;

use crate::components::{Avatar, Icon, IconButton, Logo, MenuItem, Menus};
use crate::organize::Actions;
use crate::palette::Palette;
use crate::workspace::Workspace;
use crate::{api, browser, live};

#[component]
pub fn Sidebar() -> impl IntoView {
    let (actions, palette) = (Actions::get(), Palette::get());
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
            <a class="nav-row" href="/">
                <Icon icon=LuClock />
                {tr!(app.sidebar.recent)}
            </a>
            <tree::Tree />
            <a class="nav-row" href="/trash">
                <Icon icon=LuTrash2 />
                {tr!(app.sidebar.trash)}
            </a>
            <AccountButton />
        </nav>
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
    let sign_out = move || {
        if live::has_unsaved_text() {
            return workspace.toasts.error(tr!(app.sidebar.still_saving));
        }
        workspace.perform(async { api::call(LogOut).await.map(|()| browser::load_page("/login")) });
    };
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
            <Avatar name=user.display_name.clone() color=user.id.color() />
            <span class="grow">{user.display_name}</span>
        }
    };
    view! {
        <button class="nav-row account" aria-label=tr!(app.sidebar.account) aria-haspopup="menu" on:click=open_menu>
            {person}
            <Icon icon=LuChevronsUpDown />
        </button>
    }
}
