//! The height of every line: a guess from its length until it has been drawn and measured.

use std::ops::Range;

use knotwork_editor::{Damage, Text};

const LINE_HEIGHT: f64 = 26.0;
const BYTE_WIDTH: f64 = 7.5;
const NARROWEST: f64 = 280.0;

pub(crate) struct Heights {
    lines: Vec<f64>,
    bytes_per_line: usize,
}

impl Heights {
    pub fn new(text: &Text, width: f64) -> Self {
        let mut heights = Self {
            lines: Vec::new(),
            bytes_per_line: (width.max(NARROWEST) / BYTE_WIDTH) as usize,
        };
        heights.lines = heights.guess(0..text.line_count(), text);
        heights
    }

    pub fn splice(&mut self, damage: &Damage, text: &Text) {
        if damage.moves_lines() {
            let start = damage.replaced.start;
            self.lines
                .splice(damage.replaced.clone(), self.guess(start..start + damage.inserted, text));
        }
    }

    /// Records the height of a row, which its lines share.
    pub fn set(&mut self, lines: &Range<usize>, height: f64) {
        self.lines[lines.clone()].fill(height / lines.len() as f64);
    }

    pub fn sum(&self, lines: &Range<usize>) -> f64 {
        self.lines[lines.clone()].iter().sum()
    }

    /// The lines between two distances from the top. There is always at least one.
    pub fn lines_between(&self, top: f64, bottom: f64) -> Range<usize> {
        let (mut first, mut last, mut reached) = (0, 0, 0.0);
        // A plain loop, since a build for size would make a call of each step of an iterator.
        while last + 1 < self.lines.len() {
            reached += self.lines[last];
            if reached > bottom && reached > top {
                break;
            }
            last += 1;
            first += usize::from(reached <= top);
        }
        first..last + 1
    }

    fn guess(&self, lines: Range<usize>, text: &Text) -> Vec<f64> {
        let height = |length| (length / self.bytes_per_line + 1) as f64 * LINE_HEIGHT;
        text.line_lengths(lines).into_iter().map(height).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measured_heights_replace_guesses_and_follow_their_lines() {
        let mut heights = Heights::new(&Text::from("a\nb\nc"), 600.0);
        heights.set(&(2..3), 100.0);
        heights.splice(
            &Damage { replaced: 0..1, inserted: 2, restyled: 0..2 },
            &Text::from("a\n\nb\nc"),
        );
        assert_eq!(heights.sum(&(3..4)), 100.0);
        assert_eq!(heights.lines_between(30.0, 170.0), 1..4);
        assert_eq!(heights.lines_between(900.0, 1000.0), 3..4);
    }
}
