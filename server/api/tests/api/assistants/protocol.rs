//! MCP itself: the transport, the lists of tools, guides and confirmations.

use super::client::*;
use crate::support::*;

on_both_engines!(
    every_tool_has_a_plain_schema_and_says_what_it_does,
    the_transport_refuses_what_it_should,
    a_public_address_keeps_its_port,
    both_revisions_get_the_instructions_and_the_guides,
    a_refusal_by_level_leads_to_the_page_that_raises_it,
    a_folder_with_threads_needs_the_persons_word
);

/// A request in the revision that has no handshake.
async fn modern(app: &Person, method: &str, name: &str, params: Value) -> Value {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "1" },
        "io.modelcontextprotocol/clientCapabilities": { "elicitation": {} },
    });
    let app = app
        .with("mcp-protocol-version", "2026-07-28")
        .with("mcp-method", method)
        .with("mcp-name", name);
    app.rpc("/mcp", method, with(json!({ "_meta": meta }), params)).await.is("200")["result"]
        .clone()
}

fn lint(schema: &Value, tool: &Value) {
    assert!(
        schema.get("$ref").is_none() && (schema["type"].is_string() || schema["anyOf"].is_array()),
        "{}: {schema}",
        tool["name"]
    );
    let properties =
        schema["properties"].as_object().into_iter().flat_map(|properties| properties.values());
    properties
        .chain(schema["anyOf"].as_array().into_iter().flatten())
        .chain(schema.get("items"))
        .for_each(|inner| lint(inner, tool));
}

async fn every_tool_has_a_plain_schema_and_says_what_it_does(site: Site) {
    let app = site.admin.app(json!({ "scope": EVERY_SCOPE, "receivesRequests": true })).await;
    for (address, count) in [("/api/mcp", 20), ("/mcp", 52)] {
        let tools = app.tools(address).await;
        assert_eq!(tools.len(), count);
        for tool in &tools {
            has(
                &tool["inputSchema"],
                json!({ "type": "object", "additionalProperties": false, "oneOf": "absent", "anyOf": "absent" }),
            );
            lint(&tool["inputSchema"], tool);
            assert!(
                text(tool, "name").len() <= 24
                    && text(tool, "description").len() > 15
                    && tool["title"].is_string(),
                "{tool}"
            );
            assert!(
                ["readOnlyHint", "destructiveHint", "idempotentHint"]
                    .iter()
                    .all(|hint| tool["annotations"][hint].is_boolean())
            );
            assert!(tool.get("outputSchema").is_none());
        }
    }
    let session = site
        .admin
        .with("host", "notes.example.com")
        .with("accept", "application/json, text/event-stream");
    assert_eq!(session.tools("/api/mcp").await.len(), 18);
    assert_eq!(site.admin.app(json!({ "level": "read_add" })).await.tools("/mcp").await.len(), 47);
}

async fn the_transport_refuses_what_it_should(site: Site) {
    let (token, list) = (
        site.admin.token(json!({ "scope": WRITE })).await,
        json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" }),
    );
    for address in ["/mcp", "/api/mcp"] {
        let reply = site.visitor.get(address).await;
        assert!(
            reply.status == 401
                && reply
                    .header("www-authenticate")
                    .contains(&format!("protected-resource{address}\""))
        );
    }
    let wrong_method = token.get("/api/mcp").await;
    assert_eq!(
        (wrong_method.status, wrong_method.header("allow"), &wrong_method.json()["jsonrpc"]),
        (405, "POST", &json!("2.0"))
    );
    token.post("/mcp", list.clone()).await.is("403 oauth_required");
    token
        .with("origin", "https://elsewhere.example")
        .post("/api/mcp", list.clone())
        .await
        .is("403 forbidden");
    token.raw("POST", "/api/mcp", "text/plain", "{}").await.is("415 unsupported_media_type");
    token.raw("POST", "/api/mcp", "application/json", "{").await.is("400 invalid_body");
    token
        .post("/api/mcp", json!({ "padding": "x".repeat(262_144) }))
        .await
        .is("413 content_too_large");
    for (header, value, status) in [
        ("accept", "text/html", 406),
        ("host", "elsewhere.example", 403),
        ("host", "notes.example.com:8443", 200),
    ] {
        assert_eq!(token.with(header, value).post("/api/mcp", list.clone()).await.status, status);
    }
    let notification = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    let batch = token
        .post(
            "/api/mcp",
            json!([list, notification, { "jsonrpc": "2.0", "id": 2, "method": "ping" }]),
        )
        .await
        .is("200");
    assert_eq!(each(&batch, "/id"), json!([1, 2]));
}

async fn a_public_address_keeps_its_port(site: Site) {
    let visitor = site.at_address("https://notes.example.com:8443").await;
    let metadata = visitor.get("/.well-known/oauth-protected-resource/mcp").await.is("200");
    has(
        &metadata,
        json!({ "resource": "https://notes.example.com:8443/mcp", "authorization_servers": ["https://notes.example.com:8443"] }),
    );
    let token = site.admin.token(json!({ "level": "read" })).await.at(&visitor);
    for (host, status) in [("notes.example.com:8443", 200), ("elsewhere.example:8443", 403)] {
        assert_eq!(
            token.with("host", host).rpc("/mcp", "tools/list", json!({})).await.status,
            status
        );
    }
}

