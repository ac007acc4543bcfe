//! What a signed-out reader gets of a public note.

use std::collections::HashMap;

use base64::prelude::*;
use knotwork_markdown::{self as markdown, WikilinkTarget};
use knotwork_model::endpoint::{Endpoint, encode_segment};
use knotwork_model::endpoints::{GetNamedPublicNote, GetPublicNote};
use knotwork_model::error::Code;
use knotwork_model::id::{NoteId, UploadId};
use knotwork_model::public::{Heading, Page, PageWidth, PublicNote, PublicTarget};
use knotwork_model::text;
use knotwork_sync::NoteDoc;

use crate::attachments::{self, Attachment};
use crate::diagrams::Pictures;
use crate::error::ensure;
use crate::rates::Budget;
use crate::{Core, Result, live};

pub enum Address {
    Token(String),
    Named { handle: String, slug: String },
}

struct Published {
    id: NoteId,
    title: String,
    public_width: PageWidth,
}

from_row!(Published { id, title, public_width });

pub async fn note(core: &Core, reader: &str, address: &Address) -> Result<PublicNote> {
    let Published { id, title, public_width: width } =
        find(core, reader, address, Budget::PublicHit).await?;
    let text = live::text(core, id).await?;
    let ydoc = core.compute(text.len(), move || fresh_ydoc(&markdown::public_text(&text))).await?;
    let mut links: Vec<_> =
        targets(core, id).await?.into_values().filter(|target| target.id != id).collect();
    links.sort_by_key(|target| target.id);
    links.dedup();
    Ok(PublicNote { title, ydoc, links, width })
}

pub async fn render(core: &Core, reader: &str, address: &Address) -> Result<Page> {
    let Published { id, title, public_width: width } =
        find(core, reader, address, Budget::PublicHit).await?;
    let text = live::text(core, id).await?;
    let resolver = PublicResolver {
        api_path: match address {
            Address::Token(token) => GetPublicNote { token: token.clone() }.path(),
            Address::Named { handle, slug } => {
                GetNamedPublicNote { handle: handle.clone(), slug: slug.clone() }.path()
            }
        },
        targets: targets(core, id).await?,
        diagrams: Pictures::draw(core, &text).await?,
    };
    core.compute(text.len(), move || {
        let (html, headings) = markdown::render_with_headings(&text, &resolver);
        let entry = |markdown::Heading { level, text, anchor }| Heading { level, text, anchor };
        let contents =
            headings.into_iter().filter(|heading| heading.level <= 3).map(entry).collect();
        Page { title, summary: markdown::summary(&text, 200), width, contents, html }
    })
    .await
}

/// A public link opens the attachments of its own note only.
pub async fn attachment(
    core: &Core,
    reader: &str,
    address: &Address,
    id: UploadId,
) -> Result<Attachment> {
    let note = find(core, reader, address, Budget::PublicUpload).await?;
    let attachment = attachments::find(core, id).await?;
    ensure(attachment.note_id == note.id, Code::NotFound).map(|()| attachment)
}

/// A document with this text and no history, in base64.
pub(crate) fn fresh_ydoc(text: &str) -> String {
    let mut doc = NoteDoc::new(0);
    doc.splice([(0..0, text)]);
    BASE64_STANDARD.encode(doc.encode())
}

async fn find(core: &Core, reader: &str, address: &Address, budget: Budget) -> Result<Published> {
    let select = "SELECT id, title, public_width FROM notes WHERE trashed_at IS NULL";
    let query = match address {
        Address::Token(token) => sql!("{select} AND public_token = $1", token),
        Address::Named { handle, slug } => sql!(
            "{select} AND public_token IS NOT NULL AND public_slug = $2
             AND space_id = (SELECT id FROM users WHERE handle = $1)",
            handle.to_ascii_lowercase(),
            text::name_key(slug),
        ),
    };
    match query.optional::<Published>(&mut core.db.reader()).await? {
        Some(note) => core.spend(budget, format!("{reader} {}", note.id)).map(|()| note),
        None => core.spend(Budget::PublicMiss, reader).and(Err(Code::NotFound.into())),
    }
}

/// By link key. A note that is public by its secret token alone is never named.
async fn targets(core: &Core, id: NoteId) -> Result<HashMap<String, PublicTarget>> {
    let targets = sql!(
        "SELECT l.link_key, n.id, n.title, n.public_slug, owner.handle FROM links l
         JOIN notes n ON n.id = l.target_id JOIN users owner ON owner.id = n.space_id
         WHERE l.note_id = $1 AND l.in_text = 1 AND n.trashed_at IS NULL
             AND n.public_token IS NOT NULL AND n.public_slug IS NOT NULL",
        id,
    );
    let read = |row: &crate::db::Row| {
        let (handle, slug): (String, String) = (row.get("handle")?, row.get("public_slug")?);
        let path = format!("/p/{handle}/{}", encode_segment(&slug));
        Ok((
            row.get("link_key")?,
            PublicTarget { id: row.get("id")?, title: row.get("title")?, path },
        ))
    };
    targets.rows(&mut core.db.reader()).await?.iter().map(read).collect()
}

struct PublicResolver {
    api_path: String,
    targets: HashMap<String, PublicTarget>,
    diagrams: Pictures,
}

impl markdown::Resolver for PublicResolver {
    fn wikilink(&self, title: &str) -> Option<WikilinkTarget> {
        let target = self.targets.get(&markdown::link_key(title))?;
        Some(WikilinkTarget { href: target.path.clone(), title: target.title.clone() })
    }

    fn upload_url(&self, id: &str) -> String {
        format!("{}/uploads/{id}", self.api_path)
    }

    fn maths(&self, tex: &str, display: bool) -> Option<String> {
        markdown::mathml(tex, display)
    }

    fn diagram(&self, source: &str) -> Option<String> {
        self.diagrams.take(source)
    }
}
