//! A connection's activity, and undoing it.

use super::client::*;
use crate::support::*;

on_both_engines!(
    everything_is_undone_even_after_revoking,
    undoing_keeps_later_work_and_names_what_stays,
    one_change_is_undone_after_it_has_left_the_history
);

async fn undo(person: &Person, app: &Person, what: Value) -> Value {
    person.post(format!("/api/auth/tokens/{}/undo", app.id), what).await.is("200")
}

fn everything() -> Value {
    json!({ "since": "2030-01-01T00:00:00Z" })
}

/// All that a person sees, less what only counts changes.
async fn workspace(person: &Person) -> Vec<Value> {
    let mut seen = Vec::new();
    for note in person.get("/api/notes").await.json().as_array().unwrap() {
        let markdown = person.markdown(&text(note, "id")).await;
        seen.push(json!([
            note["id"],
            note["title"],
            note["untitled"],
            note["folderId"],
            note["pinnedAt"],
            markdown
        ]));
    }
    for folder in person.get("/api/folders").await.json()["folders"].as_array().unwrap() {
        let thread = &folder["thread"];
        seen.push(json!([
            folder["id"],
            folder["name"],
            folder["parentId"],
            thread["statusId"],
            thread["description"],
            thread["archivedAt"]
        ]));
    }
    seen.sort_by_key(Value::to_string);
    seen.push(person.get("/api/reminders").await.json());
    seen
}

async fn everything_is_undone_even_after_revoking(site: Site) {
    let (person, app) = (&site.admin, site.admin.app(json!({ "level": "full" })).await);
    let (folder, spare) =
        (person.folder("Clients", personal()).await, person.folder("Spare", personal()).await);
    let (thread, plan) = (
        person.thread("Acme", Some(&folder)).await,
        person.note("Plan", "one\n\ntwo\n\nthree").await,
    );
    let (entry, deleted) = (person.say(&thread, "entry").await, person.note("Deleted", "x").await);
    let filed = person.create("/api/notes", json!({ "title": "Filed", "folderId": spare })).await;
    person.delete(format!("/api/notes/{deleted}")).await.is("204");
    let before = workspace(person).await;

    let made = app.done("create_folder", json!({ "name": "Made" })).await;
    let new_thread =
        app.done("create_thread", json!({ "title": "New", "destination_id": made })).await;
    let added =
        app.done("create_note", json!({ "thread_id": new_thread, "content": "added" })).await;
    let receipt = app.read("get_note", json!({ "note_id": plan })).await["context_receipt"].clone();
    for (tool, arguments) in [
        (
            "update_note",
            json!({ "note_id": plan, "context_receipt": receipt, "content": "1\n\ntwo\n\n3" }),
        ),
        ("edit_note", json!({ "note_id": plan, "op": "rename", "title": "Renamed" })),
        ("edit_note", json!({ "note_id": entry, "op": "rename", "title": "Titled" })),
        ("edit_note", json!({ "note_id": added, "op": "append", "markdown": "more" })),
        ("move_note", json!({ "note_id": plan, "thread_id": new_thread })),
        (
            "update_note_properties",
            json!({ "note_id": entry, "properties": { "pinned_at": "2030-01-07T08:00:00Z" } }),
        ),
        (
            "update_thread",
            json!({ "thread_id": thread, "properties": { "title": "Other", "status": "done", "description": "d" } }),
        ),
        ("move_thread", json!({ "thread_id": thread })),
        (
            "set_reminder",
            json!({ "thread_id": thread, "rule": { "date": "2031-01-01", "time": "09:00" } }),
        ),
        ("archive_thread", json!({ "thread_id": thread })),
        ("rename_folder", json!({ "folder_id": folder, "name": "Former" })),
        ("delete_folder_container", json!({ "folder_id": spare })),
        ("restore_note", json!({ "note_id": deleted })),
        ("trash_note", json!({ "note_id": filed })),
        ("trash_thread", json!({ "thread_id": new_thread })),
    ] {
        app.write(tool, arguments).await.ok();
    }
    let edit = app.edit(&deleted, json!({ "op": "append", "markdown": "more" })).await.is("201");
    app.revert(&deleted, &edit).await.is("201");
    person.delete(format!("/api/auth/tokens/{}", app.id)).await.is("204");
    site.set_limits(json!({ "rateEdit": 3 })).await;

    let activity =
        person.get(format!("/api/auth/tokens/{}/activity", app.id)).await.is("200")["activity"]
            .clone();
    has(
        &activity[2],
        json!({ "kind": "trashed", "folderId": new_thread, "title": "New", "undoneAt": null }),
    );
    let outcome = undo(person, &app, everything()).await;
    assert_eq!(outcome, json!({ "undone": each(&activity, "/id"), "kept": [] }));
    assert_eq!(workspace(person).await, before);
    assert_eq!(undo(person, &app, everything()).await, json!({ "undone": [], "kept": [] }));

    site.extend_sessions().await;
    for (days, listed) in [(29, json!([app.id])), (2, json!([]))] {
        site.pass(days * DAY).await;
        assert_eq!(
            each(&person.get("/api/auth/tokens?ended=true").await.json()["tokens"], "/id"),
            listed
        );
    }
}

