//! Which note each wikilink means. A binding is made once, and survives renames.

use std::collections::{BTreeSet, HashMap, HashSet};

use knotwork_markdown as markdown;
use knotwork_model::content::{Backlink, Backlinks, Link, LinkTargets, Links};
use knotwork_model::error::Code;
use knotwork_model::id::{NoteId, UserId};
use knotwork_model::text::MAX_TITLE_CHARS;
use knotwork_sync::Reading;

use super::access::{self, visible_to};
use crate::db::Conn;
use crate::error::ensure;
use crate::{Actor, Core, Result, live};

const MAX_LINKS: usize = 1000;
/// Starts the key of a link by address. No title's key can start like this.
const BY_ADDRESS: &str = "\n";
/// Longer keys would not fit in PostgreSQL's index.
const MAX_KEY_BYTES: usize = 2 * MAX_TITLE_CHARS;

from_row!(Link { key, id, title });
from_row!(Backlink { id, title, slug, owner_handle, group_id });

pub async fn list(core: &Core, actor: &Actor, id: NoteId) -> Result<Links> {
    live::derive_overdue(core).await;
    let (db, visible) = (&mut core.db.reader(), visible_to("$2"));
    access::readable(db, actor, id).await?;
    let links = sql!(
        "SELECT l.link_key AS key, n.id, n.title FROM links l JOIN notes n ON n.id = l.target_id
         WHERE l.note_id = $1 AND l.in_text = 1 AND n.trashed_at IS NULL AND {visible}",
        id,
        actor.id(),
    );
    let mut links: Vec<Link> = links.all(db).await?;
    links.retain(|link| !link.key.starts_with(BY_ADDRESS));
    Ok(Links { links })
}

pub async fn backlinks(core: &Core, actor: &Actor, id: NoteId) -> Result<Backlinks> {
    live::derive_overdue(core).await;
    let (db, visible) = (&mut core.db.reader(), visible_to("$2"));
    access::readable(db, actor, id).await?;
    let backlinks = sql!(
        "SELECT n.id, n.title, n.slug, (SELECT handle FROM users WHERE id = n.space_id) AS owner_handle,
             (SELECT id FROM user_groups WHERE id = n.space_id) AS group_id
         FROM notes n WHERE n.id IN (SELECT note_id FROM links WHERE target_id = $1 AND in_text = 1)
             AND n.id <> $1 AND n.trashed_at IS NULL AND {visible}
         ORDER BY n.updated_at DESC, n.id LIMIT 200",
        id,
        actor.id(),
    );
    Ok(Backlinks { backlinks: backlinks.all(db).await? })
}

/// Binds each target's title to that target. The link itself may still be on its way here.
pub async fn settle(core: &Core, actor: &Actor, id: NoteId, request: LinkTargets) -> Result<()> {
    let targets = BTreeSet::from_iter(request.link_target_ids);
    ensure(targets.len() <= MAX_LINKS, Code::InvalidBody.because("Give 1000 targets at most."))?;
    let (mut tx, visible) = (core.db.begin().await?, visible_to("$2"));
    access::require(&mut tx, actor, id, |may| may.edit).await?;
    for target in targets {
        let binding = sql!(
            "INSERT INTO links (note_id, link_key, author_id, target_id, in_text)
             SELECT $1, n.link_key, $2, n.id, 0 FROM notes n
             WHERE n.id = $3 AND n.trashed_at IS NULL AND {visible}
             ON CONFLICT (note_id, link_key) DO UPDATE SET target_id = excluded.target_id",
            id,
            actor.id(),
            target,
        );
        binding.run(&mut tx).await?;
    }
    tx.commit().await?;
    live::announce_links(core, &[id]).await;
    Ok(())
}

/// A link in a note's text.
pub(crate) struct Mention {
    key: String,
    /// Who typed its last character, if that is known.
    author: Option<UserId>,
    target: Option<NoteId>,
}

pub(crate) fn mentions(reading: &Reading, typists: &HashMap<u64, UserId>) -> Vec<Mention> {
    let mut wikilinks =
        if reading.text.contains("[[") { markdown::wikilinks(&reading.text) } else { Vec::new() };
    wikilinks.sort_by_key(|link| link.range.end);
    let ends = reading
        .ids_at(wikilinks.iter().map(|link| reading.text.floor_char_boundary(link.range.end - 1)));
    let by_title = wikilinks.iter().zip(ends).map(|(link, end)| Mention {
        key: markdown::link_key(&link.title),
        author: typists.get(&end.client).copied(),
        target: None,
    });
    let addresses = if reading.text.contains("/notes/") {
        markdown::linked_note_ids(&reading.text)
    } else {
        Vec::new()
    };
    let by_address = addresses.into_iter().flat_map(|id| id.parse::<NoteId>()).map(|id| Mention {
        key: format!("{BY_ADDRESS}{id}"),
        author: None,
        target: Some(id),
    });
    let mut seen = HashSet::new();
    let is_new = |mention: &Mention| {
        (1..=MAX_KEY_BYTES).contains(&mention.key.len()) && seen.insert(mention.key.clone())
    };
    by_title.chain(by_address).filter(is_new).take(MAX_LINKS).collect()
}

