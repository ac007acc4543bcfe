//! Site administration.

mod invites;

use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

use super::{NotFound, Page, Tabs};
use crate::workspace::Workspace;

#[component]
pub fn AdminPage() -> impl IntoView {
    let (parameters, user) = (use_params_map(), Workspace::get().user);
    if !user.read_untracked().is_admin {
        return view! { <NotFound /> }.into_any();
    }
    let page = Memo::new(move |_| parameters.read().get("page").unwrap_or_default());
    let tabs = [("users", tr!(manage.people.tab)), ("auth", tr!(manage.login.tab))];
    view! {
        <Page title=tr!(app.sidebar.admin)>
            <Tabs tabs=tabs.map(|(page, label)| (format!("/admin/{page}"), label)).to_vec() />
            {move || match page.get().as_str() {
                "users" => view! { <invites::Invites /> }.into_any(),
                "auth" => view! { <invites::Registration /> }.into_any(),
                _ => view! { <NotFound /> }.into_any(),
            }}
        </Page>
    }
    .into_any()
}
