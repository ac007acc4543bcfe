//! The folders of one space in memory, where depth, cycles and names are easy to check.

use std::collections::HashMap;

use knotwork_model::error::Code;
use knotwork_model::folders::{Folder, Space};
use knotwork_model::id::{FolderId, SpaceId};
use knotwork_model::text;

use crate::db::Conn;
use crate::error::ensure;
use crate::{Actor, Core, Result, spaces};

/// It stays true only while the space is locked.
pub(crate) struct Tree {
    pub space: SpaceId,
    for_shared: bool,
    folders: HashMap<FolderId, (Option<FolderId>, String)>,
}

impl Tree {
    pub async fn load(conn: &mut Conn, space: SpaceId, for_shared: bool) -> Result<Self> {
        let rows = sql!(
            "SELECT id, parent_id, name FROM folders WHERE space_id = $1 AND for_shared = $2 AND deleted_path IS NULL",
            space,
            for_shared,
        );
        let rows: Vec<(FolderId, Option<FolderId>, String)> = rows.all(conn).await?;
        Ok(Self {
            space,
            for_shared,
            folders: rows.into_iter().map(|(id, parent, name)| (id, (parent, name))).collect(),
        })
    }

    pub async fn lock(tx: &mut Conn, actor: &Actor, space: Space) -> Result<Self> {
        let id = space.group_id().map_or(actor.space(), SpaceId::from);
        spaces::lock(tx, id).await?;
        Self::load(tx, id, space == Space::Shared).await
    }

    /// Locks the space of a folder that the actor can see, and returns the folder as it then is.
    pub async fn lock_around(tx: &mut Conn, actor: &Actor, id: FolderId) -> Result<(Self, Folder)> {
        let space = super::visible(tx, actor, id).await?.space;
        let tree = Self::lock(tx, actor, space).await?;
        let folder = super::visible(tx, actor, id).await?;
        ensure(folder.space == space, Code::FolderNotFound).map(|()| (tree, folder))
    }

    pub fn count(&self) -> usize {
        self.folders.len()
    }

    /// The folder, then its parent, and so on to the top.
    pub fn ancestry(&self, id: Option<FolderId>) -> impl Iterator<Item = FolderId> {
        std::iter::successors(id, |id| self.folders.get(id)?.0)
    }

    /// Names from the top down.
    pub fn path(&self, id: FolderId) -> Vec<String> {
        let mut names: Vec<_> = self
            .ancestry(Some(id))
            .filter_map(|id| Some(self.folders.get(&id)?.1.clone()))
            .collect();
        names.reverse();
        names
    }

    /// The folder and all that it holds, each with how far below it they are.
    pub fn subtree(&self, root: FolderId) -> impl Iterator<Item = (FolderId, usize)> {
        self.folders.keys().filter_map(move |&id| {
            Some((id, self.ancestry(Some(id)).position(|above| above == root)?))
        })
    }

    pub fn child_named(&self, parent: Option<FolderId>, name: &str) -> Option<FolderId> {
        let key = text::name_key(name);
        let mut children = self.folders.iter().filter(|(_, (above, _))| *above == parent);
        children.find(|(_, (_, name))| text::name_key(name) == key).map(|(&id, _)| id)
    }

    /// Checks no limit.
    pub async fn insert(
        &mut self,
        core: &Core,
        tx: &mut Conn,
        parent: Option<FolderId>,
        name: String,
    ) -> Result<FolderId> {
        let id = core.new_id();
        let insert = sql!(
            "INSERT INTO folders (id, space_id, for_shared, parent_id, name, created_at) VALUES ($1, $2, $3, $4, $5, $6)",
            id,
            self.space,
            self.for_shared,
            parent,
            name,
            core.now(),
        );
        insert.run(tx).await?;
        self.folders.insert(id, (parent, name));
        Ok(id)
    }

    /// The folder at this path, made where it is missing.
    pub async fn revive(
        &mut self,
        core: &Core,
        tx: &mut Conn,
        path: Vec<String>,
    ) -> Result<Option<FolderId>> {
        let mut parent = None;
        for name in path {
            parent = Some(match self.child_named(parent, &name) {
                Some(existing) => existing,
                None => self.insert(core, tx, parent, name).await?,
            });
        }
        Ok(parent)
    }
}

/// Drops the deleted folders that the trash holds no note from, in one space or in all.
pub(crate) async fn forget_unused(conn: &mut Conn, space: Option<SpaceId>) -> Result<()> {
    let unused = sql!(
        "DELETE FROM folders WHERE deleted_path IS NOT NULL AND NOT EXISTS (SELECT 1 FROM notes WHERE folder_id = folders.id)"
    );
    match space {
        Some(space) => unused.then(" AND space_id = ").value(&space).run(conn).await.map(drop),
        None => unused.run(conn).await.map(drop),
    }
}

pub(crate) fn encode_path(path: &[String]) -> String {
    serde_json::Value::from(path).to_string()
}

pub(crate) fn decode_path(json: &str) -> Result<Vec<String>> {
    Ok(serde_json::from_str(json).map_err(anyhow::Error::from)?)
}
