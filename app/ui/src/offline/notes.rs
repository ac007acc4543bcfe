//! Creating, renaming and finding notes with no network, and telling the server afterwards.

use knotwork_model::endpoints::{ChangeNote, CreateNote};
use knotwork_model::error::Code;
use knotwork_model::id::NoteId;
use knotwork_model::notes::{GroupName, NewNote, Note, NoteChange};
use knotwork_model::permissions::Standing;
use knotwork_model::text::UNTITLED;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use super::{database, get, key, note_key, put};
use crate::workspace::Workspace;
use crate::{api, browser, live};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn fill_random(bytes: &mut [u8]);
}

/// If the server is out of reach, the note starts out on this device.
pub async fn create(workspace: Workspace, new: NewNote) -> api::Result<Note> {
    let mut random = [0; 16];
    fill_random(&mut random);
    let id = NoteId::from(random);
    let new = NewNote { id: Some(id), ..new };
    match api::send(CreateNote, new.clone()).await {
        Err(refusal) if refusal.error.code == Code::Unreachable => {}
        answered => return answered,
    }
    let note = stand_in(workspace, id, &new);
    put(key(id, "new"), &new).await;
    super::remember(note.clone()).await;
    // Where the browser refuses storage, nothing would ever send it.
    if is_new(id).await {
        Ok(note)
    } else {
        Err(crate::language::translate(Code::Unreachable.into()))
    }
}

/// If the server is out of reach, the title waits on this device.
pub async fn rename(workspace: Workspace, mut note: Note, title: String) -> api::Result<()> {
    let id = note.id;
    match api::send(ChangeNote { id }, NoteChange { title: Some(title.clone()), slug: None }).await
    {
        Err(refusal) if refusal.error.code == Code::Unreachable || is_new(id).await => {
            put(key(id, "title"), &title).await;
            note.title = title;
            super::remember(note.clone()).await;
            live::settle(id, workspace.toasts);
        }
        answered => {
            database::write(&[key(id, "title")], &[]);
            note = answered?;
        }
    }
    workspace.put(note);
    Ok(())
}

/// A note that is kept here, by its id or its address.
pub async fn find(id: Option<NoteId>, path: &str) -> Option<Note> {
    let notes = super::notes().await.into_iter();
    notes.map(|(_, note)| note).find(|note| Some(note.id) == id || note.path() == path)
}

/// Whether the server has yet to hear of it.
pub async fn is_new(id: NoteId) -> bool {
    !database::keys(&key(id, "new")).await.is_empty()
}

/// Whether a note has been created or renamed here, and the server not told.
pub async fn has_changes(id: NoteId) -> bool {
    database::keys(&key(id, ""))
        .await
        .iter()
        .any(|key| key.ends_with("/new") || key.ends_with("/title"))
}

/// Fails only if it is worth trying again.
pub async fn send_changes(id: NoteId) -> api::Result<()> {
    let is_final = |refusal: &knotwork_model::error::Refusal| {
        matches!(refusal.error.code.status(), 400 | 403 | 404 | 409)
    };
    if let Some(new) = get::<NewNote>(&key(id, "new")).await {
        let mut outcome = api::send(CreateNote, new.clone()).await;
        // Its folder or group may have gone meanwhile. A conflict is an earlier try that arrived.
        if outcome
            .as_ref()
            .is_err_and(|refusal| is_final(refusal) && refusal.error.code != Code::Conflict)
        {
            outcome =
                api::send(CreateNote, NewNote { group_id: None, folder_id: None, ..new }).await;
        }
        outcome.err().filter(|refusal| refusal.error.code != Code::Conflict).map_or(Ok(()), Err)?;
        database::write(&[key(id, "new")], &[]);
    }
    while let Some(title) = get::<String>(&key(id, "title")).await {
        let outcome =
            api::send(ChangeNote { id }, NoteChange { title: Some(title.clone()), slug: None })
                .await;
        outcome.err().filter(|refusal| !is_final(refusal)).map_or(Ok(()), Err)?;
        if get::<String>(&key(id, "title")).await == Some(title) {
            database::write(&[key(id, "title")], &[]);
            break;
        }
    }
    Ok(())
}

/// What the person could do with it when it was last seen.
pub async fn may_edit(id: NoteId) -> bool {
    get::<Note>(&note_key(id)).await.is_some_and(|note| note.permissions.edit)
}

fn stand_in(workspace: Workspace, id: NoteId, new: &NewNote) -> Note {
    let (user, groups, now) =
        (workspace.user.get_untracked(), workspace.groups.get_untracked(), browser::now());
    let group = groups.into_iter().find(|group| Some(group.id.to_string()) == new.group_id);
    let standing = group.as_ref().map_or(Standing::Owner, |group| Standing::Member(group.rights()));
    Note {
        id,
        title: new.title.clone().unwrap_or(UNTITLED.to_owned()),
        slug: String::new(),
        slug_is_custom: false,
        prev_slug: None,
        created_at: now,
        updated_at: now,
        last_edited: None,
        owner_id: group.is_none().then_some(user.id),
        owner_handle: group.is_none().then_some(user.handle),
        group_id: group.as_ref().map(|group| group.id),
        group: group.map(|group| GroupName { id: group.id, name: group.name }),
        folder_id: new.folder_id.as_ref().and_then(|id| id.parse().ok()),
        role: standing.role(),
        permissions: standing.permissions(),
        untitled: false,
        pinned_at: None,
        done_at: None,
        revision: 0,
        size_bytes: None,
    }
}
