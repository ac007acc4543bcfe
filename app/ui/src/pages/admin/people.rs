//! Every account, and what an admin can do to one.

use icondata_lu as lu;
use knotwork_model::accounts::{HandOver, NewReset};
use knotwork_model::endpoints::*;
use knotwork_model::id::UserId;
use knotwork_model::storage::{AdminUser, Plan};
use leptos::prelude::*;

use super::parts::{Choice, RowMenu, badge, options};
use super::plans::PlanSelect;
use super::spaces::{choice, with_plans};
use crate::components::{Avatar, Confirm, CopyField, Dialog, Form, MenuItem, Remote, When};
use crate::pages::Section;
use crate::pages::usage::used_of;
use crate::workspace::Workspace;
use crate::{api, browser};

type Accounts = Remote<(Vec<AdminUser>, Vec<Plan>)>;

#[derive(Clone, Copy)]
enum Task {
    Reset,
    HandOver,
}

#[component]
pub fn People() -> impl IntoView {
    let (accounts, open) = (Remote::new(|| with_plans(api::call(ListUsers))), RwSignal::new(None));
    let on_close = Callback::new(move |()| open.set(None));
    view! {
        <Section title=tr!(manage.people.accounts)>
            {accounts.view(move |(users, plans)| view! {
                <ul class="list">{users.into_iter().map(|user| row(user, plans.clone(), accounts, open)).collect_view()}</ul>
            })}
            {move || open.get().map(|(task, user)| untrack(|| match task {
                Task::Reset => view! { <ResetLink user accounts on_close /> }.into_any(),
                Task::HandOver => view! { <HandOverDialog user accounts on_close /> }.into_any(),
            }))}
        </Section>
    }
}

fn row(
    user: AdminUser,
    plans: Vec<Plan>,
    accounts: Accounts,
    open: RwSignal<Option<(Task, AdminUser)>>,
) -> AnyView {
    let (workspace, id) = (Workspace::get(), user.id);
    let items = menu(&user, accounts, open);
    let set_plan =
        move |plan| workspace.perform(accounts.change(api::send(SetUserPlan { id }, choice(plan))));
    let label = tr!(manage.plans.plan_of, name = user.display_name.clone());
    let active =
        user.last_active_at.map(|at| view! { <span class="wide-only">" · " {tr!(access.people.active)} " " <When at /></span> });
    view! {
        <li class="list-row account">
            <Avatar name=user.display_name.clone() color=id.color() />
            <span class="grow wraps">
                {user.display_name}
                {badge(user.is_admin, tr!(access.people.admin))}
                {badge(user.disabled_at.is_some(), tr!(access.people.disabled))}
                {badge(user.password_reset_expires_at.is_some(), tr!(access.people.reset_pending))}
                <small>{user.email}{active}</small>
            </span>
            <span class="muted wide-only">{used_of(user.storage.used_bytes, user.storage.quota_bytes)}</span>
            <PlanSelect label plans current=user.storage.plan_id on_change=set_plan />
            <span class="row-action">{(!items.is_empty()).then(|| view! { <RowMenu items /> })}</span>
        </li>
    }
    .into_any()
}

fn menu(
    user: &AdminUser,
    accounts: Accounts,
    open: RwSignal<Option<(Task, AdminUser)>>,
) -> Vec<MenuItem> {
    let (workspace, id) = (Workspace::get(), user.id);
    macro_rules! call {
        ($endpoint:ident) => {
            move || workspace.perform(accounts.change(api::call($endpoint { id })))
        };
    }
    let begin = |task| {
        let user = user.clone();
        move || open.set(Some((task, user.clone())))
    };
    let disable = move || {
        workspace.perform(async move {
            accounts.change(api::call(DisableUser { id })).await?;
            workspace.toasts.offer_undo(tr!(access.people.was_disabled), call!(EnableUser));
            Ok(())
        })
    };
    let (is_other, is_disabled) =
        (id != workspace.user.read_untracked().id, user.disabled_at.is_some());
    let items = [
        (
            is_other && !user.is_admin,
            MenuItem::new(lu::LuShield, tr!(access.people.promote), call!(PromoteUser)),
        ),
        (
            is_other && user.is_admin,
            MenuItem::new(lu::LuShieldOff, tr!(access.people.demote), call!(DemoteUser)),
        ),
        (
            user.has_password && !is_disabled,
            MenuItem::new(lu::LuKeyRound, tr!(access.people.reset), begin(Task::Reset)),
        ),
        (
            user.password_reset_expires_at.is_some(),
            MenuItem::new(lu::LuUnlink, tr!(access.people.cancel_reset), call!(CancelReset)),
        ),
        (is_disabled, MenuItem::new(lu::LuUserCheck, tr!(access.people.enable), call!(EnableUser))),
        (
            is_disabled,
            MenuItem::new(lu::LuFolderInput, tr!(access.people.hand_over), begin(Task::HandOver)),
        ),
        (
            is_other && !is_disabled,
            MenuItem::new(lu::LuUserX, tr!(access.people.disable), disable).dangerous(),
        ),
    ];
    items.into_iter().filter_map(|(applies, item)| applies.then_some(item)).collect()
}

#[component]
fn ResetLink(user: AdminUser, accounts: Accounts, on_close: Callback<()>) -> impl IntoView {
    let (id, hours, link) = (user.id, RwSignal::new(24), RwSignal::new(None));
    let submit = move || {
        accounts.change(async move {
            let issued =
                api::send(CreateReset { id }, NewReset { expires_in_hours: hours.get_untracked() })
                    .await?;
            Ok(link.try_set(Some(format!(
                "{}/reset-password#token={}",
                browser::origin(),
                issued.token
            ))))
        })
    };
    let lifetimes =
        || options([(1, tr!(access.people.one_hour)), (24, tr!(manage.people.one_day))]);
    view! {
        <Dialog title=tr!(access.people.reset_title, name = user.display_name) on_close>
            {move || match link.get() {
                Some(value) => view! {
                    <p>{tr!(manage.people.link_hint)}</p>
                    <CopyField label=tr!(access.people.reset_link) value />
                }
                .into_any(),
                None => view! {
                    <Form action=tr!(access.people.create_link) submit>
                        <p>{tr!(access.people.reset_hint)}</p>
                        <Choice label=tr!(manage.people.lifetime) options=lifetimes() value=hours />
                    </Form>
                }
                .into_any(),
            }}
        </Dialog>
    }
}

#[component]
fn HandOverDialog(user: AdminUser, accounts: Accounts, on_close: Callback<()>) -> impl IntoView {
    let (workspace, id) = (Workspace::get(), user.id);
    let heirs =
        accounts.get().unwrap_or_default().0.into_iter().filter(|heir| heir.disabled_at.is_none());
    let options: Vec<(UserId, _)> =
        heirs.map(|heir| (heir.id, format!("{} ({})", heir.display_name, heir.email))).collect();
    let heir = RwSignal::new(workspace.user.read_untracked().id);
    let submit = move || async move {
        let request = HandOver { transfer_to: heir.get_untracked().to_string() };
        accounts.change(api::send(HandOverNotes { id }, request)).await?;
        workspace.toasts.say(tr!(access.people.handed_over));
        Ok(())
    };
    view! {
        <Confirm title=tr!(access.people.hand_over_title, name = user.display_name) action=tr!(access.people.confirm_hand_over) submit on_close>
            <Choice label=tr!(access.people.heir) options value=heir />
            <p>{tr!(access.people.hand_over_hint)}</p>
        </Confirm>
    }
}
