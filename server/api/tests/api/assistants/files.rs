//! Notes as files: the archive, and sending a file back.

use super::client::*;
use crate::support::*;

on_both_engines!(
    the_archive_holds_each_note_at_a_safe_path,
    a_file_merges_with_what_was_typed_meanwhile,
    a_bad_file_is_refused_with_its_cause,
    a_file_with_no_id_makes_one_note,
    a_transfer_token_is_few_brief_and_follows_its_connection
);

async fn open(token: &Person, range: Value) -> Person {
    token.bearing(&text(&token.compact("open_notes_as_files", range).await.ok(), "token"))
}

/// Each path in order, with its text.
async fn export(transfer: &Person) -> Vec<(String, String)> {
    let reply = transfer.get("/api/transfer/export").await;
    assert_eq!((reply.status, reply.header("content-type")), (200, "application/gzip"));
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(&reply.body[..]));
    let read = |entry: tar::Entry<_>| {
        (
            String::from_utf8(entry.path_bytes().to_vec()).unwrap(),
            std::io::read_to_string(entry).unwrap(),
        )
    };
    archive.entries().unwrap().map(Result::unwrap).map(read).collect()
}

async fn fetch(transfer: &Person, note: &str) -> String {
    let reply = transfer.get(format!("/api/transfer/notes/{note}")).await;
    assert_eq!(reply.status, 200);
    String::from_utf8(reply.body.to_vec()).unwrap()
}

async fn put(transfer: &Person, file: impl Into<Vec<u8>>) -> Reply {
    transfer.raw("PUT", "/api/transfer/notes", "text/markdown", file.into()).await
}

#[track_caller]
fn unavailable(reply: Reply, reason: &str) {
    assert_eq!(reply.is("409 base_unavailable")["error"]["reason"], reason);
}

async fn the_archive_holds_each_note_at_a_safe_path(site: Site) {
    let (person, friend) = (&site.admin, site.person("friend").await);
    let (group, folder) =
        (person.group("Team", &[]).await, person.folder("Trips", personal()).await);
    let rome = person.create("/api/notes", json!({ "title": "会议: \"Rome\"", "content": "---\ntags: a\n---\ntext", "folderId": folder })).await;
    person.create("/api/notes", json!({ "title": "Plan", "groupId": group })).await;
    person.note("Same", "older").await;
    let newer = person.note("same", "newer").await;
    friend.share(&friend.note("../Theirs", "x").await, person, "viewer").await;
    let token = person.token(json!({ "scope": "notes:read" })).await;

    let files = export(&open(&token, json!({})).await).await;
    let paths = [
        "Groups/",
        "Groups/Team/",
        "My notes/",
        "My notes/Trips/",
        "Shared with me/",
        "Groups/Team/Plan.md",
        "My notes/Same.md",
        "My notes/Trips/会议_ _Rome_.md",
        "My notes/same (2).md",
        "Shared with me/_._Theirs.md",
        ".knotebook/manifest.json",
    ];
    assert_eq!(Vec::from_iter(files.iter().map(|(path, _)| path)), paths);
    let head = format!(
        "---\nknotebook: 1\nid: {rome}\ntitle: \"会议: \\\"Rome\\\"\"\nrole: owner\nbase: "
    );
    assert!(
        files[7].1.starts_with(&head) && files[7].1.ends_with("\n---\n---\ntags: a\n---\ntext"),
        "{}",
        files[7].1
    );
    let manifest: Value = serde_json::from_str(&files[10].1).unwrap();
    has(
        &manifest,
        json!({ "knotebook": 1, "site": ORIGIN, "range": { "kind": "all" }, "skipped": [] }),
    );
    assert_eq!(
        manifest["folders"][3],
        json!({ "path": "My notes/Trips", "id": folder, "space": { "kind": "personal" } })
    );

    let narrow = open(&token, json!({ "folder_id": folder })).await;
    assert_eq!(
        Vec::from_iter(export(&narrow).await.into_iter().map(|(path, _)| path)),
        [2, 3, 7, 10].map(|index| paths[index])
    );
    assert_eq!(fetch(&narrow, &rome).await, files[7].1);
    narrow.get(format!("/api/transfer/notes/{newer}")).await.is("403 forbidden");
    assert_eq!(narrow.send("HEAD", "/api/transfer/export", Value::Null).await.status, 404);
    site.set_limits(json!({ "rateTransferExport": 2 })).await;
    narrow.get("/api/transfer/export").await.is("429 too_many_requests");
    person.delete(format!("/api/folders/{folder}")).await.is("200");
    narrow.get("/api/transfer/export").await.is("403 forbidden");
}

