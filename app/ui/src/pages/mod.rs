//! Every page but a note's.

mod admin;
mod entry;
mod home;
mod settings;
mod shell;

pub use admin::AdminPage;
pub use entry::{LogInPage, RegisterPage, SetUpPage};
pub use home::HomePage;
pub use settings::SettingsPage;
pub use shell::{NotFound, Page, Section, Shell, Tabs, TopBar};
