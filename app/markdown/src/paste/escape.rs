//! Keeps pasted text from being read as markup, with as few backslashes as will do.

/// Markdown that shows as `text`.
pub fn from_plain(text: &str) -> String {
    let lines = text.split('\n').map(|line| {
        let (indent, words) = line.split_at(line.len() - line.trim_start().len());
        indent.to_owned() + &escape_line_start(&escape_spans(words))
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// Escapes what would be inline markup.
pub(super) fn escape_spans(text: &str) -> String {
    let may_be_maths = text.matches('$').count() > 1;
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let is_markup = match c {
            '\\' | '*' | '`' | '[' | ']' | '~' => true,
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            '<' => !after.starts_with(' '),
            '$' => may_be_maths,
            '=' => after.starts_with('=') && !after.starts_with("= "),
            '&' => after
                .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#')
                .starts_with(';'),
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\'));
        escaped.push(c);
    }
    escaped
}

/// Escapes what would start a heading, list, quote or rule at the start of a line.
pub(super) fn escape_line_start(line: &str) -> String {
    let word = line.split(' ').next().unwrap_or_default();
    let after_number = word.trim_start_matches(|c: char| c.is_ascii_digit());
    let only = |marks: &[char]| !word.is_empty() && word.trim_matches(marks).is_empty();
    let at = if after_number.len() < word.len() && matches!(after_number, "." | ")") {
        word.len() - 1
    } else if word.starts_with('>') || word == "+" || only(&['#']) || only(&['-', '=']) {
        0
    } else {
        return line.to_owned();
    };
    format!("{}\\{}", &line[..at], &line[at..])
}
