//! Notes as ordinary files: Markdown in folders, with relative links.

pub mod export;
pub mod html;
pub mod import;
pub mod references;

/// In an export: the real name of each note and folder whose path cannot spell it, by that path.
/// A folder whose name there is empty stands for the top level.
const NAMES: &str = ".knotwork/names.json";
