use knotwork_markdown::{
    Resolver, Unresolved, WikilinkTarget, mathml, render, render_with_headings,
};

/// Compares without line ends and the attributes that every block, link or image has.
#[track_caller]
fn check_with(resolver: &dyn Resolver, markdown: &str, expected: &str) {
    let routine = [
        "\n",
        " dir=\"auto\"",
        " dir=\"ltr\"",
        " rel=\"noopener noreferrer nofollow\"",
        " loading=\"lazy\" referrerpolicy=\"no-referrer\"",
    ];
    let html = routine.iter().fold(render(markdown, resolver), |html, part| html.replace(part, ""));
    assert_eq!(html.replace('"', "'"), expected);
}

#[track_caller]
fn check(markdown: &str, expected: &str) {
    check_with(&Unresolved, markdown, expected);
}

struct Preview;

impl Resolver for Preview {
    fn wikilink(&self, title: &str) -> Option<WikilinkTarget> {
        (title == "Old").then(|| WikilinkTarget { href: "/notes/1".into(), title: "New".into() })
    }

    fn embedded_image(&self, name: &str) -> Option<String> {
        (name == "map.png").then(|| "attachment:m".into())
    }

    fn upload_url(&self, id: &str) -> String {
        format!("/files/{id}")
    }

    fn maths(&self, tex: &str, display: bool) -> Option<String> {
        mathml(tex, display)
    }

    fn diagram(&self, source: &str) -> Option<String> {
        (source == "pie\n").then(|| "/pie.svg".into())
    }

    fn shows_front_matter(&self) -> bool {
        true
    }
}

#[test]
fn highlights() {
    check("==a **b**== c", "<p><mark>a <strong>b</strong></mark> c</p>");
    check("a == b == c, \\==d==", "<p>a == b == c, ==d==</p>");
    check("*==a* b==", "<p><em>==a</em> b==</p>");
}

#[test]
fn bare_links() {
    check(
        "(https://a.example/x_(y)_z?q=1).",
        "<p>(<a href='https://a.example/x_(y)_z?q=1'>https://a.example/x_(y)_z?q=1</a>).</p>",
    );
    check("www.a.example, ok", "<p><a href='http://www.a.example'>www.a.example</a>, ok</p>");
    check("to a.b+c@d.example.", "<p>to <a href='mailto:a.b+c@d.example'>a.b+c@d.example</a>.</p>");
    check(
        "见https://a.example。好",
        "<p>见<a href='https://a.example'>https://a.example</a>。好</p>",
    );
    check("[www.a.example](/b) a@b http://", "<p><a href='/b'>www.a.example</a> a@b http://</p>");
}

#[test]
fn alerts_and_callouts() {
    check(
        "> [!WARNING]\n> Hot",
        "<blockquote class='callout callout-warning'><p class='callout-title'><bdi>Warning</bdi></p><p>Hot</p></blockquote>",
    );
    check(
        "> [!bug] It *fails*\n> Often",
        "<blockquote class='callout callout-caution'><p class='callout-title'>It <em>fails</em></p><p>Often</p></blockquote>",
    );
    check(
        "> [!faq]-\n> - a",
        "<details class='callout callout-warning'><summary class='callout-title'><bdi>Faq</bdi></summary><ul><li>a</li></ul></details>",
    );
}

#[test]
fn the_contents_lead_to_their_own_headings() {
    let (_, headings) = render_with_headings("# A\n> # A\n\n# A 2\n# *A*", &Unresolved);
    let entries = Vec::from_iter(headings.iter().map(|entry| (&*entry.text, &*entry.anchor)));
    assert_eq!(entries, [("A", "h-a"), ("A 2", "h-a-2"), ("A", "h-a-3")]);
}

#[test]
fn headings_have_ids_that_links_reach() {
    check(
        "# A b!\n# A b\n[up](#a-b) [[#A b]]",
        "<h1 id='h-a-b'>A b!</h1><h1 id='h-a-b-1'>A b</h1><p><a href='#h-a-b'>up</a> <a class='wikilink' href='#h-a-b'>A b</a></p>",
    );
}

#[test]
fn footnotes_are_numbered_by_first_use() {
    check(
        "[^b]: Bee\n\n[^a]: Unused\n\nx[^B]",
        "<p>x<sup class='footnote-ref'><a href='#fn-1' id='fnref-1'>1</a></sup></p>\
         <section class='footnotes'><ol><li id='fn-1'><p>Bee <a href='#fnref-1' \
         class='footnote-back' aria-label='Back to the text'>↩\u{fe0e}</a></p></li>\
         <li><p>Unused</p></li></ol></section>",
    );
}

#[test]
fn wikilinks_show_the_current_title() {
    check_with(
        &Preview,
        "[[Old#Part]] [[Old|it]] [[Gone]]",
        "<p><a class='wikilink' href='/notes/1#h-part'>New › Part</a> <a class='wikilink' href='/notes/1'>it</a> <span class='wikilink unresolved' data-title='Gone'>Gone</span></p>",
    );
}

