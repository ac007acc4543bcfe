//! Every page but a note's.

mod admin;
mod connections;
mod entry;
mod group;
mod home;
mod on_demand;
mod settings;
mod shell;
mod threads;
mod trash;
mod usage;

pub use entry::{LogInPage, RegisterPage, SetUpPage};
pub use home::HomePage;
pub use on_demand::*;
pub use shell::{
    ENTRY_PATHS, NotFound, Page, Section, Shell, Tabs, TopBar, bare, in_shell, overlays,
};
