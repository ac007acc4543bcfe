use crate::support::*;

on_both_engines!(
    saving_naming_and_deleting,
    applying_is_an_edit_of_the_live_note,
    a_failed_write_leaves_the_note_as_it_was,
    versions_save_themselves,
    switches_turn_automatic_versions_off,
    old_versions_thin_out
);

async fn open(site: &Site) -> (Tab, String) {
    let note = site.admin.note("Note", "one").await;
    (Tab::open(site, &site.admin, &note).await, format!("/api/notes/{note}/versions"))
}

async fn seqs(site: &Site, path: &str) -> Value {
    each(&site.admin.get(path).await.is("200")["versions"], "/seq")
}

async fn saving_naming_and_deleting(site: Site) {
    let (admin, (mut tab, path)) = (&site.admin, open(&site).await);
    has(
        &admin.get(&path).await.is("200")["current"],
        json!({ "dirty": true, "baseSeq": null, "nextSeq": 1, "autoEnabled": true }),
    );
    site.pass(5 * MINUTE).await;
    has(
        &admin.post(&path, json!({ "name": " First " })).await.is("201"),
        json!({ "seq": 1, "kind": "manual", "name": "First", "upgraded": true }),
    );
    tab.append(" two").await;
    site.pass(2 * SECOND).await;
    site.pass(5 * MINUTE).await;
    tab.append(" three").await;
    admin.post(&path, json!({ "name": "x".repeat(121) })).await.is("400 invalid_body");
    let third = admin.post(&path, json!({ "name": " " })).await.is("201");
    has(
        &third,
        json!({ "seq": 3, "name": null, "upgraded": false, "base": null, "editors": [{ "handle": "admin", "agentLabel": null }] }),
    );

    assert_eq!(seqs(&site, &format!("{path}?kind=auto")).await, json!([2]));
    assert_eq!(admin.get(format!("{path}?limit=2")).await.is("200")["nextBefore"], 2);
    has(&admin.get(format!("{path}?before=2")).await.is("200"), json!({ "nextBefore": null }));
    for bad in ["limit=101", "before=0", "kind=other", "colour=red"] {
        admin.get(format!("{path}?{bad}")).await.is("400 invalid_body");
    }
    assert_eq!(admin.get(format!("{path}/2")).await.is("200")["markdown"], "one two");
    admin.patch(format!("{path}/2"), json!({})).await.is("400 invalid_body");
    has(
        &admin.patch(format!("{path}/2"), json!({ "name": null })).await.is("200"),
        json!({ "kind": "manual", "name": null }),
    );
    for (seq, outcome) in
        [("3", "409 version_is_base"), ("2", "204"), ("2", "404 not_found"), ("x", "404 not_found")]
    {
        admin.delete(format!("{path}/{seq}")).await.is(outcome);
    }
}

async fn applying_is_an_edit_of_the_live_note(site: Site) {
    let (admin, (mut tab, path)) = (&site.admin, open(&site).await);
    let first = admin.create(&path, json!({ "name": "First" })).await;
    tab.append(" two").await;
    let second = admin.create(&path, json!({})).await;
    tab.append(" unsaved").await;
    let apply = |id: &str, discard| {
        admin.post(format!("{path}/1/apply"), json!({ "versionId": id, "discardUnsaved": discard }))
    };
    apply(&second, true).await.is("409 version_mismatch");
    apply(&first, false).await.is("409 version_unsaved_changes");
    tab.edit(0..0, "meanwhile ");
    has(&apply(&first, true).await.is("200")["current"], json!({ "dirty": false, "baseSeq": 1 }));
    tab.sync().await;
    assert_eq!([tab.text(), admin.markdown(&tab.note).await], ["meanwhile one"; 2]);

    let branched = admin.post(&path, json!({})).await.is("201");
    has(
        &branched,
        json!({ "baseSeq": 1, "base": { "id": first, "name": "First", "deleted": false } }),
    );
    admin.delete(format!("{path}/1")).await.is("204");
    assert_eq!(
        admin.get(&path).await.is("200")["versions"][0]["base"],
        json!({ "id": first, "name": null, "deleted": true })
    );
}

