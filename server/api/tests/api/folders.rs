use crate::support::*;

on_both_engines!(
    names_and_spaces,
    depth_cycles_and_count,
    each_person_files_a_shared_note_for_themselves,
    deleting_a_folder,
    group_folders_follow_roles
);

async fn names_and_spaces(site: Site) {
    let (admin, personal) = (&site.admin, json!({ "kind": "personal" }));
    let group = admin.group("Team", &[]).await;
    let folder = admin.folder(" E\u{301}te ", personal.clone()).await;
    admin.folder("Éte", json!({ "kind": "shared" })).await;
    let teams = admin.folder("Éte", json!({ "kind": "group", "groupId": group })).await;
    admin.folder("a", personal.clone()).await;
    for (body, outcome) in [
        (json!({ "name": "éTE", "space": personal }), "409 folder_name_taken"),
        (json!({ "name": "a\tb", "space": personal }), "400 invalid_body"),
        (json!({ "name": "\u{202e}b", "space": personal }), "400 invalid_body"),
        (json!({ "name": "x".repeat(81), "parentId": UNKNOWN_ID }), "400 invalid_body"),
        (json!({ "name": "b" }), "400 invalid_body"),
        (json!({ "name": "b", "space": personal, "parentId": folder }), "400 invalid_body"),
        (json!({ "name": "b", "parentId": "nonsense" }), "404 folder_not_found"),
        (
            json!({ "name": "b", "space": { "kind": "group", "groupId": "nonsense" } }),
            "404 group_not_found",
        ),
    ] {
        admin.post("/api/folders", body).await.is(outcome);
    }
    for (body, outcome) in [
        (json!({}), "400 invalid_body"),
        (json!({ "name": "A" }), "409 folder_name_taken"),
        (json!({ "parentId": teams }), "400 folder_cross_space"),
        (json!({ "parentId": UNKNOWN_ID }), "404 folder_not_found"),
        (json!({ "name": "ÉTE", "parentId": null }), "200"),
    ] {
        admin.patch(format!("/api/folders/{folder}"), body).await.is(outcome);
    }
    let folders = &admin.get("/api/folders").await.is("200")["folders"];
    assert_eq!(each(folders, "/name"), json!(["Éte", "a", "ÉTE", "Éte"]));
    assert_eq!(each(folders, "/space/kind"), json!(["group", "personal", "personal", "shared"]));
    assert_eq!(
        folders[3]["permissions"],
        json!({ "manage": true, "deleteNotes": true, "createNote": false })
    );
    for body in [
        json!({ "folderId": teams }),
        json!({ "folderId": folders[3]["id"] }),
        json!({ "folderId": folder, "groupId": group }),
    ] {
        admin.post("/api/notes", body).await.is("400 folder_cross_space");
    }
    admin.post("/api/notes", json!({ "folderId": null })).await.is("400 invalid_body");
    admin
        .post("/api/notes", json!({ "folderId": "x", "groupId": "x" }))
        .await
        .is("404 folder_not_found");
}

async fn depth_cycles_and_count(site: Site) {
    let (admin, personal) = (&site.admin, json!({ "kind": "personal" }));
    let mut chain = vec![admin.folder("1", personal.clone()).await];
    for level in 2..=5 {
        chain.push(admin.subfolder(&level.to_string(), chain.last().unwrap()).await);
    }
    admin
        .post("/api/folders", json!({ "name": "6", "parentId": chain[4] }))
        .await
        .is("409 folder_too_deep");
    let other = admin.folder("Other", personal.clone()).await;
    for (moved, parent, outcome) in [
        (&chain[0], &chain[0], "409 folder_cycle"),
        (&chain[0], &chain[3], "409 folder_cycle"),
        (&chain[0], &other, "409 folder_too_deep"),
        (&chain[1], &other, "200"),
    ] {
        admin
            .patch(format!("/api/folders/{moved}"), json!({ "parentId": parent }))
            .await
            .is(outcome);
    }

    let rows: Vec<_> = (6..999)
        .map(|n| format!("('00000000-0000-4000-8000-{n:012}', '{}', 0, 'filler {n}', 0)", admin.id))
        .collect();
    site.sql(&format!(
        "INSERT INTO folders (id, space_id, for_shared, name, created_at) VALUES {}",
        rows.join(", ")
    ))
    .await;
    admin.folder("Last", personal.clone()).await;
    admin
        .post("/api/folders", json!({ "name": "Extra", "space": personal }))
        .await
        .is("409 folder_limit");
}

