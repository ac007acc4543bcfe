//! Colours for code, a line at a time. One small lexer serves every language from a table.

mod languages;
mod lexer;

use std::ops::Range;

use crate::html::escape_into;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Keyword,
    String,
    Number,
    Comment,
    Function,
    Type,
    /// A key, an attribute or a variable with a sigil.
    Property,
    Inserted,
    Deleted,
}

impl Kind {
    pub fn class(self) -> &'static str {
        match self {
            Self::Keyword => "hl-keyword",
            Self::String => "hl-string",
            Self::Number => "hl-number",
            Self::Comment => "hl-comment",
            Self::Function => "hl-function",
            Self::Type => "hl-type",
            Self::Property => "hl-property",
            Self::Inserted => "hl-inserted",
            Self::Deleted => "hl-deleted",
        }
    }
}

/// What one line leaves open for the next. A block's first line starts from the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum State {
    #[default]
    Code,
    Comment,
    /// In a string, with its place among the language's quotes.
    String(u8),
    /// Between a markup tag's name and its `>`.
    Tag,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Language {
    /// The names a fence may use, separated by spaces, as `keywords` are.
    names: &'static str,
    keywords: &'static str,
    line_comments: &'static [&'static str],
    block_comment: Option<(&'static str, &'static str)>,
    /// Longest first. Strings may span lines in triple quotes and backticks.
    quotes: &'static [&'static str],
    family: Family,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Family {
    /// Capitalised names are types.
    Program,
    /// `$name` is a variable.
    Script,
    /// Keywords match in any case.
    Query,
    /// A name or string before `:` or `=` is a key.
    Data,
    Markup,
    Diff,
}

impl Language {
    /// The language that a fence's info string names.
    pub fn named(info: &str) -> Option<&'static Self> {
        let name = crate::parse::fence_language(info);
        let is_named = |language: &&Self| {
            language.names.split(' ').any(|known| known.eq_ignore_ascii_case(name))
        };
        languages::ALL.iter().find(is_named)
    }

    /// The coloured ranges of one line, ascending. `state` moves on to the next line's.
    pub fn line(&self, line: &str, state: &mut State) -> Vec<(Kind, Range<usize>)> {
        let mut spans = Vec::new();
        let mut at = 0;
        while at < line.len() {
            let (kind, len) = self.next_token(line, at, state);
            spans.extend(kind.map(|kind| (kind, at..at + len)));
            at += len;
        }
        spans
    }

    pub(crate) fn write_html(&self, out: &mut String, code: &str) {
        let mut state = State::default();
        for line in code.split_inclusive('\n') {
            let mut plain_from = 0;
            for (kind, range) in self.line(line.trim_end_matches('\n'), &mut state) {
                escape_into(out, &line[plain_from..range.start]);
                plain_from = range.end;
                out.extend(["<span class=\"", kind.class(), "\">"]);
                escape_into(out, &line[range]);
                out.push_str("</span>");
            }
            escape_into(out, &line[plain_from..]);
        }
    }
}
