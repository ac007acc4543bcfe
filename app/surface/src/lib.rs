//! The editor's DOM view.
