//! Inserting whole constructs: from the `/` menu, the clipboard, or a resized image.

use std::ops::Range;

use knotwork_markdown::Source;
use knotwork_markdown::html::{WIDTHS, escape_into};
use pulldown_cmark::{Event, Tag, TagEnd};

use super::inline::{is_url, wrap};
use super::prefix::Prefix;
use crate::syntax::LineKind;
use crate::{Change, Document, Edit, Selection};

const COLUMN: &str = "<div data-kb-column style=\"flex:1\">\n\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    Code,
    Table,
    Rule,
    Math,
    Diagram,
    /// An alert of the given kind, such as `NOTE`.
    Alert(&'static str),
    Details,
    Columns(usize),
    Footnote,
    Wikilink,
    FrontMatter,
}

pub fn construct(document: &Document, selection: Selection, construct: Construct) -> Edit {
    let selected = document.text().slice(selection.range());
    let (opening, closing) = match construct {
        Construct::Footnote => return footnote(document, selection.end()),
        Construct::FrontMatter => return front_matter(document),
        Construct::Wikilink => return wrap(selection, "[[", "]]"),
        Construct::Code => ("```\n".into(), "\n```".into()),
        Construct::Table => {
            ("| ".into(), format!(" |  |  |\n| --- | --- | --- |{}", "\n|  |  |  |".repeat(2)))
        }
        Construct::Rule => ("---\n\n".into(), String::new()),
        Construct::Math => ("$$\n".into(), "\n$$".into()),
        Construct::Diagram => ("```mermaid\nflowchart LR\n    A --> B".into(), "\n```".into()),
        Construct::Alert(kind) => (format!("> [!{kind}]\n> "), String::new()),
        Construct::Details => {
            ("<details>\n<summary>".into(), "</summary>\n\n\n\n</details>".into())
        }
        Construct::Columns(count) => (
            format!("<div data-kb-columns style=\"display:flex;gap:16px\">\n{COLUMN}"),
            format!(
                "{}\n\n</div>\n</div>",
                format!("\n\n</div>\n{COLUMN}").repeat(count.saturating_sub(1))
            ),
        ),
    };
    block(document, selection.range(), &(opening + &selected), &closing)
}

pub fn paste(document: &Document, selection: Selection, text: &str) -> Edit {
    let selected = document.text().slice(selection.range());
    let is_label = !selected.trim().is_empty() && !selected.contains('\n') && !is_url(&selected);
    let line = document.text().line_at(selection.start());
    let in_address = line.text[..selection.start() - line.start].ends_with("](");
    if is_url(text.trim()) && is_label && !in_address && !document.is_literal(selection.start()) {
        let address = text.trim().replace('(', "%28").replace(')', "%29");
        let mut edit = wrap(selection, "[", &format!("]({address})"));
        edit.selection = Selection::caret(edit.change.length_after(selection.end()));
        return edit;
    }
    Edit::replace(selection.range(), text)
}

pub fn paste_markdown(document: &Document, selection: Selection, markdown: &str) -> Edit {
    let markdown = markdown.trim_matches('\n');
    if markdown.contains('\n') {
        block(document, selection.range(), markdown, "")
    } else {
        paste(document, selection, markdown)
    }
}

pub fn attach(document: &Document, selection: Selection, links: &str) -> Edit {
    if matches!(document.kind_at(selection.start()), LineKind::Table(_)) {
        Edit::replace(selection.range(), &links.replace("\n\n", " "))
    } else if links.starts_with('!') {
        block(document, selection.range(), &format!("{links}\n"), "")
    } else {
        paste_markdown(document, selection, links)
    }
}

/// Only a `<figure>` can carry a width, so a Markdown image becomes one.
pub fn resize_image(document: &Document, source: &Range<usize>, width: u32) -> Option<Change> {
    let width = width.clamp(*WIDTHS.start(), *WIDTHS.end());
    let old = document.text().slice(source.clone());
    if let Some(tag) = old.find("<img") {
        let Some((before, value)) = old.split_once(" width=\"") else {
            let offset = source.start + tag + "<img".len();
            return Some(Change::replace(offset..offset, format!(" width=\"{width}\"")));
        };
        let start = source.start + before.len() + " width=\"".len();
        return Some(Change::replace(start..start + value.find('"')?, width.to_string()));
    }
    let standalone = document.standalone(&old);
    let (mut address, mut alt) = (None, String::new());
    for (event, _) in Source::fragment(&standalone).events() {
        match event {
            Event::Start(Tag::Image { dest_url, .. }) => address = Some(dest_url.to_string()),
            Event::Text(text) if address.is_some() => alt.push_str(&text),
            Event::End(TagEnd::Image) => break,
            _ => {}
        }
    }
    let escape = |text: &str| {
        let mut escaped = String::new();
        escape_into(&mut escaped, text);
        escaped
    };
    let figure = format!(
        "<figure><img alt=\"{}\" src=\"{}\" width=\"{width}\"></figure>",
        escape(&alt),
        escape(&address?)
    );
    Some(block(document, source.clone(), &figure, "").change)
}

