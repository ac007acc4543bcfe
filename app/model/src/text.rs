//! The rules for short texts that people choose. Each returns the form to store.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::error::{Code, Refusal};

pub const MIN_PASSWORD_CHARS: usize = 12;
pub const MAX_DISPLAY_NAME_CHARS: usize = 100;
pub const MAX_TITLE_CHARS: usize = 1000;
pub const MAX_FOLDER_NAME_CHARS: usize = 80;
pub const UNTITLED: &str = "Untitled";

/// The form in which addresses are stored and compared.
pub fn email_key(email: &str) -> String {
    email.trim().to_lowercase()
}

pub fn email(text: &str) -> Result<String, Refusal> {
    let email = email_key(text);
    let plausible = email.split_once('@').is_some_and(|(local, domain)| {
        !local.is_empty() && !domain.contains('@') && domain.split('.').all(|part| !part.is_empty())
    });
    if !plausible
        || email.len() > 254
        || email.contains(|c: char| c.is_whitespace() || is_hidden(c))
    {
        return Err(Code::InvalidBody.because("That is not an email address."));
    }
    Ok(email)
}

pub fn check_password(password: &str) -> Result<(), Refusal> {
    if password.chars().count() < MIN_PASSWORD_CHARS {
        return Err(Code::PasswordTooShort.into());
    }
    Ok(())
}

pub fn handle(text: &str) -> Result<String, Refusal> {
    let handle = text.to_ascii_lowercase();
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric());
    if handle.len() > 32 || !handle.split('-').all(is_word) {
        let message =
            "A username has 1 to 32 letters (a-z) and digits, with single hyphens between.";
        return Err(Code::InvalidBody.because(message));
    }
    Ok(handle)
}

pub fn display_name(text: &str) -> Result<String, Refusal> {
    bounded(text, MAX_DISPLAY_NAME_CHARS, "A name", Code::InvalidBody)
}

pub fn title(text: &str) -> Result<String, Refusal> {
    bounded(text, MAX_TITLE_CHARS, "A title", Code::InvalidBody)
}

pub fn group_name(text: &str) -> Result<String, Refusal> {
    bounded(text, 80, "A group's name", Code::InvalidName)
}

pub fn role_name(text: &str) -> Result<String, Refusal> {
    bounded(&text.nfc().collect::<String>(), 40, "A role's name", Code::InvalidName)
}

pub fn plan_name(text: &str) -> Result<String, Refusal> {
    bounded(text, 40, "A plan's name", Code::InvalidName)
}

pub fn folder_name(text: &str) -> Result<String, Refusal> {
    line(text, MAX_FOLDER_NAME_CHARS, "A folder's name")
}

/// A name on one line, with nothing hidden in it.
pub fn line(text: &str, max_chars: usize, subject: &str) -> Result<String, Refusal> {
    let name = bounded(&text.nfc().collect::<String>(), max_chars, subject, Code::InvalidBody)?;
    if name.contains(is_hidden) {
        return Err(Code::InvalidBody.because(format!("{subject} cannot hold control characters.")));
    }
    Ok(name)
}

/// Whether a character shows nothing, or changes how those around it show.
pub fn is_invisible(c: char) -> bool {
    is_hidden(c) || matches!(c, '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}')
}

/// Any text made into a folder name of at most `max_chars`. It may come out empty.
pub fn as_folder_name(text: &str, max_chars: usize) -> String {
    let visible: String = text.chars().filter(|&c| !is_hidden(c)).nfc().collect();
    cut(visible.trim(), max_chars).trim_end().to_owned()
}

/// A label that may be left blank.
pub fn optional_label(text: Option<&str>, max_chars: usize) -> Result<Option<String>, Refusal> {
    let text = text.filter(|text| !text.trim().is_empty());
    text.map(|text| bounded(text, max_chars, "A label", Code::InvalidBody)).transpose()
}

/// The form in which names are compared when case does not count.
pub fn name_key(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

/// The form in which text is searched: without case, accents, width or repeated spaces.
pub fn search_key(text: &str) -> String {
    let mut key = String::with_capacity(text.len());
    text.chars().for_each(|c| push_search_key(&mut key, c));
    key
}

/// Extends a search key by one character of its text.
pub fn push_search_key(key: &mut String, c: char) {
    // Marks in other scripts, such as the voicing of kana, tell words apart.
    let is_accent = |c: char| is_combining_mark(c) && c < '\u{370}';
    if c.is_whitespace() {
        if !key.ends_with(' ') {
            key.push(' ');
        }
    } else if c.is_ascii() {
        key.push(c.to_ascii_lowercase());
    } else if ('가'..='힣').contains(&c) {
        key.push(c);
    } else {
        // Upper case first, so that ß matches ss, and a final sigma any other.
        let letters = c.nfkd().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
        key.extend(letters.filter(|&c| !is_accent(c)));
    }
}

pub fn cut(text: &str, max_chars: usize) -> &str {
    text.char_indices().nth(max_chars).map_or(text, |(end, _)| &text[..end])
}

/// Trims `text`, which must then have from 1 to `max_chars` characters.
pub fn bounded(text: &str, max_chars: usize, subject: &str, code: Code) -> Result<String, Refusal> {
    let text = text.trim();
    if text.contains('\0') {
        return Err(code.because(format!("{subject} cannot hold a NUL character.")));
    }
    if !(1..=max_chars).contains(&text.chars().count()) {
        return Err(code.because(format!("{subject} needs 1 to {max_chars} characters.")));
    }
    Ok(text.to_owned())
}

/// Controls, line separators and the characters that reorder text.
fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn search_keys_ignore_case_accents_and_width() {
        for (text, key) in [
            ("Résumé", "resume"),
            ("Re\u{301}sume\u{301}", "resume"),
            ("STRAßE", "strasse"),
            ("ΟΔΌΣ οδός", "οδοσ οδοσ"),
            ("ＱＡ  \n x", "qa x"),
            ("İ", "i"),
            ("预算 한글", "预算 한글"),
        ] {
            assert_eq!(search_key(text), key);
        }
        assert_ne!(search_key("が"), search_key("か"));
    }

    #[test]
    fn emails_and_handles_are_checked() {
        assert_eq!(email(" Owner@Example.COM ").unwrap(), "owner@example.com");
        for bad in ["", "owner", "@x", "a@", "a@b@c", "a b@c", "a@b..c", "a\0@b"] {
            assert!(email(bad).is_err(), "{bad:?}");
        }
        assert_eq!(handle("Team-2").unwrap(), "team-2");
        for bad in ["", "-a", "a-", "a--b", "é", &"a".repeat(33)] {
            assert!(handle(bad).is_err(), "{bad:?}");
        }
    }
}
