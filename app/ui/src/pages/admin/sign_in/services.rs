//! The list of sign-in services.

use icondata_lu as lu;
use knotwork_model::accounts::sso::{Provider, ProviderChange, ProviderImpact, Providers};
use knotwork_model::endpoints::*;
use knotwork_model::id::ProviderId;
use leptos::prelude::*;

use super::editor::{ServiceEditor, findings};
use crate::api;
use crate::components::{Confirm, Empty, MenuItem, Remote};
use crate::pages::Section;
use crate::pages::admin::parts::{AddButton, RowMenu, RowSwitch, badge};
use crate::pages::entry::ServiceIcon;
use crate::workspace::Workspace;

#[derive(Clone)]
enum Task {
    Edit(Option<Provider>),
    TurnOff(Provider),
    Delete(Provider),
}

#[component]
pub fn Services() -> impl IntoView {
    let (changed, services) = (Workspace::get().changed, Remote::new(|| api::call(ListProviders)));
    let open = RwSignal::new(None);
    let on_close = Callback::new(move |()| {
        open.set(None);
        changed.notify();
    });
    // The callback URL, which the provider asks for, exists only once the service does.
    let on_create = Callback::new(move |created| open.set(Some(Task::Edit(Some(created)))));
    let dialog = move |task| match task {
        Task::Edit(service) => {
            view! { <ServiceEditor service services on_create on_close /> }.into_any()
        }
        Task::TurnOff(service) => view! { <TurnOff service services on_close /> }.into_any(),
        Task::Delete(Provider { id, display_name, .. }) => view! {
            <Confirm
                title=tr!(manage.delete_named, name = display_name)
                action=tr!(app.organize.delete)
                submit=move || services.change(api::call(DeleteProvider { id }))
                on_close
            >
                <p>{tr!(access.services.delete_hint)}</p>
            </Confirm>
        }
        .into_any(),
    };
    view! {
        <Section title=tr!(access.services.title) hint=tr!(access.services.hint)>
            {services.view(move |Providers { providers }| match providers.is_empty() {
                true => view! { <Empty icon=lu::LuKeyRound text=tr!(access.services.none) /> }.into_any(),
                false => view! { <ul class="list">{providers.into_iter().map(|service| row(service, services, open)).collect_view()}</ul> }.into_any(),
            })}
            <AddButton label=tr!(access.services.add) on_use=move || open.set(Some(Task::Edit(None))) />
            {move || open.get().map(dialog)}
        </Section>
    }
}

fn row(service: Provider, services: Remote<Providers>, open: RwSignal<Option<Task>>) -> AnyView {
    let (workspace, id) = (Workspace::get(), service.id);
    let begin = |task: Task| move || open.set(Some(task.clone()));
    let test = move || {
        workspace.perform(async move {
            workspace.toasts.say(findings(api::call(TestProvider { id }).await?));
            Ok(())
        })
    };
    let mut items = vec![
        MenuItem::new(lu::LuPencil, tr!(access.edit), begin(Task::Edit(Some(service.clone())))),
        MenuItem::new(lu::LuPlugZap, tr!(access.test), test),
    ];
    if !service.enabled {
        items.push(
            MenuItem::new(
                lu::LuTrash2,
                tr!(app.organize.delete),
                begin(Task::Delete(service.clone())),
            )
            .dangerous(),
        );
    }
    let turn_off = begin(Task::TurnOff(service.clone()));
    let on_change = move |is_on| match is_on {
        true => workspace.perform(switch(id, true, services)),
        false => turn_off(),
    };
    view! {
        <li class="list-row">
            <ServiceIcon icon=service.icon />
            <span class="grow wraps">
                {service.display_name.clone()}
                {badge(service.auto_create_enabled, tr!(access.services.creates))}
                {badge(service.insecure_issuer, tr!(access.services.plain_http))}
                {badge(!service.has_secret || service.client_id.is_none(), tr!(access.services.incomplete))}
                <small>{service.issuer_url}</small>
            </span>
            <RowSwitch name=service.display_name is_on=service.enabled on_change />
            <RowMenu items />
        </li>
    }
    .into_any()
}

#[component]
fn TurnOff(
    service: Provider,
    services: Remote<Providers>,
    on_close: Callback<()>,
) -> impl IntoView {
    let id = service.id;
    let impact = Remote::new(move || api::call(GetProviderImpact { id }));
    let explain = |ProviderImpact {
                       linked_users,
                       locked_out_users,
                       acting_admin_locked_out,
                       ..
                   }| {
        view! {
            <p>{tr!(access.services.impact, linked = linked_users, locked = locked_out_users)}</p>
            {acting_admin_locked_out.then(|| view! { <p class="notice">{tr!(access.services.your_only)}</p> })}
        }
    };
    view! {
        <Confirm title=tr!(access.services.turn_off, name = service.display_name) action=tr!(access.turn_off) submit=move || switch(id, false, services) on_close>
            {impact.view(explain)}
        </Confirm>
    }
}

async fn switch(id: ProviderId, is_on: bool, services: Remote<Providers>) -> api::Result<()> {
    let change = ProviderChange { enabled: Some(is_on), ..ProviderChange::default() };
    services.change(api::send(ChangeProvider { id }, change)).await
}