async fn undoing_keeps_later_work_and_names_what_stays(site: Site) {
    let (person, app) = (&site.admin, site.admin.app(json!({ "scope": EVERY_SCOPE })).await);
    let (whole, part, moved) = (
        person.note("Whole", "one\n\ntwo").await,
        person.note("Part", "one").await,
        person.note("Moved", "x").await,
    );
    let fingerprint = app.content(&whole).await["fingerprint"].clone();
    app.edit(
        &whole,
        json!({ "op": "replace_all", "markdown": "1\n\ntwo", "if_match": fingerprint }),
    )
    .await
    .is("201");
    app.edit(&part, json!({ "op": "append", "markdown": "two" })).await.is("201");
    app.write("edit_note", json!({ "note_id": part, "op": "rename", "title": "By app" }))
        .await
        .ok();
    let thread = app.done("create_thread", json!({ "title": "New" })).await;
    let added = app.done("create_note", json!({ "thread_id": thread, "content": "added" })).await;
    app.write(
        "move_note_to_group",
        json!({ "note_id": moved, "group_id": person.group("Team", &[]).await }),
    )
    .await
    .ok();
    for note in [&whole, &part, &added] {
        Tab::open(&site, person, note).await.append(" typed").await;
    }
    site.pass(3 * SECOND).await;
    person.patch(format!("/api/notes/{part}"), json!({ "title": "By hand" })).await.is("200");

    let kept = undo(person, &app, everything()).await["kept"].clone();
    assert_eq!(
        each(&kept, "/activity/title"),
        json!(["Moved", "added typed", "New", "By hand", "By hand"])
    );
    assert_eq!(each(&kept, "/code"), json!(["forbidden", "stale", "stale", "stale", "stale"]));
    assert_eq!(
        [person.markdown(&whole).await, person.markdown(&part).await],
        ["one\n\ntwo typed", "one\n\ntwo typed"]
    );
}

async fn one_change_is_undone_after_it_has_left_the_history(site: Site) {
    site.set_limits(json!({ "rateEdit": 1000 })).await;
    let (person, token) = (&site.admin, site.admin.token(json!({ "scope": WRITE })).await);
    let note = person.note("Plan", "start").await;
    let edit = token.edit(&note, json!({ "op": "append", "markdown": "by token" })).await.is("201");
    for _ in 0..101 {
        person.edit(&note, json!({ "op": "append", "markdown": "x" })).await.is("201");
    }
    person.revert(&note, &edit).await.is("404 not_found");
    let id = person.get(format!("/api/auth/tokens/{}/activity", token.id)).await.json()["activity"]
        [0]["id"]
        .clone();
    assert_eq!(undo(person, &token, json!({ "activityId": id })).await["undone"], json!([id]));
    assert_eq!(person.markdown(&note).await, format!("start{}", "\n\nx".repeat(101)));
    assert_eq!(site.sql("SELECT 1 FROM edits").await, 101);
}
