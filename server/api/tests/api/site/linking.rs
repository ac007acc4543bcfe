//! Giving one account several ways to sign in.

use super::mocks::{Browser, IdentityProvider};
use crate::support::*;

on_both_engines!(
    no_email_opens_an_account_without_its_password,
    another_sign_in_can_be_the_proof,
    a_signed_in_person_links_and_unlinks,
);

const PENDING: &str = "/api/auth/oidc/pending";

async fn no_email_opens_an_account_without_its_password(site: Site) {
    let (provider, mut browser) = (IdentityProvider::start("").await, Browser::new(&site));
    let service = provider.add_to(&site, json!({})).await;
    browser.get(PENDING).await.is("401 unauthorized");
    let mut ids = Vec::new();
    for claims in [
        json!({ "sub": "1", "email": "admin@example.com", "email_verified": false }),
        json!({ "sub": "1", "email": "admin@example.com" }),
        json!({ "sub": "1", "preferred_username": "admin@example.com" }),
        json!({ "sub": "1", "email": "ADMIN@example.com", "email_verified": true }),
    ] {
        assert_eq!(browser.sign_on(&service, &provider, claims).await, "/link-account");
        browser.me().await.is("401 unauthorized");
        let pending = browser.get(PENDING).await.is("200");
        has(
            &pending,
            json!({ "email": "admin@example.com", "providerDisplayName": "Company", "methods": { "password": true, "providers": [] } }),
        );
        ids.push(text(&pending, "pendingId"));
    }
    let confirm = async |browser: &mut Browser, id: &str, password: &str| {
        browser
            .post(&format!("{PENDING}/confirm"), json!({ "pendingId": id, "password": password }))
            .await
    };
    confirm(&mut browser, &ids[0], PASSWORD).await.is("409 oidc_link_expired");
    for _ in 0..5 {
        confirm(&mut browser, &ids[3], "a guess").await.is("401 invalid_credentials");
    }
    site.log_in("admin@example.com", PASSWORD).await.is("429 too_many_attempts");
    site.advance(MINUTE);
    let (mut cancelling, mut late) = (browser.clone(), browser.clone());
    cancelling.post(&format!("{PENDING}/cancel"), Value::Null).await.is("204");
    confirm(&mut cancelling, &ids[3], PASSWORD).await.is("401 unauthorized");

    let linked = confirm(&mut browser, &ids[3], PASSWORD).await.is("200");
    assert_eq!((&linked["user"]["id"], &linked["next"]), (&json!(site.admin.id), &json!("/")));
    assert_eq!(Vec::from_iter(browser.cookies.keys()), ["knotebook_session"]);
    assert_eq!(Browser::new(&site).sign_on(&service, &provider, json!({ "sub": "1" })).await, "/");
    site.advance(15 * MINUTE);
    late.get(PENDING).await.is("401 unauthorized");

    let namesake = json!({ "sub": "2", "email": "admin@example.com" });
    assert_eq!(late.sign_on(&service, &provider, namesake).await, "/link-account");
    let id = text(&late.get(PENDING).await.is("200"), "pendingId");
    confirm(&mut late, &id, PASSWORD).await.is("409 identity_already_linked");
}

async fn another_sign_in_can_be_the_proof(site: Site) {
    let (old, new) = (IdentityProvider::start("").await, IdentityProvider::start("").await);
    let (old_service, new_service) =
        (old.add_to(&site, json!({})).await, new.add_to(&site, json!({})).await);
    let claims = |subject| json!({ "sub": subject, "email": "owner@example.com" });
    let (mut owner, mut browser) = (Browser::new(&site), Browser::new(&site));
    owner.sign_on(&old_service, &old, claims("1")).await;
    assert_eq!(
        browser.sign_on(&old_service, &old, claims("2")).await,
        "/login?error=oidc_link_no_proof_method"
    );

    let url = browser.visit(&format!("/api/auth/oidc/login/{new_service}?next=/trash")).await;
    assert_eq!(browser.visit(&new.approve(&url, claims("1"))).await, "/link-account");
    let pending = browser.get(PENDING).await.is("200");
    assert_eq!(pending["methods"]["password"], false);
    assert_eq!(each(&pending["methods"]["providers"], "/id"), json!([old_service]));
    let choice = json!({ "pendingId": pending["pendingId"] });
    browser
        .post(&format!("{PENDING}/prove/{new_service}"), choice.clone())
        .await
        .is("404 provider_not_found");
    for (subject, page) in [("2", "/link-account?error=oidc_link_proof_mismatch"), ("1", "/trash")]
    {
        browser.me().await.is("401 unauthorized");
        let start =
            browser.post(&format!("{PENDING}/prove/{old_service}"), choice.clone()).await.is("200");
        assert_eq!(browser.visit(&old.approve(&text(&start, "url"), claims(subject))).await, page);
    }
    assert_eq!(browser.me().await.is("200"), owner.me().await.is("200"));
    let identities = &owner.get("/api/auth/identities").await.is("200")["identities"];
    assert_eq!(each(identities, "/issuer"), json!([old.issuer(), new.issuer()]));
    assert_eq!(each(identities, "/unlinkable"), json!([true, true]));
}

async fn a_signed_in_person_links_and_unlinks(site: Site) {
    let provider = IdentityProvider::start("").await;
    let service = provider.add_to(&site, json!({ "template": "gitlab" })).await;
    let (mut admin, mut other) =
        (Browser::signed_in(&site, "admin@example.com").await, Browser::new(&site));
    let (list, link) = ("/api/auth/identities", format!("/api/auth/oidc/link/{service}"));
    let linkable = &admin.get(list).await.is("200")["linkable"][0];
    has(
        linkable,
        json!({ "providerId": service, "icon": { "type": "builtin", "name": "gitlab" } }),
    );
    other
        .sign_on(&service, &provider, json!({ "sub": "other", "email": "other@example.com" }))
        .await;
    let page = admin.link(&service, &provider, json!({ "sub": "other" })).await;
    assert_eq!(page, "/settings/login?link_error=identity_taken");

    let url = text(&admin.post(&link, json!({})).await.is("200"), "url");
    let mut switched = admin.clone();
    switched.cookies.extend(other.cookies.clone());
    let page = switched.visit(&provider.approve(&url, json!({ "sub": "admin" }))).await;
    assert_eq!(page, "/settings/login?link_error=oidc_link_session_mismatch");
    let page = admin.link(&service, &provider, json!({ "sub": "admin" })).await;
    assert_eq!(page, format!("/settings/login?linked={service}"));
    admin.post(&link, json!({})).await.is("409 identity_already_linked");

    let methods = other.get(list).await.is("200");
    has(&methods, json!({ "linkable": [], "hasPassword": false, "passwordLoginEnabled": true }));
    let identity = format!("{list}/{}", text(&methods["identities"][0], "id"));
    site.admin.delete(&identity).await.is("404 not_found");
    other.send("DELETE", &identity, Value::Null).await.is("409 last_login_method");
    let mut elsewhere = other.clone();
    for (password, outcome) in [
        ("short", "400 password_too_short"),
        (PASSWORD, "204"),
        (PASSWORD, "409 password_already_set"),
    ] {
        other.post("/api/auth/password/set", json!({ "newPassword": password })).await.is(outcome);
    }
    elsewhere.me().await.is("401 unauthorized");
    other.send("DELETE", &identity, Value::Null).await.is("204");
    site.log_in("other@example.com", PASSWORD).await.is("200");
}
