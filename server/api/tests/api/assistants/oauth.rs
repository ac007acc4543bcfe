//! The OAuth server, against the ways in which real clients use it.

use base64::prelude::*;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as ES256, EcdsaKeyPair, KeyPair};

use super::client::*;
use crate::support::*;

on_both_engines!(
    the_metadata_names_the_public_address,
    registration_takes_every_safe_callback,
    a_bad_authorisation_returns_only_to_a_registered_callback,
    consent_is_given_once_and_never_for_more_than_was_asked,
    a_code_is_bound_to_its_client_callback_and_verifier,
    refreshing_survives_parallel_processes_but_not_revocation,
    a_clients_document_may_leave_the_loopback_port_open,
    a_document_is_read_only_from_a_public_address_within_limits,
    a_client_may_prove_itself_with_its_key
);

const DOCUMENT: &str = "https://app.example/client.json";

fn read_only() -> Value {
    json!({ "scope": "notes:read" })
}

#[track_caller]
fn fails(reply: Reply, error: &str) {
    assert_eq!((reply.status, &reply.json()["error"]), (400, &json!(error)), "{}", reply.json());
}

/// Puts a client's document on the mock internet, at an address that counts as public.
fn publish(site: &Site, fields: Value) {
    let document = with(
        json!({ "client_id": DOCUMENT, "client_name": "App", "redirect_uris": [CALLBACK] }),
        fields,
    );
    let world = &site.storage().world;
    world.names.lock().unwrap().insert("app.example".into(), vec![[203, 0, 113, 7].into()]);
    world.pages.lock().unwrap().insert(DOCUMENT.into(), Some(document.to_string()));
}

async fn refresh(site: &Site, client: &str, tokens: &Value, changes: &[(&str, &str)]) -> Reply {
    let token = text(tokens, "refresh_token");
    site.visitor
        .form(
            "/oauth/token",
            &[("grant_type", "refresh_token"), ("client_id", client), ("refresh_token", &token)],
            changes,
        )
        .await
}

async fn connect(site: &Site, client: &str) -> Value {
    site.visitor
        .redeem(client, &site.admin.consent(client, &[], read_only()).await["code"], &[])
        .await
        .is("200")
}

async fn the_metadata_names_the_public_address(site: Site) {
    let visitor = site.visitor.with("host", "elsewhere.example");
    let server = visitor.get("/.well-known/oauth-authorization-server").await.is("200");
    has(
        &server,
        json!({ "issuer": ORIGIN, "client_id_metadata_document_supported": true, "authorization_response_iss_parameter_supported": "absent" }),
    );
    for (suffix, resource) in [("", "/mcp"), ("/mcp", "/mcp"), ("/api/mcp", "/api/mcp")] {
        let metadata =
            visitor.get(format!("/.well-known/oauth-protected-resource{suffix}")).await.is("200");
        has(
            &metadata,
            json!({ "resource": format!("{ORIGIN}{resource}"), "authorization_servers": [ORIGIN] }),
        );
    }
    let unknown = visitor.get("/.well-known/openid-configuration").await;
    assert_eq!((unknown.status, &unknown.json()["error"]), (404, &json!("invalid_request")));
    assert_eq!(visitor.post("/oauth/token", json!({})).await.status, 415);
}

