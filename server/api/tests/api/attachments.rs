use crate::support::*;

on_both_engines!(
    the_type_comes_from_the_bytes,
    bad_uploads_leave_nothing_behind,
    pasting_an_attachment_elsewhere_copies_it,
    diagrams_are_drawn_or_explained
);

async fn the_type_comes_from_the_bytes(site: Site) {
    let note = site.admin.note("Note", "text").await;
    for (bytes, media_type, disposition) in [
        (&png(8, 3 << 20)[..], "image/png", "inline"),
        (b"%PDF-1.7", "application/pdf", "attachment"),
        (b"<html><script>alert(1)</script>", "text/plain", "attachment"),
        (b"<svg onload='alert(1)'/>", "application/octet-stream", "attachment"),
    ] {
        let url = text(&site.admin.upload(&note, "../会 议.png", bytes).await.is("201"), "url");
        let file = site.admin.get(&url).await;
        assert!(file.body == bytes);
        assert_eq!(
            [file.header("content-type"), file.header("cache-control")],
            [media_type, "private, no-cache"]
        );
        assert_eq!(
            file.header("content-disposition"),
            format!("{disposition}; filename*=UTF-8''%E4%BC%9A%20%E8%AE%AE.png")
        );
        site.admin.with("if-none-match", file.header("etag")).get(&url).await.is("304");
        site.visitor
            .with("if-none-match", file.header("etag"))
            .get(&url)
            .await
            .is("401 unauthorized");
    }
}

async fn bad_uploads_leave_nothing_behind(site: Site) {
    site.set_limits(json!({ "uploadMaxBytes": 3 << 20 })).await;
    let (admin, note) = (&site.admin, site.admin.note("Note", "text").await);
    for (bytes, outcome) in [
        (png(1, (3 << 20) + 1), "413 file_too_large"),
        (png(20_000, 100), "413 file_too_large"),
        (png(1, 12), "415 unsupported_media_type"),
        (Vec::new(), "400 invalid_body"),
    ] {
        admin.upload(&note, "picture.png", &bytes).await.is(outcome);
    }
    let path = format!("/api/notes/{note}/uploads");
    admin.post(&path, json!({})).await.is("415 unsupported_media_type");
    admin
        .raw("POST", &path, "multipart/form-data; boundary=cut", "--cut\r\nbroken")
        .await
        .is("400 invalid_body");
    admin.get("/api/uploads/nonsense").await.is("404 not_found");
    assert_eq!(site.stored_files(), 0);
    site.pass(DAY).await;
    assert_eq!(site.sql("SELECT id FROM uploads").await, 0);
}

async fn pasting_an_attachment_elsewhere_copies_it(site: Site) {
    let (admin, stranger) = (&site.admin, site.person("stranger").await);
    let (first, second) = (admin.note("First", "text").await, admin.note("Second", "text").await);
    let original = admin.attachment(&first, 100).await;
    let copy = |note| format!("/api/notes/{note}/uploads/{original}/copy");
    assert_eq!(admin.create(&copy(&first), Value::Null).await, original);
    let foreign = stranger.note("Foreign", "text").await;
    stranger.post(copy(&foreign), Value::Null).await.is("403 forbidden");
    let copied = admin.create(&copy(&second), Value::Null).await;
    admin.delete(format!("/api/notes/{first}")).await.is("204");
    admin.get(format!("/api/uploads/{original}")).await.is("403 forbidden");
    assert_eq!(admin.get(format!("/api/uploads/{copied}")).await.body, png(1, 100));
}

async fn diagrams_are_drawn_or_explained(site: Site) {
    let draw = |source: &str| site.admin.post("/api/render/diagram", json!({ "source": source }));
    assert!(
        text(&draw("flowchart LR\n Draft --> Review").await.is("200"), "svg").contains("Review")
    );
    draw("flowchart LR\n Draft -->").await.is("400 invalid_diagram");
    draw(&"x".repeat(20_001)).await.is("413 content_too_large");
}
