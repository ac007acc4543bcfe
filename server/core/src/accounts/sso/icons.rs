//! The images that admins upload for sign-in buttons.

use knotwork_model::accounts::sso::{MAX_ICON_BYTES, Provider};
use knotwork_model::error::Code;
use knotwork_model::id::ProviderId;

use super::service::Service;
use crate::error::ensure;
use crate::{Admin, Core, Result};

pub struct Icon {
    pub image: Vec<u8>,
    pub mime_type: &'static str,
    pub version: u32,
}

pub async fn get(core: &Core, id: ProviderId) -> Result<Icon> {
    let icon = sql!(
        "SELECT icon, icon_version FROM sign_in_providers WHERE id = $1 AND icon IS NOT NULL",
        id
    );
    let (image, version): (Vec<u8>, _) =
        icon.optional(&mut core.db.reader()).await?.ok_or(Code::NotFound)?;
    Ok(Icon { mime_type: mime_type(&image)?, image, version })
}

pub async fn put(core: &Core, _: &Admin, id: ProviderId, image: Vec<u8>) -> Result<Provider> {
    ensure(image.len() <= MAX_ICON_BYTES, Code::FileTooLarge.over(MAX_ICON_BYTES as i64))?;
    mime_type(&image)?;
    let update = sql!(
        "UPDATE sign_in_providers SET icon = $2, icon_kind = 'upload', icon_version = icon_version + 1
         WHERE id = $1 RETURNING *",
        id,
        image,
    );
    let service: Service = update.optional(&mut core.db.writer()).await?.ok_or(Code::NotFound)?;
    Ok(service.describe(core))
}

fn mime_type(image: &[u8]) -> Result<&'static str> {
    let found = infer::get(image).map(|kind| kind.mime_type());
    let allowed = found.filter(|found| matches!(*found, "image/png" | "image/jpeg" | "image/webp"));
    Ok(allowed
        .ok_or(Code::UnsupportedMediaType.because("An icon is a PNG, JPEG or WebP image."))?)
}
