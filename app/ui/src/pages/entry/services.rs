//! The buttons of sign-in services, and what they report on the way back.

use icondata_lu::{LuChrome, LuGitlab, LuKeyRound};
use knotwork_model::accounts::sso::{BuiltinIcon, ProviderIcon, SignInProvider};
use knotwork_model::endpoint::{Endpoint, encode_segment};
use knotwork_model::endpoints::StartSignOn;
use knotwork_model::error::Code;
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;

use crate::components::Icon;
use crate::language;

#[component]
pub fn ServiceIcon(icon: Option<ProviderIcon>) -> impl IntoView {
    icon.map(|icon| match icon {
        ProviderIcon::Upload { url } => view! { <img class="icon" src=url alt="" /> }.into_any(),
        ProviderIcon::Builtin { name } => {
            let icon = match name {
                BuiltinIcon::Gitlab => LuGitlab,
                BuiltinIcon::Google => LuChrome,
                BuiltinIcon::Generic => LuKeyRound,
            };
            view! { <Icon icon /> }.into_any()
        }
    })
}

#[component]
pub fn ServiceLinks(providers: Vec<SignInProvider>) -> impl IntoView {
    let next = encode_segment(&super::next_page());
    let link = |SignInProvider { id, display_name, icon }| {
        let href = format!("{}?next={next}", StartSignOn { provider_id: id }.path());
        view! {
            <a class="button" rel="external" href=href>
                <ServiceIcon icon />
                {tr!(access.sign_in_with, name = display_name)}
            </a>
        }
    };
    (!providers.is_empty()).then(
        || view! { <div class="stack">{providers.into_iter().map(link).collect_view()}</div> },
    )
}

/// Explains the error code in the query parameter `name`. Other text there is never shown.
#[component]
pub fn ReturnedError(name: &'static str) -> impl IntoView {
    let code =
        use_query_map().read_untracked().get(name).and_then(|code| code.parse::<Code>().ok());
    code.map(|code| view! { <p class="form-error" role="alert">{language::translate(code.into()).to_string()}</p> })
}
