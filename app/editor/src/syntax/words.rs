//! Counting a line's words without parsing it.

/// Leaves out an item's number and box, links' addresses, and tags. Chinese and Japanese put no
/// spaces between words, so each of their characters counts as one.
pub fn count_words(line: &str) -> u32 {
    let item = line.trim_start_matches([' ', '\t', '>', '-', '*', '+']);
    let rest = item.trim_start_matches(|c: char| c.is_ascii_digit());
    let line = [". ", ") "].iter().find_map(|mark| rest.strip_prefix(mark)).unwrap_or(item);
    let line = line.trim_prefix("[x] ");
    let (bytes, mut words, mut in_word) = (line.as_bytes(), 0, false);
    // The byte that ends the markup being passed over, and the count at its start.
    let mut markup = None;
    // By bytes, since decoding every character takes several times as long.
    let mut next = 0;
    while next < bytes.len() {
        let (at, byte) = (next, bytes[next]);
        next += 1;
        let is_letter = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' => true,
            b' ' | b'\t'..=b'\r' | b'|' => false,
            b'(' | b'<' | b')' | b'>' => {
                if let Some((_, before)) = markup.take_if(|(end, _)| *end == byte) {
                    (words, in_word) = before;
                } else if byte == b'(' && line[..at].ends_with(']') {
                    markup = Some((b')', (words, in_word)));
                } else if byte == b'<' && bytes.get(at + 1) != Some(&b' ') {
                    markup = Some((b'>', (words, in_word)));
                }
                continue;
            }
            ..0xc0 => continue,
            // The first of three bytes from U+4000 to U+9FFF, where most ideographs are.
            0xe4..=0xe9 => {
                next = at;
                while let Some(0xe4..=0xe9) = bytes.get(next) {
                    (words, next) = (words + 1, next + 3);
                }
                false
            }
            _ => match line[at..].chars().next().unwrap_or_default() {
                '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{3fff}' => {
                    words += 1;
                    false
                }
                // The usual marks between them, which would each take two searches of Unicode's tables.
                '、' | '。' | '，' => continue,
                character if character.is_whitespace() => false,
                character if character.is_alphanumeric() => true,
                _ => continue,
            },
        };
        words += u32::from(is_letter && !in_word);
        in_word = is_letter;
    }
    words
}
