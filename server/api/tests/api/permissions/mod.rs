//! Every route, as everyone. The table is in the text files beside this one.

mod assistants;
mod grants;
mod site;

use std::collections::BTreeSet;

use crate::support::*;

on_both_engines!(every_route_answers_each_person_as_the_table_says);

const TABLE: &str =
    concat!(include_str!("notes.txt"), include_str!("assistants.txt"), include_str!("site.txt"));

/// The things that the table's `$names` stand for.
struct Fixture(Vec<(&'static str, String)>);

async fn every_route_answers_each_person_as_the_table_says(site: Site) {
    let mut people = Vec::new();
    for name in ["owner", "editor", "viewer", "member", "reader", "stranger"] {
        people.push(site.person(name).await);
    }
    people.extend([site.admin.clone(), site.visitor.clone()]);
    site.extend_sessions().await;
    let document = site.visitor.get("/api/openapi.json").await.is("200");
    let mocks = site::Mocks::start().await;
    let (mut fixture, mut covered, mut faults) =
        (Fixture::new(&site, &people, &mocks).await, BTreeSet::new(), Vec::new());

    for row in TABLE.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let [expected, method, path, body] =
            row.splitn(4, ' ').chain([""]).collect::<Vec<_>>()[..4]
        else {
            panic!("{row}")
        };
        let (template, success) = operation(&document, method, path);
        covered.insert((template, method.to_lowercase()));
        assert_eq!(expected.len(), people.len(), "{row}");
        fixture.extend(&people[0], row).await;
        for (person, mark) in people.iter().zip(expected.chars()) {
            let reply = send(person, method, &fixture.fill(path), &fixture.fill(body)).await;
            let status = match mark {
                '+' => success,
                mark => 400 + mark.to_digit(16).unwrap() as u16,
            };
            if reply.status != status {
                faults.push(format!("{row}: {} got {}", person.email, reply.outcome()));
            }
            if reply.status == 404 {
                let unknown = Fixture(
                    fixture.0.iter().map(|(name, _)| (*name, UNKNOWN_ID.to_owned())).collect(),
                );
                let path = if path.contains('$') { unknown.fill(path) } else { path.to_owned() };
                let body =
                    if path.contains(UNKNOWN_ID) { fixture.fill(body) } else { unknown.fill(body) };
                if send(person, method, &path, &body).await.body != reply.body {
                    faults.push(format!("{row}: {} can tell that it exists", person.email));
                }
            }
            if reply.status < 300 && method != "GET" && row.contains('$') {
                fixture = Fixture::new(&site, &people, &mocks).await;
                fixture.extend(&people[0], row).await;
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    let paths = document["paths"].as_object().unwrap().iter();
    let documented = paths.flat_map(|(path, methods)| {
        // Those that take no session are in `grants.txt`.
        let is_for_people = |described: &Value| {
            described["security"][0].as_object().is_none_or(|first| first.contains_key("session"))
        };
        let methods = methods
            .as_object()
            .unwrap()
            .iter()
            .filter(move |(_, described)| is_for_people(described));
        methods.map(|(method, _)| (path.clone(), method.clone()))
    });
    assert_eq!(
        documented.filter(|route| !covered.contains(route)).collect::<Vec<_>>(),
        [],
        "routes missing from the table"
    );
}

async fn send(person: &Person, method: &str, path: &str, body: &str) -> Reply {
    match body {
        "FILE" => person.send_file(method, path, "picture.png", &png(1, 50)).await,
        _ => person.raw(method, path, "application/json", body.to_owned()).await,
    }
}

/// The documented path that fits with the fewest parameters, and its status for success.
fn operation(document: &Value, method: &str, path: &str) -> (String, u16) {
    let segments: Vec<_> = path.split('?').next().unwrap().split('/').collect();
    let fits = |template: &str| {
        template.split('/').count() == segments.len()
            && template.split('/').zip(&segments).all(|(expected, given)| {
                expected == *given || expected.starts_with('{') && !given.starts_with("by-")
            })
    };
    let paths = document["paths"].as_object().unwrap().iter();
    let (template, methods) = paths
        .filter(|(template, _)| fits(template))
        .min_by_key(|(template, _)| template.matches('{').count())
        .unwrap();
    let responses = methods[method.to_lowercase()]["responses"].as_object().unwrap();
    (template.clone(), responses.keys().find_map(|status| status.parse().ok()).unwrap())
}

impl Fixture {
    async fn new(site: &Site, people: &[Person], mocks: &site::Mocks) -> Self {
        let [owner, editor, viewer, member, reader, ..] = people else { unreachable!() };
        site.advance(10 * MINUTE);
        let group = owner.group("Team", &[member]).await;
        let role = owner.enrol(&group, reader, &[]).await;
        let created = owner.post("/api/notes", json!({ "content": "text" })).await.is("201");
        let (note, slug) = (text(&created, "id"), text(&created, "slug"));
        let team_note = owner
            .create("/api/notes", json!({ "title": "Team", "content": "text", "groupId": group }))
            .await;
        owner.share(&note, editor, "editor").await;
        owner.share(&note, viewer, "viewer").await;
        let link = owner.put(format!("/api/notes/{note}/public-link"), Value::Null).await.is("200");
        owner
            .put(format!("/api/notes/{note}/public-link/slug"), json!({ "slug": slug }))
            .await
            .is("200");
        let mut names = site::fixture(site, mocks).await;
        names.extend([
            ("$version", owner.create(&format!("/api/notes/{note}/versions"), json!({})).await),
            (
                "$teamversion",
                owner.create(&format!("/api/notes/{team_note}/versions"), json!({})).await,
            ),
            ("$upload", owner.attachment(&note, 50).await),
            ("$teamupload", owner.attachment(&team_note, 50).await),
            ("$folder", owner.folder(&slug, json!({ "kind": "personal" })).await),
            (
                "$teamfolder",
                owner.folder("Plans", json!({ "kind": "group", "groupId": group })).await,
            ),
            ("$publictoken", text(&link, "token")),
            ("$viewer", viewer.id.clone()),
            ("$reader", reader.id.clone()),
            ("$teamnote", team_note),
            ("$note", note),
            ("$slug", slug),
            ("$group", group),
            ("$role", role),
        ]);
        Self(names)
    }

    async fn extend(&mut self, owner: &Person, row: &str) {
        let more = assistants::fixture(owner, &self.0, row).await;
        self.0.extend(more);
    }

    fn fill(&self, template: &str) -> String {
        self.0.iter().fold(template.to_owned(), |text, (name, value)| text.replace(name, value))
    }
}