async fn registration_takes_every_safe_callback(site: Site) {
    let mixed = [
        "cursor://anysphere.cursor-mcp/oauth/callback",
        "http://localhost:8787/callback",
        "https://app.example/done?x=1",
    ];
    let client =
        site.visitor.register(json!({ "redirect_uris": mixed, "logo_uri": "ignored" })).await;
    for callback in mixed {
        let answer = site.admin.consent(&client, &[("redirect_uri", callback)], read_only()).await;
        site.visitor
            .redeem(&client, &answer["code"], &[("redirect_uri", callback)])
            .await
            .is("200");
    }
    for uri in [
        "javascript:alert(1)",
        "data:text/html,x",
        "http://app.example/done",
        "https://a@app.example/",
        "https://app.example/#x",
        "nonsense",
    ] {
        fails(
            site.visitor.post("/oauth/register", json!({ "redirect_uris": [CALLBACK, uri] })).await,
            "invalid_redirect_uri",
        );
    }
    for metadata in [
        json!({ "client_name": "App\u{202e}" }),
        json!({ "client_name": "" }),
        json!({ "grant_types": ["implicit"] }),
        json!({ "token_endpoint_auth_method": "client_secret_basic" }),
    ] {
        fails(
            site.visitor
                .post("/oauth/register", with(json!({ "redirect_uris": [CALLBACK] }), metadata))
                .await,
            "invalid_client_metadata",
        );
    }
}

async fn a_bad_authorisation_returns_only_to_a_registered_callback(site: Site) {
    let client = site.visitor.register(json!({})).await;
    for change in [
        ("client_id", "unknown"),
        ("redirect_uri", "http://127.0.0.1:7777/other"),
        ("redirect_uri", "https://elsewhere.example/callback"),
    ] {
        let reply = site.visitor.authorize(&client, &[change]).await;
        assert_eq!(
            (reply.status, reply.header("content-type")),
            (400, "text/plain; charset=utf-8")
        );
    }
    for (change, error) in [
        (("response_type", "token"), "unsupported_response_type"),
        (("code_challenge", ""), "invalid_request"),
        (("code_challenge_method", "plain"), "invalid_request"),
        (("resource", "https://elsewhere.example/mcp"), "invalid_target"),
    ] {
        let answer = query(
            site.visitor.authorize(&client, &[change, ("state", "a b&c")]).await.header("location"),
        );
        assert_eq!([&*answer["error"], &answer["state"], &answer["iss"]], [error, "a b&c", ORIGIN]);
    }
}

async fn consent_is_given_once_and_never_for_more_than_was_asked(site: Site) {
    let client = site.visitor.register(json!({ "client_name": "Helper" })).await;
    let ask = async || {
        query(site.visitor.authorize(&client, &[("scope", WRITE)]).await.header("location"))["req"]
            .clone()
    };
    let decide = async |body| site.admin.post("/api/oauth/decision", body).await;
    let request = ask().await;
    let shown = site.admin.get(format!("/api/oauth/request?req={request}")).await.is("200");
    has(
        &shown,
        json!({ "clientName": "Helper", "redirectHost": "127.0.0.1:7777", "scope": WRITE, "existingScope": null }),
    );
    decide(json!({ "req": request, "decision": "allow" })).await.is("400 invalid_body");
    let denied = decide(json!({ "req": request, "decision": "deny" })).await.is("200");
    assert_eq!(query(&text(&denied, "redirectTo"))["error"], "access_denied");
    decide(json!({ "req": request, "decision": "deny" })).await.is("410 oauth_request_invalid");
    let late = ask().await;
    site.advance(10 * MINUTE);
    site.admin.get(format!("/api/oauth/request?req={late}")).await.is("410 oauth_request_invalid");

    let answer =
        site.admin.consent(&client, &[("scope", WRITE)], json!({ "scope": EVERY_SCOPE })).await;
    assert_eq!(answer["iss"], ORIGIN);
    let first = site.visitor.redeem(&client, &answer["code"], &[]).await.is("200");
    has(&first, json!({ "scope": WRITE, "token_type": "Bearer", "expires_in": 86_400 }));
    fails(site.visitor.redeem(&client, &answer["code"], &[]).await, "invalid_grant");

    let id = text(&site.admin.get("/api/auth/tokens").await.json()["tokens"][0], "id");
    site.admin
        .patch(format!("/api/auth/tokens/{id}"), json!({ "agentLabel": "mine" }))
        .await
        .is("200");
    has(
        &site.admin.get(format!("/api/oauth/request?req={}", ask().await)).await.json(),
        json!({ "existingScope": WRITE, "replacesExisting": true }),
    );
    site.set_limits(json!({ "apiTokensPerUser": 1 })).await;
    connect(&site, &client).await;
    site.admin
        .bearing(&text(&first, "access_token"))
        .get("/api/notes")
        .await
        .is("401 unauthorized");
    assert_eq!(
        each(&site.admin.get("/api/auth/tokens").await.json()["tokens"], "/agentLabel"),
        json!(["mine"])
    );
    let other = site.visitor.register(json!({})).await;
    let request = &query(site.visitor.authorize(&other, &[]).await.header("location"))["req"];
    decide(json!({ "req": request, "decision": "allow", "level": "read" }))
        .await
        .is("409 token_limit");
}

