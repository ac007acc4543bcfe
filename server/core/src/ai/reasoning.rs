//! Drops the `<think>` block that some models put before their answer.

const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

pub(super) enum Filter {
    /// Holds what has arrived while it could still open a block.
    Start(String),
    /// Holds the last few characters, which could begin the closing tag.
    Thinking(String),
    /// The blank lines after a block are not part of the answer.
    Gap,
    Answer,
}

impl Default for Filter {
    fn default() -> Self {
        Self::Start(String::new())
    }
}

impl Filter {
    /// Returns as much of the answer as is now certain.
    pub fn push(&mut self, piece: &str) -> String {
        let (next, rest) = match self {
            Self::Answer => return piece.to_owned(),
            Self::Gap if piece.trim_start().is_empty() => return String::new(),
            Self::Gap => (Self::Answer, piece.trim_start().to_owned()),
            Self::Start(held) => {
                held.push_str(piece);
                match held.trim_start().strip_prefix(OPEN) {
                    Some(thought) => (Self::Thinking(String::new()), thought.to_owned()),
                    None if OPEN.starts_with(held.trim_start()) => return String::new(),
                    None => (Self::Answer, std::mem::take(held)),
                }
            }
            Self::Thinking(held) => {
                held.push_str(piece);
                let Some((_, answer)) = held.split_once(CLOSE) else {
                    held.drain(..held.floor_char_boundary(held.len().saturating_sub(CLOSE.len())));
                    return String::new();
                };
                (Self::Gap, answer.to_owned())
            }
        };
        *self = next;
        self.push(&rest)
    }

    /// What was held back for a block that never opened.
    pub fn finish(self) -> String {
        if let Self::Start(held) = self { held } else { String::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_leading_block_goes_wherever_the_pieces_are_cut() {
        for (whole, expected) in [
            ("\n<think>嗯 </t, so</think>\n\n答案 ", "答案 "),
            ("  code <think>kept</think>", "  code <think>kept</think>"),
            ("<thin", "<thin"),
            ("<think>never ends", ""),
        ] {
            let characters: Vec<_> = whole.chars().collect();
            for size in 1..=characters.len() {
                let mut filter = Filter::default();
                let answer: String = characters
                    .chunks(size)
                    .map(|piece| filter.push(&String::from_iter(piece)))
                    .collect();
                assert_eq!(answer + &filter.finish(), expected, "{whole:?} in pieces of {size}");
            }
        }
    }
}
