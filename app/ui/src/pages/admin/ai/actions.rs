//! The actions that the editor offers, and their prompts.

use icondata_lu as lu;
use knotwork_model::ai::{ActionChange, ActionKind, AiAction, ApplyMode, NewAction};
use knotwork_model::endpoints::{ChangeAiAction, CreateAiAction};
use leptos::prelude::*;

use super::{Page, Setup, Task};
use crate::api;
use crate::components::{Field, MenuItem, Remote, TextArea};
use crate::editor::action_name;
use crate::pages::Section;
use crate::pages::admin::parts::*;
use crate::pages::admin::whole_number;
use crate::workspace::Workspace;

pub fn list(now: &Setup, page: Page) -> AnyView {
    let rows = now.actions.iter().map(|action| row(action.clone(), now, page)).collect_view();
    view! {
        <Section title=tr!(ai.actions.title) hint=tr!(ai.actions.hint)>
            <ul class="list">{rows}</ul>
            <AddButton label=tr!(ai.actions.add) on_use=page.opener(Task::Action(None)) />
        </Section>
    }
    .into_any()
}

fn row(action: AiAction, now: &Setup, page: Page) -> AnyView {
    let (workspace, id, name) = (Workspace::get(), action.id, action_name(&action.name));
    let on_change = move |is_on| {
        let change = ActionChange { enabled: Some(is_on), ..ActionChange::default() };
        workspace.perform(page.setup.change(api::send(ChangeAiAction { id }, change)));
    };
    let mut items = vec![MenuItem::new(
        lu::LuPencil,
        tr!(access.edit),
        page.opener(Task::Action(Some(action.clone()))),
    )];
    if !action.builtin {
        let delete = page.opener(Task::DeleteAction(action.clone()));
        items.push(MenuItem::new(lu::LuTrash2, tr!(app.organize.delete), delete).dangerous());
    }
    let model = now.models.iter().find(|model| Some(model.id) == action.model_id);
    let model = model.map_or(tr!(ai.actions.default_model), |model| &model.display_name).to_owned();
    view! {
        <li class="list-row">
            <span class="grow wraps">
                {name.clone()}
                {badge(action.builtin, tr!(ai.actions.builtin))}
                <small>{mode_name(action.apply_mode)} " · " {model}</small>
            </span>
            <RowSwitch name is_on=action.enabled on_change />
            <RowMenu items />
        </li>
    }
    .into_any()
}

pub fn editor(action: Option<AiAction>, setup: Remote<Setup>, on_close: Callback<()>) -> AnyView {
    let old = action.as_ref();
    let (id, is_instruct) =
        (old.map(|old| old.id), old.is_some_and(|old| old.kind == ActionKind::Instruct));
    let title = old.map_or(tr!(ai.actions.add).to_owned(), |old| action_name(&old.name));
    let mode = RwSignal::new(old.map_or(ApplyMode::Preview, |old| old.apply_mode));
    let model = RwSignal::new(old.and_then(|old| old.model_id));
    let [name, system, template, order] = match action {
        Some(old) => [old.name, old.system_prompt, old.user_template, old.sort_order.to_string()],
        None => ["", "", "{{text}}", ""].map(str::to_owned),
    }
    .map(RwSignal::new);
    let submit = move || {
        setup.change(async move {
            let [name, system_prompt, user_template] =
                [name, system, template].map(|field| field.get_untracked());
            let (apply_mode, model_id, sort_order) =
                (mode.get_untracked(), Some(model.get_untracked()), whole_number(order)?);
            let Some(id) = id else {
                let new = NewAction {
                    name,
                    system_prompt,
                    user_template,
                    apply_mode,
                    model_id,
                    sort_order,
                    enabled: None,
                };
                return api::send(CreateAiAction, new).await;
            };
            let [name, system_prompt, user_template] =
                [name, system_prompt, user_template].map(Some);
            let apply_mode = Some(apply_mode);
            let change = ActionChange {
                name,
                system_prompt,
                user_template,
                apply_mode,
                model_id,
                sort_order,
                enabled: None,
            };
            api::send(ChangeAiAction { id }, change).await
        })
    };
    let models = setup
        .get()
        .unwrap_or_default()
        .models
        .into_iter()
        .map(|model| (Some(model.id), model.display_name));
    let models: Vec<_> =
        options([(None, tr!(ai.actions.default_model))]).into_iter().chain(models).collect();
    let modes =
        options([ApplyMode::Preview, ApplyMode::Direct].map(|mode| (mode, mode_name(mode))));
    let hint = tr!(ai.actions.template_hint, text = "{{text}}");
    view! {
        <FormDialog title submit on_close>
            <Field label=tr!(app.name) value=name />
            <TextArea label=tr!(ai.actions.system) value=system />
            <div class="field">
                <TextArea label=tr!(ai.actions.template) value=template />
                <small>{hint}</small>
            </div>
            {(!is_instruct).then(|| view! { <Choice label=tr!(ai.actions.result) options=modes value=mode /> })}
            <Choice label=tr!(ai.actions.model) options=models value=model />
            <Field label=tr!(access.order) hint=tr!(access.order_hint) kind="number" optional=true value=order />
        </FormDialog>
    }
    .into_any()
}

fn mode_name(mode: ApplyMode) -> &'static str {
    match mode {
        ApplyMode::Direct => tr!(ai.actions.direct),
        ApplyMode::Preview => tr!(ai.actions.preview),
    }
}