/// Puts a block in place of `range`, with blank lines around it and inside the same quote or item.
fn block(document: &Document, range: Range<usize>, before_caret: &str, after_caret: &str) -> Edit {
    let text = document.text();
    let (first, last) = (text.line_at(range.start), text.line_at(range.end));
    let lead = &first.text[..range.start - first.start];
    let prefix = Prefix::of(lead);
    let has_text = |index: usize| {
        index < text.line_count() && !text.line(index).text.trim_matches([' ', '>']).is_empty()
    };
    let above = match first.index.checked_sub(1) {
        _ if !lead[prefix.content_start()..].trim().is_empty() => "\n\n",
        Some(index) if has_text(index) && !prefix.is_item() => "\n",
        _ => "",
    };
    let below = match last.text[range.end - last.start..].trim() {
        "" if has_text(last.index + 1) => "\n",
        "" => "",
        _ => "\n\n",
    };
    let line_break = format!("\n{}", prefix.continuation());
    let nest = |parts: [&str; 2]| parts.concat().replace('\n', &line_break);
    Edit::around_caret(range, &nest([above, before_caret]), &nest([after_caret, below]))
}

fn footnote(document: &Document, offset: usize) -> Edit {
    let text = document.text().to_string();
    let is_free = |label: &String| !text.contains(label);
    let label = (1..).map(|number| format!("[^{number}]")).find(is_free).unwrap_or_default();
    let gap = if text.ends_with('\n') && offset < text.len() { "\n" } else { "\n\n" };
    // The menu opens only after a space, but the mark belongs to the word before it.
    let before = &text[document.text().line_start(document.text().line_index(offset))..offset];
    let follows_word = before.strip_suffix(' ').is_some_and(|words| {
        words.contains(char::is_alphabetic) && !words.ends_with([' ', ']', '|'])
    });
    let mut change = Change::replace(offset - usize::from(follows_word)..offset, &label);
    change.insert(text.len(), format!("{gap}{label}: "));
    Edit { selection: Selection::caret(change.length_after(text.len())), change }
}

fn front_matter(document: &Document) -> Edit {
    if document.line(0).kind == LineKind::FrontMatter {
        return Edit::select(Selection::caret(document.text().line_end(1)));
    }
    Edit::around_caret(0..0, "---\ntags: ", "\n---\n\n")
}

#[cfg(test)]
mod tests {
    use super::Construct::*;
    use crate::Command::{Attach, Insert, Paste, PasteMarkdown, ResizeImage};
    use crate::marked::check;

    #[test]
    fn each_construct_leaves_the_caret_where_writing_starts() {
        check(Insert(Code), "«a»", "```\na‸\n```");
        check(Insert(Table), "‸", "| ‸ |  |  |\n| --- | --- | --- |\n|  |  |  |\n|  |  |  |");
        check(Insert(Math), "‸", "$$\n‸\n$$");
        check(Insert(Diagram), "‸", "```mermaid\nflowchart LR\n    A --> B‸\n```");
        check(Insert(Alert("TIP")), "‸", "> [!TIP]\n> ‸");
        check(Insert(Details), "‸", "<details>\n<summary>‸</summary>\n\n\n\n</details>");
        check(Insert(Wikilink), "a ‸", "a [[‸]]");
        let column = super::COLUMN;
        let columns = format!(
            "<div data-kb-columns style=\"display:flex;gap:16px\">\n{column}‸\n\n</div>\n{column}\n\n</div>\n</div>"
        );
        check(Insert(Columns(2)), "‸", &columns);
    }

    #[test]
    fn a_block_gets_blank_lines_and_stays_in_its_container() {
        check(Insert(Rule), "a\n‸", "a\n\n---\n\n‸");
        check(Insert(Code), "a‸b", "a\n\n```\n‸\n```\n\nb");
        check(Insert(Code), "- ‸", "- ```\n  ‸\n  ```");
    }

    #[test]
    fn footnotes_and_front_matter_go_to_the_ends() {
        check(Insert(Footnote), "a[^1] b‸ c", "a[^1] b[^2] c\n\n[^2]: ‸");
        check(Insert(Footnote), "- so. ‸", "- so.[^1]\n\n[^1]: ‸");
        check(Insert(Footnote), "- [x] ‸", "- [x] [^1]\n\n[^1]: ‸");
        check(Insert(FrontMatter), "a‸", "---\ntags: ‸\n---\n\na");
        check(Insert(FrontMatter), "---\na: b\n---\n‸", "---\na: b‸\n---\n");
    }

    #[test]
    fn a_url_over_words_links_them() {
        let url = || Paste("https://example.com/a_(b)".into());
        check(url(), "«a» b", "[a](https://example.com/a_%28b%29)‸ b");
        check(url(), "[a](«b»)", "[a](https://example.com/a_(b)‸)");
        check(url(), "`«a»`", "`https://example.com/a_(b)‸`");
        check(Paste("b\nc".into()), "«a»", "b\nc‸");
    }

    #[test]
    fn pasted_blocks_stand_apart_and_pasted_words_do_not() {
        check(PasteMarkdown("|a|\n|-|\n".into()), "b‸\nc", "b\n\n|a|\n|-|‸\n\nc");
        check(PasteMarkdown("**a**\n".into()), "b ‸", "b **a**‸");
    }

    #[test]
    fn an_attached_image_stands_alone_except_in_a_table() {
        check(Attach("![a](/b)".into()), "c‸", "c\n\n![a](/b)\n‸");
        check(Attach("![a](/b)".into()), "|‸|\n|-|", "|![a](/b)‸|\n|-|");
        check(Attach("[a](/b)".into()), "c ‸", "c [a](/b)‸");
    }

    #[test]
    fn resizing_writes_a_figure() {
        let figure = |width| {
            format!("<figure><img alt=\"&quot;a\" src=\"/b\" width=\"{width}\"></figure>\n\nc‸")
        };
        check(ResizeImage { source: 0..9, width: 200 }, "![\"a](/b)\n\nc‸", &figure(200));
        check(ResizeImage { source: 0..57, width: 1 }, &figure(200), &figure(32));
    }
}
