//! Backups. The browser tests take one under load, and restore across engines.

use knotwork_core::backup;

use super::mocks::{API_KEY, ModelServer};
use crate::support::*;

on_both_engines!(
    a_restored_site_is_the_same_site,
    nightly_backups_are_taken_and_thinned,
    a_newer_releases_database_is_refused_by_name
);

async fn a_restored_site_is_the_same_site(site: Site) {
    let (admin, member) = (&site.admin, site.person("member").await);
    let (inner, outer) = (
        admin.folder("Inner", json!({ "kind": "personal" })).await,
        admin.folder("Outer", json!({ "kind": "personal" })).await,
    );
    admin.patch(format!("/api/folders/{inner}"), json!({ "parentId": outer })).await.is("200");
    let note = admin
        .create("/api/notes", json!({ "content": "# 預算 😀\n\n007", "folderId": inner }))
        .await;
    let upload = admin.attachment(&note, 5000).await;
    admin.share(&note, &member, "viewer").await;
    admin.group("Team", &[&member]).await;
    admin.post(format!("/api/notes/{note}/versions"), json!({ "name": "007" })).await.is("201");
    admin.patch("/api/admin/trash/settings", json!({ "retentionDays": null })).await.is("200");
    let models = ModelServer::start("anthropic").await;
    models.add_to(&site, Some(API_KEY)).await;
    let file = site.storage().folder.path().join("site.zip");
    backup::write(&site.core, file.clone()).await.unwrap();

    for empty in [Site::on_sqlite().await, Site::on_postgres().await] {
        let restore = || backup::restore(file.clone(), empty.storage().locations());
        assert!(restore().await.unwrap_err().to_string().contains("already a site"));
        empty.sql("DELETE FROM users").await;
        restore().await.unwrap();
        let restored = empty.restarted(None).await;
        admin.at(&restored.visitor).get("/api/auth/me").await.is("401 unauthorized");
        let again = restored.visitor.signed_in(restored.log_in(&admin.email, PASSWORD).await);
        for _before_and_after_indexing in 0..2 {
            for path in [
                "/api/notes",
                "/api/folders",
                "/api/groups",
                "/api/search?q=%E9%A0%90%E7%AE%97",
                "/api/admin/trash/settings",
                "/api/admin/ai/providers",
                "/api/admin/ai/actions",
                &format!("/api/notes/{note}/content"),
                &format!("/api/notes/{note}/shares"),
                &format!("/api/notes/{note}/versions"),
                &format!("/api/uploads/{upload}"),
            ] {
                let (original, copy) = (admin.get(path).await, again.get(path).await);
                assert_eq!((copy.status, copy.body), (200, original.body), "{path}");
            }
            knotwork_core::search::index_quiet_notes(&restored.core).await.unwrap();
        }
        Tab::open(&restored, &again, &note).await.append("!").await;
    }
}

async fn nightly_backups_are_taken_and_thinned(site: Site) {
    let (path, folder) = ("/api/admin/backups", site.storage().folder.path().join("backups"));
    let after = async |wait| {
        site.pass(wait).await;
        site.admin.get(path).await.is("200")
    };
    assert_eq!(after(HOUR).await, json!({ "keep": 0, "failure": null, "files": [] }));
    site.admin.patch(path, json!({ "keep": 366 })).await.is("400 invalid_body");
    site.admin.patch(path, json!({ "keep": 2 })).await.is("200");
    std::fs::write(&folder, "in the way").unwrap();
    assert!(text(&after(HOUR).await, "failure").contains("cannot create"));
    std::fs::remove_file(&folder).unwrap();
    assert_eq!(after(HOUR).await["failure"], Value::Null);
    std::fs::write(folder.join("knotwork-mine.zip"), "").unwrap();
    assert_eq!(each(&after(14 * HOUR).await["files"], "/name"), json!(["knotwork-2030-01-07.zip"]));
    after(HOUR).await;
    assert_eq!(
        each(&after(DAY).await["files"], "/name"),
        json!(["knotwork-2030-01-09.zip", "knotwork-2030-01-08.zip"])
    );
    assert!(folder.join("knotwork-mine.zip").exists());
}

async fn a_newer_releases_database_is_refused_by_name(site: Site) {
    site.sql("UPDATE _sqlx_migrations SET version = 999 WHERE version = 1").await;
    let refusal = site.storage().open("secret", None).await.err().unwrap();
    assert!(refusal.to_string().contains("a newer Knotwork"));
}
