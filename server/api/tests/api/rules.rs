//! The rules that hold for every endpoint.

use futures::StreamExt;

use crate::support::*;

on_both_engines!(
    bodies_are_strict_json,
    writes_must_come_from_this_site,
    nul_is_refused,
    changes_reach_only_those_who_see_them,
    the_secret_is_checked
);

async fn bodies_are_strict_json(site: Site) {
    let admin = &site.admin;
    for body in [
        "{",
        "[]",
        "null",
        r#"{"colour":1}"#,
        r#"{"title":5}"#,
        r#"{"title":null}"#,
        r#"{"title":"\ud800"}"#,
    ] {
        admin.raw("POST", "/api/notes", "application/json", body).await.is("400 invalid_body");
    }
    admin.raw("POST", "/api/notes", "text/plain", "{}").await.is("415 unsupported_media_type");
    site.visitor
        .raw("POST", "/api/notes", "text/plain", "{}")
        .await
        .is("415 unsupported_media_type");
    admin.raw("POST", "/api/notes", "Application/JSON; charset=utf-8", "{}").await.is("201");
    admin
        .raw("POST", "/api/notes", "application/json", " ".repeat(3 << 20))
        .await
        .is("413 content_too_large");
    admin.get("/api/notes?colour=red").await.is("400 invalid_body");
    admin.get("/api/nothing").await.is("404 not_found");
    admin.delete("/api/notes").await.is("405 method_not_allowed");
    let health = site.visitor.get("/healthz").await;
    assert_eq!(
        (health.is("200"), health.header("cache-control")),
        (json!({ "ok": true }), "no-store")
    );
}

async fn writes_must_come_from_this_site(site: Site) {
    for (origin, host, outcome) in [
        ("https://notes.example.com", "internal:3000", "201"),
        ("https://alias.example.com", "alias.example.com", "201"),
        ("http://notes.example.com", "notes.example.com", "403 forbidden"),
        ("https://other.example.com", "notes.example.com", "403 forbidden"),
        ("null", "notes.example.com", "403 forbidden"),
    ] {
        site.admin
            .with("origin", origin)
            .with("host", host)
            .post("/api/notes", json!({}))
            .await
            .is(outcome);
    }
}

async fn nul_is_refused(site: Site) {
    site.admin.post("/api/notes", json!({ "title": "a\0b" })).await.is("400 invalid_body");
    site.log_in("a\0@example.com", PASSWORD).await.is("400 invalid_body");
    site.admin.get("/api/notes/by-path/admin/a%00").await.is("404 not_found");
    site.admin.get("/api/notes/by-path/admin/%FF").await.is("404 not_found");
    site.admin.post("/api/notes", json!({ "content": "a\0b" })).await.is("400 invalid_body");
}

async fn changes_reach_only_those_who_see_them(site: Site) {
    let reader = site.person("reader").await;
    let mut events = reader.events().await;
    site.admin.note("Private", "text").await;
    let shared = site.admin.note("Shared", "text").await;
    site.admin.share(&shared, &reader, "viewer").await;
    site.admin.patch(format!("/api/notes/{shared}"), json!({ "title": "Renamed" })).await.is("200");
    let note_event = format!("data: {{\"type\":\"note\",\"id\":\"{shared}\"}}\n\n");
    assert_eq!(
        [events.next().await.unwrap(), events.next().await.unwrap()],
        [note_event.as_str(); 2]
    );

    let group = site.admin.group("Team", &[&reader]).await;
    assert_eq!(events.next().await.unwrap(), "data: {\"type\":\"everything\"}\n\n");
    site.admin.folder("Plans", json!({ "kind": "group", "groupId": group })).await;
    assert_eq!(events.next().await.unwrap(), "data: {\"type\":\"folders\"}\n\n");
    reader.post("/api/auth/logout", Value::Null).await.is("204");
    assert_eq!(events.next().await, None);
}

async fn the_secret_is_checked(site: Site) {
    let refusal = site.storage().open("another secret", None).await.err().unwrap().to_string();
    let way_out = refusal.split('`').find(|part| part.starts_with("UPDATE")).unwrap();
    site.sql(way_out).await;
    assert!(site.storage().open("another secret", None).await.is_ok());
}

#[tokio::test]
async fn every_reference_in_the_openapi_document_resolves() {
    let document = Site::on_sqlite().await.visitor.get("/api/openapi.json").await.is("200");
    let source = document.to_string();
    for reference in
        source.split("\"$ref\":\"#").skip(1).map(|rest| rest.split('"').next().unwrap())
    {
        assert!(document.pointer(reference).is_some(), "{reference}");
    }
    let change = &document["paths"]["/api/notes/{id}"]["patch"]["requestBody"]["content"]["application/json"]
        ["schema"];
    has(change, json!({ "additionalProperties": false, "required": "absent" }));
    assert_eq!(change["properties"]["title"]["type"], "string");
}
