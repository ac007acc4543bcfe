//! Setting up sign-in services, and the guards against locking people out.

use super::mocks::{Browser, CLIENT_SECRET, IdentityProvider};
use crate::support::*;

on_both_engines!(
    a_service_is_checked_and_keeps_its_secret,
    discovery_reports_what_it_finds,
    an_icon_is_judged_by_its_content,
    passwords_go_off_only_while_the_admin_has_another_way_in,
);

const PROVIDERS: &str = "/api/admin/auth/providers";
const SETTINGS: &str = "/api/admin/auth/settings";

async fn a_service_is_checked_and_keeps_its_secret(site: Site) {
    let (admin, provider) = (&site.admin, IdentityProvider::start("").await);
    let new =
        json!({ "template": "google", "displayName": " Google ", "issuerUrl": provider.issuer() });
    for (field, bad) in [
        ("issuerUrl", json!(provider.issuer().to_uppercase())),
        ("displayName", json!("字".repeat(41))),
        ("clientId", json!(" ")),
        ("clientSecret", json!(" ")),
        ("autoCreateEnabled", json!(true)),
    ] {
        let mut new = new.clone();
        new[field] = bad;
        admin.post(PROVIDERS, new).await.is("400 invalid_body");
    }
    let created = admin.post(PROVIDERS, new).await.is("201");
    let id = text(&created, "id");
    let callback = format!("{ORIGIN}/api/auth/oidc/callback/{id}");
    has(
        &created,
        json!({ "displayName": "Google", "clientId": null, "enabled": false, "callbackUrl": callback, "insecureIssuer": true }),
    );

    let path = format!("{PROVIDERS}/{id}");
    admin.patch(&path, json!({ "enabled": true })).await.is("409 provider_client_id_missing");
    admin
        .patch(&path, json!({ "enabled": true, "clientId": "id" }))
        .await
        .is("409 provider_secret_missing");
    let complete =
        json!({ "enabled": true, "clientId": "id", "clientSecret": CLIENT_SECRET, "sortOrder": 5 });
    admin.patch(&path, complete.clone()).await.is("200");
    admin.delete(&path).await.is("409 provider_enabled");
    let first = provider.add_to(&site, json!({})).await;
    let config = site.visitor.get("/api/auth/config").await.is("200");
    assert_eq!(each(&config["providers"], "/icon/name"), json!(["generic", "google"]));
    assert_eq!(config["registration"]["providerIds"], json!([first]));
    assert!(!admin.get(PROVIDERS).await.is("200").to_string().contains(CLIENT_SECRET));
    assert_eq!(
        site.sql("SELECT id FROM sign_in_providers WHERE encrypted_secret LIKE '%secret%'").await,
        0
    );

    for field in ["backChannelUrl", "issuerUrl"] {
        admin.patch(&path, complete.clone()).await.is("200");
        let moved = json!({ field: format!("{}/moved", provider.origin()), "enabled": true });
        has(
            &admin.patch(&path, moved).await.is("200"),
            json!({ "hasSecret": false, "enabled": false }),
        );
    }
    admin.delete(&path).await.is("204");
    admin.patch(&path, complete).await.is("404 not_found");
}

async fn discovery_reports_what_it_finds(site: Site) {
    let (admin, provider) = (&site.admin, IdentityProvider::start("/tenant/").await);
    let discover = async |issuer: String| {
        admin.post("/api/admin/auth/discover", json!({ "issuerUrl": issuer })).await
    };
    let found = discover(provider.issuer().trim_end_matches('/').to_owned()).await.is("200");
    assert_eq!(found, json!({ "issuer": provider.issuer(), "warnings": ["insecure_issuer"] }));
    discover(provider.origin()).await.is("502 oidc_discovery_failed");

    let test = format!("{PROVIDERS}/{}/test", provider.add_to(&site, json!({})).await);
    provider.advertise("token_endpoint_auth_methods_supported", Value::Null);
    site.sql("UPDATE sign_in_providers SET encrypted_secret = 'lost', client_id = NULL").await;
    assert_eq!(
        admin.post(&test, Value::Null).await.is("200")["warnings"],
        json!([
            "insecure_issuer",
            "client_secret_post_not_advertised",
            "client_id_missing",
            "secret_undecryptable"
        ])
    );
    assert_eq!(admin.get(PROVIDERS).await.is("200")["providers"][0]["issuerResolved"], true);
    provider.advertise("issuer", json!(provider.origin()));
    admin.post(&test, Value::Null).await.is("502 oidc_discovery_failed");
}

