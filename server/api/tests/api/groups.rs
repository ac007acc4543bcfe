use crate::support::*;

on_both_engines!(
    creating_and_listing,
    roles,
    members,
    nobody_grants_what_they_lack,
    role_changes_reach_open_tabs,
    deleting_with_the_notes,
    deleting_by_transfer
);

async fn creating_and_listing(site: Site) {
    let lead = site.person("lead").await;
    for bad in [" ".to_owned(), "😀".repeat(81)] {
        lead.post("/api/groups", json!({ "name": bad })).await.is("400 invalid_name");
    }
    site.admin.enrol(&site.admin.group("A", &[]).await, &lead, &[]).await;
    site.admin.group("B", &[&lead]).await;
    let group = lead.group("C", &[]).await;
    let groups = lead.get("/api/groups").await.is("200");
    assert_eq!(each(&groups, "/name"), json!(["C", "B", "A"]));
    assert_eq!(each(&groups, "/canManageGroup"), json!([true, false, false]));
    has(
        &groups[1]["myRole"]["permissions"],
        json!({ "read": true, "create": true, "edit": true, "delete": false }),
    );

    let change = |body| site.admin.patch(format!("/api/groups/{group}"), body);
    change(json!({})).await.is("400 invalid_body");
    let changed = change(json!({ "name": " Renamed ", "autoVersions": false })).await.is("200");
    has(
        &changed,
        json!({ "name": "Renamed", "autoVersions": false, "myRole": null, "canManageMembers": true }),
    );
    assert_eq!(each(&site.admin.get("/api/groups").await.is("200"), "/name"), json!(["A", "B"]));
}

async fn roles(site: Site) {
    let (admin, member) = (&site.admin, site.person("member").await);
    let group = admin.group("Team", &[]).await;
    let path = format!("/api/groups/{group}/roles");
    let custom = admin.enrol(&group, &member, &["delete"]).await;
    let mut with_read = rights(&[]);
    with_read["read"] = json!(true);
    for (name, permissions, outcome) in [
        ("Auditor", json!({ "edit": true }), "400 invalid_body"),
        ("Auditor", with_read, "400 invalid_body"),
        (" ", rights(&[]), "400 invalid_name"),
        ("ADMIN", rights(&[]), "409 role_name_taken"),
        ("管理員", rights(&[]), "409 role_name_taken"),
        ("Auditor", rights(&[]), "201"),
        ("auditor", rights(&[]), "409 role_name_taken"),
    ] {
        admin.post(&path, json!({ "name": name, "permissions": permissions })).await.is(outcome);
    }
    let listed = member.get(&path).await.is("200");
    assert_eq!(each(&listed, "/name"), json!([null, null, "Auditor", member.email]));
    assert_eq!(each(&listed, "/memberCount"), json!([1, 0, 0, 1]));

    let (admins, members) = (text(&listed[0], "id"), text(&listed[1], "id"));
    for (role, body, outcome) in [
        (admins.as_str(), json!({ "permissions": rights(&[]) }), "409 builtin_role"),
        (&members, json!({ "name": "Staff" }), "409 builtin_role"),
        (&members, json!({ "permissions": rights(&["edit"]) }), "200"),
        (UNKNOWN_ID, json!({}), "400 invalid_body"),
        (UNKNOWN_ID, json!({ "name": "Member" }), "409 role_name_taken"),
        (UNKNOWN_ID, json!({ "name": "Staff" }), "404 role_not_found"),
        (&custom, json!({ "name": "AUDITOR" }), "409 role_name_taken"),
        (&custom, json!({ "name": "Staff" }), "200"),
    ] {
        admin.patch(format!("{path}/{role}"), body).await.is(outcome);
    }
    for (role, outcome) in [
        (members.as_str(), "409 builtin_role"),
        ("nonsense", "404 role_not_found"),
        (&custom, "204"),
    ] {
        admin.delete(format!("{path}/{role}")).await.is(outcome);
    }
    assert_eq!(member.get("/api/groups").await.is("200")[0]["myRole"]["id"], members);
}

async fn members(site: Site) {
    let (lead, member) = (site.person("lead").await, site.person("a-member").await);
    let group = lead.group("Team", &[]).await;
    let path = format!("/api/groups/{group}/members");
    for (body, outcome) in [
        (json!({ "email": "nobody@example.com" }), "404 user_not_found"),
        (json!({ "email": member.email, "roleId": "nonsense" }), "404 role_not_found"),
        (json!({ "email": member.email.to_uppercase() }), "200"),
        (json!({ "email": member.email }), "409 already_member"),
    ] {
        lead.put(&path, body).await.is(outcome);
    }
    let listed = member.get(&path).await.is("200");
    assert_eq!(each(&listed, "/builtin"), json!(["admin", "member"]));
    let assign = |user: &str, index: usize| {
        lead.patch(format!("{path}/{user}"), json!({ "roleId": listed[index]["roleId"] }))
    };
    assign(&lead.id, 1).await.is("409 last_admin");
    assign(UNKNOWN_ID, 1).await.is("404 not_found");
    lead.delete(format!("{path}/{}", lead.id)).await.is("409 last_admin");
    member.delete(format!("{path}/{}", lead.id)).await.is("403 forbidden");
    assert_eq!(assign(&member.id, 0).await.is("200")["builtin"], "admin");
    lead.delete(format!("{path}/{}", lead.id)).await.is("204");
    member.delete(format!("{path}/{}", lead.id)).await.is("404 not_found");
}

