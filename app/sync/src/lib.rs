//! The collaboration protocol and the note document.
