//! A connection learns nothing from beyond its places, and writes only where it may.

use super::client::*;
use crate::support::*;

on_both_engines!(
    a_folder_inside_another_shows_nothing_around_it,
    a_wikilink_binds_only_within_reach,
    an_exclusion_outlives_the_trash,
    a_shared_place_needs_its_own_permission,
    lists_and_single_reads_agree_with_the_grant
);

async fn a_folder_inside_another_shows_nothing_around_it(site: Site) {
    let (person, outer) = (&site.admin, site.admin.folder("Secret outer", personal()).await);
    let (work, outside) =
        (person.subfolder("Work", &outer).await, person.note("Secret plan", "word secret").await);
    let hidden = person.thread("Secret thread", Some(&work)).await;
    let (in_hidden, team) =
        (person.say(&hidden, "secret word").await, person.group("Secret team", &[]).await);
    let inside = person
        .create("/api/notes", json!({ "title": "Inside", "content": "word", "folderId": work }))
        .await;
    let rule = json!({ "date": "2031-01-01", "time": "09:00" });
    person.put(format!("/api/reminders/{hidden}"), rule).await.is("200");
    let app = person.app(json!({ "level": "full", "places": [work], "exclude": [hidden] })).await;
    let deleted = app
        .done("create_note", json!({ "folder_id": work, "title": "Gone", "content": "word" }))
        .await;
    app.done("trash_note", json!({ "note_id": deleted })).await;
    person
        .delete(format!("/api/notes/{}", person.note("Secret deleted", "word").await))
        .await
        .is("204");

    let transfer =
        app.bearing(&text(&app.compact("open_notes_as_files", json!({})).await.ok(), "token"));
    let archive = transfer.get("/api/transfer/export").await.body;
    let mut seen = std::io::read_to_string(flate2::read::GzDecoder::new(&archive[..])).unwrap();
    for path in [
        "/api/notes",
        "/api/folders",
        "/api/search?q=word",
        "/api/v1/connection",
        "/api/v1/folders?state=all",
        "/api/v1/threads?state=all",
        "/api/v1/search?query=word&state=all",
    ] {
        seen += &app.get(path).await.is("200").to_string();
    }
    for (tool, arguments) in [
        ("list_notes", json!({ "limit": 1 })),
        ("search_notes", json!({ "query": "word", "limit": 1 })),
        ("list_folders", json!({})),
        ("list_trash", json!({})),
        ("read_note_outline", json!({ "note_id": inside })),
        ("rename_folder", json!({ "folder_id": work, "name": "Work" })),
    ] {
        let answer = app.compact(tool, arguments).await.ok();
        assert!(
            answer["nextCursor"].is_null() && answer["truncated"] != true,
            "{tool} counted something outside"
        );
        seen += &answer.to_string();
    }
    assert!(seen.contains("Inside") && seen.contains("Gone"));
    for secret in ["ecret", &outer, &outside, &hidden, &in_hidden, &team] {
        assert!(!seen.contains(secret), "{secret} in {seen}");
    }
    assert_eq!(person.get(format!("/api/notes/{inside}")).await.json()["folderId"], work);
    assert!(
        person.get("/api/folders").await.json()["folders"]
            .as_array()
            .unwrap()
            .iter()
            .any(|folder| folder["parentId"] == outer)
    );

    for tool in ["delete_folder", "move_folder"] {
        let arguments = if tool == "move_folder" {
            json!({ "folder_id": work, "parent_id": null })
        } else {
            json!({ "folder_id": work })
        };
        assert_eq!(app.compact(tool, arguments).await.0["isError"], true);
    }
    app.write("move_note", json!({ "note_id": inside, "thread_id": hidden }))
        .await
        .refused("unavailable");
    app.compact("create_note", json!({ "title": "At the top" })).await.refused("not_found");
    let captured = app.done("create_note", json!({ "content": "for the Inbox" })).await;
    app.call("/mcp", "get_note", json!({ "note_id": captured })).await.refused("unavailable");
}

async fn a_wikilink_binds_only_within_reach(site: Site) {
    let (person, work) = (&site.admin, site.admin.folder("Work", personal()).await);
    let inside = person.create("/api/notes", json!({ "title": "Twin", "folderId": work })).await;
    person.note("Twin", "x").await;
    person.note("Outside", "x").await;
    let token = person.token(json!({ "level": "full", "places": [work] })).await;
    let edit = token
        .edit(&inside, json!({ "op": "append", "markdown": "[[Twin]] [[Outside]] [[Later]]" }))
        .await
        .is("201");
    assert_eq!(edit["unboundWikilinks"], 2);
    person.note("Later", "x").await;
    assert_eq!(
        each(&person.get(format!("/api/notes/{inside}/links")).await.json()["links"], "/id"),
        json!([inside])
    );
}

