//! The document, the routes, and the data that the server hands to the browser.

use knotwork_model::accounts::SiteConfig;
use knotwork_model::error::Refusal;
use knotwork_model::notes::Note;
use knotwork_model::time::{MINUTE, Timestamp};
use leptos::prelude::*;
use leptos_meta::{MetaTags, Title, provide_meta_context};
use leptos_router::components::{FlatRoutes, Route, Router};
use leptos_router::path;
use serde::{Deserialize, Serialize};

use crate::components::{Clock, Menus, Toasts};
use crate::deferred::{self, Deferred};
use crate::note::{NoteRoute, Preloaded};
use crate::pages::*;
use crate::workspace::{Snapshot, Workspace};
use crate::{browser, offline};

/// All that the first paint needs, so that both sides render the same thing without waiting.
#[derive(Clone, Serialize, Deserialize)]
pub struct Boot {
    pub config: SiteConfig,
    pub now: Timestamp,
    /// `None` on the pages for signing in.
    pub workspace: Option<Snapshot>,
    /// The note at this address.
    pub note: Option<Result<Note, Refusal>>,
    /// The start of its text. The browser keeps what the server made of it, and needs no copy.
    #[serde(skip)]
    pub opening: String,
}

impl Boot {
    /// Whether the page puts its note before the `deferred` parts.
    fn is_note_first(&self) -> bool {
        matches!(self.note, Some(Ok(_)))
    }
}

#[component]
pub fn Document(options: LeptosOptions, boot: Boot, styles: &'static str) -> impl IntoView {
    let is_note_first = boot.is_note_first();
    provide_context(boot);
    provide_meta_context();
    let assets = options.site_pkg_dir.to_string();
    view! {
        <!DOCTYPE html>
        <html lang=tr!(app.language) data-note-first=is_note_first>
            <head>
                <Head assets=assets.clone() styles=is_note_first.then_some(styles) />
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
pub(crate) fn Head(
    assets: String,
    /// The style sheet itself, which saves a first visit one round trip before it shows anything.
    #[prop(optional_no_strip)]
    styles: Option<&'static str>,
) -> impl IntoView {
    let styles = match styles {
        Some(styles) => {
            view! { <style nonce=leptos::nonce::use_nonce() inner_html=styles /> }.into_any()
        }
        None => view! { <link rel="stylesheet" href=format!("/{assets}/app.css") /> }.into_any(),
    };
    view! {
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content" />
        <link rel="icon" href=format!("/{assets}/icon.svg") />
        {styles}
    }
}

#[component]
pub fn App() -> impl IntoView {
    if use_context::<Boot>().is_none() {
        provide_meta_context();
    }
    let boot = SharedValue::new(expect_context::<Boot>).into_inner();
    let is_note_first = boot.is_note_first();
    let Boot { config, now, workspace, note, opening } = boot;
    provide_context(Clock(RwSignal::new(now)));
    provide_context(RwSignal::new(config));
    provide_context(Preloaded(StoredValue::new(note.map(|note| note.map(|note| (opening, note))))));
    let toasts = Toasts::provide();
    Menus::provide();
    let lists = workspace.map(|Snapshot { user, lists }| {
        offline::belong_to(user.id);
        (Workspace::provide(user, toasts), lists)
    });
    Deferred::provide(is_note_first, lists);

    view! {
        <Title formatter=|page: String| if page.is_empty() { "Knotwork".into() } else { format!("{page} · Knotwork") } />
        <Router>
            <Shell>
                <FlatRoutes fallback=deferred::not_found>
                    <Route path=path!("/login") view=bare(deferred::log_in_page) />
                    <Route path=path!("/register") view=bare(deferred::register_page) />
                    <Route path=path!("/setup") view=bare(deferred::set_up_page) />
                    <Route path=path!("/link-account") view=bare(LinkAccountPage) />
                    <Route path=path!("/reset-password") view=bare(ResetPasswordPage) />
                    <Route path=path!("/change-password") view=bare(ChangePasswordPage) />
                    <Route path=path!("/authorize") view=bare(ConsentPage) />
                    <Route path=path!("") view=in_shell(deferred::home_page) />
                    <Route path=path!("/notes/:id") view=in_shell(NoteRoute) />
                    <Route path=path!("/n/:handle/:slug") view=in_shell(NoteRoute) />
                    <Route path=path!("/g/:group/:slug") view=in_shell(NoteRoute) />
                    <Route path=path!("/inbox") view=in_shell(InboxPage) />
                    <Route path=path!("/threads") view=in_shell(ThreadsPage) />
                    <Route path=path!("/threads/:id") view=in_shell(ThreadPage) />
                    <Route path=path!("/reminders") view=in_shell(RemindersPage) />
                    <Route path=path!("/trash") view=in_shell(TrashPage) />
                    <Route path=path!("/groups/:id") view=in_shell(GroupPage) />
                    <Route path=path!("/settings/:page") view=in_shell(SettingsPage) />
                    <Route path=path!("/admin/:page") view=in_shell(AdminPage) />
                </FlatRoutes>
            </Shell>
        </Router>
        {deferred::app_overlays()}
    }
}

/// Menus and toasts, and all that keeps the tab current.
pub fn overlays() -> impl IntoView {
    let Clock(clock) = expect_context();
    if let Some(workspace) = use_context::<Workspace>() {
        workspace.follow_changes();
        offline::follow(workspace, expect_context());
    }
    Effect::new(move |_| {
        set_interval(move || clock.set(browser::now()), MINUTE / 2);
        // Styles and tests can tell from this that the page responds.
        document().document_element().map(|root| root.set_attribute("data-ready", ""))
    });
    (Menus::get().view(), Toasts::get().view())
}
