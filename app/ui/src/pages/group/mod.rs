//! A group's page: its members, roles, storage and settings.

mod deletion;
mod members;
mod roles;

use knotwork_model::endpoint::Segment;
use knotwork_model::endpoints::*;
use knotwork_model::error::Code;
use knotwork_model::groups::{Group, GroupChange, GroupRole, Member};
use knotwork_model::id::GroupId;
use knotwork_model::permissions::GroupRights;
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;
pub use roles::{member_count, role_name};

use super::usage::usage_report;
use super::{NotFound, Page, Section, TopBar};
use crate::api;
use crate::components::{Field, Form, Remote, Toggle};
use crate::workspace::Workspace;

#[derive(Clone, PartialEq)]
struct Details {
    group: Group,
    roles: Vec<GroupRole>,
    members: Vec<Member>,
}

/// What every part of the page works from.
#[derive(Clone, Copy)]
struct Team {
    id: GroupId,
    workspace: Workspace,
    details: Memo<Details>,
    /// `None` when there is no such group for this person.
    remote: Remote<Option<Details>>,
}

impl Team {
    fn change<T: 'static>(self, request: impl Future<Output = api::Result<T>> + 'static) {
        self.workspace.perform(self.remote.change(request));
    }

    fn manages_group(self) -> bool {
        self.details.read().group.can_manage_group
    }

    /// The rights that this person may hand out.
    fn grantable(self) -> GroupRights {
        if self.workspace.user.read().is_admin {
            GroupRights::ALL
        } else {
            self.details.read().group.rights()
        }
    }
}

#[component]
pub fn GroupPage() -> impl IntoView {
    let parameters = use_params_map();
    let id =
        Memo::new(move |_| GroupId::from_segment(&parameters.read().get("id").unwrap_or_default()));
    move || {
        let id = id.get();
        view! { <Loader id /> }.into_any()
    }
}

#[component]
fn Loader(id: GroupId) -> impl IntoView {
    let workspace = Workspace::get();
    // The groups are set afresh whenever the server reports a change to any of them.
    let remote = Remote::new(move || {
        workspace.groups.track();
        load(id)
    });
    let is_shown = Memo::new(move |_| remote.get().flatten().is_some());
    move || match is_shown.get().then(|| untrack(|| remote.get()).flatten()).flatten() {
        Some(first) => {
            let details = Memo::new(move |last| {
                remote.get().flatten().unwrap_or_else(|| last.unwrap_or(&first).clone())
            });
            view! { <Loaded team=Team { id, workspace, details, remote } /> }.into_any()
        }
        None => view! { <TopBar />{remote.view(|_| view! { <NotFound /> })} }.into_any(),
    }
}

async fn load(id: GroupId) -> api::Result<Option<Details>> {
    let group = match api::call(GetGroup { id }).await {
        Err(refusal) if refusal.error.code == Code::NotFound => return Ok(None),
        group => group?,
    };
    let (roles, members) =
        futures::try_join!(api::call(ListRoles { id }), api::call(ListMembers { id }))?;
    Ok(Some(Details { group, roles, members }))
}

#[component]
fn Loaded(team: Team) -> impl IntoView {
    let usage = Remote::new(move || api::call(GetGroupUsage { id: team.id }));
    view! {
        <Page title=Signal::derive(move || team.details.read().group.name.clone())>
            <members::Members team />
            <roles::Roles team />
            <Section title=tr!(manage.storage.tab)>{usage.view(usage_report)}</Section>
            <Show when=move || team.manages_group()>
                <Settings team />
            </Show>
            <deletion::Departure team />
        </Page>
    }
}

#[component]
fn Settings(team: Team) -> impl IntoView {
    let name = RwSignal::new(team.details.read_untracked().group.name.clone());
    let request = move |change| api::send(ChangeGroup { id: team.id }, change);
    let submit = move || {
        team.remote
            .change(request(GroupChange { name: Some(name.get_untracked()), auto_versions: None }))
    };
    let set_versions =
        move |on| team.change(request(GroupChange { name: None, auto_versions: Some(on) }));
    view! {
        <Section title=tr!(app.sidebar.settings)>
            <Form class="inline quiet" action=tr!(manage.rename) submit>
                <Field label=tr!(manage.groups.name) value=name />
            </Form>
            <Toggle
                label=tr!(manage.account.auto_versions)
                hint=tr!(manage.groups.auto_versions_hint)
                checked=Signal::derive(move || team.details.read().group.auto_versions)
                on_change=set_versions
            />
        </Section>
    }
}
