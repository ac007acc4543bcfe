//! Personal tokens.

use super::client::*;
use crate::support::*;

on_both_engines!(
    a_token_works_until_it_is_changed_paused_expired_or_revoked,
    bad_requests_for_tokens_are_refused,
    a_refusal_carries_a_challenge_and_the_header_beats_the_cookie,
    a_token_that_runs_away_does_not_stop_its_person,
    raising_a_level_asks_who_you_are_and_widens_no_place
);

async fn a_token_works_until_it_is_changed_paused_expired_or_revoked(site: Site) {
    let new = json!({ "name": "Ｃlaude Code", "scope": "notes:write", "expiresInDays": 30 });
    let issued = site.admin.post("/api/auth/tokens", new).await.is("201");
    has(
        &issued,
        json!({ "kind": "pat", "agentLabel": "claude", "scope": WRITE, "level": "full", "lastUsedAt": null, "clientId": null }),
    );
    let (secret, path) =
        (text(&issued, "token"), format!("/api/auth/tokens/{}", text(&issued, "id")));
    assert_eq!((secret.len(), &secret[..4]), (47, "knb_"));
    assert_eq!(
        site.sql(&format!("SELECT 1 FROM tokens WHERE token_hash LIKE '%{}%'", &secret[4..])).await,
        0
    );
    let token = site.admin.bearing(&secret.replacen("knb_", "tp_", 1));
    token.post("/api/notes", json!({})).await.is("201");
    let listed = site.admin.get("/api/auth/tokens").await.is("200")["tokens"][0].clone();
    assert!(listed["lastUsedAt"].is_string() && listed.get("token").is_none());

    has(
        &site
            .admin
            .patch(&path, json!({ "scope": "notes:read", "agentLabel": "Bot" }))
            .await
            .is("200"),
        json!({ "level": "read", "agentLabel": "Bot" }),
    );
    let refused = token.post("/api/notes", json!({})).await;
    refused.is("403 insufficient_scope");
    assert!(refused.header("www-authenticate").starts_with("Bearer error=\"insufficient_scope\""));
    has(
        &site.admin.patch(&path, json!({ "agentLabel": null, "paused": true })).await.is("200"),
        json!({ "agentLabel": "claude" }),
    );
    token.get("/api/notes").await.is("403 connection_paused");
    site.admin.patch(&path, json!({ "paused": false })).await.is("200");
    token.get("/api/notes").await.is("200");

    let lasting = site.admin.token(json!({ "scope": WRITE })).await;
    site.extend_sessions().await;
    site.pass(30 * DAY).await;
    token.get("/api/notes").await.is("401 unauthorized");
    lasting.get("/api/notes").await.is("200");
    for outcome in ["204", "404 token_not_found"] {
        site.admin.delete(format!("/api/auth/tokens/{}", lasting.id)).await.is(outcome);
    }
    lasting.get("/api/notes").await.is("401 unauthorized");
    assert_eq!(
        each(&site.admin.get("/api/auth/tokens").await.json()["tokens"], "/id"),
        json!([issued["id"]])
    );
}

async fn bad_requests_for_tokens_are_refused(site: Site) {
    for body in [
        json!({}),
        json!({ "scope": "notes:move" }),
        json!({ "scope": WRITE, "level": "full" }),
        json!({ "scope": WRITE, "name": "" }),
        json!({ "scope": WRITE, "expiresInDays": 7 }),
        json!({ "level": "read", "exclude": [UNKNOWN_ID] }),
    ] {
        site.admin
            .post(
                "/api/auth/tokens",
                with(json!({ "name": "Script", "expiresInDays": null }), body),
            )
            .await
            .is("400 invalid_body");
    }
    let (first, second) = (
        site.admin.token(json!({ "scope": WRITE })).await,
        site.admin.token(json!({ "scope": WRITE })).await,
    );
    let path = format!("/api/auth/tokens/{}", second.id);
    for body in [json!({}), json!({ "scope": "notes:write" }), json!({ "agentLabel": "two words" })]
    {
        site.admin.patch(&path, body).await.is("400 invalid_body");
    }
    site.admin.patch(&path, json!({ "atName": "Script" })).await.is("409 name_taken");
    site.set_limits(json!({ "apiTokensPerUser": 3 })).await;
    let racing = (0..8).map(|_| {
        site.admin
            .post("/api/auth/tokens", json!({ "name": "n", "scope": WRITE, "expiresInDays": null }))
    });
    let outcomes = futures::future::join_all(racing).await;
    assert_eq!(outcomes.iter().filter(|reply| reply.outcome() == "409 token_limit").count(), 7);
    let another = json!({ "name": "n", "scope": WRITE, "expiresInDays": null });
    site.admin.post("/api/auth/tokens", another.clone()).await.is("429 too_many_requests");

    site.sql("UPDATE users SET must_change_password = 1").await;
    first.get("/api/notes").await.is("401 unauthorized");
    site.admin.post("/api/auth/tokens", another).await.is("403 forbidden");
    site.admin.patch(&path, json!({ "scope": WRITE })).await.is("403 forbidden");
    site.admin.patch(&path, json!({ "agentLabel": "fine" })).await.is("200");
}

