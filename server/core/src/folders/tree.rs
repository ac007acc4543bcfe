//! The folders of one space in memory, where depth, cycles and names are easy to check.

use std::collections::HashMap;

use knotwork_model::error::Code;
use knotwork_model::folders::{Folder, FolderKind, Space};
use knotwork_model::grants::Grant;
use knotwork_model::id::{FolderId, SpaceId};
use knotwork_model::text::{self, MAX_FOLDER_NAME_CHARS};
use knotwork_model::time::Timestamp;

use crate::db::{Conn, Query};
use crate::error::ensure;
use crate::{Actor, Core, Result, spaces};

const LIVE: &str = "space_id = $1 AND for_shared = $2 AND trashed_at IS NULL";

/// It holds the whole space or only what was revealed, and stays true while the space is locked.
pub(crate) struct Tree {
    pub space: SpaceId,
    for_shared: bool,
    nodes: HashMap<FolderId, Node>,
}

struct Node {
    parent: Option<FolderId>,
    name: String,
    kind: FolderKind,
}

impl Tree {
    /// Holds no folders yet.
    pub fn bare(space: SpaceId, for_shared: bool) -> Self {
        Self { space, for_shared, nodes: HashMap::new() }
    }

    pub async fn load(conn: &mut Conn, space: SpaceId, for_shared: bool) -> Result<Self> {
        let mut tree = Self::bare(space, for_shared);
        tree.add(conn, tree.select()).await.map(|()| tree)
    }

    pub async fn lock(tx: &mut Conn, actor: &Actor, space: Space) -> Result<Self> {
        let bare = Self::lock_bare(tx, actor, space).await?;
        Self::load(tx, bare.space, bare.for_shared).await
    }

    pub async fn lock_bare(tx: &mut Conn, actor: &Actor, space: Space) -> Result<Self> {
        let id = space.group_id().map_or(actor.space(), SpaceId::from);
        spaces::lock(tx, id).await?;
        Ok(Self::bare(id, space == Space::Shared))
    }

    /// Locks the space of a folder that the actor can see, and returns the folder as it then is.
    /// The tree holds what is above and below it.
    pub async fn lock_around(tx: &mut Conn, actor: &Actor, id: FolderId) -> Result<(Self, Folder)> {
        let space = super::visible(tx, actor, id).await?.space;
        let mut tree = Self::lock_bare(tx, actor, space).await?;
        tree.add(tx, above(tree.select().then(" AND id IN "), [id])).await?;
        tree.add(tx, tree.select().then(" AND id IN ").then(&below(id))).await?;
        let folder = super::visible(tx, actor, id).await?;
        ensure(folder.space == space, Code::FolderNotFound).map(|()| (tree, folder))
    }

    /// Adds what it takes to put a folder in `parent`: the folders there, and the way down to it.
    pub async fn reveal(&mut self, conn: &mut Conn, parent: Option<FolderId>) -> Result<()> {
        let Some(id) = parent else {
            return self.add(conn, self.select().then(" AND parent_id IS NULL")).await;
        };
        if !self.contains(id) {
            self.add(conn, above(self.select().then(" AND id IN "), [id])).await?;
        }
        self.add(conn, self.select().then(" AND parent_id = ").value(&id)).await
    }

    /// In the whole space. Threads do not count.
    pub async fn count(&self, conn: &mut Conn) -> Result<usize> {
        let count = sql!(
            "SELECT COUNT(*) FROM folders WHERE {LIVE} AND kind = 'folder'",
            self.space,
            self.for_shared
        );
        count.one(conn).await
    }

    pub fn contains(&self, id: FolderId) -> bool {
        self.nodes.contains_key(&id)
    }

    pub fn parent(&self, id: FolderId) -> Option<FolderId> {
        self.nodes.get(&id)?.parent
    }

    /// The folder, then its parent, and so on to the top.
    pub fn ancestry(&self, id: Option<FolderId>) -> impl Iterator<Item = FolderId> {
        std::iter::successors(id, |&id| self.parent(id))
    }

    /// Names from the top down.
    pub fn path(&self, id: FolderId) -> Vec<String> {
        let mut names: Vec<_> = self
            .ancestry(Some(id))
            .filter_map(|id| Some(self.nodes.get(&id)?.name.clone()))
            .collect();
        names.reverse();
        names
    }

    /// The folder and all that it holds.
    pub fn subtree(&self, root: FolderId) -> impl Iterator<Item = (FolderId, FolderKind)> {
        let nodes = self.nodes.iter().map(|(&id, node)| (id, node.kind));
        nodes.filter(move |&(id, _)| self.ancestry(Some(id)).any(|above| above == root))
    }

    /// How many levels of folders it takes up, itself included.
    pub fn height(&self, root: FolderId) -> usize {
        let depths = self
            .folders()
            .filter_map(|(id, _)| self.ancestry(Some(id)).position(|above| above == root));
        depths.max().unwrap_or(0) + 1
    }

