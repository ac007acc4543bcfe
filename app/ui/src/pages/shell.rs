//! The frame around every signed-in page.

use icondata_lu::{LuCompass, LuPanelLeft};
use leptos::prelude::*;
use leptos_router::ChooseView;
use leptos_router::hooks::use_location;

use crate::browser::{self, on_window};
use crate::components::{Empty, IconButton, Title};
use crate::organize::{Actions, Dialogs};
use crate::palette::Palette;
use crate::reminders::Reminders;
use crate::workspace::Workspace;
use crate::{deferred, live};

/// Whether the sidebar is the other way from its default: hidden on a desktop, shown on a phone.
#[derive(Clone, Copy)]
struct SidebarToggled(RwSignal<bool>);

/// The pages that are open to people who are signed out.
pub const ENTRY_PATHS: [&str; 6] =
    ["/login", "/register", "/setup", "/link-account", "/reset-password", "/change-password"];

/// The view of a route that stands alone.
pub fn bare<V: IntoView + 'static>(view: fn() -> V) -> impl ChooseView {
    erased(ViewFn::from(view))
}

/// The view of a route that needs the shell.
pub fn in_shell<V: IntoView + 'static>(view: fn() -> V) -> impl ChooseView {
    erased(ViewFn::from(move || match use_context::<SidebarToggled>() {
        Some(_) => view().into_any(),
        None => load_afresh(),
    }))
}

/// Gives every route's view one type, so that the router's code is compiled once.
fn erased(view: ViewFn) -> impl ChooseView {
    move || view.run()
}

/// Only a fresh page has the person's data, or else goes on to the sign-in page.
fn load_afresh() -> AnyView {
    let path = use_location().pathname.get_untracked();
    Effect::new(move || browser::load_page(&path));
    ().into_any()
}

/// Whether there is a frame is settled by the first page. Nested routes would do this too, at 10 KB
/// more to download.
#[component]
pub fn Shell(children: Children) -> impl IntoView {
    let path = use_location().pathname;
    let is_bare =
        path.with_untracked(|path| path == "/authorize" || ENTRY_PATHS.contains(&path.as_str()));
    if is_bare || use_context::<Workspace>().is_none() {
        return children();
    }
    Actions::provide();
    Reminders::provide();
    Palette::provide();
    let toggled = RwSignal::new(false);
    provide_context(SidebarToggled(toggled));
    Effect::new(move || {
        path.track();
        if browser::matches("(max-width: 760px)") {
            toggled.set(false);
        }
    });
    on_window("beforeunload", |event: web_sys::Event| {
        if live::has_unsaved_text() {
            event.prevent_default();
        }
    });
    view! {
        <div class="shell" class:toggled=toggled>
            {deferred::sidebar()}
            <div class="scrim" on:click=move |_| toggled.set(false) />
            <main>
                {children()}
            </main>
            {deferred::shell_overlays()}
        </div>
    }
    .into_any()
}

/// The palette and the dialogs, which any page may open.
pub fn overlays() -> impl IntoView {
    Reminders::get().follow();
    super::settings::adopt_preferences();
    (Palette::get().view(), Dialogs())
}

#[component]
pub fn TopBar(#[prop(optional)] children: Option<Children>) -> impl IntoView {
    let SidebarToggled(toggled) = expect_context();
    view! {
        <header class="top-bar">
            <IconButton icon=LuPanelLeft label=tr!(app.sidebar.toggle) on_click=move |_| toggled.set(!toggled.get()) />
            {children.map(|children| children())}
        </header>
    }
}

#[component]
pub fn Page(#[prop(into)] title: Signal<String>, children: Children) -> impl IntoView {
    view! {
        <Title text=move || title.get() />
        <TopBar />
        <div class="page">
            <h1>{title}</h1>
            {children()}
        </div>
    }
}

#[component]
pub fn Section(
    title: &'static str,
    #[prop(optional)] hint: Option<&'static str>,
    children: Children,
) -> impl IntoView {
    view! {
        <section class="section" aria-label=title>
            <h2>{title}</h2>
            {hint.map(|hint| view! { <p class="muted">{hint}</p> })}
            {children()}
        </section>
    }
}

/// Links to the parts of a page, each a path and its text.
#[component]
pub fn Tabs(tabs: Vec<(String, &'static str)>) -> impl IntoView {
    let current = use_location().pathname;
    let tab = |(path, label): (String, _)| {
        view! { <a href=path.clone() aria-current=move || (current.get() == path).then_some("page")>{label}</a> }
    };
    view! { <nav class="tabs">{tabs.into_iter().map(tab).collect_view()}</nav> }
}

#[component]
pub fn NotFound() -> impl IntoView {
    view! {
        <Title text=tr!(app.not_found) />
        <Empty icon=LuCompass text=tr!(app.nothing_here)>
            <a class="button" href="/">{tr!(app.go_home)}</a>
        </Empty>
    }
}
