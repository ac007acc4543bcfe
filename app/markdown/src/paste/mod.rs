//! What is on the clipboard, as Markdown.

#[cfg(feature = "paste")]
mod blocks;
mod escape;
#[cfg(feature = "paste")]
mod spans;
mod table;
#[cfg(feature = "paste")]
mod tree;

#[cfg(feature = "paste")]
pub use blocks::from_html;
pub use escape::from_plain;
pub use table::{from_cells, from_tsv};
