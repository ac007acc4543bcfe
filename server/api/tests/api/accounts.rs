use knotwork_core::accounts::registration;

use crate::support::*;

on_both_engines!(
    setting_up_works_once,
    signing_in_and_out,
    sessions_expire,
    an_account_locks_from_its_fifth_failure,
    an_address_locks_from_its_fiftieth_failure,
    changing_the_password_ends_other_sessions,
    the_profile_changes,
    registration_is_off_until_an_admin_opens_it,
    an_invitation_works_once,
    invitations_end,
    suggestions_come_from_people_already_known,
);

async fn setting_up_works_once(site: Site) {
    has(
        &site.admin.get("/api/auth/me").await.is("200"),
        json!({ "handle": "admin", "isAdmin": true, "hasPassword": true, "mustChangePassword": false }),
    );
    has(
        &site.visitor.get("/api/auth/config").await.is("200"),
        json!({ "setupRequired": false, "registration": { "enabled": false, "providerIds": [] }, "noteMaxBytes": 5 << 20, "maxUploadBytes": 10 << 20 }),
    );
    assert_eq!(registration::setup_token(&site.core).await.unwrap(), None);
    registration::seed_admin(&site.core, "second@example.com".into(), PASSWORD.into())
        .await
        .unwrap();
    site.log_in("second@example.com", PASSWORD).await.is("401 invalid_credentials");

    site.sql("DELETE FROM users").await;
    let token = registration::setup_token(&site.core).await.unwrap().unwrap();
    for (token, outcome) in
        [("wrong", "410 setup_invalid"), (&token, "201"), (&token, "410 setup_invalid")]
    {
        site.visitor
            .post(
                "/api/auth/setup",
                json!({ "token": token, "email": "first@example.com", "password": PASSWORD }),
            )
            .await
            .is(outcome);
    }
}

async fn signing_in_and_out(site: Site) {
    let reply = site.log_in(" Admin@Example.com", PASSWORD).await;
    let cookie = reply.header("set-cookie");
    assert!(
        cookie.starts_with("knotebook_session=")
            && cookie.ends_with("; HttpOnly; SameSite=Lax; Secure; Path=/; Max-Age=604800"),
        "{cookie}"
    );
    let second = site.visitor.signed_in(reply);
    assert_eq!(
        site.log_in("admin@example.com", "wrong").await.body,
        site.log_in("nobody@example.com", "wrong").await.body
    );

    for person in [&second, &second, &site.visitor] {
        person.post("/api/auth/logout", Value::Null).await.is("204");
    }
    second.get("/api/auth/me").await.is("401 unauthorized");
    site.admin.get("/api/auth/me").await.is("200");

    site.sql("UPDATE users SET disabled_at = 1").await;
    site.admin.get("/api/auth/me").await.is("401 unauthorized");
    site.log_in("admin@example.com", "wrong").await.is("401 invalid_credentials");
    site.log_in("admin@example.com", PASSWORD).await.is("403 account_disabled");
}

async fn sessions_expire(site: Site) {
    site.set_limits(json!({ "sessionTtlSeconds": 3600 })).await;
    let brief = site.visitor.signed_in(site.log_in("admin@example.com", PASSWORD).await);
    let mut tab = Tab::open(&site, &brief, &brief.note("Note", "text").await).await;
    site.pass(HOUR).await;
    brief.get("/api/auth/me").await.is("401 unauthorized");
    assert_eq!(tab.last_heard(), "knotebook:revoked");
    site.admin.get("/api/auth/me").await.is("200");
}

async fn an_account_locks_from_its_fifth_failure(site: Site) {
    for _ in 0..5 {
        site.log_in("admin@example.com", "wrong").await.is("401 invalid_credentials");
    }
    for seconds in [2, 4] {
        let locked = site.log_in("admin@example.com", PASSWORD).await;
        assert!(
            locked.is("429 too_many_attempts")["retryAfterMs"].as_u64().unwrap() <= seconds * 1000
        );
        assert_eq!(locked.header("retry-after"), seconds.to_string());
        site.advance(seconds as u32 * SECOND);
        site.log_in("admin@example.com", if seconds == 2 { "wrong" } else { PASSWORD }).await;
    }
    site.log_in("admin@example.com", "wrong").await.is("401 invalid_credentials");
    site.log_in("admin@example.com", PASSWORD).await.is("200");
}

