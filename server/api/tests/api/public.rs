use base64::prelude::*;
use knotwork_core::public::page::{self, Address};
use knotwork_sync::NoteDoc;

use crate::support::*;

on_both_engines!(
    a_public_note_shows_only_its_visible_text,
    a_link_ends_when_it_is_renewed_or_turned_off,
    custom_addresses,
    repeated_diagrams_cannot_swell_a_page,
    guessing_is_throttled
);

async fn publish(person: &Person, note: &str) -> String {
    let link = person.put(format!("/api/notes/{note}/public-link"), Value::Null).await.is("200");
    format!("/api/public/notes/{}", text(&link, "token"))
}

async fn a_public_note_shows_only_its_visible_text(site: Site) {
    let note = site.admin.note("Note", "---\nkey: secret\n---\nShown <!-- secret -->").await;
    site.admin
        .put(format!("/api/notes/{note}/public-width"), json!({ "width": "huge" }))
        .await
        .is("400 invalid_body");
    site.admin
        .put(format!("/api/notes/{note}/public-width"), json!({ "width": "wide" }))
        .await
        .is("200");
    let path = publish(&site.admin, &note).await;
    Tab::open(&site, &site.admin, &note).await.append("live").await;
    let public = site.visitor.get(path).await.is("200");
    has(&public, json!({ "title": "Note", "width": "wide", "links": [], "id": "absent" }));
    let (ydoc, mut doc) = (BASE64_STANDARD.decode(text(&public, "ydoc")).unwrap(), NoteDoc::new(1));
    doc.restore([&ydoc[..]]).unwrap();
    assert_eq!(doc.text(), "Shown live");
}

async fn a_link_ends_when_it_is_renewed_or_turned_off(site: Site) {
    let (admin, visitor) = (&site.admin, &site.visitor);
    let (note, other) = (admin.note("Note", "text").await, admin.note("Other", "text").await);
    let (own, foreign) = (admin.attachment(&note, 100).await, admin.attachment(&other, 100).await);
    let never = visitor.get("/api/public/notes/never-issued").await;
    never.is("404 not_found");
    let (old, path) = (publish(admin, &note).await, publish(admin, &note).await);
    assert_eq!(visitor.get(old).await.body, never.body);
    assert_eq!(visitor.get(format!("{path}/uploads/{foreign}")).await.body, never.body);
    let picture = visitor.get(format!("{path}/uploads/{own}")).await;
    assert_eq!(picture.body, png(1, 100));

    admin.delete(format!("/api/notes/{note}")).await.is("204");
    assert_eq!(visitor.get(&path).await.body, never.body);
    admin.post("/api/trash/restore", json!({ "ids": [note] })).await.is("200");
    visitor.get(&path).await.is("200");
    admin.delete(format!("/api/notes/{note}/public-link")).await.is("204");
    let revalidated = visitor
        .with("if-none-match", picture.header("etag"))
        .get(format!("{path}/uploads/{own}"))
        .await;
    assert_eq!(revalidated.body, never.body);
}

async fn custom_addresses(site: Site) {
    let admin = &site.admin;
    let (named, unnamed) = (admin.note("Named", "text").await, admin.note("Unnamed", "text").await);
    let source = admin.note("Source", "[[Named]] [[Unnamed]]").await;
    let name = |note, slug| {
        admin.put(format!("/api/notes/{note}/public-link/slug"), json!({ "slug": slug }))
    };
    name(&named, "guide").await.is("400 invalid_body");
    for note in [&named, &unnamed] {
        publish(admin, note).await;
    }
    name(&named, "a b").await.is("400 invalid_body");
    assert_eq!(name(&named, "Guide").await.is("200")["slug"], "guide");
    name(&unnamed, "guide").await.is("409 public_slug_taken");
    publish(admin, &named).await;
    let picture = admin.attachment(&named, 100).await;
    site.visitor.get(format!("/api/public/notes/Admin/GUIDE/uploads/{picture}")).await.is("200");
    let links = &site.visitor.get(publish(admin, &source).await).await.is("200")["links"];
    assert_eq!(*links, json!([{ "id": named, "title": "Named", "path": "/p/admin/guide" }]));

    admin.delete(format!("/api/notes/{named}/public-link/slug")).await.is("204");
    site.visitor.get("/api/public/notes/admin/guide").await.is("404 not_found");
    name(&named, "guide").await.is("200");
    admin.delete(format!("/api/notes/{named}/public-link")).await.is("204");
    let off = json!({ "token": null, "slug": null, "width": "standard" });
    assert_eq!(admin.get(format!("/api/notes/{named}/public-link")).await.is("200"), off);
}

async fn repeated_diagrams_cannot_swell_a_page(site: Site) {
    let note =
        site.admin.note("Note", &"```mermaid\nflowchart LR\n A --> B\n```\n".repeat(1900)).await;
    let token = publish(&site.admin, &note).await.replace("/api/public/notes/", "");
    let html = page::render(&site.core, "", &Address::Token(token)).await.unwrap().html;
    assert!(html.contains("data:image/svg+xml") && html.len() < 10 << 20, "{}", html.len());
}

async fn guessing_is_throttled(site: Site) {
    let path = publish(&site.admin, &site.admin.note("Note", "text").await).await;
    for guess in 0..60 {
        site.visitor.get(format!("/api/public/notes/{guess}")).await.is("404 not_found");
    }
    site.visitor.get("/api/public/notes/admin/guess").await.is("429 too_many_requests");
    site.visitor.get(path).await.is("200");
}
