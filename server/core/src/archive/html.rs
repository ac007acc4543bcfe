//! A note as one web page that needs no other file.

use std::cell::Cell;
use std::collections::HashMap;

use base64::prelude::*;
use futures::TryStreamExt;
use knotwork_markdown::{self as markdown, WikilinkTarget};
use knotwork_model::id::NoteId;

use crate::diagrams::Pictures;
use crate::notes::{access, links};
use crate::rates::Budget;
use crate::{Actor, Core, Result, attachments, live};

/// Past this, images stay on the site, like every other attachment.
const IMAGE_BYTES: i64 = 32 << 20;

/// Returns the note's title and its text as HTML.
pub async fn render(core: &Core, actor: &Actor, id: NoteId) -> Result<(String, String)> {
    let title = access::readable(&mut core.db.reader(), actor, id).await?.note.title;
    core.spend(Budget::ContentRead, actor.id())?;
    let text = live::text(core, id).await?;
    let mut page = Standalone {
        origin: core.origin(),
        targets: HashMap::new(),
        images: HashMap::new(),
        image_bytes_left: (2 * IMAGE_BYTES as usize).into(),
        diagrams: Pictures::draw(core, &text).await?,
    };
    for link in links::list(core, actor, id).await?.links {
        page.targets.insert(
            link.key,
            WikilinkTarget { href: core.origin() + &link.id.path(), title: link.title },
        );
    }
    let mut bytes = 0;
    for file in attachments::of_note(&mut core.db.reader(), id).await? {
        let is_shown = file.mime_type.starts_with("image/") && text.contains(&file.id.to_string());
        if is_shown && bytes + file.bytes <= IMAGE_BYTES {
            bytes += file.bytes;
            let content =
                attachments::open(core, &file).await?.try_collect::<Vec<_>>().await?.concat();
            let address =
                format!("data:{};base64,{}", file.mime_type, BASE64_STANDARD.encode(content));
            page.images.insert(file.id.to_string(), address);
        }
    }
    Ok((
        title,
        core.compute(text.len() + bytes as usize, move || markdown::render(&text, &page)).await?,
    ))
}

struct Standalone {
    origin: String,
    targets: HashMap<String, WikilinkTarget>,
    images: HashMap<String, String>,
    /// A short note can show one large image many times.
    image_bytes_left: Cell<usize>,
    diagrams: Pictures,
}

impl markdown::Resolver for Standalone {
    fn wikilink(&self, title: &str) -> Option<WikilinkTarget> {
        self.targets.get(&markdown::link_key(title)).cloned()
    }

    fn upload_url(&self, id: &str) -> String {
        let fits = |image: &&String| {
            self.image_bytes_left
                .get()
                .checked_sub(image.len())
                .map(|left| self.image_bytes_left.set(left))
                .is_some()
        };
        self.images
            .get(id)
            .filter(fits)
            .cloned()
            .unwrap_or_else(|| format!("{}/api/uploads/{id}", self.origin))
    }

    fn maths(&self, tex: &str, display: bool) -> Option<String> {
        markdown::mathml(tex, display)
    }

    fn diagram(&self, source: &str) -> Option<String> {
        self.diagrams.take(source)
    }
}
