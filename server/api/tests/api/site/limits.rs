//! Each limit binds from the request after it is set. The tests of AI actions, tokens, transfers
//! and the worker pool cover theirs.

use knotwork_core::live;

use crate::support::*;

on_both_engines!(
    sizes,
    rates,
    the_sign_in_lifetime,
    the_memory_for_notes_in_use,
    the_memory_for_idle_notes
);

const MIB: usize = 1 << 20;

async fn sizes(site: Site) {
    let note = site.admin.create("/api/notes", json!({})).await;
    let mut tab = Tab::open(&site, &site.admin, &note).await;
    tab.append(&"x".repeat(MIB + 1)).await;
    for (bytes, upload, copy) in
        [(MIB, "413 file_too_large", "413 note_too_large"), (2 * MIB, "201", "201")]
    {
        site.set_limits(json!({ "uploadMaxBytes": bytes, "noteMaxBytes": bytes })).await;
        let config = site.visitor.get("/api/auth/config").await.is("200");
        has(&config, json!({ "maxUploadBytes": bytes, "noteMaxBytes": bytes }));
        site.admin.upload(&note, "picture.png", &png(1, MIB + 1)).await.is(upload);
        site.admin.post(format!("/api/notes/{note}/copy"), json!({})).await.is(copy);
    }
    site.set_limits(json!({ "noteMaxBytes": MIB })).await;
    tab.edit(0..0, "more");
    tab.sync().await;
    assert!(!tab.client.is_saved());
    assert_eq!(site.admin.markdown(&note).await.len(), MIB + 1);
}

async fn rates(site: Site) {
    let note = site.admin.create("/api/notes", json!({})).await;
    for (limit, lowest) in
        [("rateEdit", 3), ("rateSearch", 6), ("rateContentRead", 12), ("rateUpload", 12)]
    {
        let request = async || match limit {
            "rateEdit" => site.admin.post("/api/notes", json!({ "content": "text" })).await,
            "rateSearch" => site.admin.get("/api/search?q=text").await,
            "rateContentRead" => site.admin.get(format!("/api/notes/{note}/content")).await,
            _ => site.admin.upload(&note, "picture.png", &png(1, 50)).await,
        };
        for _ in 0..lowest {
            assert!(request().await.status < 300, "{limit}");
        }
        site.set_limits(json!({ limit: lowest })).await;
        request().await.is("429 too_many_requests");
        site.set_limits(json!({ limit: lowest + 1 })).await;
        assert!(request().await.status < 300, "{limit}");
        request().await.is("429 too_many_requests");
    }
}

async fn the_sign_in_lifetime(site: Site) {
    site.set_limits(json!({ "sessionTtlSeconds": 3600 })).await;
    let later = site.person("later").await;
    site.advance(HOUR);
    later.get("/api/auth/me").await.is("401 unauthorized");
    site.admin.get("/api/auth/me").await.is("200");
}

async fn the_memory_for_idle_notes(site: Site) {
    for _ in 0..5 {
        let mut tab =
            Tab::open(&site, &site.admin, &site.admin.create("/api/notes", json!({})).await).await;
        tab.append(&"x".repeat(7 * MIB / 2)).await;
        tab.connection.close().await;
    }
    for _ in 0..2 {
        site.advance(5 * SECOND);
        live::tend(&site.core).await.unwrap();
    }
    assert_eq!(live::load(&site.core).await.notes, 5);
    site.set_limits(json!({ "noteCacheMb": 16 })).await;
    live::tend(&site.core).await.unwrap();
    assert_eq!(live::load(&site.core).await.notes, 4);
}

async fn the_memory_for_notes_in_use(site: Site) {
    site.set_limits(json!({ "noteCacheMb": 16 })).await;
    let open = async || {
        Tab::open(&site, &site.admin, &site.admin.create("/api/notes", json!({})).await).await
    };
    let mut tabs = Vec::new();
    for _ in 0..5 {
        let mut tab = open().await;
        tab.append(&"x".repeat(7 * MIB / 2)).await;
        tabs.push(tab);
    }
    live::tend(&site.core).await.unwrap();
    let mut refused = open().await;
    assert_eq!(refused.last_heard(), "knotwork:server-full");
    Tab::open(&site, &site.admin, &tabs[0].note).await.append("joining costs nothing").await;

    tabs.pop().unwrap().connection.close().await;
    live::tend(&site.core).await.unwrap();
    refused.reconnect(&site).await;
    refused.append("there is room now").await;
}
