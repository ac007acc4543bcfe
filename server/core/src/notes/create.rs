//! Creating a note.

use knotwork_markdown as markdown;
use knotwork_model::endpoint::Segment;
use knotwork_model::error::Code;
use knotwork_model::folders::FolderKind;
use knotwork_model::grants::Need;
use knotwork_model::id::{FolderId, GroupId, NoteId, SpaceId};
use knotwork_model::limits::MAX_WRITE;
use knotwork_model::notes::{NewNote, Note};
use knotwork_model::{slug, text};

use super::{access, links, rename};
use crate::activity::{self, Deed};
use crate::db::Conn;
use crate::error::ensure;
use crate::live::{self, Writer};
use crate::rates::Budget;
use crate::{Actor, Core, Result, attachments, edits, folders, spaces, threads};

pub async fn create(core: &Core, actor: &Actor, new: NewNote) -> Result<Note> {
    let title = new.title.as_deref().map(text::title).transpose()?;
    let id = new.id.unwrap_or_else(|| core.new_id());
    ensure(id != NoteId::default(), Code::InvalidBody.because("id cannot be the nil UUID."))?;
    let request = PlaceRequest::new(new.group_id.as_deref(), new.folder_id.as_deref());
    request.check(&mut core.db.reader(), actor, Code::Forbidden).await?;
    if new.content.is_some() {
        core.spend(Budget::Edit, actor.id())?;
    }
    Draft::new(core, actor, id, title, new.content).await?.create(core, actor, request).await?;
    made(core, actor, id).await
}

/// Adds a note to the Inbox, which a connection may do without reaching it.
pub async fn capture(
    core: &Core,
    actor: &Actor,
    title: Option<&str>,
    content: String,
) -> Result<()> {
    actor.require(Need::Capture)?;
    let title = title.map(text::title).transpose()?;
    core.spend(Budget::Edit, actor.id())?;
    let draft = Draft::new(core, actor, core.new_id(), title, Some(content)).await?;
    let inbox = threads::inbox_id(core, actor).await?;
    let is_excluded = actor.grant().is_some_and(|grant| grant.exclude.contains(&inbox.into()));
    ensure(
        !is_excluded,
        Code::WriteNotAllowed.because("The Inbox is excluded for this connection."),
    )?;
    draft
        .create(core, actor, PlaceRequest { group: None, folder: Some(inbox), is_inbox: true })
        .await
}

/// A new note whose text is checked and staged, so that its transaction is short.
pub(crate) struct Draft {
    pub id: NoteId,
    title: Option<String>,
    content: Option<String>,
    writer: Writer,
    rebound: Vec<NoteId>,
}

impl Draft {
    pub async fn new(
        core: &Core,
        actor: &Actor,
        id: NoteId,
        title: Option<String>,
        content: Option<String>,
    ) -> Result<Self> {
        let mut writer = Writer::blank(core, id).await?;
        let content = content.as_deref().map(edits::incoming).transpose()?;
        if let Some(content) = &content {
            let too_long = Code::InvalidBody
                .because(format!("content can be {MAX_WRITE} UTF-16 units at most."));
            ensure(content.encode_utf16().count() <= MAX_WRITE, too_long)?;
            edits::check(core, "", content).await?;
            writer.stage(actor, content).await?;
        }
        Ok(Self { id, title, content, writer, rebound: Vec::new() })
    }

    pub async fn create(mut self, core: &Core, actor: &Actor, request: PlaceRequest) -> Result<()> {
        let mut tx = core.db.begin().await?;
        let deed = self.insert(core, &mut tx, actor, request).await?;
        activity::record(core, &mut tx, actor, deed).await?;
        self.commit(core, tx).await
    }

