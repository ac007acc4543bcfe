use fastrand::Rng;
use knotwork_model::endpoint::encode_segment;

use crate::support::*;

on_both_engines!(
    short_foreign_and_odd_queries,
    hits_are_ranked_and_name_their_sections,
    search_follows_edits_and_access,
    a_note_is_not_indexed_while_it_is_typed_in,
    bad_queries_are_refused,
    paging_agrees_with_reading_every_note
);

async fn search(person: &Person, query: &str, options: &str) -> Value {
    person.get(format!("/api/search?q={}{options}", encode_segment(query))).await.is("200")
}

async fn titles(person: &Person, query: &str, options: &str) -> Value {
    each(&search(person, query, options).await["hits"], "/note/title")
}

/// Newer notes that match nothing, so that older ones are found only through the index.
async fn bury(site: &Site) {
    for _ in 0..50 {
        site.admin.create("/api/notes", json!({})).await;
    }
}

async fn short_foreign_and_odd_queries(site: Site) {
    let admin = &site.admin;
    for (title, content) in [
        ("1", "明年的预算已批准"),
        ("2", "deploy **QA**"),
        ("3", "deploy prod"),
        ("4", "Résumé by e-mail: a::b \"100%\" x_y\\z"),
    ] {
        admin.note(title, content).await;
    }
    bury(&site).await;
    for _before_and_after_indexing in 0..2 {
        for (query, title) in [
            ("预算", "1"),
            ("准", "1"),
            ("QA", "2"),
            ("deploy QA", "2"),
            ("resume", "4"),
            ("e-mail", "4"),
            ("a::b", "4"),
            ("\"", "4"),
            ("%", "4"),
            ("_", "4"),
            ("\\", "4"),
        ] {
            assert_eq!(titles(admin, query, "").await, json!([title]), "{query}");
        }
        assert_eq!(titles(admin, "qa DEPLOY", "&mode=words").await, json!(["2"]));
        for query in ["qa deploy", "预订", "'", "\u{301}", "NOT OR *"] {
            assert_eq!(titles(admin, query, "").await, json!([]), "{query}");
        }
        site.pass(MINUTE).await;
        assert_eq!(site.sql("SELECT id FROM search_entries WHERE changes = 0").await, 4);
    }
}

async fn hits_are_ranked_and_name_their_sections(site: Site) {
    let admin = &site.admin;
    admin.note("Plan", "nothing").await;
    admin.note("Planning", "a plan").await;
    admin.note("The plan", "nothing").await;
    let filler = "😀 filler ".repeat(40);
    let body = admin
        .note(
            "Body",
            &format!(
                "plan\n# Outer\n## Inner\n{filler}the PLÄN {filler}\n# Third plan\n# Fourth plan"
            ),
        )
        .await;
    let hits = &search(admin, "plan", "").await["hits"];
    assert_eq!(each(hits, "/note/title"), json!(["Plan", "Planning", "The plan", "Body"]));
    assert_eq!(each(hits, "/matchedOn"), json!(["title", "both", "title", "body"]));
    assert_eq!(titles(admin, "plan", "&match=body").await, json!(["Planning", "Body"]));
    assert_eq!(titles(admin, "outer body", "&mode=words").await, json!(["Body"]));

    let (matches, content) =
        (&hits[3]["matches"], admin.get(format!("/api/notes/{body}/content")).await.is("200"));
    assert_eq!(each(matches, "/heading"), json!(["", "Inner", "Third plan"]));
    assert_eq!(matches[1]["sectionId"], content["outline"][2]["sectionId"]);
    let snippet = text(&matches[1], "snippet");
    assert!(snippet.contains("the PLÄN") && snippet.encode_utf16().count() <= 160, "{snippet}");
}

async fn search_follows_edits_and_access(site: Site) {
    let (admin, guest) = (&site.admin, site.person("guest").await);
    let note = admin.note("Private title", "before").await;
    bury(&site).await;
    site.pass(MINUTE).await;
    admin.share(&note, &guest, "editor").await;
    Tab::open(&site, &guest, &note).await.replace(0..6, "after").await;
    // No job runs here, as none would while the typing went on.
    site.advance(2 * SECOND);
    for person in [admin, &guest] {
        assert_eq!(
            [titles(person, "before", "").await, titles(person, "after", "").await],
            [json!([]), json!(["Private title"])]
        );
    }
    admin.delete(format!("/api/notes/{note}/shares/{}", guest.id)).await.is("204");
    admin.delete(format!("/api/notes/{note}")).await.is("204");
    for person in [admin, &guest] {
        assert_eq!(
            [titles(person, "private", "").await, titles(person, "after", "").await],
            [json!([]), json!([])]
        );
    }
}

