//! How people join the site.

use icondata_lu::LuMailPlus;
use knotwork_model::accounts::{Invite, InviteStatus, NewInvite};
use knotwork_model::endpoints::*;
use knotwork_model::storage::AdminGroup;
use leptos::prelude::*;

use crate::components::{CopyField, Empty, Field, Form, Remote, Select, When};
use crate::pages::Section;
use crate::workspace::Workspace;
use crate::{api, browser};

#[component]
pub fn Invites() -> impl IntoView {
    let invites = Remote::new(|| api::call(ListInvites));
    let (label, days, link) =
        (RwSignal::<String>::default(), RwSignal::new(7), RwSignal::new(None));
    let (groups, joined) = (Remote::new(|| api::call(ListAllGroups)), RwSignal::new(Vec::new()));
    let group_box = move |group: AdminGroup| {
        let toggle = move |event| {
            joined.write().retain(|id| *id != group.id);
            joined.write().extend(event_target_checked(&event).then_some(group.id));
        };
        view! { <label class="row"><input type="checkbox" on:change=toggle />{group.name}</label> }
    };
    let submit = move || async move {
        let new = NewInvite {
            expires_in_days: days.get_untracked(),
            label: Some(label.get_untracked()),
            group_ids: Some(joined.get_untracked()),
        };
        let issued = api::send(CreateInvite, new).await?;
        link.try_set(Some(format!("{}/register#invite={}", browser::origin(), issued.token)));
        label.try_set(String::new());
        invites.reload();
        Ok(())
    };
    let lifetimes = [
        (1, tr!(manage.people.one_day)),
        (3, tr!(manage.people.three_days)),
        (7, tr!(manage.people.one_week)),
    ];
    view! {
        <Section title=tr!(manage.people.invitations) hint=tr!(manage.people.invitations_hint)>
            <Form class="inline" action=tr!(manage.people.invite) submit>
                <Field label=tr!(manage.people.label) optional=true value=label />
                <Select
                    label=tr!(manage.people.lifetime)
                    options=lifetimes
                    value=days
                    on_change=move |choice| days.set(choice)
                />
            </Form>
            {move || groups.get().filter(|groups| !groups.is_empty()).map(|groups| view! {
                <div class="row group-boxes" role="group" aria-label=tr!(manage.people.join)>
                    <span class="muted">{tr!(manage.people.join)}</span>
                    {groups.into_iter().map(group_box).collect_view()}
                </div>
            })}
            {move || link.get().map(|value| view! {
                <div class="notice">
                    <p>{tr!(manage.people.link_hint)}</p>
                    <CopyField label=tr!(manage.people.link) value />
                </div>
            })}
            {invites.view(move |list| match list.is_empty() {
                true => view! { <Empty icon=LuMailPlus text=tr!(manage.people.no_invitations) /> }.into_any(),
                false => view! { <ul class="list">{list.into_iter().map(|invite| row(invite, invites)).collect_view()}</ul> }.into_any(),
            })}
        </Section>
    }
}

fn row(invite: Invite, invites: Remote<Vec<Invite>>) -> impl IntoView {
    let (workspace, id) = (Workspace::get(), invite.id);
    let revoke = move |_| {
        workspace
            .perform(async move { api::call(RevokeInvite { id }).await.map(|()| invites.reload()) })
    };
    let (status, at) = match invite.status {
        InviteStatus::Pending => (tr!(manage.people.expires), None),
        InviteStatus::Used => (tr!(manage.people.used), invite.used_at),
        InviteStatus::Revoked => (tr!(manage.people.revoked), invite.revoked_at),
        InviteStatus::Expired => (tr!(manage.people.expired), None),
    };
    let name = invite.used_by.map(|person| person.email).or(invite.label);
    view! {
        <li class="list-row">
            <span class="grow">{name.unwrap_or_else(|| tr!(manage.people.unlabelled).to_owned())}</span>
            <span class="muted">{status} " " <When at=at.unwrap_or(invite.expires_at) /></span>
            {(invite.status == InviteStatus::Pending)
                .then(|| view! { <button class="button small" on:click=revoke>{tr!(manage.people.revoke)}</button> })}
        </li>
    }
}
