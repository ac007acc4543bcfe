//! Site administration.

use knotwork_core::accounts::invites;
use knotwork_core::site::{self, limits};
use knotwork_core::storage::{plans, spaces};
use knotwork_core::{trash, versions};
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
        ListUsers => spaces::users(&c.core, &c.actor).await,
        SetUserPlan => spaces::set_user_plan(&c.core, &c.actor, c.path.id, c.body).await,
        ListAllGroups => spaces::groups(&c.core, &c.actor).await,
        SetGroupPlan => spaces::set_group_plan(&c.core, &c.actor, c.path.id, c.body).await,
        ListPlans => plans::list(&c.core, &c.actor).await,
        CreatePlan => plans::create(&c.core, &c.actor, c.body).await,
        ChangeDefaultPlans => plans::change_defaults(&c.core, &c.actor, c.body).await,
        ChangePlan => plans::change(&c.core, &c.actor, c.path.id, c.body).await,
        DeletePlan => plans::delete(&c.core, &c.actor, c.path.id).await,
        GetVersionSettings => versions::settings::get(&c.core, &c.actor).await,
        ChangeVersionSettings => versions::settings::change(&c.core, &c.actor, c.body).await,
        GetTrashSettings => trash::settings::get(&c.core, &c.actor).await,
        ChangeTrashSettings => trash::settings::change(&c.core, &c.actor, c.body).await,
    });
}
