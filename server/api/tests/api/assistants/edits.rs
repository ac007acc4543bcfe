//! Changing a note through the API, and taking it back.

use std::sync::atomic::{AtomicBool, Ordering};

use futures::future::join_all;

use super::client::*;
use crate::support::*;

on_both_engines!(
    each_operation_changes_only_its_range_and_reverts,
    a_bad_edit_is_refused_and_changes_nothing,
    what_a_note_already_holds_is_not_refused,
    a_revert_is_stale_once_its_lines_have_changed,
    edits_elsewhere_all_apply_while_a_person_types,
    of_racing_writes_with_one_fingerprint_one_wins,
    an_accepted_whole_note_reads_back_identical,
    overlapping_edits_revert_newest_first_across_a_restart,
    an_assistant_at_work_is_shown_until_it_is_idle,
    removing_most_of_a_note_saves_a_version_first
);

const TEXT: &str = "Intro\n\n# One\n\nfirst\n\n## Inner\n\nnested\n\n# Two\n\nsecond\n";

/// An operation on the section with this heading, as it is now.
async fn on_section(person: &Person, note: &str, heading: &str, edit: Value) -> Reply {
    let content = person.content(note).await;
    let section = content["outline"]
        .as_array()
        .unwrap()
        .iter()
        .find(|section| section["heading"] == heading)
        .unwrap();
    person
        .edit(
            note,
            with(
                json!({ "section_id": section["sectionId"], "if_match": section["fingerprint"] }),
                edit,
            ),
        )
        .await
}

async fn replace_all(person: &Person, note: &str, markdown: &str) -> Reply {
    let edit = json!({ "op": "replace_all", "markdown": markdown, "if_match": person.content(note).await["fingerprint"] });
    person.edit(note, edit).await
}

async fn each_operation_changes_only_its_range_and_reverts(site: Site) {
    let token = site.admin.token(json!({ "scope": WRITE, "name": "Claude Code" })).await;
    for (heading, edit, expected) in [
        (
            "One",
            json!({ "op": "replace_section", "markdown": "# Uno\n\nnew" }),
            "Intro\n\n# Uno\n\nnew\n\n# Two\n\nsecond\n".to_owned(),
        ),
        (
            "Inner",
            json!({ "op": "insert_after", "markdown": "more" }),
            TEXT.replace("# Two", "more\n\n# Two"),
        ),
        ("Inner", json!({ "op": "delete_section" }), TEXT.replace("## Inner\n\nnested\n\n", "")),
        (
            "",
            json!({ "op": "replace_section", "markdown": "Preface" }),
            TEXT.replace("Intro", "Preface"),
        ),
        ("-", json!({ "op": "append", "markdown": "end\r\n" }), format!("{TEXT}\nend\n")),
        (
            "-",
            json!({ "op": "replace_text", "old": "nest", "new": "😀" }),
            TEXT.replace("nest", "😀"),
        ),
    ] {
        let note = site.admin.note("Plan", TEXT).await;
        let last_id = token.content(&note).await["outline"][3]["sectionId"].clone();
        let edited = if heading == "-" {
            token.edit(&note, edit).await
        } else {
            on_section(&token, &note, heading, edit).await
        }
        .is("201");
        let content = token.content(&note).await;
        has(
            &content,
            json!({ "markdown": expected, "fingerprint": edited["fingerprint"], "outline": edited["outline"] }),
        );
        has(&content["lastEdited"], json!({ "byHandle": "admin", "agentLabel": "claude" }));
        assert_eq!(
            each(&content["outline"], "/sectionId").as_array().unwrap().last(),
            Some(&last_id)
        );

        // Typing elsewhere moves the place, and is kept.
        Tab::open(&site, &site.admin, &note).await.replace(0..0, "Typed\n\n").await;
        let reverted = token.revert(&note, &edited).await.is("201");
        assert_eq!(token.markdown(&note).await, format!("Typed\n\n{TEXT}"));
        token.revert(&note, &edited).await.is("409 already_reverted");
        token.revert(&note, &reverted).await.is("409 already_reverted");
        let history =
            token.get(format!("/api/notes/{note}/edits")).await.is("200")["edits"].clone();
        assert_eq!(each(&history, "/agentLabel"), json!(["claude", "claude", null]));
        has(
            &history[0],
            json!({ "op": "revert", "revertOf": edited["editId"], "revertable": false }),
        );
    }
}

