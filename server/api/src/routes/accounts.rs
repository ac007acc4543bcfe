//! Signing in and out, and a person's own account.

mod sso;

use std::time::Duration;

use axum::response::Response;
use knotwork_core::accounts::sessions::{self, SignIn};
use knotwork_core::accounts::{invites, profile, registration, resets};
use knotwork_core::site;
use knotwork_model::accounts::{Health, User};
use knotwork_model::endpoint::Endpoint;
use knotwork_model::endpoints::*;

use crate::request::Call;
use crate::router::{Routes, reply};
use crate::{Api, session};

pub(super) fn add(routes: &mut Routes) {
    sso::add(routes);
    handle!(routes, |c| {
        InspectReset => resets::inspect(&c.core, &c.address, &c.body.token).await,
        GetConfig => site::config(&c.core).await,
        InspectInvite => invites::inspect(&c.core, &c.address, &c.body.token).await,
        GetMe => Ok(c.actor.user),
        ChangeProfile => profile::change(&c.core, &c.actor, c.body).await,
        SuggestUsers => profile::suggest(&c.core, &c.actor, &c.query.q).await,
    });
    routes.add(|_: Call<GetHealth>| async { Ok(reply::<GetHealth>(Health { ok: true })) });
    routes.add(|c: Call<SetUp>| async move {
        Ok(welcome::<SetUp>(&c.api, registration::set_up(&c.core, &c.address, c.body).await?))
    });
    routes.add(|c: Call<LogIn>| async move {
        Ok(welcome::<LogIn>(&c.api, sessions::log_in(&c.core, &c.address, c.body).await?))
    });
    routes.add(|c: Call<Register>| async move {
        Ok(welcome::<Register>(&c.api, registration::register(&c.core, &c.address, c.body).await?))
    });
    routes.add(|c: Call<AcceptInvite>| async move {
        Ok(welcome::<AcceptInvite>(&c.api, invites::accept(&c.core, &c.address, c.body).await?))
    });
    routes.add(|c: Call<ChangePassword>| async move {
        let session = sessions::change_password(&c.core, &c.actor, &c.address, c.body).await?;
        Ok(c.api.with_session(&session, reply::<ChangePassword>(())))
    });
    routes.add(|c: Call<SetPassword>| async move {
        let session = sessions::set_password(&c.core, &c.actor, c.body).await?;
        Ok(c.api.with_session(&session, reply::<SetPassword>(())))
    });
    routes.add(|c: Call<ResetPassword>| async move {
        Ok(welcome::<ResetPassword>(&c.api, resets::reset(&c.core, &c.address, c.body).await?))
    });
    routes.add(|c: Call<LogOut>| async move {
        if let Some(token) = session::token(c.request.headers()) {
            sessions::log_out(&c.core, &token).await?;
        }
        let mut response = reply::<LogOut>(());
        c.api.set_cookie(&mut response, session::NAME, "", Duration::ZERO);
        Ok(response)
    });
}

fn welcome<E: Endpoint<Response = User>>(api: &Api, session: SignIn) -> Response {
    api.with_session(&session, reply::<E>(session.user.clone()))
}
