//! Sign-in services, people and AI actions.
