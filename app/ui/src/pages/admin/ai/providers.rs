//! The services that run models.

use icondata_lu as lu;
use knotwork_model::ai::{AiProvider, AiProviderChange, NewAiProvider, Protocol};
use knotwork_model::endpoints::{ChangeAiProvider, CreateAiProvider, TestAiProvider};
use leptos::prelude::*;

use super::{Page, Setup, Task};
use crate::api;
use crate::components::{Empty, Field, MenuItem, Remote};
use crate::pages::Section;
use crate::pages::admin::parts::*;
use crate::workspace::Workspace;

pub fn list(now: &Setup, page: Page) -> AnyView {
    let rows: Vec<_> = now.providers.iter().map(|provider| row(provider.clone(), page)).collect();
    view! {
        <Section title=tr!(ai.providers.title) hint=tr!(ai.providers.hint)>
            {match rows.is_empty() {
                true => view! { <Empty icon=lu::LuSparkles text=tr!(ai.providers.none) /> }.into_any(),
                false => view! { <ul class="list">{rows}</ul> }.into_any(),
            }}
            <AddButton label=tr!(ai.providers.add) on_use=page.opener(Task::Provider(None)) />
        </Section>
    }
    .into_any()
}

fn row(provider: AiProvider, page: Page) -> AnyView {
    let (workspace, id) = (Workspace::get(), provider.id);
    let test = move || {
        workspace.perform(async move {
            api::call(TestAiProvider { id })
                .await
                .map(|_| workspace.toasts.say(tr!(ai.providers.works)))
        })
    };
    let on_change = move |is_on| {
        let change = AiProviderChange { enabled: Some(is_on), ..AiProviderChange::default() };
        workspace.perform(page.setup.change(api::send(ChangeAiProvider { id }, change)));
    };
    let items = vec![
        MenuItem::new(
            lu::LuPencil,
            tr!(access.edit),
            page.opener(Task::Provider(Some(provider.clone()))),
        ),
        MenuItem::new(lu::LuPlugZap, tr!(access.test), test),
        MenuItem::new(
            lu::LuTrash2,
            tr!(app.organize.delete),
            page.opener(Task::DeleteProvider(provider.clone())),
        )
        .dangerous(),
    ];
    view! {
        <li class="list-row">
            <span class="grow wraps">
                {provider.name.clone()}
                {badge(!provider.has_key, tr!(ai.providers.keyless))}
                {badge(provider.degraded, tr!(ai.providers.degraded))}
                <small>{provider.base_url}</small>
            </span>
            <RowSwitch name=provider.name is_on=provider.enabled on_change />
            <RowMenu items />
        </li>
    }
    .into_any()
}

pub fn editor(
    provider: Option<AiProvider>,
    setup: Remote<Setup>,
    on_close: Callback<()>,
) -> AnyView {
    let (id, has_key) =
        (provider.as_ref().map(|old| old.id), provider.as_ref().is_some_and(|old| old.has_key));
    let (title, name, protocol, base_url) = match provider {
        Some(old) => (old.name.clone(), old.name, old.protocol, old.base_url),
        None => (
            tr!(ai.providers.add).to_owned(),
            String::new(),
            Protocol::OpenaiCompatible,
            String::new(),
        ),
    };
    let ([name, base_url, key], protocol) =
        ([name, base_url, String::new()].map(RwSignal::new), RwSignal::new(protocol));
    let submit = move || {
        let (name, protocol, base_url) =
            (name.get_untracked(), protocol.get_untracked(), base_url.get_untracked());
        let api_key = filled(key);
        setup.change(async move {
            let Some(id) = id else {
                return api::send(
                    CreateAiProvider,
                    NewAiProvider { name, protocol, base_url, api_key },
                )
                .await;
            };
            let (name, protocol, base_url) = (Some(name), Some(protocol), Some(base_url));
            let change = AiProviderChange {
                name,
                protocol,
                base_url,
                api_key: api_key.map(Some),
                enabled: None,
            };
            api::send(ChangeAiProvider { id }, change).await
        })
    };
    let protocols = options([
        (Protocol::OpenaiCompatible, tr!(ai.providers.openai)),
        (Protocol::Anthropic, "Anthropic"),
    ]);
    let key_hint = if has_key { tr!(ai.providers.key_kept) } else { tr!(ai.providers.key_hint) };
    view! {
        <FormDialog title submit on_close>
            <Field label=tr!(app.name) value=name />
            <Choice label=tr!(ai.providers.protocol) options=protocols value=protocol />
            <Field label=tr!(ai.providers.base_url) hint=tr!(ai.providers.base_url_hint) kind="url" value=base_url />
            <Field label=tr!(ai.providers.key) hint=key_hint kind="password" autocomplete="new-password" optional=true value=key />
        </FormDialog>
    }
    .into_any()
}
