//! Site administration.

mod ai;
mod backups;
mod invites;
mod limits;
mod network;
mod parts;
mod people;
mod plans;
mod retention;
mod sign_in;
mod spaces;

use knotwork_model::error::Code;
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

use super::{NotFound, Page, Tabs};
use crate::api;
use crate::workspace::Workspace;

#[component]
pub fn AdminPage() -> impl IntoView {
    let (parameters, user) = (use_params_map(), Workspace::get().user);
    if !user.read_untracked().is_admin {
        return view! { <NotFound /> }.into_any();
    }
    let page = Memo::new(move |_| parameters.read().get("page").unwrap_or_default());
    let tabs = [
        ("users", tr!(manage.people.tab)),
        ("groups", tr!(manage.groups.tab)),
        ("storage", tr!(manage.storage.tab)),
        ("versions", tr!(manage.versions.tab)),
        ("trash", tr!(manage.trash.title)),
        ("limits", tr!(manage.limits.tab)),
        ("auth", tr!(manage.login.tab)),
        ("ai", tr!(ai.tab)),
        ("backups", tr!(data.backups.tab)),
    ];
    view! {
        <Page title=tr!(app.sidebar.admin)>
            <network::NetworkWarning />
            <Tabs tabs=tabs.map(|(page, label)| (format!("/admin/{page}"), label)).to_vec() />
            {move || match page.get().as_str() {
                "users" => view! { <invites::Invites /><people::People /> }.into_any(),
                "groups" => view! { <spaces::Groups /> }.into_any(),
                "storage" => view! { <plans::StoragePlans /> }.into_any(),
                "versions" => view! { <retention::Versions /> }.into_any(),
                "trash" => view! { <retention::Trash /> }.into_any(),
                "limits" => view! { <limits::Limits /> }.into_any(),
                "auth" => view! { <sign_in::SignIn /> }.into_any(),
                "backups" => view! { <backups::NightlyBackups /> }.into_any(),
                "ai" => view! { <ai::Ai /> }.into_any(),
                _ => view! { <NotFound /> }.into_any(),
            }}
        </Page>
    }
    .into_any()
}

/// What a number field holds, or `None` if it is blank.
fn whole_number(field: RwSignal<String>) -> api::Result<Option<u32>> {
    let typed = Some(field.get_untracked()).filter(|typed| !typed.is_empty());
    let number = typed.map(|typed| typed.parse()).transpose();
    number.or(Err(Code::InvalidBody.because(tr!(manage.whole_number))))
}
