use knotwork_markdown::html::Color;
use knotwork_markdown::{MAX_BLOCKS, Refusal, check_addition, check_self_contained};

fn columns(shares: &[&str]) -> String {
    let column = |share| format!("<div data-kb-column style=\"flex:{share}\">\n\ntext\n\n</div>\n");
    let inner: String = shares.iter().map(column).collect();
    format!("<div data-kb-columns style=\"display:flex;gap:16px\">\n{inner}</div>\n")
}

#[test]
fn accepts_the_documented_forms() {
    for text in [
        "plain `<script>` and a Vec<T>\n\n```html\n<script></script>\n```",
        "<span style=\"color:red;background-color:#FFF\">x</span>",
        "<p data-text-color=\"blue\">x</p>",
        "<figure><img alt=\"\" src=\"a.png\" width=\"32\"></figure>",
        "<table><tr><td colspan=\"2\" colwidth=\"100,200\">x</td></tr></table>",
        &columns(&["0.1", "10", "1.25"]),
        &"Vec<T>\n\n".repeat(200),
    ] {
        assert_eq!(check_addition(text), Ok(()), "{text}");
    }
}

#[test]
fn refuses_active_html() {
    for text in ["a <script>x</script>", "> <IFRAME>", "<img src=x onError=y>", &"<b>".repeat(129)]
    {
        std::assert_matches!(check_addition(text), Err(Refusal::UnsupportedBlock(_)), "{text}");
    }
}

#[test]
fn refuses_colours_it_cannot_show() {
    for color in ["teal", "#ff000080", "rgba(0,0,0,0.5)", "transparent", "rgb(nan,0,0)"] {
        let text = format!("<span style=\"color:{color}\">x</span>");
        assert_eq!(check_addition(&text), Err(Refusal::UnsupportedColor(color.into())));
    }
}

#[test]
fn converts_opaque_colours_to_hex() {
    for (css, hex) in [
        ("#ABC", "#aabbcc"),
        ("rgb(26 115 232 / 100%)", "#1a73e8"),
        ("hsl(210deg, 50%, 40%)", "#336699"),
        ("hwb(120 20% 40%)", "#339933"),
    ] {
        assert_eq!(Color::parse(css).unwrap().to_string(), hex);
    }
}

#[test]
fn refuses_malformed_columns() {
    let two = columns(&["1", "1"]);
    for text in [
        columns(&["1"]),
        columns(&["1"; 5]),
        columns(&["1", "0.05"]),
        columns(&["1", "1.234"]),
        two.replace("\">\n\n", "\">\n"),
        two.replacen("text", &two, 1),
        two.lines().map(|line| format!("> {line}\n")).collect(),
        two.trim_end().trim_end_matches("</div>").to_owned(),
        "<div style=\"display: grid\">x</div>".to_owned(),
        "<p data-node-type=\"column\">x</p>".to_owned(),
    ] {
        assert_eq!(check_addition(&text), Err(Refusal::UnsupportedColumns), "{text}");
    }
}

#[test]
fn refuses_malformed_sizes() {
    for text in [
        "<img src=\"a.png\" width=\"100\">",
        "<figure><img src=\"a.png\" width=\"31\"></figure>",
        "<figure><img src=\"a.png\" width=\"50%\"></figure>",
        "<table><tr><td colwidth=\"100,100\">x</td></tr></table>",
        "<table><tr><td>x</td></tr><tr><td colwidth=\"100\">x</td></tr></table>",
    ] {
        assert_eq!(check_addition(text), Err(Refusal::UnsupportedSize), "{text}");
    }
}

#[test]
fn counts_blocks() {
    assert_eq!(check_addition(" \n"), Err(Refusal::EmptyContent));
    assert_eq!(check_addition(&"- a\n\n".repeat(MAX_BLOCKS)), Ok(()));
    assert_eq!(check_addition(&"- a\n".repeat(MAX_BLOCKS + 1)), Err(Refusal::TooManyBlocks));
}

#[test]
fn notices_text_that_would_swallow_the_rest_of_a_note() {
    assert_eq!(check_self_contained("```\ncode\n```\n- item"), Ok(()));
    for text in ["```\ncode", "<!-- open", "<pre>", "<div data-kb-columns>"] {
        assert!(check_self_contained(text).is_err(), "{text}");
    }
}