async fn a_code_is_bound_to_its_client_callback_and_verifier(site: Site) {
    let (client, other) =
        (site.visitor.register(json!({})).await, site.visitor.register(json!({})).await);
    for (change, error) in [
        (("client_id", &*other), "invalid_grant"),
        (("redirect_uri", "http://127.0.0.1:1/callback"), "invalid_grant"),
        (("code_verifier", CHALLENGE), "invalid_grant"),
        (("code_verifier", "short"), "invalid_request"),
        (("resource", "https://notes.example.com/other"), "invalid_target"),
        (("grant_type", "password"), "unsupported_grant_type"),
    ] {
        fails(
            site.visitor
                .redeem(
                    &client,
                    &site.admin.consent(&client, &[], read_only()).await["code"],
                    &[change],
                )
                .await,
            error,
        );
    }
}

async fn refreshing_survives_parallel_processes_but_not_revocation(site: Site) {
    let client = site.visitor.register(json!({})).await;
    let first = connect(&site, &client).await;
    let parallel =
        futures::future::join_all((0..5).map(|_| refresh(&site, &client, &first, &[]))).await;
    site.advance(8 * MINUTE);
    let spellings = [
        ("resource", "https://notes.example.com/"),
        ("resource", "https://NOTES.example.com:443/api/mcp"),
    ];
    refresh(&site, &client, &first, &spellings).await.is("200");
    fails(
        refresh(&site, &client, &first, &[("resource", "https://elsewhere.example/")]).await,
        "invalid_target",
    );
    site.advance(8 * MINUTE);
    fails(refresh(&site, &client, &first, &[]).await, "invalid_grant");
    for tokens in &parallel {
        site.admin
            .bearing(&text(&tokens.is("200"), "access_token"))
            .get("/api/notes")
            .await
            .is("200");
    }
    site.admin
        .bearing(&text(&first, "refresh_token"))
        .get("/api/notes")
        .await
        .is("401 unauthorized");
    site.pass(DAY).await;
    site.admin
        .bearing(&text(&first, "access_token"))
        .get("/api/notes")
        .await
        .is("401 unauthorized");
    let latest = refresh(&site, &client, &parallel[0].json(), &[]).await.is("200");

    for token in ["unknown".to_owned(), text(&latest, "refresh_token")] {
        site.visitor.form("/oauth/revoke", &[("token", &token)], &[]).await.is("200");
    }
    site.admin
        .bearing(&text(&latest, "access_token"))
        .get("/api/notes")
        .await
        .is("401 unauthorized");
    fails(refresh(&site, &client, &parallel[1].json(), &[]).await, "invalid_grant");
}

async fn a_clients_document_may_leave_the_loopback_port_open(site: Site) {
    publish(
        &site,
        json!({ "redirect_uris": ["http://localhost/callback", "http://127.0.0.1/callback"], "grant_types": ["other"] }),
    );
    for (callback, status) in [
        ("http://localhost:54321/callback", 302),
        ("http://127.0.0.1:1/callback", 302),
        ("http://localhost:54321/other", 400),
        ("http://elsewhere.example/callback", 400),
    ] {
        assert_eq!(
            site.visitor.authorize(DOCUMENT, &[("redirect_uri", callback)]).await.status,
            status,
            "{callback}"
        );
    }
    connect(&site, DOCUMENT).await;
    publish(&site, json!({ "client_id": "https://app.example/another.json" }));
    assert_eq!(site.visitor.authorize(DOCUMENT, &[]).await.status, 400);
}

