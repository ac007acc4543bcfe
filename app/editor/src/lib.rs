//! The editing engine: selection, commands and decorations. It knows no DOM and does no I/O.
//!
//! An [`Editor`] holds a [`Document`] and the Yjs replica behind it. A [`Command`] turns into an
//! [`Edit`], which re-parses only the blocks around it. [`Presentation`] says how a line is drawn.

mod change;
mod commands;
mod decorate;
mod definitions;
mod document;
mod editor;
mod find;
mod folds;
#[cfg(test)]
mod marked;
mod outline;
mod reparse;
mod replica;
mod rows;
#[cfg(test)]
mod samples;
mod selection;
mod syntax;
mod text;
mod trigger;

pub use change::{Bias, Change, Edit, Replacement};
pub use commands::{Block, Command, Construct, Direction, Inline, Paint, TableCommand, Unit};
pub use decorate::{Cell, HIDDEN, Piece, Presentation, Row};
pub use document::{Damage, Document};
pub use editor::{Applied, EditError, Editor, Step};
pub use find::Query;
pub use outline::Heading;
pub use selection::Selection;
pub use syntax::{LineKind, TableRow};
pub use text::{Text, TextLine};
pub use trigger::{Trigger, TriggerKind};
