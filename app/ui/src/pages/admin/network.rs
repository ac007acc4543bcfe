//! Tells admins when browsers cannot use WebSockets.

use knotwork_model::endpoints::GetNetwork;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::api;

#[component]
pub fn NetworkWarning() -> impl IntoView {
    let is_blocked = RwSignal::new(false);
    Effect::new(move || {
        spawn_local(async move {
            is_blocked.try_set(
                api::call(GetNetwork)
                    .await
                    .is_ok_and(|network| network.web_socket_blocked_at.is_some()),
            );
        })
    });
    view! {
        <Show when=move || is_blocked.get()>
            <p class="banner" role="alert">{tr!(offline.blocked)}</p>
        </Show>
    }
}
