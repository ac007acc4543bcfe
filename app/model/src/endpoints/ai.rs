//! AI actions and their providers.
