//! The editor's view: a `contenteditable` element with one child per line, on web-sys alone.
//!
//! The browser writes typed text itself, and the view reads it back into the engine. Every other
//! edit is a command. Only the lines near the screen are in the DOM.

mod callbacks;
mod clipboard;
mod commands;
mod composition;
mod dom;
mod heights;
mod host;
mod keyboard;
mod keystroke;
mod overlay;
mod patch;
mod pointer;
mod positions;
mod read_back;
mod rows;
mod selection;
mod surface;
mod view;
mod viewport;

pub use callbacks::{Listener, SizeWatch};
pub use dom::{Rect, is_apple, visible_area};
pub use host::{Host, Notice, Status};
pub use surface::Surface;
