//! What admins and operators do to accounts.

use knotwork_core::accounts::resets;
use knotwork_core::jobs;

use super::mocks::IdentityProvider;
use crate::support::*;

on_both_engines!(
    disabling_shuts_a_person_out_at_once,
    two_admins_cannot_remove_each_other,
    a_reset_link_works_once,
    a_temporary_password_has_to_be_changed,
    a_departed_persons_notes_are_handed_over,
    activity_is_recorded,
    the_time_zone_is_an_iana_name,
);

const NEW_PASSWORD: &str = "another long password";

async fn act(admin: &Person, verb: &str, id: &str) -> Reply {
    admin.post(format!("/api/admin/users/{id}/{verb}"), Value::Null).await
}

async fn listed(site: &Site) -> Value {
    site.admin.get("/api/admin/users").await.is("200")[1].clone()
}

async fn disabling_shuts_a_person_out_at_once(site: Site) {
    let person = site.person("person").await;
    let mut tab = Tab::open(&site, &person, &person.note("Note", "text").await).await;
    act(&site.admin, "disable", &site.admin.id).await.is("400 cannot_disable_self");
    for verb in ["disable", "enable", "promote", "demote"] {
        act(&site.admin, verb, "nonsense").await.is("404 user_not_found");
    }
    act(&site.admin, "disable", &person.id).await.is("204");
    assert_eq!(tab.last_heard(), "knotebook:revoked");
    assert!(listed(&site).await["disabledAt"].is_string());
    site.log_in(&person.email, PASSWORD).await.is("403 account_disabled");
    act(&site.admin, "enable", &person.id).await.is("204");
    person.get("/api/auth/me").await.is("401 unauthorized");
    site.log_in(&person.email, PASSWORD).await.is("200");
}

async fn two_admins_cannot_remove_each_other(site: Site) {
    let (one, other) = (&site.admin, &site.person("other").await);
    act(one, "promote", &other.id).await.is("204");
    other.get("/api/admin/users").await.is("200");
    act(one, "demote", &one.id).await.is("400 cannot_demote_self");
    for verb in ["demote", "demote", "disable"] {
        site.sql("UPDATE users SET is_admin = 1").await;
        let replies = tokio::join!(act(one, verb, &other.id), act(other, verb, &one.id));
        assert!((replies.0.status == 204) != (replies.1.status == 204));
        assert_eq!(
            site.sql("SELECT id FROM users WHERE is_admin = 1 AND disabled_at IS NULL").await,
            1
        );
    }
}

async fn a_reset_link_works_once(site: Site) {
    let person = site.person("person").await;
    let path = format!("/api/admin/users/{}/password-reset", person.id);
    let create =
        async |hours: u32| site.admin.post(&path, json!({ "expiresInHours": hours })).await;
    let inspect = async |link: &Value| {
        site.visitor
            .post("/api/auth/password-reset/inspect", json!({ "token": link["token"] }))
            .await
    };
    let reset = async |link: &Value, password: &str| {
        site.visitor
            .post(
                "/api/auth/password-reset",
                json!({ "token": link["token"], "newPassword": password }),
            )
            .await
    };
    create(25).await.is("400 invalid_body");
    let (replaced, link) = (create(1).await.is("201"), create(1).await.is("201"));
    inspect(&replaced).await.is("410 reset_link_invalid");
    assert_eq!(
        inspect(&link).await.is("200"),
        json!({ "email": person.email, "expiresAt": link["expiresAt"] })
    );
    assert_eq!(listed(&site).await["passwordResetExpiresAt"], link["expiresAt"]);
    reset(&link, "short").await.is("400 password_too_short");
    let replies = tokio::join!(reset(&link, NEW_PASSWORD), reset(&link, NEW_PASSWORD));
    let (won, lost) = if replies.0.status == 200 { replies } else { (replies.1, replies.0) };
    lost.is("410 reset_link_invalid");
    site.visitor.signed_in(won).get("/api/auth/me").await.is("200");
    person.get("/api/auth/me").await.is("401 unauthorized");
    site.log_in(&person.email, NEW_PASSWORD).await.is("200");

    for ending in ["expiry", "cancelling", "disabling"] {
        let link = create(1).await.is("201");
        match ending {
            "expiry" => site.advance(HOUR),
            "cancelling" => _ = site.admin.delete(&path).await.is("204"),
            _ => _ = act(&site.admin, "disable", &person.id).await.is("204"),
        }
        inspect(&link).await.is("410 reset_link_invalid");
        assert_eq!(listed(&site).await["passwordResetExpiresAt"], Value::Null, "{ending}");
    }
    create(1).await.is("409 user_disabled");
    site.sql("UPDATE users SET disabled_at = NULL, password_hash = NULL").await;
    create(1).await.is("409 password_not_set");
}

