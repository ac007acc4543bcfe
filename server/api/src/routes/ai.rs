//! AI actions and their providers.

use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures::StreamExt;
use knotwork_core::ai::{actions, models, providers, run};
use knotwork_model::endpoints::*;

use crate::request::Call;
use crate::router::Routes;

pub(super) fn add(routes: &mut Routes) {
    handle!(routes, |c| {
        ListOfferedActions => actions::offered(&c.core, &c.actor).await,
        ListAiProviders => providers::list(&c.core, &c.actor).await,
        CreateAiProvider => providers::create(&c.core, &c.actor, c.body).await,
        ChangeAiProvider => providers::change(&c.core, &c.actor, c.path.id, c.body).await,
        DeleteAiProvider => providers::delete(&c.core, &c.actor, c.path.id).await,
        TestAiProvider => providers::test(&c.core, &c.actor, c.path.id).await,
        ListModels => models::list(&c.core, &c.actor).await,
        CreateModel => models::create(&c.core, &c.actor, c.body).await,
        ChangeModel => models::change(&c.core, &c.actor, c.path.id, c.body).await,
        DeleteModel => models::delete(&c.core, &c.actor, c.path.id).await,
        ListAiActions => actions::list(&c.core, &c.actor).await,
        CreateAiAction => actions::create(&c.core, &c.actor, c.body).await,
        ChangeAiAction => actions::change(&c.core, &c.actor, c.path.id, c.body).await,
        DeleteAiAction => actions::delete(&c.core, &c.actor, c.path.id).await,
    });
    routes.add(|c: Call<RunAction>| async move {
        let answer = run::run(&c.core, &c.actor, c.body).await?;
        let events = answer.map(|event| Event::default().event(event.name()).json_data(event));
        let unbuffered = [("x-accel-buffering", "no")];
        Ok((unbuffered, Sse::new(events).keep_alive(KeepAlive::default())).into_response())
    });
}
