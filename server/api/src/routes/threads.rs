//! Threads, requests and reminders.

use knotwork_core::folders;
use knotwork_core::reminders::{self, Target};
use knotwork_core::threads::{self, requests, statuses};
use knotwork_model::endpoints::*;

use crate::router::Routes;

pub(super) fn add(routes: &mut Routes) {
    handle!(routes, |c| {
        CreateThread => folders::create::thread(&c.core, &c.actor, c.body).await,
        OpenInbox => threads::inbox(&c.core, &c.actor).await,
        ChangeThread => folders::change::thread(&c.core, &c.actor, c.path.id, c.body).await,
        GetTimeline => threads::timeline(&c.core, &c.actor, c.path.id, c.query).await,
        PostToThread => requests::post(&c.core, &c.actor, c.path.id, c.body).await,
        GetStatuses => statuses::get(&c.core, &c.actor, c.query).await,
        SetStatuses => statuses::set(&c.core, &c.actor, c.query, c.body).await,
        AnswerRequest => requests::answer(&c.core, &c.actor, c.path.id, c.body).await,
        CancelRequest => requests::cancel(&c.core, &c.actor, c.path.id).await,
        ListReminders => reminders::list(&c.core, &c.actor, None).await,
        SetReminder => reminders::set(&c.core, &c.actor, Target::of(&c.core, &c.actor, c.path.id).await?, c.body, true).await,
        RemoveReminder => reminders::remove(&c.core, &c.actor, Target::of(&c.core, &c.actor, c.path.id).await?).await,
        SnoozeReminder => reminders::snooze(&c.core, &c.actor, Target::of(&c.core, &c.actor, c.path.id).await?, c.body).await,
        DismissReminder => reminders::dismiss(&c.core, &c.actor, Target::of(&c.core, &c.actor, c.path.id).await?).await,
    });
}