async fn an_address_locks_from_its_fiftieth_failure(site: Site) {
    site.log_in("first@example.com", "wrong").await.is("401 invalid_credentials");
    site.sql("UPDATE login_failures SET failures = 48").await;
    for (email, outcome) in [
        ("second", "401 invalid_credentials"),
        ("third", "401 invalid_credentials"),
        ("admin", "429 too_many_attempts"),
    ] {
        site.log_in(&format!("{email}@example.com"), PASSWORD).await.is(outcome);
    }
    let elsewhere = site.visitor.with("x-forwarded-for", "192.0.2.7");
    elsewhere
        .post("/api/auth/login", json!({ "email": "admin@example.com", "password": PASSWORD }))
        .await
        .is("200");
}

async fn changing_the_password_ends_other_sessions(site: Site) {
    let mut tab = Tab::open(&site, &site.admin, &site.admin.note("Note", "text").await).await;
    let change = |current, new| {
        site.admin
            .post("/api/auth/password", json!({ "currentPassword": current, "newPassword": new }))
    };
    change(PASSWORD, "short").await.is("400 password_too_short");
    change("wrong", "a brand new password").await.is("401 invalid_credentials");
    let changed = change(PASSWORD, "a brand new password").await;
    changed.is("204");
    site.admin.get("/api/auth/me").await.is("401 unauthorized");
    assert_eq!(tab.last_heard(), "knotebook:revoked");
    site.visitor.with("cookie", changed.header("set-cookie")).get("/api/auth/me").await.is("200");
    site.log_in("admin@example.com", PASSWORD).await.is("401 invalid_credentials");
    site.log_in("admin@example.com", "a brand new password").await.is("200");
}

async fn the_profile_changes(site: Site) {
    let writer = site.person("writer").await;
    let change = |body| writer.patch("/api/auth/profile", body);
    for bad in [
        json!({}),
        json!({ "handle": "a--b" }),
        json!({ "displayName": " " }),
        json!({ "displayName": "😀".repeat(101) }),
    ] {
        change(bad).await.is("400 invalid_body");
    }
    for taken in ["admin", "writer"] {
        change(json!({ "handle": taken })).await.is("409 handle_taken");
    }
    let changed =
        change(json!({ "handle": "Writer-1", "displayName": " 編集者 ", "autoVersions": false }))
            .await;
    has(
        &changed.is("200"),
        json!({ "handle": "writer-1", "displayName": "編集者", "autoVersions": false }),
    );
    for number in 2..=5 {
        change(json!({ "handle": format!("writer-{number}") })).await.is("200");
    }
    change(json!({ "handle": "writer" })).await.is("429 too_many_requests");
    change(json!({ "displayName": "Writer" })).await.is("200");
    site.advance(DAY);
    change(json!({ "handle": "writer" })).await.is("200");
}

async fn registration_is_off_until_an_admin_opens_it(site: Site) {
    let register = |email: &str, password| {
        site.visitor.post("/api/auth/register", json!({ "email": email, "password": password }))
    };
    register("admin@example.org", PASSWORD).await.is("403 registration_disabled");
    site.admin
        .patch("/api/admin/auth/settings", json!({ "registrationEnabled": true }))
        .await
        .is("200");
    register("not an address", PASSWORD).await.is("400 invalid_body");
    register("admin@example.org", "short").await.is("400 password_too_short");
    register("ADMIN@example.com", PASSWORD).await.is("409 email_taken");
    has(
        &register("Admin@example.org", PASSWORD).await.is("201"),
        json!({ "handle": "admin-2", "displayName": "admin", "isAdmin": false }),
    );
    assert!(
        text(&register("编辑@example.org", PASSWORD).await.is("201"), "handle")
            .starts_with("user-")
    );
    for _ in 6..10 {
        register("", "").await.is("400 invalid_body");
    }
    register("late@example.org", PASSWORD).await.is("429 too_many_requests");
}

