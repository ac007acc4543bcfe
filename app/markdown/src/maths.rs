//! TeX to MathML.

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};

use crate::html::{self, Node, decode_entities, escape_into, push_attribute};

const MAX_TEX_BYTES: usize = 8 * 1024;

const ELEMENTS: &str = "math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom \
    mprescripts mroot mrow ms mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder \
    munderover";
const ATTRIBUTES: &str = "accent accentunder class columnspan depth display displaystyle fence form \
    height largeop linethickness lspace mathvariant maxsize minsize movablelimits notation rowspan \
    rspace scriptlevel separator stretchy style symmetric voffset width";

/// The formula as a `<math>` element, or `None` if it is not TeX that can be shown.
pub fn mathml(tex: &str, display: bool) -> Option<String> {
    if tex.len() > MAX_TEX_BYTES {
        return None;
    }
    let converter = LatexToMathML::new(MathCoreConfig::default(), Vec::new()).ok()?;
    let display = if display { MathDisplay::Block } else { MathDisplay::Inline };
    Some(allow_listed(&converter.convert_with_local_state(tex, display).ok()?.mathml))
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
