//! Fitting new text into a note.

use std::ops::Range;

use crate::diff::Splice;

/// Puts blocks in place of `range`, with the blank lines that keep them apart from their neighbours.
pub fn replace_blocks(text: &str, range: Range<usize>, blocks: &str) -> Splice {
    let (before, old, after) = (&text[..range.start], &text[range.clone()], &text[range.end..]);
    if blocks == old {
        return Splice { range, insert: blocks.to_owned() };
    }
    // A heading that starts with `#` can follow any line that the old one could.
    let is_heading =
        |text: &str| text.trim_start_matches('#').starts_with(' ') && text.starts_with('#');
    let keeps_seam = is_heading(old) && is_heading(blocks);
    let lead = if before.is_empty() || keeps_seam { "" } else { gap(before, blocks) };
    let insert = match blocks {
        "" if before.is_empty() || after.is_empty() || is_heading(after) && is_heading(old) => {
            String::new()
        }
        "" => gap(before, after).to_owned(),
        _ => [lead, blocks, if after.is_empty() { "" } else { gap(blocks, after) }].concat(),
    };
    Splice { range, insert }
}

/// Puts `new` in place of `range`, as a change to the whole lines that hold it.
pub fn replace_in_lines(text: &str, range: Range<usize>, new: &str) -> Splice {
    let start = text[..range.start].rfind('\n').map_or(0, |newline| newline + 1);
    let end = text[range.end..].find('\n').map_or(text.len(), |newline| range.end + newline);
    Splice {
        range: start..end,
        insert: [&text[start..range.start], new, &text[range.end..end]].concat(),
    }
}

/// What is missing for a blank line between two texts.
fn gap(first: &str, second: &str) -> &'static str {
    let ending = first.bytes().rev().take(2).take_while(|&byte| byte == b'\n').count();
    let opening = second.bytes().take(2).take_while(|&byte| byte == b'\n').count();
    &"\n\n"[(ending + opening).min(2)..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_get_only_the_blank_lines_that_they_need() {
        for (marked, blocks, expected) in [
            ("«»", "new", "new"),
            ("text«»", "new", "text\n\nnew"),
            ("text\n«»# B", "new\n", "text\n\nnew\n\n# B"),
            ("text\n«# A\nold\n»# B", "# A\nnew", "text\n# A\nnew\n\n# B"),
            ("text\n«# A\nold\n»# B", "# A\nold\n", "text\n# A\nold\n# B"),
            ("text\n«# A\nold\n»# B", "", "text\n# B"),
            ("text\n«# A\n\n»B\n===", "", "text\n\nB\n==="),
        ] {
            let (start, end) =
                (marked.find('«').unwrap(), marked.find('»').unwrap() - '«'.len_utf8());
            let mut text = marked.replace(['«', '»'], "");
            let splice = replace_blocks(&text, start..end, blocks);
            text.replace_range(splice.range, &splice.insert);
            assert_eq!(text, expected);
        }
    }
}
