//! Public links, and what they open.

use axum::extract::Request;
use axum::response::Response;
use knotwork_core::public::link;
use knotwork_core::public::page::{self, Address};
use knotwork_core::{Core, Result};
use knotwork_model::endpoints::*;
use knotwork_model::id::UploadId;

use crate::files;
use crate::request::Call;
use crate::router::Routes;

pub(super) fn add(routes: &mut Routes) {
    handle!(routes, |c| {
        GetPublicLink => link::get(&c.core, &c.actor, c.path.id).await,
        RenewPublicLink => link::renew(&c.core, &c.actor, c.path.id).await,
        DeletePublicLink => link::delete(&c.core, &c.actor, c.path.id).await,
        SetPublicSlug => link::set_slug(&c.core, &c.actor, c.path.id, Some(c.body.slug)).await,
        DeletePublicSlug => link::set_slug(&c.core, &c.actor, c.path.id, None).await.map(drop),
        SetPublicWidth => link::set_width(&c.core, &c.actor, c.path.id, c.body).await,
        GetPublicNote => page::note(&c.core, &c.address, &Address::Token(c.path.token)).await,
        GetNamedPublicNote => {
            let GetNamedPublicNote { handle, slug } = c.path;
            page::note(&c.core, &c.address, &Address::Named { handle, slug }).await
        },
    });
    routes.add(|c: Call<GetPublicUpload>| {
        send_upload(c.core, c.address, Address::Token(c.path.token), c.path.upload_id, c.request)
    });
    routes.add(|c: Call<GetNamedPublicUpload>| {
        let GetNamedPublicUpload { handle, slug, upload_id } = c.path;
        send_upload(c.core, c.address, Address::Named { handle, slug }, upload_id, c.request)
    });
}

async fn send_upload(
    core: Core,
    reader: String,
    note: Address,
    id: UploadId,
    request: Request,
) -> Result<Response> {
    let attachment = page::attachment(&core, &reader, &note, id).await?;
    files::send(&core, attachment, &request.into_parts().0.headers).await
}
