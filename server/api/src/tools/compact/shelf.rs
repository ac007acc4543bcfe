//! Notes and folders as the compact tools show them, with long names cut to spare the model.

use std::collections::HashMap;

use knotwork_core::{Result, folders, groups};
use knotwork_model::folders::{Folder, FolderKind};
use knotwork_model::id::{FolderId, GroupId};
use knotwork_model::notes::Note;
use serde_json::{Value, json};

use crate::tools::Context;

const MAX_TITLE_CHARS: usize = 200;
const MAX_PATH_CHARS: usize = 400;

/// Some folders, with those above them.
pub(super) struct Shelf(HashMap<FolderId, Folder>);

impl Shelf {
    pub async fn load(Context { core, actor, .. }: &Context, ids: Vec<FolderId>) -> Result<Self> {
        folders::with_ancestors(core, actor, ids).await.map(Self)
    }

    pub fn note(&self, note: &Note) -> Value {
        describe(note, note.folder_id.and_then(|id| self.0.get(&id)))
    }

    pub fn folder(&self, folder: &Folder, group_names: &HashMap<GroupId, String>) -> Value {
        let mut described = json!({ "id": folder.id, "name": folder.name, "parentId": folder.parent_id, "space": folder.space });
        if let Some(name) = folder.space.group_id().and_then(|id| group_names.get(&id)) {
            described["space"]["groupName"] = json!(name);
        }
        if folder.kind == FolderKind::Thread {
            described["kind"] = json!(folder.kind);
        }
        let upwards = std::iter::successors(Some(folder), |folder| self.0.get(&folder.parent_id?));
        let mut path: Vec<_> = upwards.map(|folder| folder.name.clone()).collect();
        path.reverse();
        with_path(described, "path", path)
    }
}

pub(super) async fn group_names(
    Context { core, actor, .. }: &Context,
) -> Result<HashMap<GroupId, String>> {
    Ok(groups::list(core, actor).await?.into_iter().map(|group| (group.id, group.name)).collect())
}

/// The answer of a tool that acts on one note.
pub(super) async fn one(Context { core, actor, .. }: &Context, note: &Note) -> Result<Value> {
    let folder = match note.folder_id {
        Some(id) => folders::get(core, actor, id).await.ok(),
        None => None,
    };
    Ok(json!({ "note": describe(note, folder.as_ref()) }))
}

pub(super) fn owner(note: &Note) -> Value {
    match &note.group {
        Some(group) => json!({ "kind": "group", "id": group.id, "name": group.name }),
        None => json!({ "kind": "user", "handle": note.owner_handle }),
    }
}

/// Adds `field`, and `<field>Truncated` if it had to be cut.
pub(super) fn with_title(mut object: Value, field: &str, title: &str) -> Value {
    let mut length = 0;
    let fits = |c: &char| {
        length += escaped_length(c.encode_utf8(&mut [0; 4]));
        length <= MAX_TITLE_CHARS
    };
    let kept: String = title.chars().take_while(fits).collect();
    if kept.len() < title.len() {
        object[format!("{field}Truncated")] = true.into();
    }
    object[field] = kept.into();
    object
}

/// As `with_title`, dropping folders from the top.
pub(super) fn with_path(mut object: Value, field: &str, mut path: Vec<String>) -> Value {
    while path.len() > 1
        && path.iter().map(|name| escaped_length(name)).sum::<usize>() > MAX_PATH_CHARS
    {
        path.remove(0);
        object[format!("{field}Truncated")] = true.into();
    }
    object[field] = path.into();
    object
}

fn escaped_length(text: &str) -> usize {
    json!(text).to_string().encode_utf16().count() - 2
}

fn describe(note: &Note, folder: Option<&Folder>) -> Value {
    let described = json!({
        "id": note.id,
        "owner": owner(note),
        "slug": note.slug,
        "url": note.path(),
        "role": note.role,
        "updatedAt": note.updated_at,
        "lastEdited": note.last_edited,
        "folder": folder.map(|folder| json!({ "id": folder.id, "name": folder.name })),
    });
    with_title(described, "title", &note.title)
}
