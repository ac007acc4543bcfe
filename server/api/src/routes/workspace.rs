//! Folders, groups, and the stream of changes.

use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures::{StreamExt, stream};
use knotwork_core::{events, folders, groups};
use knotwork_model::endpoints::*;

use crate::request::Call;
use crate::router::Routes;

pub(super) fn add(routes: &mut Routes) {
    handle!(routes, |c| {
        ListFolders => folders::list(&c.core, &c.actor).await,
        ListGroups => groups::list(&c.core, &c.actor).await,
    });
    routes.add(|c: Call<WatchChanges>| async move {
        let changes =
            stream::unfold(events::subscribe(c.core, c.actor).await?, |mut changes| async {
                Some((Event::default().json_data(changes.next().await?), changes))
            });
        // The first bytes tell the browser that the stream is open.
        let events = stream::iter([Ok(Event::default().comment("open"))]).chain(changes);
        let unbuffered = [("x-accel-buffering", "no")];
        Ok((unbuffered, Sse::new(events).keep_alive(KeepAlive::default())).into_response())
    });
}
