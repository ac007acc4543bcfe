//! GitHub's alerts and Obsidian's callouts: quotes that open with `[!kind]`.

use pulldown_cmark::BlockQuoteKind;

/// The five looks that all callout kinds share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tone {
    Note,
    Tip,
    Important,
    Warning,
    Caution,
}

impl Tone {
    /// The name in the `callout-*` class.
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Tip => "tip",
            Self::Important => "important",
            Self::Warning => "warning",
            Self::Caution => "caution",
        }
    }

    fn of(kind: &str) -> Self {
        match kind.to_ascii_lowercase().as_str() {
            "tip" | "hint" | "success" | "check" | "done" => Self::Tip,
            "important" | "example" => Self::Important,
            "warning" | "attention" | "question" | "help" | "faq" => Self::Warning,
            "caution" | "danger" | "error" | "failure" | "fail" | "missing" | "bug" => {
                Self::Caution
            }
            _ => Self::Note,
        }
    }
}

impl From<BlockQuoteKind> for Tone {
    fn from(kind: BlockQuoteKind) -> Self {
        match kind {
            BlockQuoteKind::Note => Self::Note,
            BlockQuoteKind::Tip => Self::Tip,
            BlockQuoteKind::Important => Self::Important,
            BlockQuoteKind::Warning => Self::Warning,
            BlockQuoteKind::Caution => Self::Caution,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Callout<'a> {
    /// The word after `[!`, as typed.
    pub kind: &'a str,
    pub tone: Tone,
    /// For a callout that folds, whether it starts open (`+`) or closed (`-`).
    pub starts_open: Option<bool>,
    /// The length of `[!kind]`, its fold sign and the spaces after. The title follows.
    pub marker_len: usize,
}

impl Callout<'_> {
    /// The title of a callout that was given none: its kind, capitalised.
    pub fn default_title(&self) -> String {
        let (initial, rest) = self.kind.split_at(1);
        initial.to_ascii_uppercase() + &rest.to_ascii_lowercase()
    }
}

/// Reads the callout marker that `text`, a quote's content after its `> `, starts with.
pub fn callout_head(text: &str) -> Option<Callout<'_>> {
    let rest = text.strip_prefix("[!")?;
    let (kind, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '-')?);
    let rest = rest.strip_prefix(']').filter(|_| !kind.is_empty())?;
    let starts_open = rest.starts_with(['+', '-']).then(|| rest.starts_with('+'));
    let rest = &rest[usize::from(starts_open.is_some())..];
    let marker_len = text.len() - rest.trim_start_matches([' ', '\t']).len();
    (rest.is_empty() || rest.starts_with([' ', '\t', '\n'])).then(|| Callout {
        kind,
        tone: Tone::of(kind),
        starts_open,
        marker_len,
    })
}
