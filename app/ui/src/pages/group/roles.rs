//! What each of a group's roles allows.

use icondata_lu::{LuPencil, LuPlus, LuTrash2};
use knotwork_model::endpoints::{ChangeRole, CreateRole, DeleteRole};
use knotwork_model::groups::{BuiltinRole, GroupRole, NewRole, RoleChange};
use knotwork_model::permissions::GroupRights;
use leptos::prelude::*;

use super::Team;
use crate::api;
use crate::components::{Confirm, Dialog, Field, Form, Icon, IconButton, Toggle};
use crate::pages::Section;

pub fn role_name(role: &GroupRole) -> String {
    match role.builtin {
        Some(BuiltinRole::Admin) => tr!(manage.roles.admin).to_owned(),
        Some(BuiltinRole::Member) => tr!(manage.roles.member).to_owned(),
        None => role.name.clone().unwrap_or_default(),
    }
}

/// Each right by itself, with its name.
fn rights() -> [(GroupRights, &'static str); 6] {
    let none = GroupRights::default();
    [
        (GroupRights { create: true, ..none }, tr!(manage.roles.create_notes)),
        (GroupRights { edit: true, ..none }, tr!(manage.roles.edit_notes)),
        (GroupRights { delete: true, ..none }, tr!(manage.roles.delete_notes)),
        (GroupRights { manage_public_link: true, ..none }, tr!(manage.roles.publish)),
        (GroupRights { manage_members: true, ..none }, tr!(manage.roles.manage_members)),
        (GroupRights { manage_group: true, ..none }, tr!(manage.roles.manage_group)),
    ]
}

#[derive(Clone)]
enum Task {
    Create,
    Edit(GroupRole),
    Delete(GroupRole),
}

#[component]
pub fn Roles(team: Team) -> impl IntoView {
    let task = RwSignal::new(None);
    let on_close = Callback::new(move |()| task.set(None));
    let dialog = move |task| match task {
        Task::Create => view! { <RoleEditor team role=None on_close /> }.into_any(),
        Task::Edit(role) => view! { <RoleEditor team role=Some(role) on_close /> }.into_any(),
        Task::Delete(role) => {
            let submit =
                move || team.remote.change(api::call(DeleteRole { id: team.id, role_id: role.id }));
            view! {
                <Confirm title=tr!(manage.delete_named, name = role_name(&role)) action=tr!(manage.roles.delete) submit on_close>
                    <p>{tr!(manage.roles.delete_hint)}</p>
                </Confirm>
            }
            .into_any()
        }
    };
    view! {
        <Section title=tr!(manage.roles.title) hint=tr!(manage.roles.hint)>
            <ul class="list">
                {move || team.details.get().roles.into_iter().map(|role| row(team, role, task)).collect_view()}
            </ul>
            <Show when=move || team.manages_group()>
                <div>
                    <button class="button" on:click=move |_| task.set(Some(Task::Create))>
                        <Icon icon=LuPlus />
                        {tr!(manage.roles.new)}
                    </button>
                </div>
            </Show>
            {move || task.get().map(dialog)}
        </Section>
    }
}

fn row(team: Team, role: GroupRole, task: RwSignal<Option<Task>>) -> AnyView {
    let held = rights().into_iter().filter(|&(right, _)| role.permissions.rights.include(right));
    let summary = match held.map(|(_, name)| name).collect::<Vec<_>>() {
        names if names.is_empty() => tr!(manage.roles.read_only).to_owned(),
        _ if role.permissions.rights == GroupRights::ALL => tr!(manage.roles.everything).to_owned(),
        names => names.join(" · "),
    };
    let button = |is_offered: bool, icon, label, start: Task| {
        (is_offered && team.manages_group()).then(
            || view! { <IconButton icon label on_click=move |_| task.set(Some(start.clone())) /> },
        )
    };
    view! {
        <li class="list-row">
            <span class="grow">{role_name(&role)}<small>{summary}</small></span>
            {button(role.builtin.is_none(), LuTrash2, tr!(manage.roles.delete), Task::Delete(role.clone()))}
            {button(role.builtin != Some(BuiltinRole::Admin), LuPencil, tr!(manage.roles.edit), Task::Edit(role.clone()))}
            <span class="badge">{member_count(role.member_count)}</span>
        </li>
    }
    .into_any()
}

pub fn member_count(number: i64) -> String {
    if number == 1 {
        tr!(manage.groups.one_member).to_owned()
    } else {
        tr!(manage.groups.many_members, number)
    }
}

#[component]
fn RoleEditor(team: Team, role: Option<GroupRole>, on_close: Callback<()>) -> impl IntoView {
    let title = role.as_ref().map_or_else(|| tr!(manage.roles.new).to_owned(), role_name);
    let has_name = role.as_ref().is_none_or(|role| role.builtin.is_none());
    let (id, role_id) = (team.id, role.as_ref().map(|role| role.id));
    let chosen =
        RwSignal::new(role.as_ref().map(|role| role.permissions.rights).unwrap_or_default());
    let name = RwSignal::new(role.and_then(|role| role.name).unwrap_or_default());
    let submit = move || {
        team.remote.change(async move {
            let (name, permissions) = (name.get_untracked(), chosen.get_untracked());
            match role_id {
                None => api::send(CreateRole { id }, NewRole { name, permissions }).await?,
                Some(role_id) => {
                    let change = RoleChange {
                        name: has_name.then_some(name),
                        permissions: Some(permissions),
                    };
                    api::send(ChangeRole { id, role_id }, change).await?
                }
            };
            on_close.try_run(());
            Ok(())
        })
    };
    let toggle = move |(right, label): (GroupRights, _)| {
        let flip = move |_: bool| {
            chosen.update(|rights| *rights = GroupRights::from_bits(rights.bits() ^ right.bits()))
        };
        view! { <Toggle label checked=Signal::derive(move || chosen.get().include(right)) on_change=flip /> }
    };
    view! {
        <Dialog title on_close>
            <Form action=tr!(manage.save) submit>
                {has_name.then(|| view! { <Field label=tr!(app.name) value=name /> })}
                {rights().map(toggle)}
            </Form>
        </Dialog>
    }
}