async fn a_bad_edit_is_refused_and_changes_nothing(site: Site) {
    let (person, note) = (&site.admin, site.admin.note("Plan", "# One\n\nsame same\n").await);
    let append = |markdown: &str| json!({ "op": "append", "markdown": markdown });
    for (edit, outcome) in [
        (json!({ "op": "replace_all", "markdown": "x" }), "400 invalid_body"),
        (json!({ "op": "append", "markdown": "x", "section_id": "_top" }), "400 invalid_body"),
        (json!({ "op": "revert" }), "400 invalid_body"),
        (json!({ "op": "replace_text", "old": "", "new": "x" }), "400 invalid_body"),
        (json!({ "op": "replace_text", "old": "same", "new": "x" }), "400 text_ambiguous"),
        (json!({ "op": "replace_text", "old": "absent", "new": "x" }), "400 text_not_found"),
        (
            json!({ "op": "replace_text", "old": "same same", "new": "```" }),
            "400 unsupported_block",
        ),
        (
            json!({ "op": "delete_section", "section_id": "1-1", "if_match": "0123456789abcdef" }),
            "404 section_not_found",
        ),
        (append("nul \0"), "400 invalid_body"),
        (append(" \n"), "400 empty_content"),
        (append("```\nopen"), "400 unsupported_block"),
        (append("<script>1</script>"), "400 unsupported_block"),
        (append("<span style=\"color:teal\">x</span>"), "400 unsupported_color"),
        (append("<div style=\"display:flex\">x</div>"), "400 unsupported_columns"),
        (append("<img src=\"a.png\" width=\"9\">"), "400 unsupported_size"),
        (append(&"a\n\n".repeat(2001)), "400 too_many_blocks"),
        (append(&"a".repeat(262_144)), "413 content_too_large"),
    ] {
        person.edit(&note, edit).await.is(outcome);
    }
    on_section(person, &note, "", json!({ "op": "delete_section" })).await.is("400 empty_section");
    let stale = person
        .edit(&note, with(append("x"), json!({ "if_match": "0123456789abcdef" })))
        .await
        .is("409 fingerprint_mismatch");
    assert_eq!(stale["current"], person.content(&note).await);
    assert_eq!(stale["current"]["markdown"], "# One\n\nsame same\n");
}

async fn what_a_note_already_holds_is_not_refused(site: Site) {
    let note = site.admin.note("Plan", "start").await;
    let typed = format!(
        "\n\n<script>typed</script>\n\n{}",
        (0..2100).map(|n| format!("- {n}\n")).collect::<String>()
    );
    Tab::open(&site, &site.admin, &note).await.append(&typed).await;
    site.admin
        .edit(&note, json!({ "op": "replace_text", "old": "- 1999", "new": "- changed" }))
        .await
        .is("201");
    replace_all(&site.admin, &note, &format!("begin{typed}")).await.is("201");
    replace_all(&site.admin, &note, &format!("<script>new</script>{typed}"))
        .await
        .is("400 unsupported_block");
}

