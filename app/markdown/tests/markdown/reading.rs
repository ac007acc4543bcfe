//! What is read out of a note: sections, links and plain text.

use knotwork_markdown::*;

fn sections(text: &str) -> Vec<(u8, String, &str, usize)> {
    let sections = outline(text).into_iter();
    sections
        .map(|section| (section.level, section.heading, &text[section.range], section.chars))
        .collect()
}

fn headings(text: &str) -> Vec<String> {
    outline(text).into_iter().skip(1).map(|section| section.heading).collect()
}

#[test]
fn a_section_runs_to_the_next_heading_of_its_level_or_higher() {
    assert_eq!(
        sections("top\n\n# *A*\n😀\n  ## B\nb\n\nC\n=\n"),
        [
            (0, "".into(), "top\n\n", 3),
            (1, "A".into(), "# *A*\n😀\n  ## B\nb\n\n", 5),
            (2, "B".into(), "  ## B\nb\n\n", 2),
            (1, "C".into(), "C\n=\n", 1),
        ]
    );
    assert_eq!(sections(""), [(0, "".into(), "", 0)]);
}

#[test]
fn only_top_level_headings_open_sections() {
    let text = "---\n# yaml: comment\n---\n> # quote\n\n- # list\n\n```\n# code\n```\n\
        <div data-kb-columns>\n<div data-kb-column>\n\n# column\n\n</div>\n</div>\n\n\
        <h2 data-text-color=\"red\">Red &amp; bold</h2>\n\n# Last";
    assert_eq!(headings(text), ["Red & bold", "Last"]);
}

#[test]
fn front_matter_is_only_at_the_very_start() {
    assert_eq!(front_matter("---\na: 1\n---\nbody"), Some(FrontMatter { yaml: 4..9, end: 13 }));
    for text in ["x\n---\na: 1\n---\n", "---\nnever closed", "---\n\nprose\n\n---\n"] {
        assert_eq!(front_matter(text), None, "{text:?}");
    }
}

#[test]
fn wikilinks_have_a_title_a_heading_and_an_alias() {
    let text =
        "[[A]] [[B#Part|see]] ![[map 1.png|200]] [[C# basics]] `[[code]]`\n\n|x|\n|-|\n|[[D\\|d]]|";
    let links = wikilinks(text);
    let parts: Vec<_> = links
        .iter()
        .map(|link| {
            (
                &text[link.range.clone()],
                &*link.title,
                link.heading.as_deref(),
                link.alias.as_deref(),
                link.embed,
            )
        })
        .collect();
    assert_eq!(
        parts,
        [
            ("[[A]]", "A", None, None, false),
            ("[[B#Part|see]]", "B", Some("Part"), Some("see"), false),
            ("![[map 1.png|200]]", "map 1.png", None, Some("200"), true),
            ("[[C# basics]]", "C# basics", None, None, false),
            ("[[D\\|d]]", "D", None, Some("d"), false),
        ]
    );
    assert_eq!(link_key(" Cafe\u{301}  MENU "), "café menu");
}

#[test]
fn finds_the_notes_uploads_and_diagrams_referred_to() {
    let text = "[a](/notes/n1#b-x) https://example.com/notes/n2 ![](attachment:u1) \
        [f](/api/uploads/u2) `/notes/n3`\n\n<figure><img src=\"/api/uploads/u3\"></figure>\n\n\
        > ```mermaid\n> pie\n> ```\n\n<!-- <img src=\"/api/uploads/u4\"> -->";
    assert_eq!(linked_note_ids(text), ["n1", "n2"]);
    assert_eq!(upload_ids(text), ["u1", "u2", "u3"]);
    assert_eq!(diagrams(text), ["pie\n"]);
}

#[test]
fn public_text_has_no_front_matter_or_comments() {
    let text = "---\nsecret: 1\n---\na<!-- secret -->b `<!-- code -->`\n\n> <!-- secret\n> too -->c\n\n<!-- open";
    assert_eq!(public_text(text), "ab `<!-- code -->`\n\n> c\n\n");
}

#[test]
fn a_summary_is_one_plain_line() {
    let text = "---\na: 1\n---\n# Plan\n\nShip **it**<!-- no -->\nsoon.";
    assert_eq!(summary(text, 18), "Plan Ship it soon.");
    assert_eq!(summary(text, 11), "Plan Ship…");
    assert_eq!(summary(text, 0), "");
}

#[test]
fn stored_text_has_one_form() {
    assert_eq!(normalize("\u{feff}red\r\nblue\rx\0"), "red\nblue\nx\u{fffd}");
    assert_eq!(fingerprint("abc"), "ba7816bf8f01cfea");
}