    /// Threads are never matched by name.
    pub fn child_named(&self, parent: Option<FolderId>, name: &str) -> Option<FolderId> {
        let key = text::name_key(name);
        self.folders()
            .find(|(_, node)| node.parent == parent && text::name_key(&node.name) == key)
            .map(|(id, _)| id)
    }

    /// `name`, or else its first free numbered form, made fit for a folder.
    pub fn free_name(&self, parent: Option<FolderId>, name: &str) -> String {
        let suffixes =
            std::iter::once(String::new()).chain((2..).map(|number| format!(" ({number})")));
        let mut names = suffixes.map(|suffix| {
            text::as_folder_name(name, MAX_FOLDER_NAME_CHARS - suffix.len()) + &suffix
        });
        names.find(|name| self.child_named(parent, name).is_none()).unwrap_or_default()
    }

    /// A connection must not move or delete what was hidden from it.
    pub fn ensure_no_exclusion(&self, actor: &Actor, root: FolderId) -> Result<()> {
        let holds_one =
            |grant: &Grant| self.subtree(root).any(|(id, _)| grant.exclude.contains(&id.into()));
        let refusal = Code::OrganizeNotAllowed
            .because("That folder holds something that this connection does not reach.");
        ensure(!actor.grant().is_some_and(holds_one), refusal)
    }

    /// Checks no limit.
    pub async fn insert(
        &mut self,
        core: &Core,
        tx: &mut Conn,
        parent: Option<FolderId>,
        name: String,
        kind: FolderKind,
    ) -> Result<FolderId> {
        let id = core.new_id();
        let insert = sql!(
            "INSERT INTO folders (id, space_id, for_shared, parent_id, name, created_at, kind) VALUES ($1, $2, $3, $4, $5, $6, $7)",
            id,
            self.space,
            self.for_shared,
            parent,
            name,
            core.now(),
            kind,
        );
        insert.run(tx).await?;
        self.nodes.insert(id, Node { parent, name, kind });
        Ok(id)
    }

    /// Puts a folder or thread under `parent`, out of the trash if it was there. A folder whose
    /// name is taken gets a number. Checks no limit.
    pub async fn put(
        &mut self,
        tx: &mut Conn,
        id: FolderId,
        parent: Option<FolderId>,
    ) -> Result<()> {
        let (name, kind): (String, _) =
            sql!("SELECT name, kind FROM folders WHERE id = $1", id).one(tx).await?;
        let name = if kind == FolderKind::Folder { self.free_name(parent, &name) } else { name };
        let update = sql!(
            "UPDATE folders SET parent_id = $2, name = $3, revision = revision + 1, deleted_path = NULL,
                 trashed_at = NULL, trashed_with = NULL WHERE id = $1",
            id,
            parent,
            name,
        );
        update.run(tx).await?;
        self.nodes.insert(id, Node { parent, name, kind });
        Ok(())
    }

    fn select(&self) -> Query {
        sql!(
            "SELECT id, parent_id, name, kind FROM folders WHERE {LIVE}",
            self.space,
            self.for_shared
        )
    }

    async fn add(&mut self, conn: &mut Conn, rows: Query) -> Result<()> {
        let rows = rows.all(conn).await?.into_iter();
        self.nodes.extend(rows.map(|(id, parent, name, kind)| (id, Node { parent, name, kind })));
        Ok(())
    }

    fn folders(&self) -> impl Iterator<Item = (FolderId, &Node)> {
        self.nodes
            .iter()
            .filter(|(_, node)| node.kind == FolderKind::Folder)
            .map(|(&id, node)| (id, node))
    }
}

/// Continues a query with the ids of these folders and of all above them.
pub(super) fn above(query: Query, ids: impl IntoIterator<Item = FolderId>) -> Query {
    query.then("(WITH RECURSIVE line (id, parent_id) AS (SELECT id, parent_id FROM folders WHERE id IN ").list(ids).then(
        " UNION SELECT up.id, up.parent_id FROM line JOIN folders up ON up.id = line.parent_id)
         SELECT id FROM line)",
    )
}

/// SQL for the ids of a folder and of all below it, deleted or not.
pub(crate) fn below(id: FolderId) -> String {
    format!(
        "(WITH RECURSIVE subtree (id) AS (SELECT id FROM folders WHERE id = '{id}'
             UNION SELECT child.id FROM subtree JOIN folders child ON child.parent_id = subtree.id)
         SELECT id FROM subtree)"
    )
}

/// Drops the folders deleted by `until` that hold nothing any more, in one space or in all.
pub(crate) async fn forget_unused(
    conn: &mut Conn,
    space: Option<SpaceId>,
    until: Timestamp,
) -> Result<()> {
    // From the leaves up, so that no folder loses the parents that a grant may name.
    let leaves = || {
        sql!(
            "DELETE FROM folders WHERE trashed_at <= $1 AND space_id = COALESCE($2, space_id)
                 AND NOT EXISTS (SELECT 1 FROM notes WHERE folder_id = folders.id)
                 AND NOT EXISTS (SELECT 1 FROM folders child WHERE child.parent_id = folders.id)",
            until,
            space,
        )
    };
    while leaves().run(conn).await? > 0 {}
    Ok(())
}
