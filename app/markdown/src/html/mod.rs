//! The HTML that appears in notes: a tag reader, and the forms for colours, columns and sizes.

mod color;
mod forms;
mod read;

pub use color::{COLOR_NAMES, Color};
pub use forms::{Colors, Invalid, WIDTHS};
pub use read::{Element, Node, Nodes, decode_entities, nodes, text_content};

/// How deep HTML may nest.
pub const MAX_DEPTH: usize = 128;

/// Whether an element of this name has no content and no closing tag.
pub fn is_void(name: &str) -> bool {
    "area base br col embed hr img input link meta source track wbr"
        .split(' ')
        .any(|void| void == name)
}

/// Appends `text` so that it stays text, in content or in a double-quoted attribute.
pub fn escape_into(out: &mut String, text: &str) {
    let mut kept_from = 0;
    for (at, byte) in text.bytes().enumerate() {
        let entity = match byte {
            b'&' => "&amp;",
            b'<' => "&lt;",
            b'>' => "&gt;",
            b'"' => "&quot;",
            _ => continue,
        };
        out.push_str(&text[kept_from..at]);
        out.push_str(entity);
        kept_from = at + 1;
    }
    out.push_str(&text[kept_from..]);
}

/// Appends ` name="value"`.
pub(crate) fn push_attribute(out: &mut String, name: &str, value: &str) {
    out.extend([" ", name, "=\""]);
    escape_into(out, value);
    out.push('"');
}
