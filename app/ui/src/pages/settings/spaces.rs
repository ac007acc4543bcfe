//! A person's storage, and the groups they belong to.

use icondata_lu::LuUsers;
use knotwork_model::endpoints::GetUsage;
use knotwork_model::groups::Group;
use leptos::prelude::*;

use crate::api;
use crate::components::{Empty, Field, Form, Icon, Remote};
use crate::organize::Actions;
use crate::pages::Section;
use crate::pages::group::role_name;
use crate::pages::usage::usage_report;
use crate::workspace::Workspace;

#[component]
pub fn Storage() -> impl IntoView {
    let usage = Remote::new(|| api::call(GetUsage));
    view! {
        <Section title=tr!(manage.storage.attachments) hint=tr!(manage.storage.hint)>{usage.view(usage_report)}</Section>
    }
}

#[component]
pub fn Groups() -> impl IntoView {
    let (groups, actions, name) =
        (Workspace::get().groups, Actions::get(), RwSignal::<String>::default());
    let submit = move || actions.create_group(name.get_untracked());
    let row = |group: Group| {
        view! {
            <li>
                <a class="list-row" href=format!("/groups/{}", group.id)>
                    <Icon icon=LuUsers />
                    <span class="grow">{group.name}</span>
                    <span class="muted">{group.my_role.as_ref().map(role_name)}</span>
                </a>
            </li>
        }
    };
    view! {
        <Section title=tr!(manage.groups.yours) hint=tr!(manage.groups.hint)>
            <Form class="inline" action=tr!(manage.groups.create) submit>
                <Field label=tr!(manage.groups.name) value=name />
            </Form>
            {move || match groups.get() {
                groups if groups.is_empty() => view! { <Empty icon=LuUsers text=tr!(manage.groups.none) /> }.into_any(),
                groups => view! { <ul class="list">{groups.into_iter().map(row).collect_view()}</ul> }.into_any(),
            }}
        </Section>
    }
}
