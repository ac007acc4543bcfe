//! What the tools of `/api/mcp` answer.

use super::client::*;
use crate::support::*;

on_both_engines!(
    a_long_note_is_read_in_pages_and_edited_by_section,
    notes_and_folders_are_found_arranged_and_deleted,
    pages_of_folders_and_threads_hold_each_once_in_order
);

async fn a_long_note_is_read_in_pages_and_edited_by_section(site: Site) {
    let (token, long) =
        (site.admin.token(json!({ "scope": WRITE })).await, format!("x{}", "😀".repeat(2500)));
    let sections: String = (0..120).map(|n| format!("\n\n## Part {n}\n\ntext")).collect();
    let created = token.compact("create_note", json!({ "title": "\"".repeat(150), "content": format!("{long}{sections}"), "folder_id": "" })).await.ok();
    has(
        &created["note"],
        json!({ "title": "\"".repeat(100), "titleTruncated": true, "owner": { "kind": "user", "handle": "admin" }, "folder": null }),
    );
    let note = json!({ "note_id": created["note"]["id"] });
    let call = async |tool, arguments| token.compact(tool, with(note.clone(), arguments)).await;

    let first = call("read_note_outline", json!({})).await.ok();
    has(&first, json!({ "truncated": true, "nextSectionOffset": 100 }));
    assert_eq!(
        first["sections"][1],
        json!({ "sectionId": first["sections"][1]["sectionId"], "level": 2, "heading": "Part 0", "chars": 10 })
    );
    let second = call("read_note_outline", json!({ "section_offset": 100 })).await.ok();
    has(
        &second,
        json!({ "truncated": false, "nextSectionOffset": null, "totalChars": 5001 + 120 * 10 + 110 + 20 }),
    );

    let page = call("read_note_section", json!({ "section_id": "_top" })).await.ok();
    assert_eq!((&page["nextOffset"], page["section"].get("fingerprint")), (&json!(3999), None));
    let rest =
        call("read_note_section", json!({ "section_id": "_top", "offset": 3999 })).await.ok();
    assert_eq!(
        text(&page["section"], "markdown") + &text(&rest["section"], "markdown"),
        long + "\n\n"
    );

    let id = &second["sections"][5]["sectionId"];
    let edit = |if_match: &Value| json!({ "op": "replace_section", "section_id": id, "markdown": "## Done\n\n- [x] a\n\nafter", "if_match": if_match });
    let mismatch = call("edit_note", edit(&rest["section"]["fingerprint"]))
        .await
        .refused("fingerprint_mismatch");
    assert!(mismatch["outline"]["sections"][0].get("fingerprint").is_none());
    let read = call("read_note_section", json!({ "section_id": id })).await.ok();
    let edited = call("edit_note", edit(&read["section"]["fingerprint"])).await.ok();
    has(&edited["outline"]["sections"][0], json!({ "sectionId": id, "heading": "Done" }));
    assert!(
        token
            .markdown(&text(&note, "note_id"))
            .await
            .contains("## Done\n\n- [x] a\n\nafter\n\n## Part 105")
    );
    assert_eq!(
        call("edit_note", json!({ "op": "rename", "title": "Short" })).await.ok(),
        json!({ "title": "Short", "url": "/n/admin/short" })
    );
    call("edit_note", json!({ "op": "rename", "title": "x", "markdown": "y" }))
        .await
        .refused("invalid_body");
    call("read_note_section", json!({ "section_id": "1-1" })).await.refused("section_not_found");
    call("read_note_section", json!({})).await.refused("");
    call("delete_note", json!({})).await.refused("");
}