async fn a_document_is_read_only_from_a_public_address_within_limits(site: Site) {
    let world = &site.storage().world;
    publish(&site, json!({}));
    for private in [
        "127.0.0.1",
        "10.0.0.1",
        "192.168.1.1",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "::1",
        "fd00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
    ] {
        let addresses = vec![[203, 0, 113, 7].into(), private.parse().unwrap()];
        world.names.lock().unwrap().insert("app.example".into(), addresses);
        assert_eq!(site.visitor.authorize(DOCUMENT, &[]).await.status, 400);
    }
    publish(&site, json!({}));
    for client in [
        "http://app.example/client.json",
        "https://127.0.0.1/client.json",
        "https://[::1]/client.json",
        "https://user@app.example/client.json",
    ] {
        assert_eq!(site.visitor.authorize(client, &[]).await.status, 400);
    }
    assert_eq!(*world.downloads.lock().unwrap(), [""; 0]);

    publish(&site, json!({ "padding": "x".repeat(65_536) }));
    assert_eq!(site.visitor.authorize(DOCUMENT, &[]).await.status, 400);
    world.pages.lock().unwrap().insert(DOCUMENT.into(), None);
    assert_eq!(site.visitor.authorize(DOCUMENT, &[]).await.status, 400);
    assert_eq!(world.downloads.lock().unwrap().len(), 2);
}

async fn a_client_may_prove_itself_with_its_key(site: Site) {
    let (random, encode) =
        (SystemRandom::new(), |bytes: &[u8]| BASE64_URL_SAFE_NO_PAD.encode(bytes));
    let generate = || {
        let der = EcdsaKeyPair::generate_pkcs8(&ES256, &random).unwrap();
        EcdsaKeyPair::from_pkcs8(&ES256, der.as_ref(), &random).unwrap()
    };
    let (key, stranger) = (generate(), generate());
    let point = key.public_key().as_ref();
    let keys = json!({ "keys": [{ "kty": "EC", "crv": "P-256", "x": encode(&point[1..33]), "y": encode(&point[33..]) }] });
    site.storage()
        .world
        .pages
        .lock()
        .unwrap()
        .insert("https://app.example/keys".into(), Some(keys.to_string()));
    let sign = |key: &EcdsaKeyPair, claims| {
        let usual = json!({ "iss": DOCUMENT, "sub": DOCUMENT, "aud": format!("{ORIGIN}/oauth/token"), "exp": site.core.now().0 / 1000 + 60 });
        let signed = format!(
            "{}.{}",
            encode(br#"{"alg":"ES256"}"#),
            encode(with(usual, claims).to_string().as_bytes())
        );
        format!("{signed}.{}", encode(key.sign(&random, signed.as_bytes()).unwrap().as_ref()))
    };
    let keyed = json!({ "token_endpoint_auth_method": "private_key_jwt", "jwks_uri": "https://app.example/keys" });
    publish(
        &site,
        with(
            keyed.clone(),
            json!({ "token_endpoint_auth_methods_supported": ["none", "private_key_jwt"] }),
        ),
    );
    connect(&site, DOCUMENT).await;

    publish(&site, keyed);
    let code = &site.admin.consent(DOCUMENT, &[], read_only()).await["code"];
    for assertion in [
        String::new(),
        sign(&stranger, json!({})),
        sign(&key, json!({ "exp": 1 })),
        sign(&key, json!({ "aud": "https://elsewhere.example" })),
    ] {
        fails(
            site.visitor.redeem(DOCUMENT, code, &[("client_assertion", &assertion)]).await,
            "invalid_client",
        );
    }
    site.visitor.redeem("", code, &[("client_assertion", &sign(&key, json!({})))]).await.is("200");
}
