//! Everything Knotwork knows about Markdown: parsing, outlining, checking, rendering, comparing.
//!
//! The crate does no I/O and knows no DOM. Offsets are bytes, and any text is valid input.

mod callout;
mod check;
mod diff;
pub mod highlight;
pub mod html;
mod inline;
mod links;
#[cfg(feature = "maths")]
mod maths;
mod merge;
mod outline;
mod parse;
mod paste;
mod render;
mod seams;
mod text;
mod url;

pub use callout::{Callout, Tone, callout_head};
pub use check::{MAX_BLOCKS, Refusal, check_addition, check_change, check_self_contained};
pub use diff::{Splice, diff};
pub use inline::{Token, Tokens, tokens};
pub use links::{Wikilink, diagrams, fold_title, link_key, linked_note_ids, upload_ids, wikilinks};
#[cfg(feature = "maths")]
pub use maths::mathml;
pub use merge::{Merge, merge};
pub use outline::{Section, outline};
pub use parse::{Events, FrontMatter, OPTIONS, Source, body_start, front_matter};
#[cfg(feature = "paste")]
pub use paste::from_html;
pub use paste::{from_cells, from_plain, from_tsv};
pub use pulldown_cmark;
pub use render::{
    Heading, Resolver, Unresolved, WikilinkTarget, heading_anchor, render, render_with_headings,
};
pub use seams::{replace_blocks, replace_in_lines};
pub use text::{cut_to_units, fingerprint, normalize, public_text, summary};
pub use url::{is_safe_image, is_safe_link, may_name_upload, upload_id};
