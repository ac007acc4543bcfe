//! AI providers, models and actions.
