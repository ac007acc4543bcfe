//! Storage plans.

use icondata_lu::{LuPencil, LuPlus, LuTrash2};
use knotwork_model::endpoints::*;
use knotwork_model::id::PlanId;
use knotwork_model::limits::MIB;
use knotwork_model::storage::{DefaultPlansChange, NewPlan, Plan, PlanChange, Plans};
use leptos::prelude::*;

use super::whole_number;
use crate::api;
use crate::components::{Dialog, Field, Form, Icon, IconButton, Remote, Select, byte_size};
use crate::pages::Section;
use crate::workspace::Workspace;

#[derive(Clone)]
enum Editing {
    New,
    Existing(Plan),
}

#[component]
pub fn StoragePlans() -> impl IntoView {
    let (workspace, plans) = (Workspace::get(), Remote::new(|| api::call(ListPlans)));
    let editing = RwSignal::new(None);
    let set_default =
        move |change| workspace.perform(plans.change(api::send(ChangeDefaultPlans, change)));
    let for_people = move |plan: PlanId| {
        set_default(DefaultPlansChange {
            user_plan_id: Some(plan.to_string()),
            group_plan_id: None,
        })
    };
    let for_groups = move |plan: PlanId| {
        set_default(DefaultPlansChange {
            user_plan_id: None,
            group_plan_id: Some(plan.to_string()),
        })
    };
    let contents = move |Plans { plans: all, defaults }| {
        let rows = all.iter().map(|plan| row(plan.clone(), plans, editing)).collect_view();
        view! {
            <Section title=tr!(manage.plans.title) hint=tr!(manage.plans.hint)>
                <ul class="list">{rows}</ul>
                <div>
                    <button class="button" on:click=move |_| editing.set(Some(Editing::New))>
                        <Icon icon=LuPlus />
                        {tr!(manage.plans.new)}
                    </button>
                </div>
            </Section>
            <Section title=tr!(manage.plans.defaults)>
                <div class="toggle">
                    {tr!(manage.plans.for_people)}
                    <PlanSelect label=tr!(manage.plans.for_people) plans=all.clone() current=defaults.user_plan_id on_change=for_people />
                </div>
                <div class="toggle">
                    {tr!(manage.plans.for_groups)}
                    <PlanSelect label=tr!(manage.plans.for_groups) plans=all current=defaults.group_plan_id on_change=for_groups />
                </div>
            </Section>
        }
    };
    view! {
        {plans.view(contents)}
        {move || editing.get().map(|subject| view! { <PlanEditor subject plans on_close=move || editing.set(None) /> })}
    }
}

#[component]
pub fn PlanSelect(
    #[prop(into)] label: String,
    plans: Vec<Plan>,
    current: PlanId,
    on_change: impl Fn(PlanId) + 'static,
) -> impl IntoView {
    let options: Vec<_> = plans.into_iter().map(|plan| (plan.id, plan.name)).collect();
    view! { <Select label options value=current on_change /> }
}

fn row(plan: Plan, plans: Remote<Plans>, editing: RwSignal<Option<Editing>>) -> AnyView {
    let (workspace, id) = (Workspace::get(), plan.id);
    let is_unused = plan.user_count + plan.group_count == 0
        && !plan.is_default_for_users
        && !plan.is_default_for_groups;
    let delete = move |_| workspace.perform(plans.change(api::call(DeletePlan { id })));
    let quota = plan.quota_bytes.map_or_else(|| tr!(manage.plans.unlimited).to_owned(), byte_size);
    let holders = tr!(manage.plans.holders, people = plan.user_count, groups = plan.group_count);
    let over =
        (plan.over_quota_count > 0).then(|| tr!(manage.plans.over, number = plan.over_quota_count));
    let name = plan.name.clone();
    view! {
        <li class="list-row">
            <span class="grow">{name}<small>{quota} " · " {holders}</small></span>
            {over.map(|over| view! { <span class="badge">{over}</span> })}
            {is_unused.then(|| view! { <IconButton icon=LuTrash2 label=tr!(manage.plans.delete) on_click=delete /> })}
            <IconButton icon=LuPencil label=tr!(manage.plans.edit) on_click=move |_| editing.set(Some(Editing::Existing(plan.clone()))) />
        </li>
    }
    .into_any()
}

#[component]
fn PlanEditor(
    subject: Editing,
    plans: Remote<Plans>,
    #[prop(into)] on_close: Callback<()>,
) -> impl IntoView {
    let (title, id, name, quota) = match subject {
        Editing::New => (tr!(manage.plans.new), None, String::new(), None),
        Editing::Existing(plan) => {
            (tr!(manage.plans.edit), Some(plan.id), plan.name, plan.quota_bytes)
        }
    };
    let shown_quota = quota.map(|bytes| bytes / MIB);
    let name = RwSignal::new(name);
    let megabytes = RwSignal::new(shown_quota.map(|number| number.to_string()).unwrap_or_default());
    let submit = move || {
        plans.change(async move {
            let (name, typed) = (name.get_untracked(), whole_number(megabytes)?.map(i64::from));
            // A limit that was set to the byte through the API is not rounded by a renaming.
            let quota_bytes =
                if typed == shown_quota { quota } else { typed.map(|number| number * MIB) };
            match id {
                None => api::send(CreatePlan, NewPlan { name, quota_bytes }).await?,
                Some(id) => {
                    api::send(
                        ChangePlan { id },
                        PlanChange { name: Some(name), quota_bytes: Some(quota_bytes) },
                    )
                    .await?
                }
            };
            on_close.try_run(());
            Ok(())
        })
    };
    view! {
        <Dialog title on_close>
            <Form action=tr!(manage.save) submit>
                <Field label=tr!(app.name) value=name />
                <Field label=tr!(manage.plans.limit) hint=tr!(manage.plans.limit_hint) kind="number" optional=true value=megabytes />
            </Form>
        </Dialog>
    }
}
