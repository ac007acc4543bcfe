//! What the view needs from the page around it.

use knotwork_editor::{EditError, Selection, Trigger};
use knotwork_sync::Cursor;
use web_sys::File;

pub trait Host {
    /// Safe HTML for a widget. It must not call back into the surface. If a better answer comes
    /// later, as with maths, call [`Surface::refresh_widgets`](crate::Surface::refresh_widgets).
    fn render(&self, markdown: &str) -> String;

    /// Called once the surface is at rest, so the host may use it.
    fn notify(&self, notice: Notice);
}

pub enum Notice {
    /// A Yjs update for the server.
    Update(Vec<u8>),
    Cursor(Option<Cursor>),
    Status(Status),
    /// The text has moved on the screen.
    Moved,
    Refused(EditError),
    /// Files were pasted or dropped at the selection.
    Files(Vec<File>),
    /// HTML was pasted at the selection. `plain` is the clipboard's text.
    Html {
        html: String,
        plain: String,
    },
    /// Plain text was pasted.
    Pasted(String),
    /// A Markdown link was clicked. The address is as written, and may be unsafe.
    Follow(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    /// Grows with every change to the text.
    pub revision: u64,
    pub selection: Selection,
    pub has_focus: bool,
    /// Whether a selection is being dragged out.
    pub is_selecting: bool,
    pub in_table: bool,
    pub trigger: Option<Trigger>,
}