async fn a_file_merges_with_what_was_typed_meanwhile(site: Site) {
    let original = "one\n\ntwo\n\nthree\n\n| a | `b|c` |\n|---|---|\n\n$a \\\\ b$";
    let (note, token) = (
        site.admin.note("Plan", original).await,
        site.admin.token(json!({ "scope": WRITE })).await,
    );
    let (transfer, mut tab) =
        (open(&token, json!({})).await, Tab::open(&site, &site.admin, &note).await);
    let file = export(&transfer).await.swap_remove(2).1;
    has(
        &put(&transfer, file.clone()).await.is("200"),
        json!({ "result": "unchanged", "created": false, "base": null }),
    );
    tab.replace(8..8, " typed").await;
    unavailable(
        put(&transfer, file.replace("two", "2").replace("Plan", "Lost")).await,
        "note_changed",
    );

    let changed = file
        .replace("one\n", "1\n")
        .replace("three", "3 [[Nowhere]]")
        .replace("\"Plan\"", "'It''s new'");
    let saved_on_windows = format!("\u{feff}{}", changed.replace('\n', "\r\n"));
    let synced = put(&transfer, saved_on_windows).await.is("200");
    has(
        &synced,
        json!({ "result": "applied", "applied": 2, "same": 0, "renamed": true, "unboundWikilinks": 1 }),
    );
    tab.sync().await;
    assert_eq!(
        tab.text(),
        original.replace("one", "1").replace("two", "two typed").replace("three", "3 [[Nowhere]]")
    );
    assert_eq!(token.get(format!("/api/notes/{note}")).await.json()["title"], "It's new");
    has(&put(&transfer, changed.clone()).await.is("200"), json!({ "result": "unchanged" }));
    unavailable(put(&transfer, changed.replace("\n1\n", "\nagain\n")).await, "already_sent");
    site.admin.revert(&note, &json!({ "editId": synced["editIds"][0] })).await.is("201");
    unavailable(put(&transfer, changed).await, "reverted");

    let fresh = fetch(&transfer, &note).await;
    has(
        &put(&transfer, fresh.replace("It's new", "Renamed")).await.is("200"),
        json!({ "result": "renamed", "editIds": [] }),
    );
    unavailable(put(&transfer, fresh.replace("It's new", "Again")).await, "note_changed");
    unavailable(
        put(&transfer, fresh.replace(&note, &site.admin.note("Other", "x").await)).await,
        "other_note",
    );
    unavailable(
        put(&transfer, format!("---\nknotebook: 1\nid: {note}\nbase: 0123456789abcdef\n---\nx"))
            .await,
        "expired",
    );
}

async fn a_bad_file_is_refused_with_its_cause(site: Site) {
    let (note, token) =
        (site.admin.note("Plan", "text").await, site.admin.token(json!({ "scope": WRITE })).await);
    let transfer = open(&token, json!({})).await;
    let file = fetch(&transfer, &note).await;
    for (bad, outcome) in [
        (file.replace("---\ntext", "text"), "400 invalid_body"),
        (file.replace("role", "title"), "400 invalid_body"),
        (file.replace("\"Plan\"", "\"\""), "400 invalid_body"),
        (file.replace("\"Plan\"", "\"open"), "400 invalid_body"),
        (file.replace("base:", "x:"), "400 invalid_body"),
        (file.replace("\nid:", "\nx:"), "400 invalid_body"),
        (file.replace("text", "```\nopen"), "400 invalid_body"),
        (file.replace("text", "nul \0"), "400 invalid_body"),
        (file.replace("text", "<!-- only -->"), "400 empty_content"),
        (file.replace("text", "<iframe></iframe>"), "400 unsupported_block"),
        (file.clone() + &"x".repeat(262_144), "413 content_too_large"),
    ] {
        put(&transfer, bad).await.is(outcome);
    }
    assert!(
        text(&put(&transfer, *b"caf\xe9").await.is("400 invalid_body")["error"], "message")
            .contains("UTF-8")
    );
    transfer.put("/api/transfer/notes", json!({})).await.is("415 unsupported_media_type");
    site.set_limits(json!({ "rateTransferWrite": 3 })).await;
    put(&transfer, file.replace("text", "fine")).await.is("429 too_many_requests");
    put(&transfer, file).await.is("200");
    assert_eq!(token.markdown(&note).await, "text");
}

