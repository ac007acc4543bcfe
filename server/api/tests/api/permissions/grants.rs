//! Every route and tool, with every kind of credential. The table is in `grants.txt`.

use std::collections::BTreeSet;

use base64::prelude::*;

use super::operation;
use crate::assistants::client::*;
use crate::support::*;

on_both_engines!(every_credential_gets_what_the_table_says);

const TABLE: &str = include_str!("grants.txt");
const LIMITED: usize = 8;
const NAMES: [&str; 13] = [
    "$note", "$group", "$folder", "$thread", "$deleted", "$added", "$version", "$image", "$text",
    "$edit", "$receipt", "$request", "$uuid",
];

struct Scene {
    site: Site,
    connections: Vec<Person>,
}

async fn every_credential_gets_what_the_table_says(site: Site) {
    let scene = Scene::new(site).await;
    let document = scene.site.visitor.get("/api/openapi.json").await.is("200");
    let mut listed = BTreeSet::new();
    for address in ["/api/mcp", "/mcp"] {
        for (column, connection) in scene.connections.iter().enumerate() {
            listed.extend(
                connection
                    .tools(address)
                    .await
                    .iter()
                    .map(|tool| (address.to_owned(), text(tool, "name"), column)),
            );
        }
    }
    let (mut covered, mut faults) = (BTreeSet::new(), Vec::new());
    for row in TABLE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let [marks, first, second, body] = row.splitn(4, ' ').chain([""]).collect::<Vec<_>>()[..4]
        else {
            panic!("{row}")
        };
        let (route, success) = if first.starts_with('/') {
            (second.to_owned(), 200)
        } else {
            operation(&document, first, second)
        };
        covered.insert((first.to_lowercase(), route));
        assert_eq!(marks.len(), if first.starts_with('/') { 9 } else { 13 }, "{row}");
        scene.site.pass(HOUR).await;
        let mut names = Vec::new();
        for (column, mark) in marks.chars().enumerate() {
            if names.is_empty() || row.contains("$added") || row.contains("$request") {
                names = scene.names(row, column).await;
            }
            let sender = scene.sender(column, &names).await;
            let (seen, answer) = send(&sender, first, second, body, &names, success).await;
            let is_listed = listed.contains(&(first.to_owned(), second.to_owned(), column));
            let seen = if seen == 'r' && !is_listed { '-' } else { seen };
            if seen != mark || first.starts_with('/') && is_listed == (mark == '-') {
                faults.push(format!("{row}: column {} got {seen}: {answer}", column + 1));
            }
            if column == LIMITED {
                let unknown =
                    Vec::from_iter(names.iter().map(|(name, _)| (*name, UNKNOWN_ID.to_owned())));
                let has_leaked = answer.contains("Secret")
                    || names.iter().any(|(name, id)| *name != "$uuid" && answer.contains(id));
                if has_leaked
                    || mark == '4'
                        && send(&sender, first, second, body, &unknown, success).await.1 != answer
                {
                    faults
                        .push(format!("{row}: the limited connection learns something: {answer}"));
                }
            }
            if seen == '+'
                && first != "GET"
                && !["get_", "list_", "read_", "search"]
                    .iter()
                    .any(|start| second.starts_with(start))
            {
                names.clear();
            }
        }
    }

    let mut missing = Vec::from_iter(listed.into_iter().map(|(address, tool, _)| (address, tool)));
    let token = &scene.connections[7];
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, described) in methods.as_object().unwrap() {
            let (security, address) =
                (described["security"].to_string(), path.replace(['{', '}'], ""));
            let takes_tokens = security.contains("token") || security.contains("transfer");
            let stranger = if security.contains("session") { token } else { &scene.site.admin };
            if takes_tokens {
                missing.push((method.clone(), path.clone()));
            }
            // A route that takes only one of a session and a token refuses the other.
            if takes_tokens != security.contains("session") {
                let media_type = described["requestBody"]["content"]
                    .as_object()
                    .and_then(|types| types.keys().next().cloned());
                let reply = stranger
                    .raw(
                        &method.to_uppercase(),
                        &address,
                        &media_type.unwrap_or("application/json".into()),
                        "",
                    )
                    .await;
                faults.extend(
                    (reply.status != 401)
                        .then(|| format!("{method} {path} answered {}", reply.status)),
                );
            }
        }
    }
    missing.retain(|route| !covered.contains(route));
    assert!(
        faults.is_empty() && missing.is_empty(),
        "{faults:#?}\nmissing from the table: {missing:?}"
    );
}

