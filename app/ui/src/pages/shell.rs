//! The frame around every signed-in page.

use icondata_lu::{LuCompass, LuPanelLeft};
use leptos::prelude::*;
use leptos_router::components::Outlet;
use leptos_router::hooks::use_location;

use crate::browser::{self, on_window};
use crate::components::{Empty, IconButton, Title};
use crate::live;
use crate::organize::{Actions, Dialogs};
use crate::palette::Palette;
use crate::reminders::Reminders;
use crate::sidebar::Sidebar;
use crate::workspace::Workspace;

/// Whether the sidebar is the other way from its default: hidden on a desktop, shown on a phone.
#[derive(Clone, Copy)]
struct SidebarToggled(RwSignal<bool>);

#[component]
pub fn Shell() -> impl IntoView {
    if use_context::<Workspace>().is_none() {
        // Only a fresh page has the person's data, or else goes on to the sign-in page.
        Effect::new(|_| location().reload());
        return ().into_any();
    }
    Actions::provide();
    Reminders::provide();
    let palette = Palette::provide();
    let toggled = RwSignal::new(false);
    provide_context(SidebarToggled(toggled));
    let path = use_location().pathname;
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
    super::settings::adopt_preferences();
    view! {
        <div class="shell" class:toggled=toggled>
            <Sidebar />
            <div class="scrim" on:click=move |_| toggled.set(false) />
            <main>
                <Outlet />
            </main>
            {palette.view()}
            <Dialogs />
        </div>
    }
    .into_any()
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
