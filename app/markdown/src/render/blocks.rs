//! Headings, lists, quotes, callouts, code and tables.

use std::ops::Range;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, HeadingLevel, Tag, TagEnd};

use super::{Heading, Renderer, Table};
use crate::callout::{Callout, callout_head};
use crate::highlight::Language;
use crate::html::escape_into;
use crate::inline::Token;
use crate::parse::fence_language;

/// The `id` of the first heading with this text. The prefix keeps it apart from the page's ids.
pub fn heading_anchor(heading: &str) -> String {
    let words = heading.trim().to_lowercase().replace(char::is_whitespace, "-");
    "h-".chars()
        .chain(words.chars().filter(|&c| c.is_alphanumeric() || matches!(c, '-' | '_')))
        .collect()
}

impl<'a> Renderer<'a> {
    pub(super) fn start_block(&mut self, tag: Tag<'a>, range: Range<usize>) {
        self.close_raw_text_blocks();
        match tag {
            Tag::Heading { level, .. } => self.heading(level),
            Tag::BlockQuote(alert) => self.quote(alert.is_some(), range),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => self.code_block(fence_language(&info)),
            Tag::CodeBlock(CodeBlockKind::Indented) => self.code_block(""),
            Tag::List(None) => self.block("ul", "</ul>\n"),
            Tag::List(Some(start)) => {
                self.start_directed_tag("ol");
                if start != 1 {
                    self.attribute("start", &start.to_string());
                }
                self.open(">", "</ol>\n");
            }
            Tag::Item => self.block("li", "</li>\n"),
            Tag::FootnoteDefinition(label) => {
                self.footnotes.start_definition(&mut self.out, &label);
                self.sets_direction = true;
                self.open("", "");
            }
            Tag::Table(alignments) => {
                self.table = Table { alignments, column: 0, in_head: true };
                self.start_directed_tag("div");
                self.open(" class=\"table-scroll\"><table>", "</tbody></table></div>\n");
            }
            Tag::TableHead => self.open("<thead><tr>", "</tr></thead>\n<tbody>"),
            Tag::TableRow => {
                (self.table.column, self.table.in_head) = (0, false);
                self.open("<tr>", "</tr>\n");
            }
            Tag::TableCell => self.cell(),
            _ => self.block("p", "</p>\n"),
        }
    }

    pub(super) fn end(&mut self, tag: TagEnd) {
        self.close();
        self.sets_direction = false;
        if tag == TagEnd::FootnoteDefinition {
            self.footnotes.end_definition(&mut self.out);
        }
    }

    pub(super) fn task_box(&mut self, done: bool) {
        self.out.push_str("<input type=\"checkbox\" class=\"task\" aria-label=\"Done\"");
        if self.resolver.wants_offsets() {
            self.attribute("data-offset", &self.offset.to_string());
        } else {
            self.out.push_str(" disabled");
        }
        self.out.push_str(if done { " checked>" } else { ">" });
    }

    pub(super) fn code_listing(&mut self, class: &str, language: &str, code: &str) {
        self.start_tag("pre");
        self.attribute("class", class);
        self.out.push_str(" dir=\"ltr\"><code");
        if !language.is_empty() {
            self.attribute("class", &format!("language-{language}"));
        }
        self.out.push('>');
        match Language::named(language) {
            Some(language) => language.write_html(&mut self.out, code),
            None => escape_into(&mut self.out, code),
        }
        self.out.push_str("</code></pre>\n");
    }

    fn block(&mut self, name: &str, closing: &'static str) {
        self.start_directed_tag(name);
        self.open(">", closing);
    }

    fn heading(&mut self, level: HeadingLevel) {
        const CLOSING: [&str; 6] =
            ["</h1>\n", "</h2>\n", "</h3>\n", "</h4>\n", "</h5>\n", "</h6>\n"];
        let is_outermost = self.open.len() == self.raw_depth;
        self.start_directed_tag(&level.to_string());
        let id_at = self.out.len();
        self.open(">", CLOSING[level as usize - 1]);
        self.heading_text = Some(String::new());
        self.rest_of_line(false);
        let text = self.heading_text.take().unwrap_or_default().trim().to_owned();
        let anchor = self.unused_anchor(heading_anchor(&text));
        self.out.insert_str(id_at, &format!(" id=\"{anchor}\""));
        if is_outermost {
            self.headings.push(Heading { level: level as u8, text, anchor });
        }
    }

