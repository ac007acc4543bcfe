//! Leptos pages and components.

pub mod lazy;