#[test]
fn images() {
    check_with(
        &Preview,
        "![[map.png|200]]",
        "<p><img src='/files/m' alt='map.png' width='200'></p>",
    );
    check_with(
        &Preview,
        "![a|64](/api/uploads/u)",
        "<p><img src='/files/u' alt='a' width='64'></p>",
    );
    check("![a](http://a.example/i)", "<p><a href='http://a.example/i'>a</a></p>");
}

#[test]
fn maths_diagrams_and_front_matter_depend_on_the_resolver() {
    let text = "---\na\n---\n$x$\n```mermaid\npie\n```";
    check(
        text,
        "<p><span class='math'><code>x</code></span></p><pre><code class='language-mermaid'>pie</code></pre>",
    );
    check_with(
        &Preview,
        text,
        "<pre class='front-matter'><code class='language-yaml'>a</code></pre><p><span class='math'><math><mi>x</mi></math></span></p><figure class='diagram'><img src='/pie.svg' alt='pie'></figure>",
    );
}

#[test]
fn maths_refuses_what_it_cannot_convert() {
    for tex in ["\\frac{1}", "\\nonsense", "\\def\\a{{\\a}}\\a", "\\newcommand\\a{{\\a}}\\a"] {
        assert_eq!(mathml(tex, true), None);
    }
    assert!(!mathml("\\text{<script>}", false).unwrap_or_default().contains("<script"));
}

#[test]
fn long_formulas_convert_and_deep_ones_do_not_overflow_the_stack() {
    let rows = "\\alpha_1 & \\frac{x^2}{\\sqrt{y}} \\\\ ".repeat(100);
    assert!(mathml(&format!("\\begin{{matrix}}{rows}\\end{{matrix}}"), true).is_some());
    let openers = [
        "{",
        "{%}\n",
        "{\\}",
        "\\sqrt",
        "\\sqrt[",
        "x^{",
        "\\frac{a}",
        "\\left(",
        "\\color{red}",
        "\\begin{matrix}&",
        "\\text{$",
        "\\substack{\\\\",
        "\\text{\\end}{",
        "\\sqrt{\\verb|}|",
    ];
    for opener in openers {
        for times in [40, 60, 119, 8000 / opener.len()] {
            let converted = mathml(&format!("{}x", opener.repeat(times)), true);
            assert!(times < 120 || converted.is_none(), "{opener}");
        }
    }
}

#[test]
fn offsets_mark_top_level_blocks_and_tasks() {
    struct Offsets;
    impl Resolver for Offsets {
        fn wants_offsets(&self) -> bool {
            true
        }
    }
    check_with(
        &Offsets,
        "é\n\n- [x] a",
        "<p data-offset='0'>é</p><ul data-offset='4'><li><input type='checkbox' class='task' aria-label='Done' data-offset='6' checked>a</li></ul>",
    );
}

#[test]
fn each_block_finds_its_own_direction() {
    assert_eq!(
        render("- سلام\n- b\n\n```\nc\n```", &Unresolved),
        "<ul dir=\"auto\"><li>سلام</li>\n<li dir=\"auto\">b</li>\n</ul>\n<pre dir=\"ltr\"><code>c\n</code></pre>\n"
    );
}

#[test]
fn colours_columns_and_sizes() {
    check(
        "a <span style='color:RED;background-color:rgb(0,0,255);top:0'>b</span>",
        "<p>a <span class='color-red' style='background-color:#0000ff'>b</span></p>",
    );
    check(
        "<ul><li data-text-color=blue>a<li>b</ul>",
        "<ul><li class='color-blue'>a</li><li>b</li></ul>",
    );
    check(
        "<div data-kb-columns>\n<div data-kb-column style='flex:2'>\n\n*a*\n\n</div>\n</div>\n\nb",
        "<div class='columns'><div class='column' style='flex:2'><p><em>a</em></p></div></div><p>b</p>",
    );
    check(
        "<figure><img src=/a width=40><figcaption>c</figcaption></figure>",
        "<figure><img src='/a' alt='' width='40'><figcaption>c</figcaption></figure>",
    );
    check(
        "<table><tr><td colspan=2 colwidth=50,60>a</table>",
        "<div class='table-scroll'><table><tr><td colspan='2' style='width:110px;min-width:110px'>a</td></tr></table></div>",
    );
    check(
        "<details open><summary>s</summary>\n\n*a*\n\n</details>",
        "<details open><summary>s</summary><p><em>a</em></p></details>",
    );
}

#[test]
fn other_html_is_inert_and_comments_are_unseen() {
    check("a <blink>b<!-- c -->", "<p>a <code class='inert-html'>&lt;blink&gt;</code>b</p>");
    check("</div>", "<code class='inert-html'>&lt;/div&gt;</code>");
    check("*<kbd onclick=x>a*", "<p><em><kbd>a</kbd></em></p>");
    check("[a](JavaScript:x) <a href='java&#9;script:x'>b</a>", "<p><a>a</a> <a>b</a></p>");
}

#[test]
fn wide_tables_with_short_rows_do_not_multiply_the_output() {
    let table = ["|a".repeat(500), "|-".repeat(500), "b\n".repeat(500)].join("\n") + "\n";
    let text = table.repeat(10);
    assert!(render(&text, &Unresolved).len() < 10 * text.len());
}
