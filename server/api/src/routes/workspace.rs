//! Folders, groups, and the stream of changes.

use axum::http::header::ACCEPT_LANGUAGE;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures::{StreamExt, stream};
use knotwork_core::groups::{self, members, roles};
use knotwork_core::{events, folders, storage};
use knotwork_model::endpoints::*;

use crate::request::Call;
use crate::router::Routes;

pub(super) fn add(routes: &mut Routes) {
    handle!(routes, |c| {
        ListFolders => folders::list(&c.core, &c.actor).await,
        CreateFolder => folders::create::folder(&c.core, &c.actor, c.body).await,
        ChangeFolder => folders::change::folder(&c.core, &c.actor, c.path.id, c.body).await,
        DeleteFolder => folders::delete::delete(&c.core, &c.actor, c.path.id, c.body).await,
        ListTrashedFolders => folders::restore::list(&c.core, &c.actor).await,
        RestoreFolder => folders::restore::restore(&c.core, &c.actor, c.path.id).await,
        PurgeFolder => folders::restore::purge(&c.core, &c.actor, c.path.id).await,
        ListGroups => groups::list(&c.core, &c.actor).await,
        CreateGroup => groups::create(&c.core, &c.actor, c.body).await,
        GetGroup => groups::get(&c.core, &c.actor, c.path.id).await,
        ChangeGroup => groups::change(&c.core, &c.actor, c.path.id, c.body).await,
        DeleteGroup => {
            let headers = c.request.into_parts().0.headers;
            let language = headers.get(ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok());
            groups::delete::delete(&c.core, &c.actor, c.path.id, c.body, language.unwrap_or_default()).await
        },
        ListRoles => roles::list(&c.core, &c.actor, c.path.id).await,
        CreateRole => roles::create(&c.core, &c.actor, c.path.id, c.body).await,
        ChangeRole => roles::change(&c.core, &c.actor, c.path.id, c.path.role_id, c.body).await,
        DeleteRole => roles::delete(&c.core, &c.actor, c.path.id, c.path.role_id).await,
        ListMembers => members::list(&c.core, &c.actor, c.path.id).await,
        AddMember => members::add(&c.core, &c.actor, c.path.id, c.body).await,
        ChangeMember => members::change(&c.core, &c.actor, c.path.id, c.path.user_id, c.body).await,
        RemoveMember => members::remove(&c.core, &c.actor, c.path.id, c.path.user_id).await,
        GetUsage => storage::own_usage(&c.core, &c.actor).await,
        GetGroupUsage => storage::group_usage(&c.core, &c.actor, c.path.id).await,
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