/// The mark for what came back, and its text.
async fn send(
    sender: &Person,
    first: &str,
    second: &str,
    body: &str,
    names: &[(&str, String)],
    success: u16,
) -> (char, String) {
    let image = picture(1, 1);
    let upload = format!(
        r#""mime_type":"image/png","checksum":"{}","data":"{}""#,
        sha256(&image),
        BASE64_STANDARD.encode(&image)
    );
    let fill = |template: &str| {
        names
            .iter()
            .fold(template.replace("$upload", &upload), |text, (name, id)| text.replace(name, id))
    };
    let (second, body) = (fill(second), fill(body));
    if first.starts_with('/') {
        let arguments = serde_json::from_str(&body).unwrap();
        let is_write = !["get_", "list_", "read_", "search", "open_", "create_transfer"]
            .iter()
            .any(|start| second.starts_with(start));
        let outcome = if first == "/mcp" && is_write {
            sender.write(&second, arguments).await
        } else {
            sender.call(first, &second, arguments).await
        };
        let mark = match outcome.code().as_str() {
            _ if outcome.0["isError"] != true => '+',
            "not_found" | "group_not_found" | "unavailable" => '4',
            code if code.is_empty()
                || code.ends_with("_not_allowed")
                || ["insufficient_scope", "shared_place_write"].contains(&code) =>
            {
                'r'
            }
            _ => '?',
        };
        return (mark, outcome.0.to_string());
    }
    let sender = sender.with("operation-id", &new_uuid());
    let reply = match body.as_str() {
        "FILE" => sender.upload(second.split('/').nth(3).unwrap(), "picture.png", &image).await,
        "MARKDOWN" => sender.raw(first, &second, "text/markdown", "text").await,
        _ => sender.raw(first, &second, "application/json", body).await,
    };
    let mark = match reply.status {
        status if status == success || status == 201 && first == "PUT" => '+',
        status => char::from_digit(u32::from(status).wrapping_sub(400).min(99), 10).unwrap_or('?'),
    };
    (mark, String::from_utf8_lossy(&reply.body).into_owned())
}

impl Scene {
    async fn new(site: Site) -> Self {
        site.extend_sessions().await;
        let elsewhere = site.admin.folder("Elsewhere", personal()).await;
        let scopes = [
            "notes:read",
            WRITE,
            "notes:read notes:write notes:move",
            "notes:read notes:write notes:delete",
        ];
        let levels = ["inbox", "append", "read_add", "full"].map(|level| json!({ "level": level }));
        let limited = json!({ "level": "full", "mayMove": true, "places": [elsewhere], "sharedPlaces": null });
        let mut connections = Vec::new();
        for access in
            scopes.map(|scope| json!({ "scope": scope })).into_iter().chain(levels).chain([limited])
        {
            connections
                .push(site.admin.app(with(access, json!({ "receivesRequests": true }))).await);
        }
        site.sql("UPDATE tokens SET expires_at = NULL").await;
        site.set_limits(json!({ "rateEdit": 1000 })).await;
        Self { site, connections }
    }

    async fn sender(&self, column: usize, names: &[(&str, String)]) -> Person {
        let (issuer, tool, arguments) = match column {
            9 | 10 => (
                1,
                "create_transfer_token",
                json!({ "note_id": names[0].1, "purpose": if column == 9 { "upload" } else { "download" } }),
            ),
            11 | 12 => (column - 11, "open_notes_as_files", json!({})),
            _ => return self.connections[column].clone(),
        };
        self.site
            .admin
            .bearing(&text(&self.connections[issuer].compact(tool, arguments).await.ok(), "token"))
    }

    /// Makes what the row names. What belongs to a connection belongs to this column's, if it can.
    async fn names(&self, row: &str, column: usize) -> Vec<(&'static str, String)> {
        let (person, own) =
            (&self.site.admin, if [1, 2, 3, 6, 7].contains(&column) { column } else { 7 });
        let note = person.note("Secret note", "Secret text").await;
        let mut names = Vec::new();
        for name in NAMES.into_iter().filter(|name| *name == "$note" || row.contains(name)) {
            let id = match name {
                "$note" => note.clone(),
                "$group" => person.group("Secret group", &[]).await,
                "$folder" => person.folder(&format!("Secret {}", new_uuid()), personal()).await,
                "$thread" => person.thread("Secret thread", None).await,
                "$deleted" => {
                    let id = person.note("Secret deleted", "text").await;
                    person.delete(format!("/api/notes/{id}")).await.is("204");
                    id
                }
                "$added" => {
                    self.connections[own]
                        .done("create_note", json!({ "content": "Secret added" }))
                        .await
                }
                "$version" => {
                    person.create(&format!("/api/notes/{note}/versions"), json!({})).await
                }
                "$image" => {
                    text(&person.upload(&note, "Secret.png", &picture(1, 1)).await.is("201"), "id")
                }
                "$text" => {
                    text(&person.upload(&note, "Secret.txt", b"Secret file").await.is("201"), "id")
                }
                "$edit" => text(
                    &person
                        .edit(&note, json!({ "op": "append", "markdown": "more" }))
                        .await
                        .is("201"),
                    "editId",
                ),
                "$receipt" => text(
                    &self.connections[7].read("get_note", json!({ "note_id": note })).await,
                    "context_receipt",
                ),
                "$request" => {
                    let thread = person.thread("Secret thread", None).await;
                    person.say(&thread, &format!("@helper-{} Secret request", own + 1)).await;
                    text(&person.timeline(&thread).await[0]["request"], "id")
                }
                _ => new_uuid(),
            };
            names.push((name, id));
        }
        names
    }
}
