//! Parsing, outlining, rendering and comparing Markdown.
