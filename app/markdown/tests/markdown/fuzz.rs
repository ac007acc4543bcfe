//! Random soups of syntax. `FUZZ_RUNS=1000000` makes the run a long one.

use fastrand::Rng;
use knotwork_markdown::html::{self, Node};
use knotwork_markdown::*;

const MARKDOWN: &str = "\n¦\n¦\n¦\n\n¦ ¦ ¦  ¦    ¦\t¦\r¦\0¦\x0b¦\x0c¦\u{a0}¦a¦é¦😀¦# ¦> ¦>¦- ¦+\t¦1. ¦[ ] ¦[x]¦*¦**¦_¦~~¦\
    ==¦=¦`¦```¦```js\n¦```html\n¦~~~yaml\n¦```math\n¦$¦$$¦[¦]¦[[¦]]¦![¦![[¦](¦)¦(¦|¦\\|¦|-|\n¦:-¦[^a]¦[^a]: ¦[a]: ¦[a]:b\n¦[a]¦\
    ---¦\\¦&¦&amp;¦&#0;¦&#x6a;¦\"¦'¦#¦:¦[!note]¦> [!tip]¦[!x]- ¦www.a.b¦https://a.b/¦a@b.c¦javascript:¦data:¦attachment:a¦/*";
const HTML: &str = "<¦>¦</¦/>¦<!--¦-->¦<?¦<![CDATA[¦<script>¦<a href=¦<a href=\"javascript:a\">¦</a>¦<img src=¦ onerror=a¦\
    <span style=\"color:red\">¦<span style=¦</span>¦<b>¦</b>¦<div>¦</div>¦\n<div data-kb-columns>\n¦<div data-kb-column>\n\n¦\
    <details>¦<summary>¦</details>¦<table>¦<tr>¦<td>¦</table>¦<ul>¦<li>¦<p>¦<h1>¦<pre>¦<br>¦<svg>¦<p style='mso-list:l0 level2'>";
const TEX: &str = "x¦1¦é¦ ¦{¦}¦{¦}¦^¦_¦&¦\\\\¦<¦\"¦'¦#1¦\\frac¦\\sqrt¦[¦]¦\\text{¦\\left(¦\\right)¦\\color{red}¦\\color{¦\\hspace{¦\
    1em¦\\begin{align}¦\\end{align}¦\\begin{matrix}¦\\end{matrix}¦\\tag{¦\\label{¦\\eqref{¦\\operatorname{¦\\not¦\\mathbf¦\\sum¦\\limits";

const ELEMENTS: &str = "a b bdi blockquote br caption code del details div em figcaption figure h1 h2 \
    h3 h4 h5 h6 hr i img input ins kbd li mark ol p pre s section span strong sub summary sup table \
    tbody td tfoot th thead tr u ul";
const ATTRIBUTES: &str = "alt aria-label checked class colspan data-title dir disabled href id \
    loading open referrerpolicy rel rowspan src start style title type width";

fn for_each_soup(vocabularies: &[&str], check: fn(&str)) {
    let pieces: Vec<_> = vocabularies.iter().flat_map(|pieces| pieces.split('¦')).collect();
    let runs = std::env::var("FUZZ_RUNS").map_or(3000, |runs| runs.parse().expect("a number"));
    for seed in 0..runs {
        let mut rng = Rng::with_seed(seed);
        // Drawing on a few pieces at a time makes them meet in more ways.
        let chosen: Vec<_> = (0..rng.usize(3..20)).filter_map(|_| rng.choice(&pieces)).collect();
        let text: String =
            (0..rng.usize(..40)).filter_map(|_| rng.choice(&chosen)).map(|piece| **piece).collect();
        assert!(std::panic::catch_unwind(|| check(&text)).is_ok(), "seed {seed}: {text:?}");
    }
}

fn assert_safe_and_balanced(markup: &str) {
    let is_among = |names: &str, name: &str| names.split(' ').any(|known| known == name);
    let mut open = Vec::new();
    for (node, _) in html::nodes(markup) {
        match node {
            Node::Open(element) => {
                assert!(is_among(ELEMENTS, &element.name), "{markup}");
                assert!(
                    element.attributes.iter().all(|(name, _)| is_among(ATTRIBUTES, name)),
                    "{markup}"
                );
                for url in element.get("href").into_iter().chain(element.get("src")) {
                    let squeezed = url.replace(|c| c <= ' ', "").to_lowercase();
                    assert!(!squeezed.starts_with("javascript:") && !squeezed.starts_with("data:"));
                }
                assert!(!element.get("style").is_some_and(|style| style.contains('(')), "{markup}");
                open.extend(Some(element.name).filter(|name| !html::is_void(name)));
            }
            Node::Close(name) => assert_eq!(open.pop(), Some(name), "{markup}"),
            Node::Text(text) => assert!(!text.contains(['<', '>']), "{markup}"),
            Node::Comment | Node::Declaration => panic!("{markup}"),
        }
    }
    assert!(open.is_empty(), "{markup}");
}

#[test]
fn rendering_yields_only_allowed_and_closed_markup() {
    for_each_soup(&[MARKDOWN, HTML], |text| assert_safe_and_balanced(&render(text, &Unresolved)));
}

#[test]
fn any_text_can_be_read() {
    for_each_soup(&[MARKDOWN, MARKDOWN, HTML], |text| {
        let sections = outline(text);
        assert!(sections.windows(2).all(|pair| pair[0].range.start <= pair[1].range.start));
        assert!(sections.iter().all(|section| text.get(section.range.clone()).is_some()));
        assert!(wikilinks(text).iter().all(|link| text[link.range.clone()].ends_with("]]")));
        assert!(public_text(text).len() <= text.len());
        assert!(summary(text, 9).chars().count() <= 9);
        assert!(upload_ids(text).iter().all(|id| !id.is_empty()));
        assert_eq!(check_addition(text) == Err(Refusal::EmptyContent), text.trim().is_empty());
    });
}

#[test]
fn any_clipboard_converts_to_storable_text() {
    for_each_soup(&[MARKDOWN, HTML, HTML], |text| {
        for markdown in [from_html(text)].into_iter().chain(from_tsv(text)) {
            assert!(!markdown.contains(['\0', '\r']));
        }
    });
}

#[test]
fn formulas_yield_only_mathml() {
    for_each_soup(&[TEX], |tex| {
        for (node, _) in html::nodes(&mathml(tex, true).unwrap_or_default()) {
            if let Node::Open(element) = node {
                assert!(
                    (element.name.starts_with('m') || ["b", "code", "i"].contains(&&*element.name))
                        && element.get("href").is_none()
                );
            }
        }
    });
}

#[test]
fn no_repeated_formula_overflows_the_stack() {
    for_each_soup(&[TEX], |tex| {
        if (1..30).contains(&tex.len()) {
            let repeated = format!("\\begin{{matrix}}{}", tex.repeat(8000 / tex.len()));
            assert_eq!(mathml(&repeated, true).filter(|mathml| !mathml.starts_with("<math")), None);
        }
    });
}
