//! The models that actions run on.

use icondata_lu as lu;
use knotwork_model::ai::{Model, ModelChange, NewModel};
use knotwork_model::endpoints::{ChangeModel, CreateModel, DeleteModel};
use leptos::prelude::*;

use super::{Page, Setup, Task};
use crate::api;
use crate::components::{Field, MenuItem, Remote};
use crate::pages::Section;
use crate::pages::admin::parts::*;
use crate::workspace::Workspace;

pub fn list(now: &Setup, page: Page) -> Option<AnyView> {
    let rows: Vec<_> = now.models.iter().map(|model| row(model.clone(), now, page)).collect();
    let hint = if rows.is_empty() { tr!(ai.models.none) } else { tr!(ai.models.hint) };
    (!now.providers.is_empty()).then(|| {
        view! {
            <Section title=tr!(ai.models.title) hint>
                {(!rows.is_empty()).then(|| view! { <ul class="list">{rows}</ul> })}
                <AddButton label=tr!(ai.models.add) on_use=page.opener(Task::Model(None)) />
            </Section>
        }
        .into_any()
    })
}

fn row(model: Model, now: &Setup, page: Page) -> AnyView {
    let (workspace, id) = (Workspace::get(), model.id);
    let change = move |is_default, enabled| {
        let change = ModelChange { is_default, enabled, ..ModelChange::default() };
        workspace.perform(page.setup.change(api::send(ChangeModel { id }, change)));
    };
    let delete = move || workspace.perform(page.setup.change(api::call(DeleteModel { id })));
    let mut items = vec![
        MenuItem::new(
            lu::LuPencil,
            tr!(access.edit),
            page.opener(Task::Model(Some(model.clone()))),
        ),
        MenuItem::new(lu::LuTrash2, tr!(app.organize.delete), delete).dangerous(),
    ];
    if !model.is_default {
        items.insert(
            1,
            MenuItem::new(lu::LuStar, tr!(ai.models.make_default), move || {
                change(Some(true), None)
            }),
        );
    }
    let provider = now
        .providers
        .iter()
        .find(|provider| provider.id == model.provider_id)
        .map(|provider| provider.name.clone());
    view! {
        <li class="list-row">
            <span class="grow wraps">
                {model.display_name.clone()}
                {badge(model.is_default, tr!(ai.models.default))}
                <small>{provider} " · " {model.model_id}</small>
            </span>
            <RowSwitch name=model.display_name is_on=model.enabled on_change=move |is_on| change(None, Some(is_on)) />
            <RowMenu items />
        </li>
    }
    .into_any()
}

pub fn editor(model: Option<Model>, setup: Remote<Setup>, on_close: Callback<()>) -> AnyView {
    let providers = setup.get().unwrap_or_default().providers;
    let options: Vec<_> =
        providers.into_iter().map(|provider| (provider.id, provider.name)).collect();
    let id = model.as_ref().map(|old| old.id);
    let (title, provider, model_id, name) = match model {
        Some(old) => (old.display_name.clone(), old.provider_id, old.model_id, old.display_name),
        None => {
            let newest = options.last().map(|(id, _)| *id).unwrap_or_default();
            (tr!(ai.models.add).to_owned(), newest, String::new(), String::new())
        }
    };
    let (provider, [model_id, name]) =
        (RwSignal::new(provider), [model_id, name].map(RwSignal::new));
    let submit = move || {
        let (provider_id, model_id) = (provider.get_untracked(), model_id.get_untracked());
        let display_name = filled(name).unwrap_or_else(|| model_id.clone());
        setup.change(async move {
            let Some(id) = id else {
                let new = NewModel {
                    provider_id,
                    model_id,
                    display_name,
                    purpose: None,
                    is_default: None,
                    enabled: None,
                };
                return api::send(CreateModel, new).await;
            };
            let (provider_id, model_id, display_name) =
                (Some(provider_id), Some(model_id), Some(display_name));
            api::send(
                ChangeModel { id },
                ModelChange { provider_id, model_id, display_name, ..ModelChange::default() },
            )
            .await
        })
    };
    view! {
        <FormDialog title submit on_close>
            <Choice label=tr!(ai.models.provider) options value=provider />
            <Field label=tr!(ai.models.id) hint=tr!(ai.models.id_hint) value=model_id />
            <Field label=tr!(ai.models.name) optional=true value=name />
        </FormDialog>
    }
    .into_any()
}