/// Records a note's links, and binds the new ones. Returns whether any changed.
pub(crate) async fn store(
    tx: &mut Conn,
    note: NoteId,
    last_author: UserId,
    mentions: &[Mention],
) -> Result<bool> {
    let stored = sql!("SELECT link_key FROM links WHERE note_id = $1 AND in_text = 1", note);
    let mut gone: HashSet<String> = stored.all(tx).await?.into_iter().collect();
    let added: Vec<_> = mentions.iter().filter(|mention| !gone.remove(&mention.key)).collect();
    for mention in &added {
        let upsert = sql!(
            "INSERT INTO links (note_id, link_key, author_id, target_id, in_text)
             VALUES ($1, $2, $3, (SELECT id FROM notes WHERE id = $4), 1)
             ON CONFLICT (note_id, link_key) DO UPDATE SET in_text = 1",
            note,
            mention.key,
            mention.author.unwrap_or(last_author),
            mention.target,
        );
        upsert.run(tx).await?;
    }
    if !added.is_empty() {
        bind(tx, "note_id = $1", note).await?;
    }
    if !gone.is_empty() {
        sql!("UPDATE links SET in_text = 0 WHERE note_id = $1 AND link_key IN ", note)
            .list(&gone)
            .run(tx)
            .await?;
        sql!("DELETE FROM links WHERE note_id = $1 AND in_text = 0 AND target_id IS NULL", note)
            .run(tx)
            .await?;
    }
    Ok(!added.is_empty() || !gone.is_empty())
}

/// Call before a connection's text is stored. Its new links bind now, among the notes that it
/// reaches, or never: binding later would go by everything that its person sees.
pub(crate) async fn bind_within_reach(
    tx: &mut Conn,
    actor: &Actor,
    note: NoteId,
    text: &str,
) -> Result<()> {
    if actor.reaches_everything() {
        return Ok(());
    }
    let (visible, reached) = (visible_to("$3"), actor.reaches_note());
    for key in keys(text) {
        let binding = sql!(
            "INSERT INTO links (note_id, link_key, author_id, target_id, in_text)
             SELECT $1, $2, $4, CASE WHEN COUNT(*) = 1 THEN MIN(n.id) END, 0 FROM notes n
             WHERE n.link_key = $2 AND n.trashed_at IS NULL AND {visible} AND {reached}
             ON CONFLICT DO NOTHING",
            note,
            key,
            actor.id(),
            UserId::default(),
        );
        binding.run(tx).await?;
    }
    Ok(())
}

/// How many of the titles that `text` links to lead to no note that the actor can see.
pub(crate) async fn count_unbound(
    db: &mut Conn,
    actor: &Actor,
    note: NoteId,
    text: &str,
) -> Result<usize> {
    let keys = keys(text);
    if keys.is_empty() {
        return Ok(0);
    }
    let (visible, reached) = (visible_to("$2"), actor.reaches_note());
    let bound = sql!(
        "SELECT COUNT(*) FROM links l JOIN notes n ON n.id = l.target_id
         WHERE l.note_id = $1 AND n.trashed_at IS NULL AND {visible} AND {reached} AND l.link_key IN ",
        note,
        actor.id(),
    );
    Ok(keys.len() - bound.list(&keys).one::<usize>(db).await?)
}

fn keys(text: &str) -> BTreeSet<String> {
    let links = if text.contains("[[") { markdown::wikilinks(text) } else { Vec::new() };
    let keys: BTreeSet<_> = links.iter().map(|link| markdown::link_key(&link.title)).collect();
    keys.into_iter()
        .filter(|key| (1..=MAX_KEY_BYTES).contains(&key.len()))
        .take(MAX_LINKS)
        .collect()
}

/// Binds the links that were waiting for this note's title. Returns the notes that hold them.
pub(crate) async fn bind_to(tx: &mut Conn, target: NoteId) -> Result<Vec<NoteId>> {
    bind(tx, "link_key = (SELECT link_key FROM notes WHERE id = $1)", target).await
}

/// Makes a note's link lead to `target`, if that exists: the link with this key, or else the one
/// by its address.
pub(crate) async fn point(
    tx: &mut Conn,
    note: NoteId,
    key: Option<&str>,
    target: NoteId,
) -> Result<()> {
    let binding = sql!(
        "UPDATE links SET target_id = $3
         WHERE note_id = $1 AND link_key = $2 AND EXISTS (SELECT 1 FROM notes WHERE id = $3)",
        note,
        key.map_or_else(|| format!("{BY_ADDRESS}{target}"), str::to_owned),
        target,
    );
    binding.run(tx).await.map(drop)
}

/// The notes with a link bound to `target`.
pub(crate) async fn sources(conn: &mut Conn, target: NoteId) -> Result<Vec<NoteId>> {
    sql!("SELECT note_id FROM links WHERE target_id = $1 AND in_text = 1", target).all(conn).await
}

/// A link binds when its author sees exactly one note with its title.
async fn bind(tx: &mut Conn, which: &str, note: NoteId) -> Result<Vec<NoteId>> {
    let visible = visible_to("links.author_id");
    let candidates = format!(
        "FROM notes n WHERE n.link_key = links.link_key AND n.trashed_at IS NULL AND {visible}"
    );
    let binding = sql!(
        "UPDATE links SET target_id = (SELECT MIN(n.id) {candidates})
         WHERE target_id IS NULL AND {which} AND (SELECT COUNT(*) {candidates}) = 1
         RETURNING note_id",
        note,
    );
    binding.all(tx).await
}
