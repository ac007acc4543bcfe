//! The quote marks, indentation and list marker that a line starts with.
//!
//! This reads the line alone, since a half-typed item is often not yet a list to the parser.

/// For `>   1. [ ] a`: `quote` is `> `, `indent` two spaces, `marker` is `1. ` and `task` `[ ] `.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Prefix<'a> {
    pub quote: &'a str,
    pub indent: &'a str,
    pub marker: &'a str,
    pub task: &'a str,
}

impl<'a> Prefix<'a> {
    pub fn of(line: &'a str) -> Self {
        let mut rest = line;
        while let Some(after) = rest.trim_start_matches(' ').strip_prefix('>') {
            rest = after.trim_prefix(' ');
        }
        let quote = &line[..line.len() - rest.len()];
        let (indent, rest) = rest.split_at(rest.len() - rest.trim_start_matches([' ', '\t']).len());
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let marker_length = match (digits, &rest.as_bytes()[digits..]) {
            (0, [b'-' | b'*' | b'+', b' ', ..]) | (1..=9, [b'.' | b')', b' ', ..]) => digits + 2,
            _ => 0,
        };
        let (marker, rest) = rest.split_at(marker_length);
        let task = ["[ ] ", "[x] ", "[X] "].into_iter().find(|task| rest.starts_with(task));
        Self { quote, indent, marker, task: task.filter(|_| !marker.is_empty()).unwrap_or("") }
    }

    pub fn is_item(&self) -> bool {
        !self.marker.is_empty()
    }

    pub fn marker_start(&self) -> usize {
        self.quote.len() + self.indent.len()
    }

    pub fn content_start(&self) -> usize {
        self.marker_start() + self.marker.len() + self.task.len()
    }

    /// The indentation in columns.
    pub fn depth(&self) -> usize {
        self.indent
            .bytes()
            .fold(0, |width, byte| if byte == b'\t' { width / 4 * 4 + 4 } else { width + 1 })
    }

    pub fn number(&self) -> Option<u64> {
        self.marker.trim_end_matches(['.', ')', ' ']).parse().ok()
    }

    /// This marker with another number; a bullet stays as it is.
    pub fn numbered(&self, number: u64) -> String {
        match self.number() {
            Some(_) => format!("{number}{}", &self.marker[self.marker.len() - 2..]),
            None => self.marker.into(),
        }
    }

    pub fn next_marker(&self) -> String {
        self.numbered(self.number().unwrap_or(0) + 1)
    }

    /// What starts a further line of the same item or quote.
    pub fn continuation(&self) -> String {
        [self.quote, self.indent, &" ".repeat(self.marker.len())].concat()
    }

    /// The quote marks without the innermost.
    pub fn outer_quote(&self) -> &'a str {
        &self.quote[..self.quote.rfind('>').unwrap_or(0)]
    }
}
