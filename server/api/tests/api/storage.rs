use crate::support::*;

on_both_engines!(plans, quotas_bind_every_way_in, a_groups_use_is_counted_by_member);

/// Puts a person (`users`) or a group (`groups`) on a new plan.
pub async fn limit(site: &Site, kind: &str, id: &str, bytes: i64) -> String {
    let plan = site
        .admin
        .create("/api/admin/storage-plans", json!({ "name": id, "quotaBytes": bytes }))
        .await;
    let updated = site
        .admin
        .patch(format!("/api/admin/{kind}/{id}/storage-plan"), json!({ "planId": plan }))
        .await;
    assert_eq!(updated.is("200")["storage"]["quotaBytes"], bytes);
    plan
}

async fn plans(site: Site) {
    let (admin, path) = (&site.admin, "/api/admin/storage-plans");
    for (body, outcome) in [
        (json!({ "name": "Small" }), "400 invalid_body"),
        (json!({ "name": "Small", "quotaBytes": -1 }), "400 invalid_body"),
        (json!({ "name": " ", "quotaBytes": 1 }), "400 invalid_name"),
        (json!({ "name": "UNLIMITED", "quotaBytes": null }), "409 storage_plan_name_taken"),
    ] {
        admin.post(path, body).await.is(outcome);
    }
    let small = admin.create(path, json!({ "name": "Small", "quotaBytes": 500 })).await;
    let original = admin.get(path).await.is("200")["defaults"].clone();
    let set_defaults = |body| admin.patch(format!("{path}/defaults"), body);
    set_defaults(json!({})).await.is("400 invalid_body");
    set_defaults(json!({ "userPlanId": "nonsense" })).await.is("404 storage_plan_not_found");
    set_defaults(json!({ "userPlanId": small, "groupPlanId": small })).await.is("200");
    let newcomer = site.person("newcomer").await;
    newcomer.group("Team", &[]).await;
    newcomer.attachment(&newcomer.note("Note", "text").await, 100).await;

    admin
        .patch(format!("{path}/{small}"), json!({ "name": "unlimited" }))
        .await
        .is("409 storage_plan_name_taken");
    let lowered =
        admin.patch(format!("{path}/{small}"), json!({ "quotaBytes": 99 })).await.is("200");
    has(
        &lowered,
        json!({ "name": "Small", "userCount": 1, "groupCount": 1, "overQuotaCount": 1, "isDefaultForUsers": true }),
    );
    let users = admin.get("/api/admin/users").await.is("200");
    assert_eq!(
        users[1]["storage"],
        json!({ "planId": small, "planName": "Small", "usedBytes": 100, "quotaBytes": 99 })
    );
    has(
        &admin.get("/api/admin/groups").await.is("200")[0],
        json!({ "name": "Team", "memberCount": 1 }),
    );

    admin.delete(format!("{path}/{small}")).await.is("409 storage_plan_is_default");
    set_defaults(original).await.is("200");
    admin.delete(format!("{path}/{small}")).await.is("409 storage_plan_in_use");
    admin.delete(format!("{path}/nonsense")).await.is("404 storage_plan_not_found");
    for (target, plan, outcome) in [
        ("users/nonsense".to_owned(), small.as_str(), "404 user_not_found"),
        (format!("groups/{}", admin.id), &small, "404 group_not_found"),
        (format!("users/{}", admin.id), UNKNOWN_ID, "404 storage_plan_not_found"),
    ] {
        admin
            .patch(format!("/api/admin/{target}/storage-plan"), json!({ "planId": plan }))
            .await
            .is(outcome);
    }
}

async fn quotas_bind_every_way_in(site: Site) {
    let (owner, guest) = (site.person("owner").await, site.person("guest").await);
    let group = owner.group("Team", &[]).await;
    limit(&site, "users", &owner.id, 200).await;
    limit(&site, "groups", &group, 150).await;
    let note = owner.note("Note", "text").await;
    owner.share(&note, &guest, "editor").await;
    let picture = guest.attachment(&note, 100).await;
    let shortfall = |reply: Reply| reply.is("409 storage_quota_exceeded")["storage"].clone();
    assert_eq!(
        shortfall(guest.upload(&note, "a.png", &png(1, 101)).await),
        json!({ "incomingBytes": 101 })
    );
    owner.attachment(&note, 100).await;
    assert_eq!(
        shortfall(owner.upload(&note, "a.png", b"x").await),
        json!({ "incomingBytes": null, "usedBytes": 200, "quotaBytes": 200 })
    );
    assert_eq!(site.stored_files(), 2);

    owner.post(format!("/api/notes/{note}/copy"), json!({})).await.is("201");
    Tab::open(&site, &owner, &note).await.append(&format!(" ![](attachment:{picture})")).await;
    assert_eq!(
        shortfall(owner.post(format!("/api/notes/{note}/copy"), json!({})).await)["incomingBytes"],
        100
    );
    assert_eq!(
        shortfall(owner.post(format!("/api/notes/{note}/move"), json!({ "groupId": group })).await)
            ["incomingBytes"],
        200
    );
    owner.post(format!("/api/notes/{note}/copy"), json!({ "groupId": group })).await.is("201");
    let transfer = json!({ "mode": "transfer", "transferTo": owner.id });
    assert_eq!(
        shortfall(owner.send("DELETE", &format!("/api/groups/{group}"), transfer).await)["incomingBytes"],
        100
    );
    owner.get(format!("/api/groups/{group}")).await.is("200");
}

async fn a_groups_use_is_counted_by_member(site: Site) {
    let (admin, member) = (&site.admin, site.person("member").await);
    let group = admin.group("Team", &[&member]).await;
    let moved = member.note("Moved", "text").await;
    member.share(&moved, admin, "editor").await;
    admin.attachment(&moved, 300).await;
    member.post(format!("/api/notes/{moved}/move"), json!({ "groupId": group })).await.is("200");
    admin.upload(&moved, "report.pdf", b"%PDF-1.7").await.is("201");
    let usage = member.get(format!("/api/groups/{group}/storage")).await.is("200");
    has(
        &usage,
        json!({ "usedBytes": 308, "quotaBytes": null, "byKind": { "image": 300, "audio": 0, "video": 0, "document": 8, "other": 0 } }),
    );
    assert_eq!(
        [each(&usage["byMember"], "/handle"), each(&usage["byMember"], "/bytes")],
        [json!(["member", "admin"]), json!([300, 8])]
    );
    has(
        &member.get("/api/storage").await.is("200"),
        json!({ "usedBytes": 0, "planName": "Unlimited", "byMember": "absent" }),
    );
}