async fn each_person_files_a_shared_note_for_themselves(site: Site) {
    let (admin, guest) = (&site.admin, site.person("guest").await);
    let note = admin.note("Note", "text").await;
    admin.share(&note, &guest, "viewer").await;
    let own = admin.folder("Own", json!({ "kind": "personal" })).await;
    let (inbox, private) = (
        guest.folder("Inbox", json!({ "kind": "shared" })).await,
        guest.folder("Private", json!({ "kind": "personal" })).await,
    );
    let (path, before) =
        (format!("/api/notes/{note}"), admin.get(format!("/api/notes/{note}")).await.is("200"));
    for (person, body, outcome) in [
        (admin, json!({}), "400 invalid_body"),
        (admin, json!({ "folderId": own }), "200"),
        (&guest, json!({ "folderId": own }), "404 folder_not_found"),
        (&guest, json!({ "folderId": private }), "400 folder_cross_space"),
        (&guest, json!({ "folderId": inbox }), "200"),
    ] {
        person.put(format!("{path}/folder"), body).await.is(outcome);
    }
    has(
        &admin.get(&path).await.is("200"),
        json!({ "folderId": own, "updatedAt": before["updatedAt"] }),
    );
    assert_eq!(
        each(&guest.get(format!("/api/notes?folderId={inbox}")).await.is("200"), "/folderId"),
        json!([inbox])
    );

    guest
        .send("DELETE", &format!("/api/folders/{inbox}"), json!({ "onlyIfEmpty": true }))
        .await
        .is("409 folder_not_empty");
    assert_eq!(
        guest.delete(format!("/api/folders/{inbox}")).await.is("200")["trashedNoteIds"],
        json!([])
    );
    assert_eq!(guest.get(&path).await.is("200")["folderId"], Value::Null);
}

async fn deleting_a_folder(site: Site) {
    let admin = &site.admin;
    let top = admin.folder("Top", json!({ "kind": "personal" })).await;
    let inner = admin.subfolder("Inner", &top).await;
    let path = format!("/api/folders/{top}");
    let delete = |body| admin.send("DELETE", &path, body);
    delete(json!({ "force": true })).await.is("400 invalid_body");
    delete(json!({ "onlyIfEmpty": true })).await.is("409 folder_not_empty");
    let note = admin.create("/api/notes", json!({ "folderId": inner })).await;
    let mut tab = Tab::open(&site, admin, &note).await;
    let mut folders = [top.clone(), inner];
    folders.sort();
    assert_eq!(
        delete(Value::Null).await.is("200"),
        json!({ "trashedNoteIds": [note], "deletedFolderIds": folders })
    );
    assert_eq!(tab.last_heard(), "knotebook:note-deleted");
    assert_eq!(admin.get("/api/folders").await.is("200")["folders"], json!([]));
    delete(Value::Null).await.is("404 folder_not_found");
}

async fn group_folders_follow_roles(site: Site) {
    let (member, author) = (site.person("member").await, site.person("author").await);
    let group = site.admin.group("Team", &[&member]).await;
    site.admin.enrol(&group, &author, &["create"]).await;
    let space = json!({ "kind": "group", "groupId": group });
    let folder = member.folder("Plans", space.clone()).await;
    author
        .post("/api/folders", json!({ "name": "Other", "space": space }))
        .await
        .is("403 forbidden");
    let filed = json!({ "groupId": group, "folderId": folder });
    author.post("/api/notes", filed.clone()).await.is("403 forbidden");
    assert_eq!(
        author.post("/api/notes", json!({ "groupId": group, "content": "text" })).await.is("201")["role"],
        "viewer"
    );

    let note = member.create("/api/notes", filed).await;
    let path = format!("/api/folders/{folder}");
    member.send("DELETE", &path, json!({ "onlyIfEmpty": true })).await.is("409 folder_not_empty");
    member.delete(&path).await.is("403 folder_delete_blocked");
    site.admin.delete(format!("/api/notes/{note}")).await.is("204");
    member.send("DELETE", &path, json!({ "onlyIfEmpty": true })).await.is("200");
}