async fn a_temporary_password_has_to_be_changed(site: Site) {
    let service = IdentityProvider::start("").await.add_to(&site, json!({})).await;
    let mut tab = Tab::open(&site, &site.admin, &site.admin.note("Note", "text").await).await;
    for _ in 0..5 {
        site.log_in("admin@example.com", "a guess").await;
    }
    jobs::start(&site.core);
    let command_line = site.restarted(None).await.core;
    let password =
        resets::issue_temporary_password(&command_line, " Admin@example.com").await.unwrap();
    tab.wait_until(|tab| tab.heard.last().is_some_and(|said| said == "knotebook:revoked")).await;

    let reply = site.log_in("admin@example.com", &password).await;
    assert_eq!(reply.is("200")["mustChangePassword"], true);
    let admin = site.visitor.signed_in(reply);
    admin.post(format!("/api/auth/oidc/link/{service}"), json!({})).await.is("403 forbidden");
    admin
        .post(
            "/api/auth/password",
            json!({ "currentPassword": password, "newPassword": NEW_PASSWORD }),
        )
        .await
        .is("204");
    assert_eq!(
        site.log_in("admin@example.com", NEW_PASSWORD).await.is("200")["mustChangePassword"],
        false
    );
}

async fn a_departed_persons_notes_are_handed_over(site: Site) {
    let (leaver, heir, colleague) =
        (site.person("leaver").await, site.person("heir").await, site.person("colleague").await);
    let folder = leaver.folder("Plans", json!({ "kind": "personal" })).await;
    leaver.folder("From others", json!({ "kind": "shared" })).await;
    let note = leaver.create("/api/notes", json!({ "content": "text", "folderId": folder })).await;
    leaver.share(&note, &colleague, "viewer").await;
    leaver.share(&note, &heir, "viewer").await;
    let hand_over = async |to: &str| {
        site.admin
            .post(format!("/api/admin/users/{}/transfer", leaver.id), json!({ "transferTo": to }))
            .await
    };
    hand_over(&heir.id).await.is("409 user_not_disabled");
    act(&site.admin, "disable", &leaver.id).await.is("204");
    hand_over(&leaver.id).await.is("409 user_disabled");
    hand_over(UNKNOWN_ID).await.is("404 user_not_found");
    hand_over(&heir.id).await.is("204");

    let path = format!("/api/notes/{note}");
    has(&heir.get(&path).await.is("200"), json!({ "role": "owner", "folderId": folder }));
    has(&colleague.get(&path).await.is("200"), json!({ "role": "viewer", "ownerId": heir.id }));
    site.admin.get(&path).await.is("404 not_found");
    let mut names = each(&heir.get("/api/folders").await.is("200")["folders"], "/name");
    names.as_array_mut().unwrap().sort_by_key(Value::to_string);
    assert_eq!(names, json!(["Plans", "leaver"]));
}

async fn activity_is_recorded(site: Site) {
    let person = site.person("person").await;
    let signed_in_at = listed(&site).await["lastLoginAt"].clone();
    let mut tab = Tab::open(&site, &person, &person.note("Note", "text").await).await;
    for is_typing in [false, true] {
        site.advance(HOUR);
        let before = site.core.now().to_string();
        if is_typing {
            tab.append("!").await
        } else {
            _ = person.get("/api/notes").await
        }
        // It is written in the background.
        let recorded = async { while text(&listed(&site).await, "lastActiveAt") < before {} };
        tokio::time::timeout(MINUTE, recorded).await.unwrap();
    }
    assert_eq!(listed(&site).await["lastLoginAt"], signed_in_at);
}

async fn the_time_zone_is_an_iana_name(site: Site) {
    let set = async |zone: Value| {
        site.admin.patch("/api/auth/profile", json!({ "timeZone": zone })).await
    };
    assert_eq!(set(json!("asia/taipei")).await.is("200")["timeZone"], "Asia/Taipei");
    for bad in ["", "+08:00", "Mars/Olympus", "Etc/Unknown"] {
        set(json!(bad)).await.is("400 invalid_body");
    }
    assert_eq!(site.admin.get("/api/auth/me").await.is("200")["timeZone"], "Asia/Taipei");
    assert_eq!(set(Value::Null).await.is("200")["timeZone"], Value::Null);
}
