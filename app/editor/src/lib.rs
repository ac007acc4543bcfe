//! The editing engine: selection, commands and decorations.
