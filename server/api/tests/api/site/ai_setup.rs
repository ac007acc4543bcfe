//! AI providers, models and actions.

use super::ai_answers::{INSTRUCT, REWRITE};
use super::mocks::{API_KEY, ModelServer};
use crate::support::*;

on_both_engines!(
    a_key_stays_with_its_provider_and_address,
    actions_fall_back_to_a_usable_model,
    actions_are_checked
);

const PROVIDERS: &str = "/api/admin/ai/providers";

async fn a_key_stays_with_its_provider_and_address(site: Site) {
    let (admin, server) = (&site.admin, ModelServer::start("openai_compatible").await);
    let with_credentials = server.base_url.replace("//", "//name:word@");
    for (base_url, outcome) in
        [(&*with_credentials, "400 base_url_has_credentials"), ("models", "400 invalid_body")]
    {
        admin
            .post(PROVIDERS, json!({ "name": "Bad", "type": "anthropic", "baseUrl": base_url }))
            .await
            .is(outcome);
    }
    let (first, second) = (
        server.add_to(&site, Some(API_KEY)).await.0,
        server.add_to(&site, Some("sk-wrong")).await.0,
    );
    let listed = admin.get(PROVIDERS).await.is("200");
    has(
        &listed["providers"][0],
        json!({ "type": "openai_compatible", "hasKey": true, "degraded": false }),
    );
    assert!(!listed.to_string().contains("sk-"));
    assert_eq!(
        site.sql("SELECT id FROM ai_providers WHERE encrypted_key LIKE '%secret-key%'").await,
        0
    );
    let test = async |id: &str| admin.post(format!("{PROVIDERS}/{id}/test"), Value::Null).await;
    assert_eq!(test(&first).await.is("200"), json!({ "ok": true }));
    assert!(!test(&second).await.is("502 upstream_error").to_string().contains("sk-"));

    site.sql(&format!("UPDATE ai_providers SET encrypted_key = (SELECT encrypted_key FROM ai_providers WHERE id = '{first}')")).await;
    test(&second).await.is("503 provider_unavailable");
    assert_eq!(
        each(&admin.get(PROVIDERS).await.is("200")["providers"], "/degraded"),
        json!([false, true])
    );

    for (change, has_key) in [
        (json!({ "name": "Renamed", "baseUrl": server.base_url }), true),
        (json!({ "baseUrl": format!("{}/", server.base_url) }), false),
        (json!({ "baseUrl": server.base_url, "apiKey": API_KEY }), true),
        (json!({ "apiKey": null }), false),
    ] {
        assert_eq!(
            admin.patch(format!("{PROVIDERS}/{first}"), change).await.is("200")["hasKey"],
            has_key
        );
    }
    admin
        .patch(format!("{PROVIDERS}/{first}"), json!({ "apiKey": "two\nlines" }))
        .await
        .is("400 invalid_body");
    admin.delete(format!("{PROVIDERS}/{first}")).await.is("204");
    test(&first).await.is("404 not_found");
}

async fn actions_fall_back_to_a_usable_model(site: Site) {
    let (admin, server) = (&site.admin, ModelServer::start("openai_compatible").await);
    let offered = async || admin.get("/api/ai/actions").await.is("200")["actions"].clone();
    assert_eq!(offered().await, json!([]));
    let (provider, oldest) = server.add_to(&site, None).await;
    assert_eq!(
        each(&offered().await, "/applyMode"),
        json!(["direct", "direct", "preview", "preview", "preview"])
    );
    let model = |id, is_default| json!({ "providerId": provider, "modelId": id, "displayName": id, "isDefault": is_default });
    admin.post("/api/admin/ai/models", model("small", false)).await.is("409 model_taken");
    let default = admin.create("/api/admin/ai/models", model("default", true)).await;
    let bound = admin.create("/api/admin/ai/models", model("bound", false)).await;
    let models = admin.get("/api/admin/ai/models").await.is("200");
    assert_eq!(each(&models["models"], "/isDefault"), json!([false, true, false]));
    let change =
        async |id: &str, change| admin.patch(format!("/api/admin/ai/models/{id}"), change).await;
    change(&oldest, json!({ "modelId": "bound" })).await.is("409 model_taken");
    change(&oldest, json!({ "providerId": UNKNOWN_ID })).await.is("400 invalid_body");
    admin
        .patch(format!("/api/admin/ai/actions/{REWRITE}"), json!({ "modelId": bound }))
        .await
        .is("200");

    let note = admin.note("Note", "text").await;
    let model_used = async || {
        let request = json!({ "action_id": REWRITE, "note_id": note, "text": "text" }).to_string();
        let _stream = admin.open("POST", "/api/ai", "application/json", request.into()).await;
        text(&server.next_request().await.request, "model")
    };
    assert_eq!(model_used().await, "bound");
    admin.delete(format!("/api/admin/ai/models/{bound}")).await.is("204");
    assert_eq!(model_used().await, "default");
    change(&default, json!({ "enabled": false })).await.is("200");
    assert_eq!(model_used().await, "small");
    admin.patch(format!("{PROVIDERS}/{provider}"), json!({ "enabled": false })).await.is("200");
    assert_eq!(offered().await, json!([]));
    admin.delete(format!("{PROVIDERS}/{provider}")).await.is("204");
    assert_eq!(admin.get("/api/admin/ai/models").await.is("200"), json!({ "models": [] }));
}

async fn actions_are_checked(site: Site) {
    let (admin, actions) = (&site.admin, "/api/admin/ai/actions");
    let new = |template| json!({ "name": "Shorten", "systemPrompt": "", "userTemplate": template, "applyMode": "direct" });
    admin.post(actions, new("Shorten it")).await.is("400 invalid_body");
    let custom = admin.post(actions, new("Shorten {{text}}")).await.is("201");
    has(&custom, json!({ "builtin": false, "kind": "quick", "modelId": null, "enabled": true }));
    for (change, outcome) in [
        (json!({ "applyMode": "direct" }), "400 instruct_preview_only"),
        (json!({ "userTemplate": "{{text}}" }), "400 invalid_body"),
        (json!({ "modelId": UNKNOWN_ID }), "400 invalid_body"),
        (json!({}), "400 invalid_body"),
        (json!({ "name": "Ask", "sortOrder": 0 }), "200"),
    ] {
        admin.patch(format!("{actions}/{INSTRUCT}"), change).await.is(outcome);
    }
    let listed = &admin.get(actions).await.is("200")["actions"];
    assert_eq!(
        each(listed, "/name"),
        json!(["Ask", "Rewrite", "Translate", "Summarize", "Continue writing", "Shorten"])
    );
    has(&listed[0], json!({ "builtin": true, "kind": "instruct" }));
    admin.delete(format!("{actions}/{REWRITE}")).await.is("400 builtin_action");
    for outcome in ["204", "404 not_found"] {
        admin.delete(format!("{actions}/{}", text(&custom, "id"))).await.is(outcome);
    }
}
