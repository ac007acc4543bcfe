use knotwork_markdown::{Unresolved, from_html, from_tsv, html, render};

#[test]
fn a_web_page() {
    let html = r##"<meta charset="utf-8"><style>p { color: red }</style>
        <h2><b>Plan</b> <a href="#plan" aria-hidden="true">¶</a></h2>
        <p>Read <a href="https://example.com/a (b)"><em>this </em>page</a>, then<strong> stop</strong>.<br>
        Run <code>a`b</code> &amp; <a href="javascript:x()">wait</a>.</p>
        <blockquote><p>One</p><p>Two</p></blockquote>
        <ol start="9"><li>Nine<li>Ten<ul><li><input type="checkbox" checked> Done</ul></ol>
        <pre><code class="language-rust">fn main() {
    <span>1 &lt; 2</span>
}</code></pre><hr><img alt="Map" src="https://example.com/m.png">"##;
    assert_eq!(
        from_html(html),
        "## Plan\n\nRead [*this* page](https://example.com/a%20%28b%29), then **stop**.\n\
         Run `` a`b `` & wait.\n\n> One\n>\n> Two\n\n9. Nine\n10. Ten\n    - [x] Done\n\n\
         ```rust\nfn main() {\n    1 < 2\n}\n```\n\n---\n\n![Map](https://example.com/m.png)"
    );
}

#[test]
fn google_docs_has_one_bold_word_and_keeps_its_nesting() {
    let html = r#"<b style="font-weight:normal;" id="docs-internal-guid-1"><p dir="ltr">
        <span style="font-weight:400">One </span><span style="font-weight:700">bold</span></p>
        <ul><li aria-level="1"><p><span>Outer</span></p></li>
        <ul><li aria-level="2"><p><span style="font-style:italic">Inner</span></p></li></ul></ul></b>"#;
    assert_eq!(from_html(html), "One **bold**\n\n- Outer\n  - *Inner*");
}

#[test]
fn word_lists_become_lists() {
    let item = |level, marker, text| {
        format!(
            "<p class=MsoListParagraph style='mso-list:l0 level{level} lfo1'><![if !supportLists]>\
             <span style='mso-list:Ignore'>{marker}<span>&nbsp; </span></span><![endif]>{text}<o:p></o:p></p>\r\n"
        )
    };
    let html = [item(1, "1.", "First"), item(2, "o", "Inner"), item(1, "2.", "Second")].concat();
    let html = format!(
        "<!--[if gte mso 9]><xml></xml><![endif]-->{html}<p><o:p>&nbsp;</o:p></p><p>End</p>"
    );
    assert_eq!(from_html(&html), "1. First\n   - Inner\n2. Second\n\nEnd");
}

#[test]
fn tables_keep_their_grid() {
    let html = "<table><col width=64><tr><td><b>A</b><td colspan=2>B</tr>\
        <tr><td rowspan=2>x|y<td><p>1</p><p>2</p><td>3<tr><td>4<td>5</table>";
    assert_eq!(
        from_html(html),
        "| A | B |  |\n| --- | --- | --- |\n| x\\|y | 1<br>2 | 3 |\n|  | 4 | 5 |"
    );
    assert_eq!(from_html("<table><tr><td>Only</td></tr></table>"), "Only");
}

#[test]
fn emphasis_that_marks_cannot_express_uses_tags() {
    assert_eq!(from_html("<b>注意：</b>内容"), "<strong>注意：</strong>内容");
}

#[test]
fn text_that_looks_like_markup_stays_text() {
    for text in
        ["# a", "1. a", "- a", "> a", "---", "*a* _b_ `c` [d](e) <f> $g$ ==h== &amp; ~i~ \\."]
    {
        let mut markup = String::new();
        html::escape_into(&mut markup, text);
        assert_eq!(
            render(&from_html(&markup), &Unresolved),
            format!("<p dir=\"auto\">{markup}</p>\n")
        );
    }
    assert_eq!(from_html("snake_case costs $5, a < b"), "snake_case costs $5, a < b");
}

#[test]
fn spreadsheet_cells_become_a_table() {
    let table = from_tsv("Item\tNote\r\n5\" disk\t\"two\n\"\"lines\"\"\"\r\n");
    assert_eq!(table.unwrap(), "| Item | Note |\n| --- | --- |\n| 5\" disk | two<br>\"lines\" |");
    for text in ["", "a\tb", "a\nb", "\tif x\n\tend", "a\tb\nc"] {
        assert_eq!(from_tsv(text), None, "{text:?}");
    }
}
