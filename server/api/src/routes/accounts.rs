//! Signing in and out, and a person's own account.

use std::time::Duration;

use axum::http::header::SET_COOKIE;
use axum::response::{IntoResponse, Response};
use knotwork_core::accounts::sessions::{self, SignIn};
use knotwork_core::accounts::{invites, profile, registration};
use knotwork_core::site;
use knotwork_model::accounts::{Health, User};
use knotwork_model::endpoint::Endpoint;
use knotwork_model::endpoints::*;

use crate::request::Call;
use crate::router::{Routes, reply};
use crate::{Api, session};

pub(super) fn add(routes: &mut Routes) {
    handle!(routes, |c| {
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
        Ok(with_cookie(&c.api, &session.token, session.lifetime, reply::<ChangePassword>(())))
    });
    routes.add(|c: Call<LogOut>| async move {
        if let Some(token) = session::token(c.request.headers()) {
            sessions::log_out(&c.core, &token).await?;
        }
        Ok(with_cookie(&c.api, "", Duration::ZERO, reply::<LogOut>(())))
    });
}

fn welcome<E: Endpoint<Response = User>>(api: &Api, session: SignIn) -> Response {
    with_cookie(api, &session.token, session.lifetime, reply::<E>(session.user))
}

fn with_cookie(api: &Api, token: &str, lifetime: Duration, response: Response) -> Response {
    ([(SET_COOKIE, api.session_cookie(token, lifetime))], response).into_response()
}
