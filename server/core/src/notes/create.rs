//! Creating a note.

use knotwork_markdown as markdown;
use knotwork_model::endpoint::Segment;
use knotwork_model::error::{Code, Refusal};
use knotwork_model::id::{EditId, FolderId, GroupId, NoteId, SpaceId};
use knotwork_model::limits::MAX_WRITE;
use knotwork_model::notes::{NewNote, Note};
use knotwork_model::{slug, text};

use super::{access, links, rename};
use crate::db::Conn;
use crate::error::ensure;
use crate::live::{self, Writer};
use crate::rates::Budget;
use crate::{Actor, Core, Result, folders, spaces};

pub async fn create(core: &Core, actor: &Actor, new: NewNote) -> Result<Note> {
    let title = new.title.as_deref().map(text::title).transpose()?;
    let id = new.id.unwrap_or_else(|| core.new_id());
    ensure(id != NoteId::default(), Code::InvalidBody.because("id cannot be the nil UUID."))?;
    let request = PlaceRequest::new(new.group_id.as_deref(), new.folder_id.as_deref());
    request.check(&mut core.db.reader(), actor, Code::Forbidden).await?;

    let mut writer = Writer::blank(core, id).await?;
    let content = match new.content {
        Some(content) => Some(checked_content(core, actor, content).await?),
        None => None,
    };
    writer.stage(actor.id(), content.as_deref().unwrap_or_default()).await?;

    let mut tx = core.db.begin().await?;
    let place = request.lock(&mut tx, actor, Code::Forbidden).await?;
    let rebound = insert(core, &mut tx, id, place, title.as_deref()).await?;
    if let Some(content) = content {
        let history = sql!(
            "INSERT INTO edits (id, note_id, op, author_id, text_before, text_after, created_at)
             VALUES ($1, $2, 'replace_all', $3, '', $4, $5)",
            core.new_id::<EditId>(),
            id,
            actor.id(),
            content,
            core.now(),
        );
        history.run(&mut tx).await?;
    }
    writer.commit(tx).await?;
    announce(core, actor, id, &rebound).await
}

/// Where a request asks for a note to go.
#[derive(Clone, Copy)]
pub(crate) struct PlaceRequest {
    group: Option<GroupId>,
    folder: Option<FolderId>,
}

/// Where the actor may put a note.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub space: SpaceId,
    pub folder: Option<FolderId>,
}

impl PlaceRequest {
    pub fn new(group: Option<&str>, folder: Option<&str>) -> Self {
        Self { group: group.map(GroupId::from_segment), folder: folder.map(FolderId::from_segment) }
    }

    pub fn space(self, actor: &Actor) -> SpaceId {
        self.group.map_or(actor.space(), SpaceId::from)
    }

    /// `cannot_create` answers a member whose role does not create notes.
    pub async fn check(self, conn: &mut Conn, actor: &Actor, cannot_create: Code) -> Result<Place> {
        let folder = match self.folder {
            Some(id) => Some(folders::visible(conn, actor, id).await?),
            None => None,
        };
        if let Some(folder) = &folder {
            let is_in_place = folder.space.group_id() == self.group
                && (self.group.is_some() || folder.permissions.create_note);
            ensure(is_in_place, Code::FolderCrossSpace)?;
        }
        ensure(spaces::rights_at(conn, actor, self.group).await?.create, cannot_create)?;
        ensure(folder.is_none_or(|folder| folder.permissions.create_note), Code::Forbidden)?;
        Ok(Place { space: self.space(actor), folder: self.folder })
    }

    pub async fn lock(self, tx: &mut Conn, actor: &Actor, cannot_create: Code) -> Result<Place> {
        spaces::lock(tx, self.space(actor)).await?;
        self.check(tx, actor, cannot_create).await
    }
}

/// Inserts an empty note into a locked space. Returns the notes whose links now lead to it.
pub(crate) async fn insert(
    core: &Core,
    tx: &mut Conn,
    id: NoteId,
    place: Place,
    title: Option<&str>,
) -> Result<Vec<NoteId>> {
    let slug = match title {
        Some(title) => {
            rename::free_slug(core, tx, place.space, id, &slug::from_title(title)).await?
        }
        None => rename::random_slug(core),
    };
    let title = title.unwrap_or(text::UNTITLED);
    let note = sql!(
        "INSERT INTO notes (id, space_id, folder_id, title, link_key, search_key, slug, created_at,
             updated_at, touched_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8, $8)",
        id,
        place.space,
        place.folder,
        title,
        markdown::link_key(title),
        text::search_key(title),
        slug,
        core.now(),
    );
    note.run(tx).await?;
    sql!("INSERT INTO documents (note_id) VALUES ($1)", id).run(tx).await?;
    links::bind_to(tx, id).await
}

/// Tells open tabs about a committed change to a note, and returns the note as it is now.
pub(crate) async fn announce(
    core: &Core,
    actor: &Actor,
    id: NoteId,
    rebound: &[NoteId],
) -> Result<Note> {
    core.publish_note(id).await?;
    live::announce_links(core, rebound).await;
    Ok(access::readable(&mut core.db.reader(), actor, id).await?.note)
}

async fn checked_content(core: &Core, actor: &Actor, content: String) -> Result<String> {
    let too_long =
        Code::InvalidBody.because(format!("content can be {MAX_WRITE} UTF-16 units at most."));
    ensure(content.encode_utf16().count() <= MAX_WRITE, too_long)?;
    core.spend(Budget::Edit, actor.id())?;
    let content = markdown::normalize(&content).into_owned();
    let check = move |content: String| markdown::check_addition(&content).map(|()| content);
    Ok(core.compute(content.len(), move || check(content)).await?.map_err(refuse)?)
}

fn refuse(reason: markdown::Refusal) -> Refusal {
    let code = match reason {
        markdown::Refusal::UnsupportedBlock(_) => Code::UnsupportedBlock,
        markdown::Refusal::UnsupportedColor(_) => Code::UnsupportedColor,
        markdown::Refusal::UnsupportedColumns => Code::UnsupportedColumns,
        markdown::Refusal::UnsupportedSize => Code::UnsupportedSize,
        markdown::Refusal::EmptyContent => Code::EmptyContent,
        markdown::Refusal::TooManyBlocks => Code::TooManyBlocks,
    };
    code.because(reason.to_string())
}
