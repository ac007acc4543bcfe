//! One connection: its access, its names, and what it has done.

use icondata_lu::LuArrowLeft;
use knotwork_model::connections::{Connection, ConnectionChange};
use knotwork_model::endpoint::encode_segment;
use knotwork_model::endpoints::{ChangeConnection, RevokeConnection};
use knotwork_model::grants::{Need, Scope};
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;

use super::access::{AccessFields, at_level, level_name, with_grant};
use super::activity::ActivityList;
use super::{List, PATH, has_ended, last_use, standing};
use crate::api;
use crate::components::{Clock, Confirm, Field, Form, Icon, Toggle, When};
use crate::pages::Section;
use crate::workspace::Workspace;

#[component]
pub fn Detail(connection: Memo<Connection>, list: List) -> impl IntoView {
    let (id, Clock(now)) = (connection.read_untracked().id, expect_context());
    let (is_live, is_revoking) =
        (Memo::new(move |_| !has_ended(&connection.read(), now.get())), RwSignal::new(false));
    let summary = move || {
        let connection = connection.get();
        let expiry = connection.expires_at.filter(|_| is_live.get());
        view! {
            <h2 dir="auto">
                {connection.name.clone()} " "
                {standing(&connection, now.get()).map(|text| view! { <span class="badge">{text}</span> })}
            </h2>
            <small>
                {last_use(&connection)}
                {expiry.map(|at| view! { " · " {tr!(assistants.detail.expires)} " " <When at /> })}
            </small>
        }
    };
    view! {
        <div class="row connection-head">
            <a class="icon-button" href=PATH aria-label=tr!(assistants.detail.back)><Icon icon=LuArrowLeft /></a>
            <div class="grow wraps">{summary}</div>
            <Show when=move || is_live.get()>
                <button class="button danger" on:click=move |_| is_revoking.set(true)>{tr!(assistants.detail.revoke)}</button>
            </Show>
        </div>
        <Show when=move || is_live.get()>
            <Access connection list />
            <Behaviour connection list />
        </Show>
        <ActivityList id />
        <Show when=move || is_revoking.get()>
            <Confirm
                title=tr!(assistants.detail.revoke_title)
                action=tr!(assistants.detail.revoke)
                submit=move || list.change(api::call(RevokeConnection { id }))
                on_close=move || is_revoking.set(false)
            >
                <p>{tr!(assistants.detail.revoke_hint)}</p>
            </Confirm>
        </Show>
    }
}

#[component]
fn Access(connection: Memo<Connection>, list: List) -> impl IntoView {
    let (workspace, Connection { id, grant: held, .. }) =
        (Workspace::get(), connection.get_untracked());
    let asked = use_query_map().read_untracked().get("level").and_then(|level| level.parse().ok());
    let proposed = asked.filter(|&level| level != held.level);
    let grant = RwSignal::new(at_level(held.clone(), proposed.unwrap_or(held.level), Scope::ALL));
    let is_raised = Memo::new(move |_| grant.read().is_raised_from(&connection.read().grant));
    let password = RwSignal::new(String::new());
    let submit = move || {
        let proof = Some(password.get_untracked()).filter(|typed| !typed.is_empty());
        let change = with_grant!(
            ConnectionChange {
                agent_label: None,
                at_name: None,
                paused: None,
                receives_requests: None,
                password: proof
            },
            grant.get_untracked()
        );
        list.change(async move {
            api::send(ChangeConnection { id }, change).await?;
            password.try_set(String::new());
            workspace.toasts.say(tr!(manage.saved));
            Ok(())
        })
    };
    let proposal = move || {
        let level = proposed.filter(|&level| level != connection.read().grant.level)?;
        let (now, level) = (level_name(connection.read().grant.level), level_name(level));
        Some(view! { <p class="notice">{tr!(assistants.detail.proposed, now, level)}</p> })
    };
    let proof = move || {
        match workspace.user.read().has_password {
        true => view! {
            <Field label=tr!(app.password) hint=tr!(assistants.detail.confirm) kind="password" autocomplete="current-password" value=password />
        }
        .into_any(),
        false => {
            let next = encode_segment(&connection.read().manage_path(Some(grant.read().level))).to_string();
            view! { <a href=format!("/login?next={next}") rel="external">{tr!(assistants.detail.sign_in_again)}</a> }.into_any()
        }
    }
    };
    view! {
        <Section title=tr!(assistants.detail.access)>
            {proposal}
            <Form class="roomy" action=tr!(assistants.detail.save_access) submit>
                <AccessFields grant />
                <Show when=move || is_raised.get()>{proof}</Show>
            </Form>
        </Section>
    }
}

#[component]
fn Behaviour(connection: Memo<Connection>, list: List) -> impl IntoView {
    let (workspace, Connection { id, agent_label, at_name, .. }) =
        (Workspace::get(), connection.get_untracked());
    let (label, at_name) = (RwSignal::new(agent_label), RwSignal::new(at_name));
    let change = move |change| list.change(api::send(ChangeConnection { id }, change));
    let rename = move || async move {
        let agent_label = Some(Some(label.get_untracked()).filter(|label| !label.is_empty()));
        change(ConnectionChange {
            agent_label,
            at_name: Some(at_name.get_untracked()),
            ..Default::default()
        })
        .await?;
        workspace.toasts.say(tr!(manage.saved));
        Ok(())
    };
    // A switch springs back when its change is refused.
    let refused = Trigger::new();
    let stored = move |field: fn(&Connection) -> bool| {
        let is_on = Memo::new(move |_| field(&connection.read()));
        Signal::derive(move || {
            refused.track();
            is_on.get()
        })
    };
    let switch = move |to| {
        workspace.perform(async move { change(to).await.inspect_err(|_| refused.notify()) })
    };
    view! {
        <Section title=tr!(assistants.detail.options)>
            <Toggle
                label=tr!(assistants.detail.paused)
                hint=tr!(assistants.detail.paused_hint)
                checked=stored(|connection| connection.paused)
                on_change=move |is_on| switch(ConnectionChange { paused: Some(is_on), ..Default::default() })
            />
            <Show when=move || connection.read().grant.allows(Need::Add)>
                <Toggle
                    label=tr!(assistants.detail.requests)
                    hint=tr!(assistants.detail.requests_hint)
                    checked=stored(|connection| connection.receives_requests)
                    on_change=move |is_on| switch(ConnectionChange { receives_requests: Some(is_on), ..Default::default() })
                />
            </Show>
            <Form class="inline quiet" action=tr!(assistants.detail.save_names) submit=rename>
                <Field label=tr!(assistants.detail.label) optional=true value=label />
                <Field label=tr!(assistants.detail.at_name) value=at_name />
            </Form>
        </Section>
    }
}
