//! Writes that are safe to repeat, and the second contract's worked examples.

use futures::future::join_all;

use super::client::*;
use crate::support::*;

on_both_engines!(
    one_operation_makes_one_note_however_it_is_repeated,
    a_write_whose_receipt_fails_leaves_nothing,
    the_compact_address_repeats_its_whole_answer,
    replacing_a_note_keeps_what_others_changed_elsewhere,
    rest_answers_refusals_with_statuses
);

const RELEASE: &str = "## Release 412\n\n- [x] Tests passed\n- [ ] Tag the build";

async fn one_operation_makes_one_note_however_it_is_repeated(site: Site) {
    let (app, thread) = (
        site.admin.app(json!({ "level": "read_add" })).await,
        site.admin.thread("Releases", None).await,
    );
    let (id, second_server) = (new_uuid(), site.restarted(None).await);
    let arguments = json!({ "operation_id": id, "thread_id": thread, "content": RELEASE });
    assert_eq!(
        app.read("get_operation", json!({ "operation_id": id })).await["status"],
        "not_completed"
    );
    let senders = [app.clone(), app.at(&second_server.visitor)];
    let answers =
        join_all((0..20).map(|n| senders[n % 2].call("/mcp", "create_note", arguments.clone())))
            .await;
    let receipt = answers[0].ok();
    has(
        &receipt,
        json!({ "status": "completed", "url": format!("{ORIGIN}/notes/{}", text(&receipt, "entity_id")), "revision": 1, "content_revision": 1 }),
    );
    assert!(answers.iter().all(|answer| answer.ok() == receipt));

    let later = app.at(&site.restarted(None).await.visitor);
    assert_eq!(
        later.read("get_operation", json!({ "operation_id": id.to_uppercase() })).await,
        receipt
    );
    assert_eq!(later.write("create_note", arguments.clone()).await.ok(), receipt);
    let over_rest = later
        .with("operation-id", &id)
        .post(format!("/api/v1/threads/{thread}/notes"), json!({ "content": RELEASE }))
        .await;
    assert_eq!(over_rest.is("201"), receipt);
    later
        .write("create_note", with(arguments, json!({ "content": "other" })))
        .await
        .refused("operation_id_reused");
    assert_eq!(each(&site.admin.timeline(&thread).await, "/markdown"), json!([RELEASE]));
    assert_eq!(
        (site.sql("SELECT 1 FROM receipts").await, site.sql("SELECT 1 FROM activity").await),
        (1, 1)
    );
    let stranger = site.admin.app(json!({ "level": "read" })).await;
    assert_eq!(
        stranger.read("get_operation", json!({ "operation_id": id })).await["status"],
        "not_completed"
    );
}

async fn a_write_whose_receipt_fails_leaves_nothing(site: Site) {
    let (app, note) =
        (site.admin.app(json!({ "level": "full" })).await, site.admin.note("Plan", "text").await);
    site.sql("ALTER TABLE receipts RENAME COLUMN expires_at TO spare; ALTER TABLE receipts ADD COLUMN expires_at BIGINT").await;
    app.write("edit_note", json!({ "note_id": note, "op": "append", "markdown": "more" }))
        .await
        .refused("internal");
    assert_eq!(
        (site.admin.markdown(&note).await.as_str(), site.sql("SELECT 1 FROM edits").await),
        ("text", 1)
    );
}

async fn the_compact_address_repeats_its_whole_answer(site: Site) {
    let (token, note) =
        (site.admin.token(json!({ "scope": WRITE })).await, site.admin.note("Plan", "text").await);
    let append =
        json!({ "operation_id": new_uuid(), "note_id": note, "op": "append", "markdown": "more" });
    let answers = join_all((0..5).map(|_| token.compact("edit_note", append.clone()))).await;
    assert!(answers.iter().all(|answer| answer.ok()["editId"] == text(&answers[0].ok(), "editId")));
    assert_eq!(token.markdown(&note).await, "text\n\nmore");
}

async fn replacing_a_note_keeps_what_others_changed_elsewhere(site: Site) {
    let (app, note) =
        (site.admin.app(json!({ "level": "full" })).await, site.admin.note("Plan", RELEASE).await);
    let read = app.read("get_note", json!({ "note_id": note })).await;
    let update = async |receipt: &Value, markdown: String| {
        let arguments = json!({
            "note_id": note,
            "expected_revision": read["note"]["content_revision"],
            "context_receipt": receipt,
            "content": { "document": { "markdown": markdown } },
        });
        app.write("update_note", arguments).await
    };
    assert_eq!(read["note"]["content"], json!({ "markdown": RELEASE }));
    Tab::open(&site, &site.admin, &note).await.replace(14..14, " (final)").await;
    update(&read["context_receipt"], RELEASE.replace("412", "413")).await.refused("stale_block");
    update(&json!("unknown"), RELEASE.into()).await.refused("reread_required");
    let receipt = update(&read["context_receipt"], RELEASE.replace("[ ]", "[x]")).await.ok();
    let now = app.read("get_note", json!({ "note_id": note })).await;
    assert_eq!(
        now["note"]["content"]["markdown"],
        RELEASE.replace("[ ]", "[x]").replace("412", "412 (final)")
    );
    assert_eq!(now["note"]["content_revision"], receipt["content_revision"]);

    site.admin.post(format!("/api/notes/{note}/versions"), json!({})).await.is("201");
    let version =
        app.read("get_note_history", json!({ "note_id": note })).await["versions"][0]["id"].clone();
    update(&now["context_receipt"], "gone".into()).await.ok();
    let restore = async |read: &Value| {
        app.write("restore_note_version", json!({ "note_id": note, "version_id": version, "context_receipt": read["context_receipt"] })).await
    };
    restore(&now).await.refused("preview_changed");
    restore(&app.read("get_note", json!({ "note_id": note })).await).await.ok();
    let saved =
        app.read("get_note_version", json!({ "note_id": note, "version_id": version })).await;
    assert_eq!(saved["version"]["content"]["markdown"], site.admin.markdown(&note).await);
}

async fn rest_answers_refusals_with_statuses(site: Site) {
    site.set_limits(json!({ "rateTokenWrite": 6 })).await;
    let token = site.admin.token(json!({ "level": "full" })).await;
    let add = async |id: &str| {
        token
            .with("operation-id", id)
            .post("/api/v1/inbox/notes", json!({ "content": { "text": "# 1 * 2" } }))
            .await
    };
    has(
        &add("").await.is("400"),
        json!({ "status": "rejected", "code": "invalid_request", "retryable": false }),
    );
    let receipt = add(&new_uuid()).await.is("201");
    assert_eq!(
        (token.markdown(&text(&receipt, "entity_id")).await.as_str(), &receipt["delivery"]),
        ("\\# 1 \\* 2", &json!("account"))
    );
    has(&token.get("/api/v1/notes/malformed").await.is("404"), json!({ "code": "unavailable" }));
    assert_eq!(
        token.get("/api/v1/search?query=2&limit=1").await.is("200")["results"][0]["id"],
        receipt["entity_id"]
    );
    for _ in 1..6 {
        add(&new_uuid()).await.is("201");
    }
    let limited = add(&new_uuid()).await;
    has(&limited.is("429"), json!({ "code": "rate_limited", "retryable": true }));
    assert_eq!(limited.json()["details"]["retry_after"].to_string(), limited.header("retry-after"));
}