    pub async fn insert(
        &mut self,
        core: &Core,
        tx: &mut Conn,
        actor: &Actor,
        request: PlaceRequest,
    ) -> Result<Deed> {
        let place = request.lock(tx, actor, Code::Forbidden).await?;
        self.rebound = insert(core, tx, actor, self.id, place, self.title.as_deref()).await?;
        let content = self.content.as_deref().unwrap_or_default();
        if !content.is_empty() {
            edits::history::record_creation(core, tx, actor, self.id, content).await?;
            links::bind_within_reach(tx, actor, self.id, content).await?;
            attachments::adopt_held(tx, actor, self.id, place.space, content).await?;
        }
        self.writer.store(tx).await?;
        let (fingerprint, title) = (markdown::fingerprint(content), self.title.clone());
        Ok(Deed::CreatedNote { note: self.id, fingerprint, title })
    }

    pub async fn commit(self, core: &Core, tx: Conn) -> Result<()> {
        self.writer.commit(tx).await?;
        tell(core, self.id, &self.rebound).await
    }
}

/// Where a request asks for a note to go.
#[derive(Clone, Copy)]
pub(crate) struct PlaceRequest {
    group: Option<GroupId>,
    folder: Option<FolderId>,
    is_inbox: bool,
}

/// Where the actor may put a note.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub space: SpaceId,
    pub folder: Option<FolderId>,
    pub is_thread: bool,
}

impl PlaceRequest {
    pub fn new(group: Option<&str>, folder: Option<&str>) -> Self {
        Self::at(group.map(GroupId::from_segment), folder.map(FolderId::from_segment))
    }

    pub fn at(group: Option<GroupId>, folder: Option<FolderId>) -> Self {
        Self { group, folder, is_inbox: false }
    }

    pub fn group(self) -> Option<GroupId> {
        self.group
    }

    pub fn space(self, actor: &Actor) -> SpaceId {
        self.group.map_or(actor.space(), SpaceId::from)
    }

    /// `cannot_create` answers a member whose role does not create notes.
    pub async fn check(self, conn: &mut Conn, actor: &Actor, cannot_create: Code) -> Result<Place> {
        let place = |is_thread| Place { space: self.space(actor), folder: self.folder, is_thread };
        if self.is_inbox {
            return Ok(place(true));
        }
        actor.require(Need::Append)?;
        let Some(id) = self.folder else {
            actor.require(Need::Add)?;
            ensure(spaces::rights_at_top(conn, actor, self.group).await?.create, cannot_create)?;
            return actor.require_writing_in(self.group).map(|()| place(false));
        };
        let folder = folders::visible(conn, actor, id).await?;
        let is_in_place = folder.space.group_id() == self.group
            && (self.group.is_some() || folder.permissions.create_note);
        ensure(is_in_place, Code::FolderCrossSpace)?;
        ensure(spaces::rights_at(conn, actor, self.group).await?.create, cannot_create)?;
        ensure(folder.permissions.create_note, Code::Forbidden)?;
        let is_thread = folder.kind == FolderKind::Thread;
        actor.require(if is_thread { Need::Append } else { Need::Add })?;
        actor.require_writing_in(self.group)?;
        ensure(!folder.is_archived(), Code::ThreadArchived).map(|()| place(is_thread))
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
    actor: &Actor,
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
    let (untitled, title) = (place.is_thread && title.is_none(), title.unwrap_or(text::UNTITLED));
    let note = sql!(
        "INSERT INTO notes (id, space_id, folder_id, title, link_key, search_key, slug, created_at,
             updated_at, touched_at, untitled, created_by, added_by, added_label)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8, $8, $9, $10, $11, $12)",
        id,
        place.space,
        place.folder,
        title,
        if untitled { String::new() } else { markdown::link_key(title) },
        text::search_key(title),
        slug,
        core.now(),
        untitled,
        actor.id(),
        actor.connection_id(),
        actor.agent_label(),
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
    tell(core, id, rebound).await?;
    made(core, actor, id).await
}

async fn tell(core: &Core, id: NoteId, rebound: &[NoteId]) -> Result<()> {
    live::announce_links(core, rebound).await;
    core.publish_note(id).await
}

/// A connection that cannot read is still shown what it has just made.
pub(crate) async fn made(core: &Core, actor: &Actor, id: NoteId) -> Result<Note> {
    let found = access::find(&mut core.db.reader(), actor, id).await?;
    Ok(found.filter(|found| !found.is_trashed).ok_or(Code::NotFound)?.note)
}
