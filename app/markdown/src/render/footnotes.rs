//! Footnotes: numbered in the order they are met, and listed after the text.

use std::collections::BTreeMap;
use std::mem;

#[derive(Default)]
pub(super) struct Footnotes {
    /// Each label's place in `notes`.
    by_label: BTreeMap<String, usize>,
    notes: Vec<Footnote>,
    /// The places in `notes` of those referred to, in the order of their first reference.
    referred: Vec<usize>,
    /// The definitions being written, each with the output that it interrupted.
    interrupted: Vec<(usize, String)>,
}

#[derive(Default)]
struct Footnote {
    number: Option<usize>,
    html: String,
}

impl Footnotes {
    pub(super) fn write_reference(&mut self, out: &mut String, label: &str) {
        let index = self.index_of(label);
        let mut id = String::new();
        let number = *self.notes[index].number.get_or_insert_with(|| {
            self.referred.push(index);
            id = format!(" id=\"fnref-{}\"", self.referred.len());
            self.referred.len()
        });
        out.push_str(&format!(
            "<sup class=\"footnote-ref\"><a href=\"#fn-{number}\"{id}>{number}</a></sup>"
        ));
    }

    /// Sets `out` aside, so that what is written next becomes the footnote.
    pub(super) fn start_definition(&mut self, out: &mut String, label: &str) {
        let index = self.index_of(label);
        self.interrupted.push((index, mem::take(out)));
    }

    pub(super) fn end_definition(&mut self, out: &mut String) {
        if let Some((index, resumed)) = self.interrupted.pop() {
            self.notes[index].html += &mem::replace(out, resumed);
        }
    }

    /// Footnotes that nothing refers to come last, so that no text goes missing.
    pub(super) fn write_list(&self, out: &mut String) {
        if self.notes.is_empty() {
            return;
        }
        out.push_str("<section class=\"footnotes\"><ol>");
        for (number, &index) in (1..).zip(&self.referred) {
            let html = &self.notes[index].html;
            let (text, closing) =
                html.strip_suffix("</p>\n").map_or((&**html, ""), |text| (text, "</p>"));
            out.push_str(&format!(
                "<li id=\"fn-{number}\" dir=\"auto\">{text} <a href=\"#fnref-{number}\" \
                 class=\"footnote-back\" aria-label=\"Back to the text\">↩\u{fe0e}</a>{closing}</li>\n"
            ));
        }
        for note in self.notes.iter().filter(|note| note.number.is_none()) {
            out.extend(["<li dir=\"auto\">", &note.html, "</li>\n"]);
        }
        out.push_str("</ol></section>\n");
    }

    fn index_of(&mut self, label: &str) -> usize {
        *self.by_label.entry(label.to_lowercase()).or_insert_with(|| {
            self.notes.push(Footnote::default());
            self.notes.len() - 1
        })
    }
}