async fn both_revisions_get_the_instructions_and_the_guides(site: Site) {
    let app = site.admin.app(json!({ "level": "inbox" })).await;
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    let instructions =
        app.rpc("/mcp", "initialize", hello).await.is("200")["result"]["instructions"].clone();
    assert_eq!(modern(&app, "server/discover", "", json!({})).await["instructions"], instructions);
    assert_eq!(
        modern(&app, "tools/list", "", json!({})).await["tools"].as_array().unwrap().len(),
        4
    );
    let skill =
        String::from_utf8(site.visitor.get("/api/skill/SKILL.md").await.body.to_vec()).unwrap();
    assert!(skill.starts_with("---\nname: knotwork\n"));
    let resources =
        app.rpc("/mcp", "resources/list", json!({})).await.is("200")["result"]["resources"].clone();
    assert_eq!(each(&resources, "/name"), json!(["instructions", "formatting", "working"]));
    for resource in resources.as_array().unwrap() {
        let read = app
            .rpc("/mcp", "resources/read", json!({ "uri": resource["uri"] }))
            .await
            .is("200")["result"]["contents"][0]
            .clone();
        let same = match text(resource, "name").as_str() {
            "instructions" => instructions.clone(),
            topic => app.read("get_guide", json!({ "topic": topic })).await["text"].clone(),
        };
        assert!(read["text"] == same && skill.contains(&text(&read, "text")));
    }
}

async fn a_refusal_by_level_leads_to_the_page_that_raises_it(site: Site) {
    let (app, note) =
        (site.admin.app(json!({ "level": "read" })).await, site.admin.note("Plan", "text").await);
    let page =
        |level| format!("{ORIGIN}/settings/authorization?connection={}&level={level}", app.id);
    has(
        &app.read("get_access", json!({})).await,
        json!({ "level": "read", "manage_url": page("read_add"), "token_scopes": ["notes:read"] }),
    );
    let refusal =
        app.write("create_note", json!({ "content": "x" })).await.refused("write_not_allowed");
    has(
        &refusal,
        json!({ "status": "rejected", "retryable": "absent", "details": { "needs": "read_add", "manage_url": page("read_add") } }),
    );
    assert!(text(&refusal, "message").ends_with("give them its manage_url."));
    site.admin
        .patch(format!("/api/auth/tokens/{}", app.id), json!({ "level": "read_add" }))
        .await
        .is("200");
    assert_eq!(
        app.write("trash_note", json!({ "note_id": note })).await.refused("edit_not_allowed")["details"]
            ["needs"],
        "full"
    );
    site.admin
        .patch(format!("/api/auth/tokens/{}", app.id), json!({ "level": "full" }))
        .await
        .is("200");
    app.done("trash_note", json!({ "note_id": note })).await;
    app.call("/mcp", "get_note", json!({ "note_id": note, "extra": 1 }))
        .await
        .refused("invalid_request");
    app.call("/mcp", "create_note", json!({ "content": "no operation_id" }))
        .await
        .refused("invalid_request");
}

async fn a_folder_with_threads_needs_the_persons_word(site: Site) {
    let (app, folder) = (
        site.admin.app(json!({ "level": "full" })).await,
        site.admin.folder("Clients", personal()).await,
    );
    site.admin.thread("Acme", Some(&folder)).await;
    let arguments =
        json!({ "operation_id": new_uuid(), "expected_revision": 1, "folder_id": folder });
    let ask = async |confirm: &Value| {
        app.write("trash_folder", with(arguments.clone(), json!({ "confirm": confirm }))).await
    };
    let details = ask(&json!("")).await.refused("confirmation_required")["details"].clone();
    has(
        &details,
        json!({ "threads": 1, "folders": 0, "question": "Move “Clients” and its 1 thread to Trash?" }),
    );
    let elsewhere = with(arguments.clone(), json!({ "confirm": details["confirm"] }));
    app.write("delete_folder_container", elsewhere).await.refused("confirmation_required");
    site.advance(10 * MINUTE);
    let fresh = ask(&details["confirm"]).await.refused("confirmation_required");
    assert_eq!(ask(&fresh["details"]["confirm"]).await.ok(), ask(&Value::Null).await.ok());
    app.done("restore_folder", json!({ "folder_id": folder })).await;

    let call = json!({ "name": "trash_folder", "arguments": with(arguments, json!({ "operation_id": new_uuid() })) });
    let question = modern(&app, "tools/call", "trash_folder", call.clone()).await;
    assert_eq!(question["inputRequests"]["confirm"]["params"]["message"], details["question"]);
    let answer = async |action| {
        let response = json!({ "inputResponses": { "confirm": { "action": action } }, "requestState": question["requestState"] });
        Outcome(modern(&app, "tools/call", "trash_folder", with(call.clone(), response)).await)
    };
    answer("cancel").await.refused("declined");
    assert_eq!(answer("accept").await.ok()["entity_id"], folder);
}
