//! Images and files inside tool calls.

use base64::prelude::*;
use lopdf::{Document, Stream, dictionary};

use super::client::*;
use crate::support::*;

on_both_engines!(an_image_is_held_until_a_note_shows_it, files_give_their_text_or_say_why_not);

fn upload(thread: &str, image: &[u8]) -> Value {
    json!({ "thread_id": thread, "mime_type": "image/png", "checksum": sha256(image), "data": BASE64_STANDARD.encode(image) })
}

fn pdf(words: &str) -> Vec<u8> {
    let mut document = Document::with_version("1.5");
    let (pages, font) = (
        document.new_object_id(),
        dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Courier" },
    );
    let contents = document.add_object(Stream::new(
        dictionary! {},
        format!("BT /F1 12 Tf ({words}) Tj ET").into_bytes(),
    ));
    let resources = dictionary! { "Font" => dictionary! { "F1" => font } };
    let page = document.add_object(dictionary! { "Type" => "Page", "Parent" => pages, "Contents" => contents, "Resources" => resources });
    document.objects.insert(
        pages,
        dictionary! { "Type" => "Pages", "Kids" => vec![page.into()], "Count" => 1 }.into(),
    );
    let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => pages });
    document.trailer.set("Root", catalog);
    let mut file = Vec::new();
    document.save_to(&mut file).unwrap();
    file
}

async fn an_image_is_held_until_a_note_shows_it(site: Site) {
    let (app, thread) = (
        site.admin.app(json!({ "level": "read_add" })).await,
        site.admin.thread("Trip", None).await,
    );
    let image = picture(2000, 10);
    for change in [
        json!({ "checksum": sha256(b"other") }),
        json!({ "mime_type": "image/jpeg" }),
        json!({ "data": "not base64" }),
        upload(&thread, &png(5000, 50)),
    ] {
        app.write("upload_note_image", with(upload(&thread, &image), change))
            .await
            .refused("invalid_attachment");
    }
    let (shown, _unused) = (
        app.done("upload_note_image", upload(&thread, &image)).await,
        app.done("upload_note_image", upload(&thread, &image)).await,
    );
    site.admin.get(format!("/api/uploads/{shown}")).await.is("404 not_found");
    let note = app
        .done(
            "create_note",
            json!({ "thread_id": thread, "content": format!("![Map](attachment:{shown})") }),
        )
        .await;
    site.sql("UPDATE tokens SET expires_at = NULL").await;
    site.pass(DAY).await;
    assert_eq!(
        (site.stored_files(), &site.admin.get("/api/storage").await.json()["usedBytes"]),
        (1, &json!(image.len()))
    );
    assert_eq!(
        each(&app.read("get_note", json!({ "note_id": note })).await["note"]["images"], "/id"),
        json!([shown])
    );

    let decode =
        |outcome: Outcome| BASE64_STANDARD.decode(text(&outcome.0["content"][0], "data")).unwrap();
    let preview = decode(
        app.call(
            "/mcp",
            "read_note_attachment",
            json!({ "note_id": note, "attachment_id": shown }),
        )
        .await,
    );
    assert_eq!(image::load_from_memory(&preview).unwrap().width(), 1600);
    assert_eq!(app.get(format!("/api/v1/notes/{note}/images/{shown}")).await.body, preview);
    assert_eq!(app.get(format!("/api/v1/notes/{note}/files/{shown}")).await.body, image);
    assert_eq!(
        decode(
            app.compact(
                "read_note_image",
                json!({ "note_id": note, "upload_id": format!("/api/uploads/{shown}") })
            )
            .await
        ),
        image
    );
}

async fn files_give_their_text_or_say_why_not(site: Site) {
    let (app, note) =
        (site.admin.app(json!({ "level": "read" })).await, site.admin.note("Plan", "x").await);
    let read = async |bytes: &[u8]| {
        let id = site.admin.upload(&note, "file", bytes).await.is("201")["id"].clone();
        app.call("/mcp", "read_note_file", json!({ "note_id": note, "file_id": id })).await
    };
    has(
        &read("\u{feff}a,字\r\n".as_bytes()).await.ok(),
        json!({ "text": "a,字\r\n", "truncated": false }),
    );
    assert_eq!(text(&read(&pdf("Invoice 42")).await.ok(), "text").trim(), "Invoice 42");
    assert_eq!(read("字".repeat(400_000).as_bytes()).await.ok()["truncated"], true);
    for unreadable in [&b"caf\xe9"[..], b"%PDF-1.5 damaged", &png(1, 50)] {
        read(unreadable).await.refused("invalid_attachment");
    }
    let noisy = read(&picture(700, 700)).await;
    assert!(BASE64_STANDARD.decode(text(&noisy.0["content"][0], "data")).unwrap().len() <= 1 << 20);
    let elsewhere = site.admin.attachment(&site.admin.note("Other", "x").await, 50).await;
    app.call("/mcp", "read_note_file", json!({ "note_id": note, "file_id": elsewhere }))
        .await
        .refused("unavailable");
}
