//! TeX to MathML.

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};

use crate::html::{self, Node, decode_entities, escape_into, push_attribute};

const MAX_TEX_BYTES: usize = 8 * 1024;
const MAX_NESTING: usize = 120;

const ELEMENTS: &str = "math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom \
    mprescripts mroot mrow ms mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder \
    munderover b code i";
const ATTRIBUTES: &str = "accent accentunder class columnspan depth display displaystyle fence form \
    height largeop linethickness lspace mathvariant maxsize minsize movablelimits notation rowspan \
    rspace scriptlevel separator stretchy style symmetric voffset width";

/// The formula as a `<math>` element, or `None` if it is not TeX that can be shown.
pub fn mathml(tex: &str, display: bool) -> Option<String> {
    if tex.len() > MAX_TEX_BYTES || may_nest_too_deep(tex) {
        return None;
    }
    let converter = LatexToMathML::new(MathCoreConfig::default(), Vec::new()).ok()?;
    let display = if display { MathDisplay::Block } else { MathDisplay::Inline };
    Some(allow_listed(&converter.convert_with_local_state(tex, display).ok()?.mathml))
}

/// The converter recurses without limit, and a stack overflow would end the process.
///
/// Any command or script may take the rest of its cell as an argument, so each counts as a level
/// until that cell or its group ends. Macros could multiply the levels, so none may be defined.
fn may_nest_too_deep(tex: &str) -> bool {
    let mut depth = 0;
    let mut group_starts = Vec::new();
    let mut rest = tex;
    while let Some(at) = rest.find(['\\', '{', '}', '^', '_', '&', '%']) {
        let (mark, after) = rest[at..].split_at(1);
        let name_len = match mark {
            "\\" => after.bytes().take_while(u8::is_ascii_alphabetic).count().max(1),
            "%" => after.find('\n').unwrap_or(after.len()),
            _ => 0,
        };
        let name;
        (name, rest) = after.split_at(after.ceil_char_boundary(name_len));
        match (mark, name) {
            ("%", _) => {}
            (_, "def" | "gdef" | "edef" | "xdef" | "let") => return true,
            _ if name.ends_with("command") => return true,
            ("{", _) | (_, "begin" | "left" | "begingroup" | "bgroup") => {
                depth += 1;
                group_starts.push(depth);
            }
            ("}", _) | (_, "end" | "right" | "endgroup" | "egroup") => {
                depth = group_starts.pop().map_or(depth, |start| start - 1);
            }
            ("&", _) | (_, "\\") => depth = group_starts.last().copied().unwrap_or(depth),
            _ => depth += 1,
        }
        if depth > MAX_NESTING {
            return true;
        }
    }
    false
}

/// Writes the converter's output afresh, so that safety does not rest on its escaping.
fn allow_listed(mathml: &str) -> String {
    let is_among = |names: &str, name: &str| names.split(' ').any(|known| known == name);
    let mut out = String::with_capacity(mathml.len());
    for (node, range) in html::nodes(mathml) {
        match node {
            Node::Open(element) if is_among(ELEMENTS, &element.name) => {
                out.extend(["<", &element.name]);
                for (name, value) in &element.attributes {
                    if is_among(ATTRIBUTES, name) && !value.contains("url(") {
                        push_attribute(&mut out, name, value);
                    }
                }
                out.push_str(if mathml[range].ends_with("/>") { "/>" } else { ">" });
            }
            Node::Close(name) if is_among(ELEMENTS, &name) => out.extend(["</", &name, ">"]),
            Node::Text(text) => escape_into(&mut out, &decode_entities(text)),
            _ => {}
        }
    }
    out
}
