//! Site administration.

use axum::extract::multipart::MultipartError;
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::StatusCode;
use axum::http::header::ACCEPT_LANGUAGE;
use knotwork_core::accounts::sso::{icons, policy, providers};
use knotwork_core::accounts::{invites, people, resets};
use knotwork_core::site::limits;
use knotwork_core::storage::{plans, spaces};
use knotwork_core::{Result, trash, versions};
use knotwork_model::accounts::sso::MAX_ICON_BYTES;
use knotwork_model::endpoints::*;
use knotwork_model::error::Code;

use crate::router::Routes;

pub(super) fn add(routes: &mut Routes) {
    handle!(routes, |c| {
        ListInvites => invites::list(&c.core, &c.actor).await,
        CreateInvite => invites::create(&c.core, &c.actor, c.body).await,
        RevokeInvite => invites::revoke(&c.core, &c.actor, c.path.id).await,
        GetAuthSettings => policy::settings(&c.core, &c.actor).await,
        ChangeAuthSettings => policy::change_settings(&c.core, &c.actor, c.body).await,
        ListProviders => providers::list(&c.core, &c.actor).await,
        CreateProvider => providers::create(&c.core, &c.actor, c.body).await,
        ChangeProvider => providers::change(&c.core, &c.actor, c.path.id, c.body).await,
        DeleteProvider => providers::delete(&c.core, &c.actor, c.path.id).await,
        PutProviderIcon => icons::put(&c.core, &c.actor, c.path.id, icon(c.request).await?).await,
        GetProviderImpact => policy::impact(&c.core, &c.actor, c.path.id).await,
        TestProvider => providers::test(&c.core, &c.actor, c.path.id).await,
        Discover => providers::discover(&c.core, &c.actor, c.body).await,
        GetLimits => limits::get(&c.core, &c.actor).await,
        ChangeLimits => limits::change(&c.core, &c.actor, c.body).await,
        ListUsers => spaces::users(&c.core, &c.actor).await,
        DisableUser => people::disable(&c.core, &c.actor, c.path.id).await,
        EnableUser => people::enable(&c.core, &c.actor, c.path.id).await,
        PromoteUser => people::set_admin(&c.core, &c.actor, c.path.id, true).await,
        DemoteUser => people::set_admin(&c.core, &c.actor, c.path.id, false).await,
        CreateReset => resets::create(&c.core, &c.actor, c.path.id, c.body).await,
        CancelReset => resets::cancel(&c.core, &c.actor, c.path.id).await,
        HandOverNotes => people::hand_over(&c.core, &c.actor, c.path.id, c.body, &language(c.request)).await,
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

fn language(request: Request) -> String {
    let header = request.headers().get(ACCEPT_LANGUAGE);
    header.and_then(|value| value.to_str().ok()).unwrap_or_default().to_owned()
}

/// The first file of a multipart body. axum bounds the body at 2 MB.
async fn icon(request: Request) -> Result<Vec<u8>> {
    let missing = || Code::InvalidBody.because("Send the image as a file in a multipart body.");
    let unreadable = |error: MultipartError| match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => Code::FileTooLarge.over(MAX_ICON_BYTES as i64),
        _ => missing(),
    };
    let mut form = Multipart::from_request(request, &()).await.map_err(|_| missing())?;
    while let Some(field) = form.next_field().await.map_err(unreadable)? {
        if field.file_name().is_some() {
            return Ok(field.bytes().await.map_err(unreadable)?.into());
        }
    }
    Err(missing().into())
}
