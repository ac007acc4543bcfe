//! Signing in through a provider.

use super::mocks::{Browser, IdentityProvider};
use crate::support::*;

on_both_engines!(
    a_first_sign_in_creates_an_account_where_that_is_on,
    real_providers_differ_in_their_claims,
    an_issuer_keeps_its_slash_and_may_have_a_back_channel,
    a_token_that_fails_a_check_signs_nobody_in,
    a_trip_belongs_to_one_browser_and_one_set_up,
);

fn newcomer() -> Value {
    json!({ "sub": "1", "email": "New@Example.com", "email_verified": true, "name": "Newcomer", "preferred_username": "New.One" })
}

async fn a_first_sign_in_creates_an_account_where_that_is_on(site: Site) {
    let (provider, mut browser) = (IdentityProvider::start("").await, Browser::new(&site));
    let service = provider.add_to(&site, json!({})).await;
    let path = format!("/api/admin/auth/providers/{service}");
    let mut sign_on = async |next: &str, claims| {
        let url = browser.visit(&format!("/api/auth/oidc/login/{service}?next={next}")).await;
        (browser.visit(&provider.approve(&url, claims)).await, browser.me().await.json())
    };
    site.admin.patch(&path, json!({ "autoCreateEnabled": false })).await.is("200");
    assert_eq!(
        sign_on("/trash", newcomer()).await.0,
        "/login?error=registration_disabled&next=%2Ftrash"
    );
    site.admin.patch(&path, json!({ "autoCreateEnabled": true })).await.is("200");
    let (page, user) = sign_on("/trash", newcomer()).await;
    assert_eq!(page, "/trash");
    has(
        &user,
        json!({ "email": "new@example.com", "handle": "new-one", "displayName": "Newcomer", "hasPassword": false, "isAdmin": false }),
    );

    // The subject names the person, whatever has become of their email.
    for next in [
        "//elsewhere.example",
        "/%5Celsewhere.example",
        "https://elsewhere.example",
        "/%09/elsewhere.example",
    ] {
        let again = sign_on(next, json!({ "sub": "1", "email": site.admin.email })).await;
        assert_eq!(again, ("/".to_owned(), user.clone()));
    }
    site.admin
        .post(format!("/api/admin/users/{}/disable", text(&user, "id")), Value::Null)
        .await
        .is("204");
    assert_eq!(sign_on("", newcomer()).await.0, "/login?error=account_disabled");
}

async fn real_providers_differ_in_their_claims(site: Site) {
    let provider = IdentityProvider::start("").await;
    provider.advertise("token_endpoint_auth_methods_supported", json!(["client_secret_basic"]));
    let service = provider.add_to(&site, json!({})).await;
    for (mut claims, expected) in [
        (json!({ "email": "unsaid@example.com" }), "unsaid@example.com"),
        (json!({ "email": "false@example.com", "email_verified": false }), "false@example.com"),
        (json!({ "email": "string@example.com", "email_verified": "true" }), "string@example.com"),
        (json!({ "preferred_username": "username@example.com" }), "username@example.com"),
        (json!({ "preferred_username": "plain", "upn": "upn@example.com" }), "upn@example.com"),
        (json!({ "userinfo": { "email": "apart@example.com" } }), "apart@example.com"),
        (
            json!({ "email": "two@example.com", "aud": ["project", "knotwork"], "azp": "knotwork" }),
            "two@example.com",
        ),
        (
            json!({ "userinfo": { "sub": "other", "email": "other@example.com" } }),
            "oidc_email_missing",
        ),
        (json!({ "email": format!("{}@example.com", "x".repeat(250)) }), "oidc_claim_too_long"),
    ] {
        claims["sub"] = expected.into();
        let mut browser = Browser::new(&site);
        match browser.sign_on(&service, &provider, claims).await.strip_prefix("/login?error=") {
            Some(error) => assert_eq!(error, expected),
            None => assert_eq!(browser.me().await.is("200")["email"], expected),
        }
    }
}

