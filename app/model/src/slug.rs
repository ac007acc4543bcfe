//! The readable parts of addresses.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::error::{Code, Refusal};
use crate::id::trailing_note_id;
use crate::text::{cut, name_key};

const MAX_CHARS: usize = 100;
const MAX_AUTOMATIC_CHARS: usize = 60;
const LAST_SUFFIX: u32 = 20;

/// A slug that a person chose, in the form to store.
pub fn custom(text: &str) -> Result<String, Refusal> {
    let message = "An address has 1 to 100 letters and digits, with single hyphens between. \
                   It cannot be “new” or end in a UUID.";
    Some(name_key(text)).filter(|slug| is_valid(slug)).ok_or(Code::InvalidBody.because(message))
}

pub fn from_title(title: &str) -> String {
    let title = name_key(title);
    let unmarked: String =
        title.chars().filter(|&c| is_letter(c) || !is_combining_mark(c)).collect();
    let slug = hyphenate(&unmarked.nfc().collect::<String>(), is_letter, MAX_AUTOMATIC_CHARS);
    if is_valid(&slug) { slug } else { "untitled".to_owned() }
}

/// The first username to try for an email address. It may come out empty.
pub fn handle_from_email(email: &str) -> String {
    let local_part = email.split('@').next().unwrap_or_default();
    hyphenate(local_part, |c| c.is_ascii_alphanumeric(), 29)
}

/// `base`, then `base-2`, `base-3` and so on.
pub fn candidates(base: &str) -> Vec<String> {
    let stem = cut(base, MAX_CHARS - 3).trim_end_matches('-');
    let numbered = (2..=LAST_SUFFIX).map(|number| format!("{stem}-{number}"));
    std::iter::once(base.to_owned()).chain(numbered).collect()
}

fn hyphenate(text: &str, keep: fn(char) -> bool, max_chars: usize) -> String {
    let words: Vec<_> = text.split(|c| !keep(c)).filter(|word| !word.is_empty()).collect();
    cut(&words.join("-"), max_chars).trim_end_matches('-').to_owned()
}

fn is_valid(slug: &str) -> bool {
    slug.split('-').all(|word| !word.is_empty() && word.chars().all(is_letter))
        && slug.chars().count() <= MAX_CHARS
        && slug != "new"
        && trailing_note_id(slug).is_none()
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles_become_slugs() {
        for (title, slug) in [
            ("  Q3 plan: draft! ", "q3-plan-draft"),
            ("Cafe\u{301} 会议", "café-会议"),
            ("İstanbul", "istanbul"),
            ("New", "untitled"),
            ("😀", "untitled"),
            ("copy 123e4567-e89b-12d3-a456-426614174000", "untitled"),
            (&format!("{} b", "a".repeat(59)), &"a".repeat(59)),
        ] {
            assert_eq!(from_title(title), slug);
        }
    }

    #[test]
    fn every_candidate_is_valid() {
        assert!(candidates(&format!("{}-abc", "a".repeat(96))).iter().all(|slug| is_valid(slug)));
    }
}
