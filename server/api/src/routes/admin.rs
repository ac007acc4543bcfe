//! Site administration.

use knotwork_core::accounts::invites;
use knotwork_core::site::{self, limits};
use knotwork_model::endpoints::*;

use crate::router::Routes;

pub(super) fn add(routes: &mut Routes) {
    handle!(routes, |c| {
        ListInvites => invites::list(&c.core, &c.actor).await,
        CreateInvite => invites::create(&c.core, &c.actor, c.body).await,
        RevokeInvite => invites::revoke(&c.core, &c.actor, c.path.id).await,
        GetAuthSettings => site::auth_settings(&c.core, &c.actor).await,
        ChangeAuthSettings => site::change_auth_settings(&c.core, &c.actor, c.body).await,
        GetLimits => limits::get(&c.core, &c.actor).await,
        ChangeLimits => limits::change(&c.core, &c.actor, c.body).await,
    });
}
