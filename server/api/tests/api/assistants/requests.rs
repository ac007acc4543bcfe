//! Requests from a person to a connection.

use futures::StreamExt;

use super::client::*;
use crate::support::*;

on_both_engines!(
    a_request_runs_from_its_note_to_its_result,
    a_request_can_be_cancelled_and_ends_with_its_connection,
    open_tabs_hear_of_a_request_whose_connection_has_expired
);

/// A connection limited to a new thread, the thread, and a request in it.
async fn send(site: &Site) -> (Person, String, Value) {
    let thread = site.admin.thread("Trip", None).await;
    let app = site
        .admin
        .app(json!({ "level": "read_add", "places": [thread], "receivesRequests": true }))
        .await;
    site.admin
        .say(
            &thread,
            &format!(
                "Please, @{}. Book it",
                text(&app.read("get_access", json!({})).await, "at_name").to_uppercase()
            ),
        )
        .await;
    let id = site.admin.timeline(&thread).await[0]["request"]["id"].clone();
    (app, thread, id)
}

async fn state(site: &Site, thread: &str) -> Value {
    site.admin.timeline(thread).await[0]["request"]["state"].clone()
}

async fn a_request_runs_from_its_note_to_its_result(site: Site) {
    let (app, thread, id) = send(&site).await;
    assert_eq!(state(&site, &thread).await, "queued");
    assert_eq!(each(&app.read("list_requests", json!({})).await["requests"], "/id"), json!([id]));
    assert_eq!(state(&site, &thread).await, "delivered");
    let claims = futures::future::join_all(
        (0..20).map(|_| app.write("claim_request", json!({ "request_id": id }))),
    )
    .await;
    let (won, lost): (Vec<_>, Vec<_>) = claims.iter().partition(|claim| claim.code().is_empty());
    assert!(won.len() == 1 && lost.iter().all(|claim| claim.code() == "already_claimed"));
    let claim = json!({ "request_id": id, "claim_id": won[0].ok()["claim_id"] });
    app.write("complete_request", json!({ "request_id": id, "content": "unclaimed" }))
        .await
        .refused("already_claimed");

    let asking =
        json!({ "state": "needs_input", "message": "Two options", "question": "Which day?" });
    let question = text(
        &app.write("report_request_status", with(claim.clone(), asking)).await.ok(),
        "note_id",
    );
    has(
        &site.admin.timeline(&thread).await[0]["request"],
        json!({ "state": "needs_input", "message": "Two options", "isOwn": true }),
    );
    site.admin
        .edit(&question, json!({ "op": "append", "markdown": "x" }))
        .await
        .is("409 request_note_locked");
    let mut tab = Tab::open(&site, &site.admin, &question).await;
    tab.edit(0..0, "typed");
    tab.sync().await;
    site.admin.delete(format!("/api/notes/{question}")).await.is("409 request_open");
    site.admin.delete(format!("/api/folders/{thread}")).await.is("409 request_open");
    site.admin
        .patch(format!("/api/threads/{thread}"), json!({ "archived": true }))
        .await
        .is("409 request_open");

    site.admin
        .post(
            format!("/api/requests/{}/answer", id.as_str().unwrap()),
            json!({ "content": "Friday" }),
        )
        .await
        .is("201");
    let request = app.read("get_request", json!({ "request_id": id })).await["request"].clone();
    assert_eq!(
        (&request["state"], each(&request["notes"], "/content")),
        (&json!("running"), json!(["Which day?", "Friday"]))
    );
    app.done("complete_request", with(claim.clone(), json!({ "content": "Booked" }))).await;
    app.write("complete_request", with(claim, json!({ "content": "Twice" })))
        .await
        .refused("request_closed");
    assert_eq!(
        each(&site.admin.timeline(&thread).await, "/part"),
        json!(["request", "question", "answer", "result"])
    );
    assert_eq!(app.read("list_requests", json!({})).await["requests"], json!([]));
    site.admin.delete(format!("/api/folders/{thread}")).await.is("200");
}

async fn a_request_can_be_cancelled_and_ends_with_its_connection(site: Site) {
    let cancel = async |id: &Value| {
        site.admin.post(format!("/api/requests/{}/cancel", id.as_str().unwrap()), Value::Null).await
    };
    let (app, thread, id) = send(&site).await;
    cancel(&id).await.is("204");
    cancel(&id).await.is("409 request_closed");
    app.write("claim_request", json!({ "request_id": id })).await.refused("request_closed");
    site.admin.say(&thread, "mail@helper.example and @nobody").await;
    assert_eq!(site.admin.timeline(&thread).await[1]["request"], Value::Null);
    let elsewhere = site.admin.thread("Elsewhere", None).await;
    site.admin
        .post(format!("/api/threads/{elsewhere}/notes"), json!({ "content": "@helper hi" }))
        .await
        .is("409 request_undeliverable");

    let (other, thread, id) = send(&site).await;
    app.call("/mcp", "get_request", json!({ "request_id": id })).await.refused("unavailable");
    let claim = other
        .write("report_request_status", json!({ "request_id": id, "state": "running" }))
        .await
        .ok()["claim_id"]
        .clone();
    cancel(&id).await.is("204");
    let progress = other
        .write(
            "report_request_status",
            json!({ "request_id": id, "state": "running", "claim_id": claim }),
        )
        .await
        .ok();
    assert_eq!(progress["state"], "cancellation_requested");
    site.admin.delete(format!("/api/auth/tokens/{}", other.id)).await.is("204");
    assert_eq!(state(&site, &thread).await, "outcome_unknown");
}

async fn open_tabs_hear_of_a_request_whose_connection_has_expired(site: Site) {
    let (_, thread, _) = send(&site).await;
    let note = text(&site.admin.timeline(&thread).await[0]["note"], "id");
    let events = site.admin.events().await;
    site.sql("UPDATE connections SET expires_at = 1").await;
    site.pass(SECOND).await;
    assert_eq!(state(&site, &thread).await, "cancelled");
    site.admin.post("/api/auth/logout", Value::Null).await.is("204");
    let heard: String = events.collect().await;
    assert!(heard.contains(&note), "{heard}");
}
