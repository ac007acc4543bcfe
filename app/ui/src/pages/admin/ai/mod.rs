//! Setting up AI actions.

mod actions;
mod models;
mod providers;

use knotwork_model::ai::{AiAction, AiProvider, Model};
use knotwork_model::endpoints::*;
use leptos::prelude::*;

use crate::api;
use crate::components::{Confirm, Remote};

/// Loaded together, since a change to one can reach the others.
#[derive(Clone, Default, PartialEq)]
struct Setup {
    providers: Vec<AiProvider>,
    models: Vec<Model>,
    actions: Vec<AiAction>,
}

#[derive(Clone)]
enum Task {
    Provider(Option<AiProvider>),
    Model(Option<Model>),
    Action(Option<AiAction>),
    DeleteProvider(AiProvider),
    DeleteAction(AiAction),
}

#[derive(Clone, Copy)]
struct Page {
    setup: Remote<Setup>,
    open: RwSignal<Option<Task>>,
}

#[component]
pub fn Ai() -> impl IntoView {
    let setup = Remote::new(|| async {
        let (providers, models, actions) = futures::try_join!(
            api::call(ListAiProviders),
            api::call(ListModels),
            api::call(ListAiActions)
        )?;
        Ok(Setup {
            providers: providers.providers,
            models: models.models,
            actions: actions.actions,
        })
    });
    let page = Page { setup, open: RwSignal::new(None) };
    let on_close = Callback::new(move |()| page.open.set(None));
    let dialog = move |task| {
        match task {
        Task::Provider(provider) => providers::editor(provider, setup, on_close),
        Task::Model(model) => models::editor(model, setup, on_close),
        Task::Action(action) => actions::editor(action, setup, on_close),
        Task::DeleteProvider(AiProvider { id, name, .. }) => view! {
            <Confirm title=tr!(manage.delete_named, name) action=tr!(app.organize.delete) submit=move || setup.change(api::call(DeleteAiProvider { id })) on_close>
                <p>{tr!(ai.providers.delete_hint)}</p>
            </Confirm>
        }
        .into_any(),
        Task::DeleteAction(AiAction { id, name, .. }) => view! {
            <Confirm title=tr!(manage.delete_named, name) action=tr!(app.organize.delete) submit=move || setup.change(api::call(DeleteAiAction { id })) on_close>
                <p>{tr!(ai.actions.delete_hint)}</p>
            </Confirm>
        }
        .into_any(),
    }
    };
    view! {
        {setup.view(move |now| (providers::list(&now, page), models::list(&now, page), actions::list(&now, page)))}
        {move || page.open.get().map(|task| untrack(|| dialog(task)))}
    }
}

impl Page {
    fn opener(self, task: Task) -> impl Fn() + Send + Sync + 'static {
        move || self.open.set(Some(task.clone()))
    }
}
