//! The document, the routes, and the data that the server hands to the browser.

use knotwork_model::accounts::SiteConfig;
use knotwork_model::error::Refusal;
use knotwork_model::notes::Note;
use knotwork_model::time::{MINUTE, Timestamp};
use leptos::prelude::*;
use leptos_meta::{MetaTags, Title, provide_meta_context};
use leptos_router::components::{ParentRoute, Route, Router, Routes};
use leptos_router::path;
use serde::{Deserialize, Serialize};

use crate::browser;
use crate::components::{Clock, Menus, Toasts};
use crate::note::{NoteRoute, Preloaded};
use crate::pages::*;
use crate::workspace::{Snapshot, Workspace};

/// All that the first paint needs, so that both sides render the same thing without waiting.
#[derive(Clone, Serialize, Deserialize)]
pub struct Boot {
    pub config: SiteConfig,
    pub now: Timestamp,
    /// `None` on the pages for signing in.
    pub workspace: Option<Snapshot>,
    pub note: Option<FirstNote>,
}

/// The note at this address, after the start of its text.
pub type FirstNote = Result<(String, Note), Refusal>;

#[component]
pub fn Document(options: LeptosOptions, boot: Boot) -> impl IntoView {
    provide_context(boot);
    provide_meta_context();
    let assets = options.site_pkg_dir.to_string();
    view! {
        <!DOCTYPE html>
        <html lang=tr!(app.language)>
            <head>
                <Head assets=assets.clone() />
                <link rel="manifest" href=format!("/{assets}/manifest.webmanifest") />
                <HydrationScripts options />
                <MetaTags />
            </head>
            <body>
                <App />
            </body>
        </html>
    }
}

#[component]
pub(crate) fn Head(assets: String) -> impl IntoView {
    view! {
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content" />
        <link rel="icon" href=format!("/{assets}/icon.svg") />
        <link rel="stylesheet" href=format!("/{assets}/app.css") />
    }
}

#[component]
pub fn App() -> impl IntoView {
    if use_context::<Boot>().is_none() {
        provide_meta_context();
    }
    let Boot { config, now, workspace, note } =
        SharedValue::new(expect_context::<Boot>).into_inner();
    let clock = RwSignal::new(now);
    provide_context(Clock(clock));
    let config = RwSignal::new(config);
    provide_context(config);
    provide_context(Preloaded(StoredValue::new(note)));
    let (toasts, menus) = (Toasts::provide(), Menus::provide());
    if let Some(snapshot) = workspace {
        Workspace::provide(snapshot, toasts);
        crate::offline::follow(Workspace::get(), config);
    }
    Effect::new(move |_| {
        set_interval(move || clock.set(browser::now()), MINUTE / 2);
        // Styles and tests can tell from this that the page responds.
        document().document_element().map(|root| root.set_attribute("data-ready", ""))
    });

    view! {
        <Title formatter=|page: String| if page.is_empty() { "Knotwork".into() } else { format!("{page} · Knotwork") } />
        <Router>
            <Routes fallback=NotFound>
                <Route path=path!("/login") view=LogInPage />
                <Route path=path!("/register") view=RegisterPage />
                <Route path=path!("/setup") view=SetUpPage />
                <Route path=path!("/link-account") view=LinkAccountPage />
                <Route path=path!("/reset-password") view=ResetPasswordPage />
                <Route path=path!("/change-password") view=ChangePasswordPage />
                <Route path=path!("/authorize") view=ConsentPage />
                <ParentRoute path=path!("") view=Shell>
                    <Route path=path!("") view=HomePage />
                    <Route path=path!("/notes/:id") view=NoteRoute />
                    <Route path=path!("/n/:handle/:slug") view=NoteRoute />
                    <Route path=path!("/g/:group/:slug") view=NoteRoute />
                    <Route path=path!("/inbox") view=InboxPage />
                    <Route path=path!("/threads") view=ThreadsPage />
                    <Route path=path!("/threads/:id") view=ThreadPage />
                    <Route path=path!("/reminders") view=RemindersPage />
                    <Route path=path!("/trash") view=TrashPage />
                    <Route path=path!("/groups/:id") view=GroupPage />
                    <Route path=path!("/settings/:page") view=SettingsPage />
                    <Route path=path!("/admin/:page") view=AdminPage />
                </ParentRoute>
            </Routes>
        </Router>
        {menus.view()}
        {toasts.view()}
    }
}