async fn a_refusal_carries_a_challenge_and_the_header_beats_the_cookie(site: Site) {
    let metadata = format!(
        "resource_metadata=\"{ORIGIN}/.well-known/oauth-protected-resource/api/mcp\", scope=\"{EVERY_SCOPE}\""
    );
    for (person, error) in [
        (site.visitor.clone(), ""),
        (site.admin.with("authorization", "Basic abc"), ""),
        (site.admin.with("authorization", "Bearer knb_wrong"), "error=\"invalid_token\", "),
    ] {
        let reply = person.get("/api/notes").await;
        assert_eq!(
            (reply.status, reply.header("www-authenticate")),
            (401, &*format!("Bearer {error}{metadata}"))
        );
    }
    assert!(!site.visitor.get("/api/groups").await.headers.contains_key("www-authenticate"));
    let wrong = site.admin.with("authorization", "Bearer knb_wrong");
    wrong.get("/api/groups").await.is("200");
    for _ in 2..30 {
        wrong.get("/api/notes").await.is("401 unauthorized");
    }
    wrong.get("/api/notes").await.is("429 too_many_requests");
}

async fn a_token_that_runs_away_does_not_stop_its_person(site: Site) {
    site.set_limits(json!({ "rateTokenRead": 30, "rateTokenWrite": 6 })).await;
    let token = site.admin.token(json!({ "scope": WRITE })).await;
    for (method, allowed, status) in [("GET", 30, 200), ("POST", 6, 201)] {
        for _ in 0..allowed {
            assert_eq!(token.send(method, "/api/notes", Value::Null).await.status, status);
        }
        token.send(method, "/api/notes", Value::Null).await.is("429 too_many_requests");
        assert_eq!(site.admin.send(method, "/api/notes", Value::Null).await.status, status);
    }
    assert!(token.compact("create_note", json!({})).await.refused("too_many_requests")["retryAfterSeconds"].is_u64());
}

async fn raising_a_level_asks_who_you_are_and_widens_no_place(site: Site) {
    let folder = site.admin.folder("Work", personal()).await;
    let token = site.admin.token(json!({ "level": "read", "places": [folder] })).await;
    let path = format!("/api/auth/tokens/{}", token.id);
    site.advance(HOUR);
    site.admin.patch(&path, json!({ "level": "read_add" })).await.is("403 identity_unconfirmed");
    site.admin
        .patch(&path, json!({ "level": "full", "password": "not the password" }))
        .await
        .is("401 invalid_credentials");
    let raised =
        site.admin.patch(&path, json!({ "level": "full", "password": PASSWORD })).await.is("200");
    has(
        &raised,
        json!({ "scope": "notes:read notes:write notes:delete", "places": [folder], "sharedPlaces": [] }),
    );
    site.admin.patch(&path, json!({ "mayMove": true })).await.is("403 identity_unconfirmed");
    has(
        &site.admin.patch(&path, json!({ "level": "append" })).await.is("200"),
        json!({ "scope": WRITE, "mayDelete": false }),
    );
    has(
        &site.admin.patch(&path, json!({ "scope": EVERY_SCOPE })).await.is("200"),
        json!({ "places": [folder], "sharedPlaces": [] }),
    );
}