async fn an_icon_is_judged_by_its_content(site: Site) {
    let id = IdentityProvider::start("").await.add_to(&site, json!({})).await;
    let (path, public) = (format!("{PROVIDERS}/{id}"), format!("/api/auth/providers/{id}/icon"));
    let put = async |image: &[u8]| {
        site.admin.send_file("PUT", &format!("{path}/icon"), "icon.png", image).await
    };
    put(b"<svg xmlns='http://www.w3.org/2000/svg'/>").await.is("415 unsupported_media_type");
    put(&png(1, 262_145)).await.is("413 file_too_large");
    site.visitor.get(&public).await.is("404 not_found");
    let old = text(&put(&png(1, 50)).await.is("200")["icon"], "url");
    let new = text(&put(&png(2, 262_144)).await.is("200")["icon"], "url");
    site.admin.patch(&path, json!({ "enabled": false })).await.is("200");
    for (url, caching) in [(old, "no-cache"), (new, "public, max-age=31536000, immutable")] {
        let icon = site.visitor.get(url).await;
        assert_eq!(
            (icon.header("content-type"), icon.header("cache-control")),
            ("image/png", caching)
        );
        assert_eq!(icon.body, png(2, 262_144));
    }
    site.admin.patch(&path, json!({ "iconKind": "upload" })).await.is("400 invalid_body");
    assert_eq!(
        site.admin.patch(&path, json!({ "iconKind": "none" })).await.is("200")["icon"],
        Value::Null
    );
    site.visitor.get(&public).await.is("404 not_found");
}

async fn passwords_go_off_only_while_the_admin_has_another_way_in(site: Site) {
    let (admin, member) = (&site.admin, site.person("member").await);
    let (provider, spare) = (IdentityProvider::start("").await, IdentityProvider::start("").await);
    let off = json!({ "passwordLoginEnabled": false, "registrationEnabled": true });
    admin.patch(SETTINGS, off.clone()).await.is("409 sso_provider_required");
    let service = provider.add_to(&site, json!({})).await;
    admin.patch(SETTINGS, off.clone()).await.is("409 admin_sso_link_required");
    assert_eq!(admin.get(SETTINGS).await.is("200")["registrationEnabled"], false);
    Browser::signed_in(&site, &admin.email)
        .await
        .link(&service, &provider, json!({ "sub": "admin" }))
        .await;
    let mut newcomer = Browser::new(&site);
    newcomer
        .sign_on(&service, &provider, json!({ "sub": "new", "email": "new@example.com" }))
        .await;
    let path = format!("{PROVIDERS}/{service}");
    let impact = async || admin.get(format!("{path}/impact")).await.is("200");
    has(
        &impact().await,
        json!({ "linkedUsers": 2, "lockedOutUsers": 1, "actingAdminLockedOut": true }),
    );

    let settings = admin.patch(SETTINGS, off).await.is("200");
    assert_eq!(
        settings["passwordLoginImpact"],
        json!({ "usersWithoutSso": 1, "actingAdminHasSso": true, "enabledProviders": 1 })
    );
    assert_eq!(impact().await["lockedOutUsers"], 2);
    let account = json!({ "email": member.email, "password": PASSWORD });
    for (path, body) in [
        ("/api/auth/login", account.clone()),
        ("/api/auth/register", account),
        ("/api/auth/invite/inspect", json!({ "token": "" })),
        (
            "/api/auth/invite/accept",
            json!({ "token": "", "email": "x@example.com", "password": PASSWORD }),
        ),
        ("/api/auth/password/set", json!({ "newPassword": PASSWORD })),
        ("/api/auth/password-reset/inspect", json!({ "token": "" })),
        ("/api/auth/password-reset", json!({ "token": "", "newPassword": PASSWORD })),
        ("/api/admin/invites", json!({ "expiresInDays": 1 })),
        (&format!("/api/admin/users/{}/password-reset", member.id), json!({ "expiresInHours": 1 })),
    ] {
        admin.post(path, body).await.is("403 password_login_disabled");
    }
    member
        .post("/api/auth/password", json!({ "currentPassword": PASSWORD, "newPassword": PASSWORD }))
        .await
        .is("204");

    let identity = text(&admin.get("/api/auth/identities").await.is("200")["identities"][0], "id");
    admin.delete(format!("/api/auth/identities/{identity}")).await.is("409 last_login_method");
    admin.patch(&path, json!({ "enabled": false })).await.is("409 sso_provider_required");
    let other = spare.add_to(&site, json!({})).await;
    admin
        .patch(&path, json!({ "issuerUrl": spare.issuer() }))
        .await
        .is("409 admin_sso_link_required");
    let mut browser = Browser::new(&site);
    browser.sign_on(&service, &provider, json!({ "sub": "admin" })).await;
    browser.link(&other, &spare, json!({ "sub": "admin" })).await;
    has(&impact().await, json!({ "lockedOutUsers": 1, "actingAdminLockedOut": false }));
    admin.patch(&path, json!({ "enabled": false })).await.is("200");
}