async fn an_exclusion_outlives_the_trash(site: Site) {
    let (person, private) = (&site.admin, site.admin.folder("Private", personal()).await);
    let note = person
        .create("/api/notes", json!({ "folderId": person.subfolder("Inner", &private).await }))
        .await;
    let token = person.token(json!({ "level": "full", "exclude": [private] })).await;
    person.delete(format!("/api/folders/{private}")).await.is("200");
    site.pass(DAY).await;
    assert_eq!(token.compact("list_trash", json!({})).await.ok()["items"], json!([]));
    person.post("/api/trash/restore", json!({ "ids": [note] })).await.is("200");
    assert_eq!(token.get("/api/notes").await.is("200"), json!([]));
}

async fn a_shared_place_needs_its_own_permission(site: Site) {
    let (person, friend) = (&site.admin, site.person("friend").await);
    let (group, folder) =
        (person.group("Team", &[]).await, person.folder("Mine", personal()).await);
    let shared = person.create("/api/notes", json!({ "folderId": folder })).await;
    let (public, theirs) = (person.note("Public", "x").await, friend.note("Theirs", "x").await);
    let team_note = person.create("/api/notes", json!({ "groupId": group })).await;
    person.share(&shared, &friend, "viewer").await;
    friend.share(&theirs, person, "editor").await;
    person.put(format!("/api/notes/{public}/public-link"), Value::Null).await.is("200");
    let app = person.app(json!({ "level": "full" })).await;
    let attempts = async || {
        let mut codes = vec![
            app.write("create_note", json!({ "group_id": group, "content": "x" })).await.code(),
        ];
        for note in [&shared, &public, &theirs, &team_note] {
            codes.push(
                app.write("edit_note", json!({ "note_id": note, "op": "append", "markdown": "x" }))
                    .await
                    .code(),
            );
        }
        codes.push(app.write("trash_folder", json!({ "folder_id": folder })).await.code());
        codes
    };
    assert_eq!(attempts().await, ["shared_place_write"; 6]);
    person
        .patch(
            format!("/api/auth/tokens/{}", app.id),
            json!({ "sharedPlaces": [group, shared, public, theirs] }),
        )
        .await
        .is("200");
    assert_eq!(attempts().await, [""; 6]);
}

/// The SQL that filters lists, against the rule itself: the nearest place or exclusion decides.
async fn lists_and_single_reads_agree_with_the_grant(site: Site) {
    let (person, mut random) = (&site.admin, fastrand::Rng::with_seed(6));
    let group = person.group("Team", &[]).await;
    let mut chains = vec![vec![], vec![group.clone()]];
    for name in 0..10 {
        let parent = chains[random.usize(..chains.len())].clone();
        let id = match &parent[..] {
            [] => person.folder(&name.to_string(), personal()).await,
            [only] if *only == group => {
                person.folder(&name.to_string(), json!({ "kind": "group", "groupId": group })).await
            }
            [nearest, ..] => person.subfolder(&name.to_string(), nearest).await,
        };
        chains.push([vec![id], parent].concat());
    }
    let mut notes = Vec::new();
    for chain in &chains {
        let place = [
            ("groupId", chain.last().filter(|id| **id == group)),
            ("folderId", chain.first().filter(|id| **id != group)),
        ];
        notes.push(
            person
                .create(
                    "/api/notes",
                    place.into_iter().filter_map(|(key, id)| Some((key, id?.clone()))).collect(),
                )
                .await,
        );
    }
    let token = person.token(json!({ "level": "read" })).await;
    for _ in 0..12 {
        let mut some = || {
            Vec::from_iter(
                chains
                    .iter()
                    .flat_map(|chain| chain.first())
                    .filter(|_| random.u8(..4) == 0)
                    .cloned(),
            )
        };
        let (places, exclude) = (some(), some());
        let places = (places.len() % 3 != 0).then_some(places);
        person
            .patch(
                format!("/api/auth/tokens/{}", token.id),
                json!({ "places": places, "exclude": exclude }),
            )
            .await
            .is("200");
        let listed = token.get("/api/notes").await.is("200").to_string();
        for (chain, note) in chains.iter().zip(&notes) {
            let nearest = chain.iter().find(|id| {
                exclude.contains(id) || places.iter().flatten().any(|place| place == *id)
            });
            let expected = nearest.map_or(places.is_none(), |id| !exclude.contains(id));
            assert_eq!(
                (
                    listed.contains(note),
                    token.get(format!("/api/notes/{note}")).await.status == 200
                ),
                (expected, expected)
            );
        }
    }
}
