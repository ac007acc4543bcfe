//! What this device keeps of one person's notes, so that the app works with no network.
//!
//! The keys are a stored format:
//!
//! | Key | Holds |
//! |---|---|
//! | `workspace` | The site's settings, the person, their groups and folders |
//! | `note/<id>`, `opened/<id>` | A recently opened note, and when |
//! | `of/<id>/text/…` | Its document; see `journal` |
//! | `of/<id>/new`, `of/<id>/title` | Its creation and title, while the server lacks them |
//! | `rescued/…` | Text that the server refused |

mod database;
mod journal;
pub mod notes;
mod rescue;
mod shell;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

pub use journal::{Journal, Kept};
use knotwork_model::accounts::SiteConfig;
use knotwork_model::endpoints::GetNote;
use knotwork_model::error::Code;
use knotwork_model::id::{NoteId, UserId};
use knotwork_model::notes::Note;
use knotwork_model::time::{SECOND, Timestamp};
use leptos::prelude::*;
use leptos::task::spawn_local;
pub use rescue::{Rescued, sign_out};
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use shell::{OfflineDocument, start};
use wasm_bindgen::prelude::*;

use crate::workspace::{Listing, Lists, Snapshot, Workspace};
use crate::{Boot, api, browser, live};

/// Where the server has the page that starts the app from this store.
pub const SHELL: &str = "/offline";
const WORKSPACE: &str = "workspace";
const MAX_NOTES: usize = 50;

#[wasm_bindgen]
extern "C" {
    /// It throws on a page that is not secure.
    #[wasm_bindgen(catch, js_namespace = ["navigator", "serviceWorker"])]
    fn register(url: &str) -> Result<js_sys::Promise, JsValue>;
}

/// The data of a first paint, from the store. `None` if nobody is signed in on this device.
async fn boot() -> Option<Boot> {
    database::belong_to(None);
    let (config, user, groups, folders): (
        SiteConfig,
        _,
        Vec<_>,
        Vec<knotwork_model::folders::Folder>,
    ) = get(WORKSPACE).await?;
    let notes = notes().await;
    let listings = Listing::first(&groups)
        .into_iter()
        .chain(folders.iter().map(|folder| Listing::Folder(folder.id)));
    let fill = |listing| {
        let held = notes
            .iter()
            .map(|(_, note)| note)
            .filter(|note| listing == Listing::Recent || listing == Listing::of(note));
        (listing, held.cloned().collect())
    };
    let listings = listings.map(fill).collect();
    Some(Boot {
        config,
        now: browser::now(),
        workspace: Some(Snapshot::new(user, Lists { groups, folders, listings })),
        note: None,
        opening: String::new(),
    })
}

/// Picks the person's own store.
pub fn belong_to(person: UserId) {
    if cfg!(feature = "hydrate") {
        database::belong_to(Some(person));
    }
}

/// Keeps the store in step with the workspace, and sends what earlier tabs could not.
pub fn follow(workspace: Workspace, config: RwSignal<SiteConfig>) {
    Effect::new(move || {
        let frame =
            (config.get(), workspace.user.get(), workspace.groups.get(), workspace.folders.get());
        spawn_local(async move { put(WORKSPACE.to_owned(), &frame).await });
    });
    let timer = StoredValue::new(None::<TimeoutHandle>);
    Effect::new(move || {
        workspace.changed.track();
        if timer.get_value().is_none() {
            let check = move || {
                timer.try_set_value(None);
                spawn_local(async move { check_notes(workspace).await })
            };
            timer.set_value(set_timeout_with_handle(check, SECOND).ok());
        }
    });
    Effect::new(move || {
        spawn_local(async move {
            unsettled().await.into_iter().for_each(|note| live::settle(note, workspace.toasts));
            Rescued::all().await.into_iter().for_each(|rescued| rescued.offer(workspace.toasts));
            if let Ok(registration) = register("/service-worker.js") {
                _ = wasm_bindgen_futures::JsFuture::from(registration).await;
            }
        })
    });
}

/// Call when a note is opened.
pub async fn remember(note: Note) {
    put(note_key(note.id), &note).await;
    put(format!("opened/{}", note.id), &browser::now()).await;
}

/// Leaves no trace of a note.
pub fn forget(note: NoteId) {
    database::write(&[note_key(note), format!("opened/{note}"), key(note, "")], &[]);
}

/// Brings the kept notes up to date, and drops the oldest and those that are out of reach.
async fn check_notes(workspace: Workspace) {
    let unsettled = unsettled().await;
    for (index, (_, kept)) in notes().await.into_iter().enumerate() {
        let id = kept.id;
        let known = workspace.notes.try_with_untracked(|notes| notes.get(&id).cloned()).flatten();
        match known {
            _ if unsettled.contains(&id) => {}
            _ if index >= MAX_NOTES => forget(id),
            Some(note) if note != kept => put(note_key(id), &note).await,
            Some(_) => {}
            None => match api::call(GetNote { id: id.to_string() }).await {
                Ok(note) => workspace.put(note),
                Err(refusal) if matches!(refusal.error.code, Code::NotFound | Code::InTrash) => {
                    forget(id)
                }
                Err(_) => return,
            },
        }
    }
}

/// The notes with something that the server lacks.
async fn unsettled() -> BTreeSet<NoteId> {
    let keys = database::keys("of/").await;
    let pending = keys.iter().filter(|key| {
        [journal::UNSENT, "/new", "/title"].iter().any(|ending| key.ends_with(ending))
    });
    pending.filter_map(|key| key.split('/').nth(1)?.parse().ok()).collect()
}

/// Most recently opened first.
async fn notes() -> Vec<(Timestamp, Note)> {
    let opened: HashMap<_, _> = database::records("opened/").await.into_iter().collect();
    let read = |(_, json): (String, Vec<u8>)| {
        let note: Note = parse(&json)?;
        Some((parse(opened.get(&format!("opened/{}", note.id))?)?, note))
    };
    let mut notes: Vec<_> = database::records("note/").await.into_iter().filter_map(read).collect();
    notes.sort_unstable_by_key(|(opened_at, _)| Reverse(*opened_at));
    notes
}

async fn get<T: DeserializeOwned>(key: &str) -> Option<T> {
    parse(&database::records(key).await.pop()?.1)
}

/// Through `from_str`, as all JSON in the browser: `from_slice` would compile each reader again.
fn parse<T: DeserializeOwned>(json: &[u8]) -> Option<T> {
    serde_json::from_str(str::from_utf8(json).ok()?).ok()
}

async fn put(key: String, value: &impl Serialize) {
    database::open().await;
    database::write(&[], &[(key, &serde_json::to_vec(value).unwrap_or_default())]);
}

fn note_key(note: NoteId) -> String {
    format!("note/{note}")
}

fn key(note: NoteId, rest: &str) -> String {
    format!("of/{note}/{rest}")
}
