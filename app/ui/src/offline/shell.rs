//! The page that the service worker shows when the server is out of reach. It holds nobody's data.

use icondata_lu::LuCloudOff;
use leptos::prelude::*;

use crate::App;
use crate::app::Head;
use crate::components::Empty;

#[component]
pub fn OfflineDocument(options: LeptosOptions) -> impl IntoView {
    let assets = options.site_pkg_dir.to_string();
    view! {
        <!DOCTYPE html>
        <html lang=tr!(app.language) data-offline>
            <head>
                <Head assets />
                <HydrationScripts options />
            </head>
            <body></body>
        </html>
    }
}

/// Starts the app from the store.
pub async fn start() {
    let boot = super::boot().await;
    leptos::mount::mount_to_body(move || match boot {
        Some(boot) => {
            provide_context(boot);
            leptos_meta::provide_meta_context();
            view! { <App /> }.into_any()
        }
        None => view! { <main><Empty icon=LuCloudOff text=tr!(offline.nothing_kept) /></main> }
            .into_any(),
    });
}
