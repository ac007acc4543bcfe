use crate::support::*;

on_both_engines!(
    only_those_who_can_restore_see_the_trash,
    restoring_revives_the_path,
    purging_frees_attachments,
    notes_are_purged_after_the_retention_period
);

async fn only_those_who_can_restore_see_the_trash(site: Site) {
    let (admin, deleter) = (&site.admin, site.person("deleter").await);
    let group = admin.group("Team", &[]).await;
    admin.enrol(&group, &deleter, &["delete"]).await;
    let note = admin.create("/api/notes", json!({ "title": "Plan", "groupId": group })).await;
    for outcome in ["204", "404 not_found"] {
        deleter.delete(format!("/api/notes/{note}")).await.is(outcome);
    }
    for path in [format!("/api/notes/{note}"), format!("/api/notes/by-group-path/{group}/plan")] {
        assert_eq!(admin.get(&path).await.is("404 in_trash")["noteId"], note);
        deleter.get(&path).await.is("404 not_found");
    }
    admin.get(format!("/api/notes/{note}/content")).await.is("404 not_found");
    let trash = admin.get("/api/trash").await.is("200");
    has(&trash, json!({ "retentionDays": 7, "truncated": false }));
    has(
        &trash["items"][0],
        json!({ "group": { "id": group, "name": "Team" }, "deletedBy": { "handle": "deleter", "displayName": "deleter" }, "folderPath": [] }),
    );
    assert_eq!(deleter.get("/api/trash").await.is("200")["items"], json!([]));
    for action in ["restore", "purge"] {
        let path = format!("/api/trash/{action}");
        assert_eq!(
            deleter.post(&path, json!({ "ids": [note] })).await.is("200")["skipped"],
            json!([{ "id": note, "reason": "not_found" }])
        );
        for bad in [json!([]), json!(["nonsense"]), json!(vec![&note; 201])] {
            admin.post(&path, json!({ "ids": bad })).await.is("400 invalid_body");
        }
    }
}

async fn restoring_revives_the_path(site: Site) {
    let admin = &site.admin;
    let top = admin.folder("Top", json!({ "kind": "personal" })).await;
    let inner = admin.subfolder("Inner", &top).await;
    let (first, second) = (
        admin.create("/api/notes", json!({ "folderId": inner })).await,
        admin.create("/api/notes", json!({ "folderId": inner })).await,
    );
    admin.delete(format!("/api/notes/{first}")).await.is("204");
    let paths = async || each(&admin.get("/api/trash").await.is("200")["items"], "/folderPath");
    admin.patch(format!("/api/folders/{inner}"), json!({ "name": "Renamed" })).await.is("200");
    assert_eq!(paths().await, json!([["Top", "Renamed"]]));
    admin.delete(format!("/api/folders/{inner}")).await.is("200");
    admin.patch(format!("/api/folders/{top}"), json!({ "name": "TOP" })).await.is("200");
    site.pass(HOUR).await;
    assert_eq!(paths().await, json!([["Top", "Renamed"], ["Top", "Renamed"]]));

    let outcome = admin
        .post(
            "/api/trash/restore",
            json!({ "ids": [second.to_uppercase(), UNKNOWN_ID, first, second] }),
        )
        .await
        .is("200");
    assert_eq!(each(&outcome["restored"], "/id"), json!([second, first]));
    assert_eq!(each(&outcome["skipped"], "/id"), json!([UNKNOWN_ID]));
    let folders = &admin.get("/api/folders").await.is("200")["folders"];
    assert_eq!(each(folders, "/parentId"), json!([null, top]));
    assert_eq!(
        each(&outcome["restored"], "/folderId"),
        json!([folders[1]["id"], folders[1]["id"]])
    );
}

async fn purging_frees_attachments(site: Site) {
    let admin = &site.admin;
    let (kept, purged) = (admin.note("Kept", "text").await, admin.note("Purged", "[[Kept]]").await);
    admin.attachment(&purged, 100).await;
    site.pass(HOUR).await;
    admin.delete(format!("/api/notes/{purged}")).await.is("204");
    assert_eq!(admin.get("/api/storage").await.is("200")["usedBytes"], 100);
    let outcome = admin.post("/api/trash/purge", json!({ "ids": [kept, purged] })).await.is("200");
    assert_eq!(
        outcome,
        json!({ "purged": [purged], "skipped": [{ "id": kept, "reason": "not_found" }] })
    );
    assert_eq!(
        (admin.get("/api/storage").await.is("200")["usedBytes"].clone(), site.stored_files()),
        (json!(0), 0)
    );
    admin.post("/api/notes", json!({ "id": purged })).await.is("409 conflict");
    for table in [
        "documents",
        "updates",
        "snapshots",
        "edits",
        "links",
        "versions",
        "sections",
        "search_entries",
    ] {
        assert_eq!(
            site.sql(&format!("SELECT note_id FROM {table} WHERE note_id = '{purged}'")).await,
            0
        );
    }
}

async fn notes_are_purged_after_the_retention_period(site: Site) {
    site.extend_sessions().await;
    let (admin, note) = (&site.admin, site.admin.note("Note", "text").await);
    admin.delete(format!("/api/notes/{note}")).await.is("204");
    let retain = |body| admin.patch("/api/admin/trash/settings", body);
    for bad in [json!({}), json!({ "retentionDays": 0 }), json!({ "retentionDays": 3651 })] {
        retain(bad).await.is("400 invalid_body");
    }
    retain(json!({ "retentionDays": null })).await.is("200");
    site.pass(10 * DAY).await;
    assert_eq!(each(&admin.get("/api/trash").await.is("200")["items"], "/purgeAt"), json!([null]));
    retain(json!({ "retentionDays": 11 })).await.is("200");
    site.pass(HOUR).await;
    assert!(
        text(&admin.get("/api/trash").await.is("200")["items"][0], "purgeAt")
            .starts_with("2030-01-18T08:00:0")
    );
    site.pass(DAY).await;
    admin.get(format!("/api/notes/{note}")).await.is("404 not_found");
}