async fn an_issuer_keeps_its_slash_and_may_have_a_back_channel(site: Site) {
    let (authentik, mut browser) =
        (IdentityProvider::start("/application/o/notes/").await, Browser::new(&site));
    let trimmed = authentik.issuer().trim_end_matches('/').to_owned();
    for typed in [authentik.issuer(), trimmed.clone()] {
        let service = authentik.add_to(&site, json!({ "issuerUrl": typed })).await;
        assert_eq!(browser.sign_on(&service, &authentik, newcomer()).await, "/");
        let page =
            browser.sign_on(&service, &authentik, json!({ "sub": "1", "iss": trimmed })).await;
        assert_eq!(page, "/login?error=oidc_exchange_failed");
    }

    // The server at the public address knows nothing of this realm.
    let (keycloak, public) = (IdentityProvider::start("/realms/staff").await, authentik.origin());
    keycloak.pose_as(&public);
    let direct = keycloak.add_to(&site, json!({})).await;
    assert_eq!(browser.leave_for(&direct).await, "/login?error=oidc_unavailable");
    let service = keycloak.add_to(&site, json!({ "backChannelUrl": keycloak.origin() })).await;
    assert!(browser.leave_for(&service).await.starts_with(&format!("{public}/authorize?")));
    let claims = json!({ "sub": "1", "userinfo": { "email": "staff@example.com" } });
    assert_eq!(browser.sign_on(&service, &keycloak, claims).await, "/");
    assert_eq!(browser.me().await.is("200")["email"], "staff@example.com");
    let internal = json!({ "sub": "1", "iss": format!("{}/realms/staff", keycloak.origin()) });
    assert_eq!(
        browser.sign_on(&service, &keycloak, internal).await,
        "/login?error=oidc_exchange_failed"
    );
}

async fn a_token_that_fails_a_check_signs_nobody_in(site: Site) {
    let (provider, mut browser) = (IdentityProvider::start("").await, Browser::new(&site));
    let service = provider.add_to(&site, json!({})).await;
    for (claim, value) in [
        ("key", json!("another key")),
        ("nonce", json!("another trip")),
        ("aud", json!("another client")),
        ("aud", json!(["knotwork", "another client"])),
        ("azp", json!("another client")),
        ("exp", json!(1_893_000_000)),
        ("sub", json!("")),
    ] {
        let mut claims = newcomer();
        claims[claim] = value;
        assert_eq!(
            browser.sign_on(&service, &provider, claims).await,
            "/login?error=oidc_exchange_failed",
            "{claim}"
        );
    }
    assert!(browser.cookies.is_empty());
}

async fn a_trip_belongs_to_one_browser_and_one_set_up(site: Site) {
    let (provider, mut browser) = (IdentityProvider::start("").await, Browser::new(&site));
    let (service, other) =
        (provider.add_to(&site, json!({})).await, provider.add_to(&site, json!({})).await);
    assert_eq!(browser.leave_for("nonsense").await, "/login?error=oidc_unavailable");
    let callback = provider.approve(&browser.leave_for(&service).await, newcomer());
    let mismatch = "/login?error=oidc_state_mismatch";
    assert_eq!(Browser::new(&site).visit(&callback).await, mismatch);
    for (altered, page) in [
        (callback.replace("?state=", "?state=x"), mismatch),
        (callback.replace(&service, &other), mismatch),
        (
            callback.replace("&code=", "&error=access_denied&was="),
            "/login?error=oidc_exchange_failed",
        ),
        (format!("{callback}&iss=elsewhere"), "/login?error=oidc_exchange_failed"),
    ] {
        assert_eq!(browser.clone().visit(&altered).await, page);
    }
    let path = format!("/api/admin/auth/providers/{service}");
    site.admin.patch(&path, json!({ "displayName": "Renamed" })).await.is("200");
    assert_eq!(browser.clone().visit(&callback).await, "/");
    site.admin.patch(&path, json!({ "clientId": "new" })).await.is("200");
    assert_eq!(browser.clone().visit(&callback).await, "/login?error=oidc_unavailable");
    site.advance(16 * MINUTE);
    assert_eq!(browser.visit(&callback).await, mismatch);

    for _ in 0..120 {
        browser.leave_for(UNKNOWN_ID).await;
    }
    assert_eq!(browser.leave_for(&other).await, "/login?error=too_many_requests");
}
