use crate::support::*;

on_both_engines!(
    creating_a_note,
    content_that_notes_do_not_take_is_refused,
    slugs_follow_titles_until_one_is_chosen,
    lists_page_by_last_edit,
    sharing,
    sections_keep_their_ids,
    moving_into_a_group,
    copying,
);

async fn creating_a_note(site: Site) {
    let admin = &site.admin;
    let blank = admin.post("/api/notes", json!({})).await.is("201");
    has(
        &blank,
        json!({ "title": "Untitled", "role": "owner", "ownerHandle": "admin", "group": null, "folderId": null, "lastEdited": null }),
    );
    assert_eq!(text(&blank, "slug").len(), "untitled-".len() + 8);
    assert_eq!(admin.markdown(&text(&blank, "id")).await, "");

    let new = json!({ "id": UNKNOWN_ID, "title": "Colours", "content": "\u{feff}red\r\nblue" });
    let note = admin.post("/api/notes", new.clone()).await.is("201");
    has(&note["lastEdited"], json!({ "byHandle": "admin", "agentLabel": null }));
    admin.post("/api/notes", new).await.is("409 conflict");
    assert_eq!(site.sql("SELECT id FROM edits").await, 1);
    assert_eq!(site.restarted(None).await.admin.markdown(UNKNOWN_ID).await, "red\nblue");
    for reference in [
        UNKNOWN_ID.to_uppercase(),
        format!("any-words-{UNKNOWN_ID}"),
        "by-path/Admin/COLOURS".to_owned(),
    ] {
        assert_eq!(admin.get(format!("/api/notes/{reference}")).await.is("200"), note);
    }
    admin.get("/api/notes/colours").await.is("404 not_found");
}

async fn content_that_notes_do_not_take_is_refused(site: Site) {
    for (content, code) in [
        (" \n", "empty_content"),
        ("<script>alert(1)</script>", "unsupported_block"),
        ("<span style=\"color:chartreuse\">text</span>", "unsupported_color"),
        ("<div style=\"display:grid\">\n\ntext\n\n</div>", "unsupported_columns"),
        ("<img src=\"/a.png\" width=\"5\">", "unsupported_size"),
        (&"text\n\n".repeat(2001), "too_many_blocks"),
        (&"😀".repeat(131_073), "invalid_body"),
    ] {
        site.admin
            .post("/api/notes", json!({ "content": content }))
            .await
            .is(&format!("400 {code}"));
    }
    assert_eq!(site.admin.get("/api/notes").await.is("200"), json!([]));
}

async fn slugs_follow_titles_until_one_is_chosen(site: Site) {
    let admin = &site.admin;
    let (first, second) = (admin.note("Plan", "1").await, admin.note("Plan", "2").await);
    let change = |body| admin.patch(format!("/api/notes/{second}"), body);
    has(
        &change(json!({ "title": "Plan!" })).await.is("200"),
        json!({ "slug": "plan-2", "slugIsCustom": false }),
    );
    change(json!({ "slug": "Plan" })).await.is("409 slug_taken");
    for bad in [
        json!({}),
        json!({ "title": " " }),
        json!({ "slug": "new" }),
        json!({ "slug": "a b" }),
        json!({ "slug": UNKNOWN_ID }),
    ] {
        change(bad).await.is("400 invalid_body");
    }
    change(json!({ "slug": "Año" })).await.is("200");
    has(
        &change(json!({ "title": "Other" })).await.is("200"),
        json!({ "slug": "año", "slugIsCustom": true, "prevSlug": null }),
    );
    has(
        &change(json!({ "slug": null })).await.is("200"),
        json!({ "slug": "other", "slugIsCustom": false, "prevSlug": "año" }),
    );
    assert_eq!(admin.get("/api/notes/by-path/admin/an%CC%83o").await.is("200")["id"], second);

    for slug in ["año", "elsewhere"] {
        admin.patch(format!("/api/notes/{first}"), json!({ "slug": slug })).await.is("200");
    }
    admin.get("/api/notes/by-path/admin/a%C3%B1o").await.is("404 not_found");
}

