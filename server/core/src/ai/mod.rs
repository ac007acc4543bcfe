//! AI actions on selected text, and the providers that run them.
