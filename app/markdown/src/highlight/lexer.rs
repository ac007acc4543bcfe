//! Reads one token of code.

use super::{Family, Kind, Language, State};

/// A token's colour, if it has one, and its length, which is never zero.
type Lexed = (Option<Kind>, usize);

impl Language {
    pub(super) fn next_token(&self, line: &str, at: usize, state: &mut State) -> Lexed {
        let (before, rest) = line.split_at(at);
        match (*state, self.block_comment) {
            (State::Comment, _) => return self.comment(rest, 0, state),
            (State::String(quote), _) => {
                return (Some(Kind::String), self.string(rest, 0, quote, state));
            }
            (State::Code, Some((open, _))) if rest.starts_with(open) => {
                return self.comment(rest, open.len(), state);
            }
            _ => {}
        }
        match self.family {
            Family::Diff => (diff_line(rest), rest.len()),
            Family::Markup => markup(rest, state),
            _ => self.code(before, rest, state),
        }
    }

    fn code(&self, before: &str, rest: &str, state: &mut State) -> Lexed {
        // The `#` of `$#` or of a URL starts no comment.
        let after_space = before.is_empty() || before.ends_with(char::is_whitespace);
        if self
            .line_comments
            .iter()
            .any(|mark| rest.starts_with(mark) && (after_space || *mark != "#"))
        {
            return (Some(Kind::Comment), rest.len());
        }
        let quote = self.quotes.iter().position(|quote| rest.starts_with(quote));
        let is_apostrophe = self.family == Family::Data && before.ends_with(char::is_alphanumeric);
        if let Some(quote) = quote.filter(|_| !is_apostrophe) {
            let len = self.string(rest, self.quotes[quote].len(), quote as u8, state);
            return (
                Some(if self.is_key(&rest[len..]) { Kind::Property } else { Kind::String }),
                len,
            );
        }
        if let Some(len) = character_literal(rest) {
            return (Some(Kind::String), len);
        }
        if rest.starts_with(|c: char| c.is_ascii_digit()) {
            let whole = name_len(rest, "");
            let fraction = rest[whole..]
                .strip_prefix('.')
                .filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
            return (
                Some(Kind::Number),
                whole + fraction.map_or(0, |digits| 1 + name_len(digits, "")),
            );
        }
        let sigil = usize::from(rest.starts_with(['$', '@', '#']));
        let len =
            sigil + name_len(&rest[sigil..], if self.family == Family::Data { "-" } else { "" });
        if len == sigil {
            return (None, rest.ceil_char_boundary(1));
        }
        (self.name_kind(&rest[..len], before, &rest[len..]), len)
    }

    fn name_kind(&self, name: &str, before: &str, after: &str) -> Option<Kind> {
        let is_keyword = |keyword: &str| match self.family {
            Family::Query => keyword.eq_ignore_ascii_case(name),
            _ => keyword == name,
        };
        if self.is_key(after)
            || name.starts_with('@')
            || name.starts_with('$') && self.family == Family::Script
        {
            Some(Kind::Property)
        } else if !before.ends_with('.') && self.keywords.split(' ').any(is_keyword) {
            Some(Kind::Keyword)
        } else if after.starts_with('(') || after.starts_with("!(") {
            Some(Kind::Function)
        } else {
            (self.family == Family::Program && name.starts_with(char::is_uppercase))
                .then_some(Kind::Type)
        }
    }

    fn is_key(&self, after: &str) -> bool {
        self.family == Family::Data
            && after.trim_start().starts_with([':', '='])
            && !after.starts_with("://")
    }

    fn comment(&self, rest: &str, from: usize, state: &mut State) -> Lexed {
        let end = self
            .block_comment
            .and_then(|(_, close)| Some(from + rest[from..].find(close)? + close.len()));
        *state = if end.is_some() { State::Code } else { State::Comment };
        (Some(Kind::Comment), end.unwrap_or(rest.len()))
    }

    fn string(&self, rest: &str, from: usize, quote: u8, state: &mut State) -> usize {
        let closing = self.quotes.get(usize::from(quote)).unwrap_or(&"\"");
        *state = State::Code;
        let mut at = from;
        while at < rest.len() {
            if rest.as_bytes()[at..].starts_with(closing.as_bytes()) {
                return at + closing.len();
            }
            at += if rest.as_bytes()[at] == b'\\' { 2 } else { 1 };
        }
        if closing.len() == 3 || *closing == "`" {
            *state = State::String(quote);
        }
        rest.len()
    }
}

/// `'x'` or `'\n'`, in a language where a lone `'` means something else.
fn character_literal(rest: &str) -> Option<usize> {
    let inner = rest.strip_prefix('\'')?;
    let mut chars = inner.trim_prefix('\\').chars();
    chars.next()?;
    chars.as_str().strip_prefix('\'').map(|after| rest.len() - after.len())
}

fn name_len(text: &str, also: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && c != '_' && !also.contains(c)).unwrap_or(text.len())
}

fn diff_line(line: &str) -> Option<Kind> {
    match line.as_bytes() {
        [b'+', b'+', b'+', ..] | [b'-', b'-', b'-', ..] | [b'@', b'@', ..] => Some(Kind::Comment),
        [b'+', ..] => Some(Kind::Inserted),
        [b'-', ..] => Some(Kind::Deleted),
        _ => None,
    }
}

fn markup(rest: &str, state: &mut State) -> Lexed {
    let first = rest.ceil_char_boundary(1);
    if *state != State::Tag {
        let name = rest.strip_prefix('<').map(|tag| tag.trim_prefix(['/', '!', '?']));
        let Some(name) = name.filter(|name| name.starts_with(char::is_alphabetic)) else {
            return (None, rest[first..].find('<').map_or(rest.len(), |next| first + next));
        };
        *state = State::Tag;
        return (Some(Kind::Keyword), rest.len() - name.len() + name_len(name, "-:."));
    }
    match &rest[..first] {
        ">" => {
            *state = State::Code;
            (Some(Kind::Keyword), 1)
        }
        quote @ ("\"" | "'") => {
            (Some(Kind::String), rest[1..].find(quote).map_or(rest.len(), |end| end + 2))
        }
        _ => match name_len(rest, "-:.") {
            0 => (None, first),
            len => (Some(Kind::Property), len),
        },
    }
}
