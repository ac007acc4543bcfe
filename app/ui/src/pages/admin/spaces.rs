//! Every group, with the storage plan that each is on.

use icondata_lu::LuUsers;
use knotwork_model::endpoints::*;
use knotwork_model::id::PlanId;
use knotwork_model::storage::{AdminGroup, Plan, PlanChoice};
use leptos::prelude::*;

use super::plans::PlanSelect;
use crate::api;
use crate::components::{Empty, Icon, Remote};
use crate::pages::Section;
use crate::pages::group::member_count;
use crate::pages::usage::used_of;
use crate::workspace::Workspace;

#[component]
pub fn Groups() -> impl IntoView {
    let workspace = Workspace::get();
    let groups = Remote::new(|| with_plans(api::call(ListAllGroups)));
    let row = move |group: AdminGroup, plans: Vec<Plan>| {
        let set_plan = move |plan| {
            workspace.perform(groups.change(api::send(SetGroupPlan { id: group.id }, choice(plan))))
        };
        let label = tr!(manage.plans.plan_of, name = group.name.clone());
        view! {
            <li class="list-row">
                <Icon icon=LuUsers />
                <span class="grow">
                    <a href=format!("/groups/{}", group.id)>{group.name}</a>
                    <small>{member_count(group.member_count)}</small>
                </span>
                <span class="muted wide-only">{used_of(group.storage.used_bytes, group.storage.quota_bytes)}</span>
                <PlanSelect label plans current=group.storage.plan_id on_change=set_plan />
            </li>
        }
    };
    view! {
        <Section title=tr!(manage.groups.all) hint=tr!(manage.groups.all_hint)>
            {groups.view(move |(groups, plans)| match groups.is_empty() {
                true => view! { <Empty icon=LuUsers text=tr!(manage.groups.none_on_site) /> }.into_any(),
                false => view! { <ul class="list">{groups.into_iter().map(|group| row(group, plans.clone())).collect_view()}</ul> }.into_any(),
            })}
        </Section>
    }
}

pub async fn with_plans<T>(
    request: impl Future<Output = api::Result<T>>,
) -> api::Result<(T, Vec<Plan>)> {
    futures::try_join!(request, async { Ok(api::call(ListPlans).await?.plans) })
}

pub fn choice(plan: PlanId) -> PlanChoice {
    PlanChoice { plan_id: plan.to_string() }
}
