//! The note's link and footnote definitions, which a part of it needs in order to parse alone.

use std::collections::BTreeMap;

use crate::syntax::Line;

#[derive(Default)]
pub(crate) struct Definitions(BTreeMap<String, String>);

impl Definitions {
    pub fn of(lines: &[Line]) -> Self {
        let mut by_label = BTreeMap::<_, String>::new();
        for definition in lines.iter().filter_map(|line| line.definition.as_ref()) {
            if let Some(label) = labels(definition).next() {
                by_label.entry(label).or_default().extend([definition, "\n\n"]);
            }
        }
        Self(by_label)
    }

    /// The definitions that `markdown` may refer to, each followed by a blank line.
    pub fn used_by(&self, markdown: &str) -> String {
        if self.0.is_empty() {
            return String::new();
        }
        labels(markdown).filter_map(|label| self.0.get(&label)).map(String::as_str).collect()
    }
}

/// Each bracketed text, reduced to what two spellings of one label have in common.
fn labels(markdown: &str) -> impl Iterator<Item = String> {
    markdown.split('[').skip(1).filter_map(|rest| {
        let label = rest.split_once(']')?.0.chars().filter(|&c| !c.is_whitespace() && c != '>');
        Some(label.flat_map(char::to_lowercase).collect())
    })
}
