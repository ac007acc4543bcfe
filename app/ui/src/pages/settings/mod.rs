//! A person's own settings.

mod account;
mod files;
mod sign_in;
mod spaces;

pub use account::adopt_preferences;
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;

use super::{NotFound, Page, Tabs, connections};

#[component]
pub fn SettingsPage() -> impl IntoView {
    let parameters = use_params_map();
    let page = Memo::new(move |_| parameters.read().get("page").unwrap_or_default());
    let tabs = [
        ("account", tr!(manage.account.tab)),
        ("login", tr!(manage.login.tab)),
        ("authorization", tr!(assistants.list.title)),
        ("connect", tr!(assistants.setup.title)),
        ("groups", tr!(manage.groups.tab)),
        ("storage", tr!(manage.storage.tab)),
        ("files", tr!(data.tab)),
    ];
    view! {
        <Page title=tr!(app.sidebar.settings)>
            <Tabs tabs=tabs.map(|(page, label)| (format!("/settings/{page}"), label)).to_vec() />
            {move || match page.get().as_str() {
                "account" => view! { <account::Account /> }.into_any(),
                "login" => view! { <sign_in::SignInMethods /> }.into_any(),
                "authorization" => view! { <connections::Connections /> }.into_any(),
                "connect" => view! { <connections::setup::Setup /> }.into_any(),
                "groups" => view! { <spaces::Groups /> }.into_any(),
                "storage" => view! { <spaces::Storage /> }.into_any(),
                "files" => view! { <files::Files /> }.into_any(),
                _ => view! { <NotFound /> }.into_any(),
            }}
        </Page>
    }
}