async fn a_failed_write_leaves_the_note_as_it_was(site: Site) {
    let (admin, (mut tab, path)) = (&site.admin, open(&site).await);
    let request =
        json!({ "versionId": admin.create(&path, json!({})).await, "discardUnsaved": true });
    tab.append(" two").await;
    admin.create(&path, json!({})).await;
    site.sql("ALTER TABLE sections RENAME TO out_of_order").await;
    admin.post(format!("{path}/1/apply"), request).await.is("500 internal");
    site.sql("ALTER TABLE out_of_order RENAME TO sections").await;
    tab.append(" three").await;
    for admin in [admin, &site.restarted(None).await.admin] {
        assert_eq!([tab.text(), admin.markdown(&tab.note).await], ["one two three"; 2]);
    }
    assert_eq!(admin.get(&path).await.is("200")["current"]["baseSeq"], 2);
}

async fn versions_save_themselves(site: Site) {
    let (guest, (mut tab, path)) = (site.person("guest").await, open(&site).await);
    site.admin.share(&tab.note, &guest, "editor").await;
    Tab::open(&site, &guest, &tab.note).await.append(&" long".repeat(50)).await;
    site.pass(4 * MINUTE).await;
    assert_eq!(seqs(&site, &path).await, json!([]));
    site.pass(MINUTE).await;
    let version = &site.admin.get(&path).await.is("200")["versions"][0];
    assert_eq!(
        (&version["kind"], each(&version["editors"], "/handle")),
        (&json!("auto"), json!(["admin", "guest"]))
    );

    tab.sync().await;
    for _ in 0..8 {
        tab.append("!").await;
        site.pass(4 * MINUTE).await;
    }
    assert_eq!(seqs(&site, &path).await, json!([2, 1]), "after half an hour without a pause");

    tab.append(" last words").await;
    let before = tab.text();
    tab.replace(0..200, "").await;
    site.pass(2 * SECOND).await;
    assert_eq!(site.admin.get(format!("{path}/3")).await.is("200")["markdown"], before);
}

async fn switches_turn_automatic_versions_off(site: Site) {
    let (admin, (mut tab, path)) = (&site.admin, open(&site).await);
    for (switch, key) in [
        ("/api/auth/profile", "autoVersions"),
        ("/api/admin/versions/settings", "autoVersionsEnabled"),
    ] {
        admin.patch(switch, json!({ key: false })).await.is("200");
        tab.append("!").await;
        site.pass(HOUR).await;
        let listed = admin.get(&path).await.is("200");
        assert_eq!(
            (&listed["versions"], &listed["current"]["autoEnabled"]),
            (&json!([]), &json!(false))
        );
        admin.patch(switch, json!({ key: true })).await.is("200");
    }
    for bad in [
        json!({}),
        json!({ "keepAllDays": 31 }),
        json!({ "dailyUntilDays": 3651 }),
        json!({ "autoWaitMinutes": 0 }),
    ] {
        admin.patch("/api/admin/versions/settings", bad).await.is("400 invalid_body");
    }
}

async fn old_versions_thin_out(site: Site) {
    site.extend_sessions().await;
    let (mut tab, path) = open(&site).await;
    site.admin
        .patch("/api/admin/versions/settings", json!({ "keepAllDays": 20, "dailyUntilDays": 40 }))
        .await
        .is("200");
    // Three on Monday, two on Sunday, and one on the next Monday.
    for pause in [HOUR, HOUR, 6 * DAY, HOUR, DAY, HOUR] {
        tab.append("!").await;
        site.pass(10 * MINUTE).await;
        site.advance(pause);
    }
    site.admin.patch(format!("{path}/1"), json!({ "name": "Kept" })).await.is("200");
    for (pause, kept) in [
        (DAY, json!([6, 5, 4, 3, 2, 1])),
        (20 * DAY, json!([6, 5, 3, 1])),
        (20 * DAY, json!([6, 5, 1])),
    ] {
        site.pass(pause).await;
        assert_eq!(seqs(&site, &path).await, kept);
    }
}