async fn lists_page_by_last_edit(site: Site) {
    let (admin, other) = (&site.admin, site.person("other").await);
    let (group, folder) = (
        other.group("Team", &[admin]).await,
        admin.folder("Folder", json!({ "kind": "personal" })).await,
    );
    let edited = admin.note("Edited", "text").await;
    admin.create("/api/notes", json!({ "title": "Filed", "folderId": folder })).await;
    other.create("/api/notes", json!({ "title": "Team's", "groupId": group })).await;
    other.share(&other.note("Shared", "text").await, admin, "viewer").await;
    other.note("Private", "text").await;
    Tab::open(&site, admin, &edited).await.append("!").await;
    site.pass(2 * SECOND).await;

    let titles = async |query: &str| {
        each(&admin.get(format!("/api/notes?{query}")).await.is("200"), "/title")
    };
    assert_eq!(titles("").await, json!(["Edited", "Shared", "Team's", "Filed"]));
    let first = admin.get("/api/notes?limit=3").await;
    assert!(first.is("200")[0]["sizeBytes"].as_u64().unwrap() > 5);
    let last =
        admin.get(format!("/api/notes?limit=3&cursor={}", first.header("x-next-cursor"))).await;
    assert_eq!(
        (each(&last.is("200"), "/title"), last.headers.get("x-next-cursor")),
        (json!(["Filed"]), None)
    );
    for (query, title) in [
        ("topOf=personal", "Edited"),
        ("topOf=shared", "Shared"),
        (&format!("topOf={group}"), "Team's"),
        (&format!("folderId={folder}"), "Filed"),
    ] {
        assert_eq!(titles(query).await, json!([title]));
    }
    other.get(format!("/api/notes?folderId={folder}")).await.is("404 folder_not_found");
    other.get(format!("/api/notes?topOf={}", admin.id)).await.is("404 group_not_found");
    for bad in ["limit=0", "cursor=x", "topOf=x"] {
        admin.get(format!("/api/notes?{bad}")).await.is("400 invalid_body");
    }
}

async fn sharing(site: Site) {
    let (admin, guest) = (&site.admin, site.person("guest").await);
    let note = admin.note("Note", "text").await;
    let shares = format!("/api/notes/{note}/shares");
    for (email, role, outcome) in [
        ("admin@example.com", "viewer", "400 cannot_share_with_self"),
        ("nobody@example.com", "viewer", "404 user_not_found"),
        ("guest@example.com", "owner", "400 invalid_body"),
        ("GUEST@example.com", "viewer", "200"),
        ("guest@example.com", "editor", "200"),
    ] {
        admin.put(&shares, json!({ "email": email, "role": role })).await.is(outcome);
    }
    let share = json!({ "userId": guest.id, "email": guest.email, "displayName": "guest", "role": "editor" });
    assert_eq!(admin.get(&shares).await.is("200"), json!([share]));
    let seen = guest.get(format!("/api/notes/{note}")).await.is("200");
    has(
        &seen["permissions"],
        json!({ "read": true, "edit": true, "delete": false, "manageShares": false, "changeSlug": false }),
    );
    guest.patch(format!("/api/notes/{note}"), json!({ "slug": null })).await.is("403 forbidden");
    for outcome in ["204", "404 share_not_found"] {
        admin.delete(format!("{shares}/{}", guest.id)).await.is(outcome);
    }
    assert_eq!(guest.get("/api/notes").await.is("200"), json!([]));
}

async fn sections_keep_their_ids(site: Site) {
    let note = site.admin.note("Note", "😀\n\n# One\n\n## Inner\n\ntext\n\n# Two\n").await;
    let path = format!("/api/notes/{note}/content");
    let before = site.admin.get(&path).await.is("200");
    assert_eq!(each(&before["outline"], "/heading"), json!(["", "One", "Inner", "Two"]));
    has(&before["outline"][0], json!({ "sectionId": "_top", "level": 0, "chars": 2 }));

    let mut tab = Tab::open(&site, &site.admin, &note).await;
    tab.replace(8..11, "Uno").await;
    let after = site.restarted(None).await.admin.get(&path).await.is("200");
    assert_eq!(each(&after["outline"], "/sectionId"), each(&before["outline"], "/sectionId"));
    let is_unchanged = |index: usize| {
        after["outline"][index]["fingerprint"] == before["outline"][index]["fingerprint"]
    };
    assert_eq!([0, 1, 2, 3].map(is_unchanged), [true, false, true, true]);
    let section = site
        .admin
        .get(format!("{path}?section={}", text(&after["outline"][1], "sectionId")))
        .await
        .is("200");
    has(
        &section["section"],
        json!({ "heading": "Uno", "level": 1, "markdown": "# Uno\n\n## Inner\n\ntext\n\n" }),
    );
    site.admin.get(format!("{path}?section=nothing")).await.is("404 section_not_found");
}

