//! Threads, the Inbox and statuses.

use super::client::*;
use crate::support::*;

on_both_engines!(
    a_thread_is_a_folder_that_holds_only_notes,
    a_first_line_stands_in_for_the_title_while_in_a_thread,
    a_timeline_pages_back_and_keeps_its_pins,
    an_archived_thread_is_still_on_every_way_in,
    restoring_a_folder_revives_what_went_with_it
);

async fn a_thread_is_a_folder_that_holds_only_notes(site: Site) {
    let person = &site.admin;
    let mut deepest = person.folder("Same", personal()).await;
    for name in ["2", "3", "4", "5"] {
        deepest = person.subfolder(name, &deepest).await;
    }
    person.thread(&"t".repeat(200), Some(&deepest)).await;
    let (thread, twin) = (person.thread("Same", None).await, person.thread("Same", None).await);
    person
        .post("/api/folders", json!({ "name": "In", "parentId": thread }))
        .await
        .is("400 invalid_body");
    person
        .patch(format!("/api/threads/{twin}"), json!({ "parentId": thread }))
        .await
        .is("400 invalid_body");
    person
        .patch(format!("/api/threads/{deepest}"), json!({ "archived": true }))
        .await
        .is("404 folder_not_found");
    person
        .post("/api/threads", json!({ "title": "In", "space": { "kind": "shared" } }))
        .await
        .is("400 folder_cross_space");
    let folders = person.get("/api/folders").await.is("200")["folders"].clone();
    assert_eq!(
        folders.as_array().unwrap().iter().filter(|folder| folder["kind"] == "thread").count(),
        3
    );

    let inboxes =
        futures::future::join_all((0..5).map(|_| person.put("/api/inbox", Value::Null))).await;
    let inbox = text(&inboxes[0].is("200"), "id");
    assert!(inboxes.iter().all(|reply| reply.is("200")["id"] == inbox));
    person.delete(format!("/api/folders/{inbox}")).await.is("403 forbidden");
    person
        .patch(format!("/api/threads/{inbox}"), json!({ "parentId": deepest }))
        .await
        .is("403 forbidden");
}

async fn a_first_line_stands_in_for_the_title_while_in_a_thread(site: Site) {
    let (person, thread) = (&site.admin, site.admin.thread("Ideas", None).await);
    let (note, linker) = (
        person.say(&thread, "\n## Buy **milk**\nsoon").await,
        person.note("List", "[[Buy oat milk]]").await,
    );
    let shown = async || {
        (
            person.get(format!("/api/notes/{note}")).await.json(),
            person.get(format!("/api/notes/{linker}/links")).await.json(),
        )
    };
    has(&shown().await.0, json!({ "title": "Buy milk", "untitled": true }));
    Tab::open(&site, person, &note).await.replace(8..8, "oat ").await;
    site.pass(3 * SECOND).await;
    let (now, links) = shown().await;
    assert_eq!((&now["title"], &links["links"]), (&json!("Buy oat milk"), &json!([])));
    person.put(format!("/api/notes/{note}/folder"), json!({ "folderId": null })).await.is("200");
    let (now, links) = shown().await;
    assert_eq!((&now["untitled"], each(&links["links"], "/id")), (&json!(false), json!([note])));
}

async fn a_timeline_pages_back_and_keeps_its_pins(site: Site) {
    let app = site.admin.app(json!({ "level": "full" })).await;
    let thread = app.done("create_thread", json!({ "title": "Log" })).await;
    let first =
        app.done("create_note", json!({ "thread_id": thread, "content": "x".repeat(600) })).await;
    for n in 1..14 {
        site.admin.say(&thread, &format!("entry {n}")).await;
    }
    app.done("update_note_properties", json!({ "note_id": first, "properties": { "pinned_at": "2030-01-07T08:00:00Z", "done_at": null } })).await;
    app.done("update_thread", json!({ "thread_id": thread, "properties": { "status": "in progress", "description": "Daily entry" } })).await;
    let page = app.read("get_thread", json!({ "thread_id": thread })).await;
    assert_eq!(
        each(&page["notes"], "/preview"),
        Value::from_iter((2..14).map(|n| format!("entry {n}")))
    );
    has(
        &page["pinned"][0],
        json!({ "preview": "x".repeat(500), "truncated": true, "author": { "handle": "admin", "agent_label": "helper" } }),
    );
    assert_eq!(
        (&page["thread"]["status"]["name"], &page["thread"]["revision"]),
        (&json!("In progress"), &json!(2))
    );
    let older =
        app.read("get_thread", json!({ "thread_id": thread, "cursor": page["next_cursor"] })).await;
    assert_eq!(
        (each(&older["notes"], "/pinned"), &older["next_cursor"]),
        (json!([true, false]), &Value::Null)
    );

    let (mut kinds, mut cursor) = (Vec::new(), json!(""));
    while !cursor.is_null() {
        let found = app.read("search", json!({ "query": "ENTRY", "limit": if kinds.is_empty() { 1 } else { 5 }, "cursor": cursor })).await;
        kinds.extend(each(&found["results"], "/type").as_array().unwrap().clone());
        cursor = found["next_cursor"].clone();
    }
    assert_eq!(kinds, [vec!["thread"], vec!["note"; 13]].concat());
    app.write("create_note", json!({ "content": "x".repeat(32 * 1024 + 1) }))
        .await
        .refused("content_too_large");

    let later = json!({ "id": "later", "name": "Later", "icon": "flag", "color": "red" });
    site.admin
        .put("/api/statuses", json!({ "statuses": [later, later] }))
        .await
        .is("400 invalid_body");
    site.admin.put("/api/statuses", json!({ "statuses": [later] })).await.is("200");
    assert_eq!(app.read("list_threads", json!({})).await["threads"][0]["status"], later);
    app.write("update_thread", json!({ "thread_id": thread, "properties": { "status": "Done" } }))
        .await
        .refused("invalid_request");
}