async fn a_revert_is_stale_once_its_lines_have_changed(site: Site) {
    let note = site.admin.note("Plan", "same\n\nfirst").await;
    let edit = site
        .admin
        .edit(&note, json!({ "op": "replace_text", "old": "first", "new": "same" }))
        .await
        .is("201");
    Tab::open(&site, &site.admin, &note).await.append(" and more").await;
    assert_eq!(
        site.admin.revert(&note, &edit).await.is("409 stale")["current"]["markdown"],
        "same\n\nsame and more"
    );
    assert_eq!(
        site.admin.get(format!("/api/notes/{note}/edits")).await.json()["edits"][0]["revertable"],
        false
    );
    let diff = site
        .admin
        .get(format!("/api/notes/{note}/edits/{}", text(&edit, "editId")))
        .await
        .is("200");
    assert_eq!(diff, json!({ "before": "first", "after": "same" }));
    site.admin.revert(&site.admin.note("Other", "x").await, &edit).await.is("404 not_found");
}

async fn edits_elsewhere_all_apply_while_a_person_types(site: Site) {
    site.set_limits(
        json!({ "rateEdit": 10_000, "rateContentRead": 10_000, "rateTokenRead": 10_000 }),
    )
    .await;
    let note =
        site.admin.note("Plan", "# Before\n\nround\n\n# Typed\n\n<>\n\n# After\n\nround\n").await;
    let (token, mut tab) = (
        site.admin.token(json!({ "scope": WRITE })).await,
        Tab::open(&site, &site.admin, &note).await,
    );
    let (stale, is_done) =
        (token.content(&note).await["outline"][2].clone(), AtomicBool::new(false));
    let editing = async {
        for round in 0..100 {
            let heading = ["Before", "After"][round % 2];
            let edit = json!({ "op": "replace_section", "markdown": format!("# {heading}\n\nround {round}\n\nmore") });
            token
                .revert(&note, &on_section(&token, &note, heading, edit).await.is("201"))
                .await
                .is("201");
        }
        is_done.store(true, Ordering::SeqCst);
    };
    let typing = async {
        let mut typed = String::new();
        while !is_done.load(Ordering::SeqCst) {
            let (key, at) =
                (["a", "é", "字", "😀"][typed.len() % 4], tab.text().find('>').unwrap());
            tab.replace(at..at, key).await;
            typed.push_str(key);
        }
        typed
    };
    let ((), typed) = tokio::join!(editing, typing);
    tab.sync().await;
    assert_eq!(
        tab.text(),
        format!("# Before\n\nround\n\n# Typed\n\n<{typed}>\n\n# After\n\nround\n")
    );
    assert_eq!(token.markdown(&note).await, tab.text());
    let overwrite = json!({ "op": "delete_section", "section_id": stale["sectionId"], "if_match": stale["fingerprint"] });
    token.edit(&note, overwrite).await.is("409 fingerprint_mismatch");
    assert_eq!(
        token.get(format!("/api/notes/{note}/edits")).await.json()["edits"]
            .as_array()
            .unwrap()
            .len(),
        100
    );
}

async fn of_racing_writes_with_one_fingerprint_one_wins(site: Site) {
    let note = site.admin.note("Plan", "start").await;
    let fingerprint = site.admin.content(&note).await["fingerprint"].clone();
    let write = |n| {
        site.admin.edit(
            &note,
            json!({ "op": "replace_all", "markdown": format!("by {n}"), "if_match": fingerprint }),
        )
    };
    let mut outcomes = Vec::from_iter(join_all((0..8).map(write)).await.iter().map(Reply::outcome));
    outcomes.sort();
    assert_eq!(outcomes, [vec!["201"], vec!["409 fingerprint_mismatch"; 7]].concat());
}