async fn notes_and_folders_are_found_arranged_and_deleted(site: Site) {
    let (token, group) = (
        site.admin.token(json!({ "scope": EVERY_SCOPE })).await,
        site.admin.group("Team", &[]).await,
    );
    let call = async |tool, arguments| token.compact(tool, arguments).await;
    let top = call("create_folder", json!({ "name": "Top" })).await.ok()["folder"]["id"].clone();
    let inner =
        call("create_folder", json!({ "name": "Inner", "parent_id": top })).await.ok()["folder"]
            .clone();
    has(
        &inner,
        json!({ "path": ["Top", "Inner"], "space": { "kind": "personal" }, "parentId": top }),
    );
    let team =
        call("create_folder", json!({ "name": "Plans", "group_id": group })).await.ok()["folder"]
            .clone();
    assert_eq!(team["space"]["groupName"], "Team");
    call("create_folder", json!({ "name": "top" })).await.refused("conflict");
    call("move_folder", json!({ "folder_id": top, "parent_id": inner["id"] }))
        .await
        .refused("conflict");
    call("move_folder", json!({ "folder_id": top, "parent_id": team["id"] }))
        .await
        .refused("invalid_body");
    call("rename_folder", json!({ "folder_id": UNKNOWN_ID, "name": "x" }))
        .await
        .refused("not_found");
    assert_eq!(call("list_folders", json!({})).await.ok()["folders"][0], team);

    let (note, other) = (
        site.admin.note("Budget", "# Costs\n\nrésumé").await,
        site.admin.note("Other", "resume later").await,
    );
    let filed = call("move_note_to_folder", json!({ "note_id": note, "folder_id": inner["id"] }))
        .await
        .ok();
    assert_eq!(filed["note"]["folder"], json!({ "id": inner["id"], "name": "Inner" }));
    let found = call("search_notes", json!({ "query": "resume", "folder_id": top })).await.ok();
    assert_eq!(
        (each(&found["notes"], "/matches/0/heading"), &found["truncated"]),
        (json!(["Costs"]), &json!(false))
    );
    assert_eq!(call("search_notes", json!({ "query": "absent" })).await.ok()["notes"], json!([]));
    let page = call("list_notes", json!({ "limit": 1 })).await.ok();
    let next = call("list_notes", json!({ "cursor": page["nextCursor"] })).await.ok();
    assert_eq!(
        [each(&page["notes"], "/id"), each(&next["notes"], "/id")],
        [json!([other]), json!([note])]
    );

    has(
        &call("delete_folder", json!({ "folder_id": top })).await.ok(),
        json!({ "trashedNoteIds": [note], "deletedFolderCount": 2 }),
    );
    assert!(call("delete_note", json!({ "note_id": other })).await.ok()["purgeAt"].is_string());
    assert_eq!(
        each(&call("list_trash", json!({})).await.ok()["items"], "/folderPath"),
        json!([[], ["Top", "Inner"]])
    );
    assert_eq!(call("restore_note", json!({ "note_id": note })).await.ok(), filed);
    let place = json!({ "note_id": note, "group_id": group, "folder_id": team["id"] });
    for tool in ["copy_note", "move_note_to_group"] {
        assert_eq!(
            call(tool, place.clone()).await.ok()["note"]["owner"],
            json!({ "kind": "group", "id": group, "name": "Team" })
        );
    }
}

async fn pages_of_folders_and_threads_hold_each_once_in_order(site: Site) {
    let (mut folders, mut threads) = (Vec::new(), Vec::new());
    for number in 0..52 {
        site.advance(knotwork_model::time::SECOND);
        folders.push(site.admin.folder(&format!("Folder {number}"), personal()).await);
        threads.insert(0, site.admin.thread("Thread", folders.last().map(String::as_str)).await);
    }
    let token = site.admin.token(json!({ "level": "read" })).await;
    let ids = async |address, tool, items: &str, next: &str| {
        let (mut ids, mut arguments) = (Vec::new(), json!({}));
        loop {
            let page = token.call(address, tool, arguments).await.ok();
            ids.extend(page[items].as_array().unwrap().iter().map(|item| text(item, "id")));
            if page[next].is_null() {
                return ids;
            }
            arguments = json!({ "cursor": page[next] });
        }
    };
    assert_eq!(ids("/mcp", "list_folders", "folders", "next_cursor").await, folders);
    assert_eq!(ids("/mcp", "list_threads", "threads", "next_cursor").await, threads);
    let mut both = [folders, threads].concat();
    both.sort();
    assert_eq!(ids("/api/mcp", "list_folders", "folders", "nextCursor").await, both);
}