async fn an_archived_thread_is_still_on_every_way_in(site: Site) {
    let (person, app) = (&site.admin, site.admin.app(json!({ "level": "full" })).await);
    let (thread, outside) = (person.thread("Old", None).await, person.note("Outside", "x").await);
    let note = person.say(&thread, "words").await;
    let mut tab = Tab::open(&site, person, &note).await;
    for _ in 0..2 {
        assert_eq!(
            app.write("archive_thread", json!({ "thread_id": thread })).await.ok()["revision"],
            2
        );
    }
    tab.edit(0..0, "typed ");
    tab.sync().await;
    assert_eq!(person.markdown(&note).await, "words");
    for (method, path, body) in [
        ("POST", format!("/api/notes/{note}/edits"), json!({ "op": "append", "markdown": "x" })),
        ("PATCH", format!("/api/notes/{note}"), json!({ "title": "x" })),
        ("DELETE", format!("/api/notes/{note}"), Value::Null),
        ("PUT", format!("/api/notes/{note}/folder"), json!({ "folderId": null })),
        ("PUT", format!("/api/notes/{outside}/folder"), json!({ "folderId": thread })),
        ("POST", format!("/api/threads/{thread}/notes"), json!({ "content": "x" })),
        ("PATCH", format!("/api/threads/{thread}"), json!({ "title": "x" })),
    ] {
        person.send(method, &path, body).await.is("409 thread_archived");
    }
    person.get(format!("/api/notes/{note}/versions")).await.is("200");
    for (state, count) in [("active", 0), ("archived", 1), ("all", 1)] {
        assert_eq!(
            app.read("list_threads", json!({ "state": state })).await["threads"]
                .as_array()
                .unwrap()
                .len(),
            count
        );
        assert_eq!(
            app.read("search", json!({ "query": "words", "state": state })).await["results"]
                .as_array()
                .unwrap()
                .len(),
            count
        );
    }
    app.done("unarchive_thread", json!({ "thread_id": thread })).await;
    Tab::open(&site, person, &note).await.append("!").await;
}

async fn restoring_a_folder_revives_what_went_with_it(site: Site) {
    let (person, app) = (&site.admin, site.admin.app(json!({ "level": "full" })).await);
    let folder = person.folder("Clients", personal()).await;
    let (thread, empty) =
        (person.thread("Acme", Some(&folder)).await, person.thread("Empty", Some(&folder)).await);
    let (kept, earlier) =
        (person.say(&thread, "kept").await, person.say(&thread, "deleted earlier").await);
    person.delete(format!("/api/notes/{earlier}")).await.is("204");
    person.delete(format!("/api/folders/{folder}")).await.is("200");
    assert_eq!(
        each(&person.get("/api/trash/folders").await.json()["folders"], "/id"),
        json!([folder])
    );
    assert_eq!(
        each(
            &app.read("search", json!({ "query": "kept", "state": "trash" })).await["results"],
            "/id"
        ),
        json!([kept])
    );
    app.call("/mcp", "get_note", json!({ "note_id": kept })).await.refused("entity_deleted");
    app.write("create_note", json!({ "thread_id": thread, "content": "x" }))
        .await
        .refused("parent_deleted");
    app.write("restore_thread", json!({ "thread_id": thread })).await.refused("parent_deleted");
    app.done("trash_thread", json!({ "thread_id": thread })).await;

    person.folder("clients", personal()).await;
    for _ in 0..2 {
        assert_eq!(
            person
                .post(format!("/api/trash/folders/{folder}/restore"), Value::Null)
                .await
                .is("200")["name"],
            "Clients (2)"
        );
    }
    assert_eq!(
        (each(&person.timeline(&thread).await, "/note/id"), person.timeline(&empty).await),
        (json!([kept]), json!([]))
    );

    // One note revives its own thread, and not a namesake.
    person.delete(format!("/api/folders/{thread}")).await.is("200");
    person.thread("Acme", Some(&folder)).await;
    app.done("restore_note", json!({ "note_id": earlier })).await;
    assert_eq!(each(&person.timeline(&thread).await, "/note/id"), json!([earlier]));
    person.delete(format!("/api/folders/{folder}")).await.is("200");
    person.delete(format!("/api/trash/folders/{folder}")).await.is("204");
    assert_eq!(site.sql("SELECT id FROM notes UNION ALL SELECT id FROM folders").await, 1);
}
