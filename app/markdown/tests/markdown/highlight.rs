use knotwork_markdown::highlight::{Language, State};

/// `marked` is code with each coloured token written as `‹kind:text›`.
#[track_caller]
fn check(language: &str, marked: &str) {
    let code: String = marked
        .split(['‹', '›'])
        .enumerate()
        .map(|(index, part)| {
            if index % 2 == 1 { part.split_once(':').map_or(part, |(_, text)| text) } else { part }
        })
        .collect();
    let language = Language::named(language).expect("a known language");
    let mut state = State::default();
    let lines = code.lines().map(|line| {
        let mut shown = line.to_owned();
        for (kind, range) in language.line(line, &mut state).into_iter().rev() {
            shown.replace_range(
                range.clone(),
                &format!("‹{}:{}›", &kind.class()[3..], &line[range]),
            );
        }
        shown
    });
    assert_eq!(lines.collect::<Vec<_>>().join("\n"), marked);
}

#[test]
fn programs() {
    check(
        "rust,ignore",
        "‹keyword:fn› ‹function:f›(x: &'a ‹type:Vec›) { ‹string:'\"'›; ‹number:1.5›..‹number:2› } ‹comment:// é›",
    );
    check("SQL", "‹keyword:Select› ‹function:count›(*) ‹keyword:FROM› t ‹comment:-- all›");
    check("sh", "‹keyword:echo› ‹property:$HOME› a#b ‹comment:# note›");
}

#[test]
fn comments_and_strings_carry_over_lines() {
    check("js", "a ‹comment:/* one›\n‹comment:two */› ‹string:`x\\`›\n‹string:y`› b");
    check("python", "‹string:\"\"\"doc›\n‹string:\"\"\"› ‹string:'unclosed›\n‹keyword:pass›");
}

#[test]
fn data_markup_and_diffs() {
    check("json", "{‹property:\"a\"›: ‹string:\"b\"›, ‹property:\"c\"›: ‹keyword:null›}");
    check("yaml", "‹property:top-key›: it's ‹number:3›");
    check(
        "html",
        "‹keyword:<a› ‹property:href›=‹string:\"x\"›‹keyword:>›1 < 2‹comment:<!-- c -->›",
    );
    check("diff", "‹comment:@@ -1 +1 @@›\n‹deleted:-a›\n‹inserted:+b›\n c");
}
