//! Who is in a group.

use icondata_lu::LuUserMinus;
use knotwork_model::endpoints::{AddMember, ChangeMember, RemoveMember};
use knotwork_model::groups::{Member, MemberChange, NewMember};
use knotwork_model::id::RoleId;
use leptos::prelude::*;

use super::{Team, role_name};
use crate::api;
use crate::components::{Avatar, EmailField, Form, IconButton, Select};
use crate::pages::Section;

#[component]
pub fn Members(team: Team) -> impl IntoView {
    let email = RwSignal::<String>::default();
    let submit = move || async move {
        let new = NewMember { email: email.get_untracked(), role_id: None };
        team.remote.change(api::send(AddMember { id: team.id }, new)).await?;
        email.try_set(String::new());
        Ok(())
    };
    view! {
        <Section title=tr!(manage.groups.members)>
            <Show when=move || team.details.read().group.can_manage_members>
                <Form class="inline" action=tr!(manage.groups.add_member) submit>
                    <EmailField value=email />
                </Form>
            </Show>
            <ul class="list">
                {move || team.details.get().members.into_iter().map(|member| row(team, member)).collect_view()}
            </ul>
        </Section>
    }
}

fn row(team: Team, member: Member) -> AnyView {
    let (id, user_id, details) = (team.id, member.user_id, team.details.get());
    let held = details.roles.iter().find(|role| role.id == member.role_id);
    let controls = if details.group.can_manage_members {
        let offered = details.roles.iter().filter(|role| {
            role.id == member.role_id || team.grantable().include(role.permissions.rights)
        });
        let options: Vec<_> = offered.map(|role| (role.id, role_name(role))).collect();
        let chosen = RwSignal::new(member.role_id);
        let set_role = move |role_id: RoleId| {
            chosen.set(role_id);
            team.change(async move {
                let change = MemberChange { role_id: role_id.to_string() };
                let changed = api::send(ChangeMember { id, user_id }, change).await;
                changed.inspect_err(|_| _ = chosen.try_set(member.role_id))
            });
        };
        let is_someone_else = user_id != team.workspace.user.read().id;
        let removed = member.clone();
        view! {
            <Select label=tr!(app.share.role_of, name = member.display_name.clone()) options value=chosen on_change=set_role />
            <span class="row-action">
                {is_someone_else.then(|| view! {
                    <IconButton icon=LuUserMinus label=tr!(manage.groups.remove_member) on_click=move |_| remove(team, removed.clone()) />
                })}
            </span>
        }
        .into_any()
    } else {
        view! { <span class="muted">{held.map(role_name)}</span> }.into_any()
    };
    view! {
        <li class="list-row">
            <Avatar name=member.display_name.clone() color=user_id.color() />
            <span class="grow">{member.display_name}<small>{member.email}</small></span>
            {controls}
        </li>
    }
    .into_any()
}

fn remove(team: Team, member: Member) {
    let Member { user_id, email, display_name, role_id, .. } = member;
    let again = NewMember { email, role_id: Some(role_id.to_string()) };
    let undo = move || team.change(api::send(AddMember { id: team.id }, again.clone()));
    team.change(async move {
        api::call(RemoveMember { id: team.id, user_id }).await?;
        team.workspace.toasts.offer_undo(tr!(manage.groups.removed, name = display_name), undo);
        Ok(())
    });
}