async fn nobody_grants_what_they_lack(site: Site) {
    let (manager, newcomer) = (site.person("manager").await, site.person("newcomer").await);
    let group = site.admin.group("Team", &[]).await;
    let own_role =
        site.admin.enrol(&group, &manager, &["edit", "manageMembers", "manageGroup"]).await;
    let path = format!("/api/groups/{group}");
    let admins = text(&manager.get(format!("{path}/roles")).await.is("200")[0], "id");
    manager
        .put(format!("{path}/members"), json!({ "email": newcomer.email }))
        .await
        .is("403 forbidden");
    manager
        .patch(format!("{path}/members/{}", manager.id), json!({ "roleId": admins }))
        .await
        .is("403 forbidden");
    manager
        .patch(format!("{path}/roles/{own_role}"), json!({ "permissions": rights(&["delete"]) }))
        .await
        .is("403 forbidden");
    manager
        .post(
            format!("{path}/roles"),
            json!({ "name": "More", "permissions": rights(&["delete"]) }),
        )
        .await
        .is("403 forbidden");
    manager.delete(format!("{path}/roles/{own_role}")).await.is("403 forbidden");
    manager.enrol(&group, &newcomer, &["edit"]).await;
}

async fn role_changes_reach_open_tabs(site: Site) {
    let (admin, member) = (&site.admin, site.person("member").await);
    let group = admin.group("Team", &[]).await;
    let role =
        format!("/api/groups/{group}/roles/{}", admin.enrol(&group, &member, &["edit"]).await);
    let note = admin.create("/api/notes", json!({ "groupId": group, "content": "start" })).await;
    let (mut own, mut theirs) =
        (Tab::open(&site, admin, &note).await, Tab::open(&site, &member, &note).await);
    admin.patch(&role, json!({ "permissions": rights(&[]) })).await.is("200");
    assert_eq!(theirs.last_heard(), "Granted { editable: false }");
    admin.delete(&role).await.is("204");
    assert_eq!(theirs.last_heard(), "Granted { editable: true }");

    theirs.edit(0..0, "late ");
    admin.delete(format!("/api/groups/{group}/members/{}", member.id)).await.is("204");
    theirs.send().await;
    own.append(" secret").await;
    assert_eq!(theirs.last_heard(), "knotebook:revoked");
    assert_eq!([admin.markdown(&note).await, theirs.text()], ["start secret", "late start"]);
}

async fn deleting_with_the_notes(site: Site) {
    let admin = &site.admin;
    let group = admin.group("Team", &[]).await;
    let folder = admin.folder("Plans", json!({ "kind": "group", "groupId": group })).await;
    let note = admin
        .create("/api/notes", json!({ "groupId": group, "folderId": folder, "content": "text" }))
        .await;
    admin.attachment(&note, 100).await;
    let mut tab = Tab::open(&site, admin, &note).await;
    for (body, outcome) in [
        (Value::Null, "400 invalid_body"),
        (json!({ "mode": "delete", "transferTo": admin.id }), "400 invalid_body"),
        (json!({ "mode": "delete" }), "204"),
    ] {
        admin.send("DELETE", &format!("/api/groups/{group}"), body).await.is(outcome);
    }
    assert_eq!(tab.last_heard(), "knotebook:revoked");
    site.pass(MINUTE).await;
    assert_eq!(
        (
            site.sql("SELECT id FROM notes UNION ALL SELECT id FROM folders").await,
            site.stored_files()
        ),
        (0, 0)
    );
}

async fn deleting_by_transfer(site: Site) {
    let (lead, member) = (site.person("lead").await, site.person("member").await);
    let group = lead.group("Team", &[&member]).await;
    let space = json!({ "kind": "group", "groupId": group });
    lead.folder("team", json!({ "kind": "personal" })).await;
    lead.note("Plan", "text").await;
    let (kept, gone) = (lead.folder("Kept", space.clone()).await, lead.folder("Gone", space).await);
    let loose = lead.create("/api/notes", json!({ "title": "Plan", "groupId": group })).await;
    lead.create("/api/notes", json!({ "title": "Plan", "groupId": group, "folderId": kept })).await;
    lead.create("/api/notes", json!({ "groupId": group, "folderId": gone })).await;
    lead.delete(format!("/api/folders/{gone}")).await.is("200");
    lead.put(format!("/api/notes/{loose}/public-link"), Value::Null).await.is("200");

    for (heir, outcome) in
        [(member.id.as_str(), "409 not_admin"), ("nonsense", "409 not_admin"), (&lead.id, "204")]
    {
        site.admin
            .send(
                "DELETE",
                &format!("/api/groups/{group}"),
                json!({ "mode": "transfer", "transferTo": heir }),
            )
            .await
            .is(outcome);
    }
    let folders = &lead.get("/api/folders").await.is("200")["folders"];
    assert_eq!(each(folders, "/name"), json!(["team", "Team (2)", "Kept"]));
    let old_address = format!("/api/notes/by-group-path/{group}/plan");
    has(
        &lead.get(&old_address).await.is("200"),
        json!({ "id": loose, "slug": "plan-3", "role": "owner", "folderId": folders[1]["id"] }),
    );
    member.get(&old_address).await.is("404 not_found");
    assert_eq!(
        lead.get(format!("/api/notes/{loose}/public-link")).await.is("200")["token"],
        Value::Null
    );
    has(
        &lead.get("/api/trash").await.is("200")["items"][0],
        json!({ "group": null, "folderPath": ["Team (2)", "Gone"] }),
    );
}