async fn an_invitation_works_once(site: Site) {
    let group = site.admin.group("Team", &[]).await;
    let invite = |body| site.admin.post("/api/admin/invites", body);
    invite(json!({ "expiresInDays": 8 })).await.is("400 invalid_body");
    invite(json!({ "expiresInDays": 1, "groupIds": [UNKNOWN_ID] })).await.is("404 group_not_found");
    let issued = invite(json!({ "expiresInDays": 1, "label": " Designer ", "groupIds": [group] }))
        .await
        .is("201");
    has(&issued["invite"], json!({ "label": "Designer", "status": "pending", "usedBy": null }));
    let inspected =
        site.visitor.post("/api/auth/invite/inspect", json!({ "token": issued["token"] })).await;
    assert_eq!(inspected.is("200")["expiresAt"], issued["invite"]["expiresAt"]);

    let accept = |email| {
        site.visitor.post(
            "/api/auth/invite/accept",
            json!({ "token": issued["token"], "email": email, "password": PASSWORD }),
        )
    };
    accept("admin@example.com").await.is("409 email_taken");
    let designer = site.visitor.signed_in(accept("designer@example.com").await);
    accept("other@example.com").await.is("410 invite_invalid");
    assert_eq!(
        each(&designer.get("/api/groups").await.is("200"), "/myRole/builtin"),
        json!(["member"])
    );
    let listed = site.admin.get("/api/admin/invites").await.is("200");
    assert_eq!(
        (&listed[0]["status"], &listed[0]["usedBy"]["id"]),
        (&json!("used"), &json!(designer.id))
    );
    site.admin
        .delete(format!("/api/admin/invites/{}", text(&listed[0], "id")))
        .await
        .is("409 invite_used");
}

async fn invitations_end(site: Site) {
    site.extend_sessions().await;
    let invite = async || {
        site.admin.post("/api/admin/invites", json!({ "expiresInDays": 1 })).await.is("201")
    };
    let (expired, revoked) = (invite().await, invite().await);
    let revoke = |issued: &Value| {
        site.admin.delete(format!("/api/admin/invites/{}", text(&issued["invite"], "id")))
    };
    revoke(&revoked).await.is("204");
    site.advance(DAY);
    for issued in [&expired, &revoked] {
        revoke(issued).await.is("204");
        site.visitor
            .post("/api/auth/invite/inspect", json!({ "token": issued["token"] }))
            .await
            .is("410 invite_invalid");
    }
    site.admin.delete("/api/admin/invites/nonsense").await.is("404 invite_not_found");
    assert_eq!(
        each(&site.admin.get("/api/admin/invites").await.is("200"), "/status"),
        json!(["revoked", "expired"])
    );
    site.pass(31 * DAY).await;
    assert_eq!(site.admin.get("/api/admin/invites").await.is("200"), json!([]));
}

async fn suggestions_come_from_people_already_known(site: Site) {
    let (teammate, reader) = (site.person("a-teammate").await, site.person("team_reader").await);
    site.person("team-stranger").await;
    site.admin.group("Team", &[&teammate]).await;
    site.admin.share(&site.admin.note("Note", "text").await, &reader, "viewer").await;
    let suggest = async |person: &Person, q| {
        each(&person.get(format!("/api/users/suggest?q={q}")).await.is("200")["users"], "/email")
    };
    assert_eq!(suggest(&site.admin, "TEAM").await, json!([reader.email, teammate.email]));
    assert_eq!(suggest(&site.admin, "m_").await, json!([reader.email]));
    assert_eq!(suggest(&reader, "admin").await, json!([]));
    for bad in ["", "?q=a", "?q=ab&q=cd", "?q=ab&limit=1"] {
        site.admin.get(format!("/api/users/suggest{bad}")).await.is("400 invalid_body");
    }
}