async fn an_accepted_whole_note_reads_back_identical(site: Site) {
    const PIECES: [&str; 24] = [
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        " ",
        "\t",
        "# ",
        "- ",
        "- [ ] ",
        "> ",
        "```",
        "---\n",
        "key: value",
        "| a | `b|c` |\n|---|---|\n",
        "$a \\\\ b$",
        "é",
        "e\u{301}",
        "😀",
        "😁",
        "字",
        "[[Link]]",
        "<b>",
        "&amp;",
        "\\",
    ];
    site.set_limits(json!({ "rateEdit": 10_000, "rateContentRead": 10_000 })).await;
    let (note, mut random, mut accepted) =
        (site.admin.note("Plan", "start").await, fastrand::Rng::with_seed(5), 0);
    let mut tab = Tab::open(&site, &site.admin, &note).await;
    for _ in 0..80 {
        let markdown: String =
            (0..random.usize(1..30)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        if replace_all(&site.admin, &note, &markdown).await.status == 201 {
            accepted += 1;
            tab.sync().await;
            let expected = markdown.replace("\r\n", "\n").replace('\r', "\n");
            assert_eq!(
                (site.admin.markdown(&note).await, tab.text()),
                (expected.clone(), expected)
            );
        }
    }
    assert!(accepted > 70);
}

async fn overlapping_edits_revert_newest_first_across_a_restart(site: Site) {
    let (person, note) = (&site.admin, site.admin.note("Plan", TEXT).await);
    let swap = |old: &str, new: &str| {
        person.edit(&note, json!({ "op": "replace_text", "old": old, "new": new }))
    };
    let edits = [
        swap("first", "first first").await,
        on_section(
            person,
            &note,
            "Inner",
            json!({ "op": "replace_section", "markdown": "## Inner\nfirst" }),
        )
        .await,
        on_section(
            person,
            &note,
            "One",
            json!({ "op": "insert_after", "markdown": "# Two\n\nsecond" }),
        )
        .await,
        swap("first\n\n# Two", "last\n# Twin").await,
        person.edit(&note, json!({ "op": "append", "markdown": "second" })).await,
        on_section(person, &note, "Twin", json!({ "op": "delete_section" })).await,
        on_section(person, &note, "Two", json!({ "op": "delete_section" })).await,
        replace_all(person, &note, "# One\n\nfirst first").await,
        swap("t f", "").await,
        on_section(person, &note, "One", json!({ "op": "delete_section" })).await,
    ];
    let restarted = site.restarted(None).await;
    for (index, edit) in edits.iter().enumerate().rev() {
        if index > 4 { person } else { &restarted.admin }
            .revert(&note, &edit.is("201"))
            .await
            .is("201");
    }
    assert_eq!(restarted.admin.markdown(&note).await, TEXT);
}

async fn an_assistant_at_work_is_shown_until_it_is_idle(site: Site) {
    let (note, token) =
        (site.admin.note("Plan", TEXT).await, site.admin.token(json!({ "scope": WRITE })).await);
    let mut tab = Tab::open(&site, &site.admin, &note).await;
    let mut present = async || {
        tab.sync().await;
        Vec::from_iter(
            tab.client.peers().into_iter().map(|peer| (peer.name.clone(), peer.cursor.is_some())),
        )
    };
    site.admin.edit(&note, json!({ "op": "append", "markdown": "by hand" })).await.is("201");
    assert_eq!(present().await, []);
    token.edit(&note, json!({ "op": "append", "markdown": "by token" })).await.is("201");
    site.pass(MINUTE).await;
    assert_eq!(present().await, [("admin (script)".to_owned(), true)]);
    site.pass(5 * MINUTE).await;
    assert_eq!(present().await, []);
    let versions = site.admin.get(format!("/api/notes/{note}/versions")).await.is("200");
    assert_eq!(each(&versions["versions"][0]["editors"], "/agentLabel"), json!([null, "script"]));
}

async fn removing_most_of_a_note_saves_a_version_first(site: Site) {
    let note = site.admin.note("Plan", &TEXT.repeat(10)).await;
    assert_eq!(
        replace_all(&site.admin, &note, "See [[Plan]] and [[Nowhere]]").await.is("201")["unboundWikilinks"],
        1
    );
    assert_eq!(
        site.admin.get(format!("/api/notes/{note}/versions/1")).await.is("200")["markdown"],
        TEXT.repeat(10)
    );
}