async fn a_note_is_not_indexed_while_it_is_typed_in(site: Site) {
    let note = site.admin.note("Busy", "before").await;
    site.admin.note("Quiet", "before").await;
    let indexed = async || site.sql("SELECT id FROM search_entries WHERE changes = 0").await;
    let mut tab = Tab::open(&site, &site.admin, &note).await;
    site.advance(MINUTE);
    tab.replace(0..6, "after").await;
    site.pass(SECOND / 2).await;
    assert_eq!(indexed().await, 1);
    site.pass(2 * SECOND).await;
    site.pass(MINUTE).await;
    assert_eq!(indexed().await, 2);
    assert_eq!(titles(&site.admin, "after", "").await, json!(["Busy"]));
}

async fn bad_queries_are_refused(site: Site) {
    for title in ["Plan 1", "Plan 2"] {
        site.admin.note(title, "text").await;
    }
    let cursor = text(&search(&site.admin, "plan", "&limit=1").await, "nextCursor");
    let long = format!("q={}", "x".repeat(201));
    let (other_query, other_match) =
        (format!("q=text&cursor={cursor}"), format!("q=plan&match=body&cursor={cursor}"));
    for bad in [
        "",
        "q=%20",
        "q=a%00",
        "q=a&q=b",
        "q=a&limit=51",
        "q=a&match=title",
        "q=a&colour=red",
        "q=a&cursor=x",
        &long,
        &other_query,
        &other_match,
    ] {
        site.admin.get(format!("/api/search?{bad}")).await.is("400 invalid_body");
    }
}

/// The notes that lists and search give a person are exactly those that they can open.
async fn paging_agrees_with_reading_every_note(site: Site) {
    site.set_limits(json!({ "rateSearch": 1000 })).await;
    let (mut rng, people) = (
        Rng::with_seed(4),
        [site.admin.clone(), site.person("second").await, site.person("third").await],
    );
    let groups = [people[0].group("A", &[&people[1]]).await, people[1].group("B", &[]).await];
    let words = |rng: &mut Rng, count| {
        Vec::from_iter(
            (0..count).map(|_| rng.choice(["ab", "abc", "cabs", "字", "文字", "baccab"]).unwrap()),
        )
        .join(" ")
    };
    let mut notes = Vec::new();
    for index in 0..150 {
        let (author, title, content) = (rng.usize(..2), words(&mut rng, 1), words(&mut rng, 3));
        let mut new = json!({ "title": title, "content": content });
        let fate = rng.u8(..8);
        if fate < 2 {
            new["groupId"] = json!(groups[author]);
        }
        let id = people[author].create("/api/notes", new).await;
        match fate {
            2..5 => people[author].share(&id, &people[author + 1], "viewer").await,
            5 => _ = people[author].delete(format!("/api/notes/{id}")).await.is("204"),
            _ => {}
        }
        notes.insert(0, (id, title, content));
        if index == 120 {
            site.pass(MINUTE).await;
        }
    }

    for person in &people {
        let mut visible = Vec::new();
        for note in &notes {
            visible.extend(
                (person.get(format!("/api/notes/{}", note.0)).await.status == 200).then_some(note),
            );
        }
        assert_eq!(
            each(&person.get("/api/notes").await.is("200"), "/id"),
            Value::from_iter(visible.iter().map(|note| &*note.0))
        );
        for query in ["ab", "字", "cabs 文", "baccab abc", "c 字 a"] {
            let mut expected: Vec<_> = visible
                .iter()
                .filter(|(_, title, content)| title.contains(query) || content.contains(query))
                .collect();
            expected.sort_by_key(|(_, title, _)| {
                (title != query, !title.starts_with(query), !title.contains(query))
            });
            let (mut found, mut cursor) = (Vec::new(), Some(String::new()));
            while let Some(options) = cursor {
                let page = search(person, query, &format!("&limit=13{options}")).await;
                found.extend(
                    page["hits"].as_array().unwrap().iter().map(|hit| text(&hit["note"], "id")),
                );
                cursor = page["nextCursor"].as_str().map(|cursor| format!("&cursor={cursor}"));
            }
            assert_eq!(found, Vec::from_iter(expected.iter().map(|note| &*note.0)), "{query}");
        }
    }
}