async fn moving_into_a_group(site: Site) {
    let (owner, guest) = (site.person("owner").await, site.person("guest").await);
    site.extend_sessions().await;
    let (group, closed) =
        (site.admin.group("Team", &[&owner]).await, site.admin.group("Closed", &[]).await);
    site.admin.enrol(&closed, &owner, &["edit"]).await;
    let folder = owner.folder("Plans", json!({ "kind": "group", "groupId": group })).await;
    owner.create("/api/notes", json!({ "title": "Plan", "groupId": group })).await;
    let note = owner.note("Plan", "text").await;
    let path = format!("/api/notes/{note}");
    owner.share(&note, &guest, "editor").await;
    let mut tab = Tab::open(&site, &guest, &note).await;
    owner.put(format!("{path}/public-link"), Value::Null).await.is("200");
    owner.post(format!("{path}/versions"), json!({})).await.is("201");
    let before = owner.get(&path).await.is("200");

    for (body, outcome) in [
        (json!({}), "400 invalid_body"),
        (json!({ "groupId": "nonsense" }), "404 group_not_found"),
        (json!({ "groupId": owner.id }), "404 group_not_found"),
        (json!({ "groupId": closed }), "404 group_not_found"),
        (json!({ "groupId": closed, "folderId": folder }), "400 folder_cross_space"),
        (json!({ "groupId": group, "folderId": UNKNOWN_ID }), "404 folder_not_found"),
    ] {
        owner.post(format!("{path}/move"), body).await.is(outcome);
    }
    let moved = owner
        .post(format!("{path}/move"), json!({ "groupId": group, "folderId": folder }))
        .await
        .is("200");
    has(
        &moved,
        json!({ "slug": "plan-2", "ownerId": null, "role": "editor", "folderId": folder, "updatedAt": before["updatedAt"] }),
    );
    assert_eq!(tab.last_heard(), "knotebook:revoked");
    assert_eq!(site.admin.get(format!("{path}/public-link")).await.is("200")["token"], Value::Null);
    has(&owner.get(format!("{path}/versions")).await.is("200"), json!({ "versions": [] }));
    assert_eq!(site.sql("SELECT id FROM edits").await, 0);
    for address in
        ["by-path/owner/plan".to_owned(), format!("by-group-path/{}/plan-2", group.to_uppercase())]
    {
        assert_eq!(owner.get(format!("/api/notes/{address}")).await.is("200"), moved);
        guest.get(format!("/api/notes/{address}")).await.is("404 not_found");
    }
    site.advance(32 * DAY);
    owner.get("/api/notes/by-path/owner/plan").await.is("404 not_found");
}

async fn copying(site: Site) {
    let (admin, guest) = (&site.admin, site.person("guest").await);
    let (target, note) =
        (admin.note("Target", "text").await, admin.note("Plan", "[[Target]]").await);
    admin.patch(format!("/api/notes/{target}"), json!({ "title": "Renamed" })).await.is("200");
    let (shown, _unused) = (admin.attachment(&note, 100).await, admin.attachment(&note, 50).await);
    Tab::open(&site, admin, &note).await.append(&format!(" ![](/api/uploads/{shown})")).await;
    for shared in [&note, &target] {
        admin.share(shared, &guest, "viewer").await;
    }

    let copy = guest.post(format!("/api/notes/{note}/copy"), json!({})).await.is("201");
    has(&copy, json!({ "title": "Plan", "slug": "plan", "role": "owner" }));
    let copy = text(&copy, "id");
    admin.delete(format!("/api/notes/{note}")).await.is("204");
    let markdown = guest.markdown(&copy).await;
    assert_eq!(guest.get(markdown.split(['(', ')']).nth(1).unwrap()).await.body, png(1, 100));
    assert_eq!(guest.get("/api/storage").await.is("200")["usedBytes"], 100);
    assert_eq!(
        each(&guest.get(format!("/api/notes/{copy}/links")).await.is("200")["links"], "/id"),
        json!([target])
    );

    let group = admin.group("Team", &[]).await;
    admin.enrol(&group, &guest, &["create"]).await;
    let folder = admin.folder("Plans", json!({ "kind": "group", "groupId": group })).await;
    let copy_to = |body| guest.post(format!("/api/notes/{copy}/copy"), body);
    copy_to(json!({ "folderId": folder })).await.is("400 folder_cross_space");
    copy_to(json!({ "groupId": group, "folderId": folder })).await.is("403 forbidden");
    assert_eq!(copy_to(json!({ "groupId": group })).await.is("201")["role"], "viewer");
}
