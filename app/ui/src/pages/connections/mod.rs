//! A person's tokens and connected apps.

mod access;
mod activity;
pub mod consent;
mod detail;
mod places;
pub mod setup;
mod token;

use icondata_lu::{LuBot, LuDownload, LuKeyRound, LuPlug, LuPlus};
use knotwork_model::connections::{Connection, ConnectionKind, ConnectionQuery};
use knotwork_model::endpoint::Endpoint;
use knotwork_model::endpoints::{GetSkill, ListConnections};
use knotwork_model::time::Timestamp;
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;

use super::Section;
use crate::api;
use crate::components::{Clock, Empty, Icon, Remote, When};
use crate::workspace::Workspace;

const PATH: &str = "/settings/authorization";

type List = Remote<Vec<Connection>>;

#[component]
pub fn Connections() -> impl IntoView {
    let (changed, query) = (Workspace::get().changed, use_query_map());
    let list: List = Remote::new(move || {
        changed.track();
        async {
            Ok(api::query(ListConnections, ConnectionQuery { ended: Some(true) }).await?.tokens)
        }
    });
    let chosen = Memo::new(move |last: Option<&Option<Connection>>| {
        let wanted = query.read().get("connection")?;
        let known = list.get().or_else(|| Some(Vec::from_iter(last?.clone())))?;
        known.into_iter().find(|connection| connection.id.to_string() == wanted)
    });
    // Only a change of connection starts the page afresh, so a reload keeps what is being chosen.
    let chosen_id = Memo::new(move |_| chosen.read().as_ref().map(|connection| connection.id));
    move || match chosen_id.get().and(chosen.get_untracked()) {
        Some(first) => {
            let connection = Memo::new(move |_| chosen.get().unwrap_or_else(|| first.clone()));
            view! { <detail::Detail connection list /> }.into_any()
        }
        None => view! { <Overview list /> }.into_any(),
    }
}

#[component]
fn Overview(list: List) -> impl IntoView {
    let (is_creating, Clock(now)) = (RwSignal::new(false), expect_context());
    let contents = move |connections: Vec<Connection>| {
        if connections.is_empty() {
            return view! { <Empty icon=LuPlug text=tr!(assistants.list.none) /> }.into_any();
        }
        let rows = connections.into_iter().map(|connection| row(connection, now.get_untracked()));
        view! { <ul class="list">{rows.collect_view()}</ul> }.into_any()
    };
    view! {
        <Section title=tr!(assistants.list.title) hint=tr!(assistants.list.hint)>
            <div class="chips">
                <a class="button primary" href="/settings/connect">{tr!(assistants.setup.title)}</a>
                <button class="button" on:click=move |_| is_creating.set(true)>
                    <Icon icon=LuPlus />
                    {tr!(assistants.token.new)}
                </button>
            </div>
            {list.view(contents)}
        </Section>
        <Section title=tr!(assistants.skill.title) hint=tr!(assistants.skill.hint)>
            <div>
                <a class="button" href=GetSkill::PATH download="SKILL.md">
                    <Icon icon=LuDownload />
                    {tr!(assistants.skill.download)}
                </a>
            </div>
        </Section>
        <Show when=move || is_creating.get()>
            <token::NewTokenDialog list on_close=move || is_creating.set(false) />
        </Show>
    }
}

fn row(connection: Connection, now: Timestamp) -> impl IntoView {
    view! {
        <li>
            <a class="list-row" href=format!("{PATH}?connection={}", connection.id)>
                <Icon icon=icon_of(&connection) />
                <span class="grow">
                    <bdi>{connection.name.clone()}</bdi>
                    <small>{access::level_name(connection.grant.level)} " · " {last_use(&connection)}</small>
                </span>
                {standing(&connection, now).map(|text| view! { <span class="badge">{text}</span> })}
            </a>
        </li>
    }
}

fn icon_of(connection: &Connection) -> icondata_core::Icon {
    match connection.kind {
        ConnectionKind::Pat => LuKeyRound,
        ConnectionKind::Oauth => LuBot,
    }
}

fn has_ended(connection: &Connection, now: Timestamp) -> bool {
    connection.revoked_at.is_some() || connection.expires_at.is_some_and(|end| end <= now)
}

/// Why it does not work now, if it does not.
fn standing(connection: &Connection, now: Timestamp) -> Option<&'static str> {
    match (connection.revoked_at, has_ended(connection, now)) {
        (Some(_), _) => Some(tr!(assistants.list.revoked)),
        (None, true) => Some(tr!(assistants.list.expired)),
        (None, false) => connection.paused.then(|| tr!(assistants.detail.paused)),
    }
}

fn last_use(connection: &Connection) -> AnyView {
    match connection.last_used_at {
        Some(at) => view! { {tr!(assistants.list.used)} " " <When at /> }.into_any(),
        None => tr!(assistants.list.never_used).into_any(),
    }
}