    /// A numbered anchor can clash too, with a heading that ends in that number.
    fn unused_anchor(&mut self, wanted: String) -> String {
        let mut anchor = wanted.clone();
        while self.anchors.contains_key(&anchor) {
            let repeats = self.anchors.entry(wanted.clone()).or_default();
            *repeats += 1;
            anchor = format!("{wanted}-{repeats}");
        }
        self.anchors.insert(anchor.clone(), 0);
        anchor
    }

    /// Writes inline tokens until their block ends, or with `to_break`, their line.
    fn rest_of_line(&mut self, to_break: bool) {
        let mut depth = 0_usize;
        while let Some((token, _)) = self.tokens.peek() {
            let is_break = matches!(token, Token::Event(Event::SoftBreak | Event::HardBreak));
            let is_end = matches!(token, Token::Event(Event::End(_)));
            if depth == 0 && (is_end || is_break && to_break) {
                return;
            }
            // Counted by what opened, since images and wikilinks consume their own ends.
            let before = self.open.len() - self.raw_depth;
            if let Some((token, range)) = self.next_token() {
                self.token(token, range);
            }
            depth = depth + (self.open.len() - self.raw_depth) - before;
        }
    }

    fn quote(&mut self, is_alert: bool, range: Range<usize>) {
        let content = self.text[range.clone()].trim_start();
        let content = content.trim_prefix('>').trim_start_matches([' ', '\t']);
        let in_paragraph =
            matches!(self.tokens.peek(), Some((Token::Event(Event::Start(Tag::Paragraph)), _)));
        let Some(callout) = callout_head(content).filter(|_| is_alert || in_paragraph) else {
            return self.block("blockquote", "</blockquote>\n");
        };
        let (name, closing, title, title_closing) = match callout.starts_open {
            Some(_) => ("details", "</details>\n", "<summary", "</summary>\n"),
            None => ("blockquote", "</blockquote>\n", "<p", "</p>\n"),
        };
        self.start_directed_tag(name);
        self.attribute("class", &format!("callout callout-{}", callout.tone.name()));
        self.open(if callout.starts_open == Some(true) { " open>" } else { ">" }, closing);
        self.open(&format!("{title} class=\"callout-title\">"), title_closing);
        // The parser has already taken the marker line out of a GitHub alert.
        let title_start = (!is_alert).then(|| range.end - content.len() + callout.marker_len);
        self.callout_title(&callout, title_start);
    }

    fn callout_title(&mut self, callout: &Callout, title_start: Option<usize>) {
        let empty = self.out.len();
        if let Some(start) = title_start {
            self.tokens.next();
            self.skip_to(start);
            self.rest_of_line(true);
        }
        let untitled = self.out.len() == empty;
        if untitled {
            self.out.extend(["<bdi>", &callout.default_title(), "</bdi>"]);
        }
        self.close();
        self.sets_direction = untitled;
        // The title's paragraph either ends here, or goes on as the first of the body.
        if title_start.is_some()
            && !matches!(self.tokens.next(), Some((Token::Event(Event::End(_)), _)))
        {
            self.block("p", "</p>\n");
        }
    }

    /// Drops the inline tokens that lie before `start`, and that part of a text running past it.
    fn skip_to(&mut self, start: usize) {
        while let Some((token, range)) = self.tokens.next_if(|(token, range)| {
            range.start < start
                && matches!(token, Token::Event(Event::Text(_) | Event::Start(Tag::Link { .. })))
        }) {
            if matches!(token, Token::Event(Event::Start(_))) {
                self.take_text();
            } else if range.end > start {
                self.write_text(&self.text[start..range.end]);
            }
        }
    }

    fn code_block(&mut self, language: &str) {
        let offset = self.offset;
        let code = self.take_text();
        self.offset = offset;
        if language == "mermaid"
            && let Some(picture) = self.resolver.diagram(&code)
        {
            self.start_tag("figure");
            self.out.push_str(" class=\"diagram\"><img");
            self.attribute("src", &picture);
            self.attribute("alt", code.trim());
            self.out.push_str("></figure>\n");
        } else if language == "math" {
            self.start_tag("p");
            self.out.push('>');
            self.maths(&code, true);
            self.out.push_str("</p>\n");
        } else {
            self.code_listing("", language, &code);
        }
    }

    fn cell(&mut self) {
        let (name, closing) = if self.table.in_head { ("th", "</th>") } else { ("td", "</td>") };
        self.start_tag(name);
        let style = match self.table.alignments.get(self.table.column) {
            Some(Alignment::Left) => "text-align: left",
            Some(Alignment::Center) => "text-align: center",
            Some(Alignment::Right) => "text-align: right",
            Some(Alignment::None) | None => "",
        };
        self.attribute("style", style);
        self.table.column += 1;
        self.open(">", closing);
    }
}