async fn a_file_with_no_id_makes_one_note(site: Site) {
    let (folder, token) = (
        site.admin.folder("Trips", personal()).await,
        site.admin.token(json!({ "scope": WRITE })).await,
    );
    let (transfer, own_front_matter) =
        (open(&token, json!({ "folder_id": folder })).await, "---\nid: 7\ntitle: Mine\n---\ntext");
    let id = text(&put(&transfer, own_front_matter).await.is("201"), "id");
    has(
        &token.get(format!("/api/notes/{id}")).await.json(),
        json!({ "title": "Untitled", "folderId": folder }),
    );
    assert_eq!(token.markdown(&id).await, own_front_matter);
    has(
        &put(&transfer, own_front_matter).await.is("200"),
        json!({ "id": id, "result": "unchanged" }),
    );
    site.admin.delete(format!("/api/notes/{id}")).await.is("204");
    put(&transfer, own_front_matter).await.is("201");

    let in_folder =
        |id: &str| format!("---\nknotebook: 1\ntitle: Rome\nfolder_id: {id}\n---\ntext");
    put(&transfer, in_folder(UNKNOWN_ID)).await.is("404 folder_not_found");
    put(&transfer, in_folder(&site.admin.folder("Other", personal()).await))
        .await
        .is("403 forbidden");
    put(&open(&token, json!({ "space": "shared" })).await, "text").await.is("403 forbidden");
    let rome = text(&put(&transfer, in_folder(&folder)).await.is("201"), "id");
    assert_eq!(token.markdown(&rome).await, "text");
}

async fn a_transfer_token_is_few_brief_and_follows_its_connection(site: Site) {
    let (note, token) =
        (site.admin.note("Plan", "text").await, site.admin.token(json!({ "scope": WRITE })).await);
    let [first, second, third] = [
        open(&token, json!({})).await,
        open(&token, json!({})).await,
        open(&token, json!({})).await,
    ];
    token.compact("open_notes_as_files", json!({})).await.refused("too_many_requests");
    first.delete("/api/transfer/token").await.is("204");
    let refused = first.get("/api/transfer/export").await;
    assert_eq!(
        (refused.status, refused.header("www-authenticate")),
        (401, "Bearer realm=\"knotebook-transfer\", error=\"invalid_token\"")
    );
    assert!(
        text(&token.get("/api/transfer/export").await.is("401 unauthorized")["error"], "message")
            .contains("open_notes_as_files")
    );

    let issue = async |purpose| {
        token.bearing(&text(
            &token
                .compact("create_transfer_token", json!({ "note_id": note, "purpose": purpose }))
                .await
                .ok(),
            "token",
        ))
    };
    let (upload, spare, download) =
        (issue("upload").await, issue("upload").await, issue("download").await);
    let other = site.admin.note("Other", "x").await;
    upload.upload(&other, "a.png", &png(1, 50)).await.is("403 forbidden");
    let url = text(&upload.upload(&note, "a.png", &png(1, 50)).await.is("201"), "url");
    upload.upload(&note, "a.png", &png(1, 50)).await.is("401 unauthorized");
    assert_eq!(download.get(&url).await.body, png(1, 50));
    download
        .get(format!("/api/uploads/{}", site.admin.attachment(&other, 50).await))
        .await
        .is("403 forbidden");

    site.admin
        .patch(format!("/api/auth/tokens/{}", token.id), json!({ "scope": "notes:read" }))
        .await
        .is("200");
    spare.upload(&note, "a.png", &png(1, 50)).await.is("403 insufficient_scope");
    put(&second, "text").await.is("403 insufficient_scope");
    site.advance(10 * MINUTE);
    download.get(&url).await.is("401 unauthorized");
    fetch(&third, &note).await;
    site.admin.delete(format!("/api/auth/tokens/{}", token.id)).await.is("204");
    third.get("/api/transfer/export").await.is("401 unauthorized");
}
