//! Leaving a group, and deleting it.

use knotwork_model::endpoints::{DeleteGroup, RemoveMember};
use knotwork_model::groups::{BuiltinRole, GroupDeletion};
use knotwork_model::id::UserId;
use knotwork_model::notes::Change;
use leptos::prelude::*;

use super::Team;
use crate::api;
use crate::components::{Confirm, Select};
use crate::organize::Actions;
use crate::pages::Section;

#[derive(Clone, Copy)]
enum Exit {
    Leave,
    Delete,
}

#[component]
pub fn Departure(team: Team) -> impl IntoView {
    let exit = RwSignal::new(None);
    let on_close = Callback::new(move |()| exit.set(None));
    view! {
        <Section title=tr!(manage.groups.leaving)>
            <div class="row">
                <Show when=move || team.details.read().group.my_role.is_some()>
                    <button class="button danger" on:click=move |_| exit.set(Some(Exit::Leave))>{tr!(manage.groups.leave)}</button>
                </Show>
                <Show when=move || team.manages_group()>
                    <button class="button danger" on:click=move |_| exit.set(Some(Exit::Delete))>{tr!(manage.groups.delete)}</button>
                </Show>
            </div>
            {move || exit.get().map(|exit| match exit {
                Exit::Leave => view! { <Leave team on_close /> }.into_any(),
                Exit::Delete => view! { <Delete team on_close /> }.into_any(),
            })}
        </Section>
    }
}

#[component]
fn Leave(team: Team, on_close: Callback<()>) -> impl IntoView {
    let (actions, user_id) = (Actions::get(), team.workspace.user.read_untracked().id);
    let submit = move || depart(team, actions, api::call(RemoveMember { id: team.id, user_id }));
    let name = team.details.get_untracked().group.name;
    view! {
        <Confirm title=tr!(manage.groups.leave_named, name) action=tr!(manage.groups.leave) submit on_close>
            <p>{tr!(manage.groups.leave_hint)}</p>
        </Confirm>
    }
}

#[component]
fn Delete(team: Team, on_close: Callback<()>) -> impl IntoView {
    let (actions, details) = (Actions::get(), team.details.get_untracked());
    let admins =
        details.members.into_iter().filter(|member| member.builtin == Some(BuiltinRole::Admin));
    let options: Vec<(Option<UserId>, _)> = admins
        .map(|admin| (Some(admin.user_id), tr!(manage.groups.give_to, name = admin.display_name)))
        .chain([(None, tr!(manage.groups.destroy).to_owned())])
        .collect();
    let heir = RwSignal::new(options[0].0);
    let submit = move || {
        let deletion = match heir.get_untracked() {
            Some(heir) => GroupDeletion::Transfer { transfer_to: heir.to_string() },
            None => GroupDeletion::Delete {},
        };
        depart(team, actions, api::send(DeleteGroup { id: team.id }, deletion))
    };
    let consequence = move || match heir.get() {
        Some(_) => tr!(manage.groups.give_hint),
        None => tr!(manage.groups.destroy_hint),
    };
    view! {
        <Confirm title=tr!(manage.delete_named, name = details.group.name) action=tr!(manage.groups.delete) submit on_close>
            <Select label=tr!(manage.groups.its_notes) options value=heir on_change=move |choice| heir.set(choice) />
            <p>{consequence}</p>
        </Confirm>
    }
}

async fn depart(
    team: Team,
    actions: Actions,
    request: impl Future<Output = api::Result<()>>,
) -> api::Result<()> {
    request.await?;
    actions.go("/");
    team.workspace.refresh(Change::Everything).await;
    Ok(())
}
