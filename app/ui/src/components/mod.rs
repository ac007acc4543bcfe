//! The parts that pages are made of.

mod dialog;
mod form;
mod icon;
mod loading;
mod menu;
mod people;
mod text;
mod title;
mod toast;

pub use dialog::{Confirm, Dialog, FormDialog, Prompt};
pub use form::{Choice, CopyField, Field, Form, Select, TextArea, Toggle};
pub use icon::{Icon, IconButton, Logo};
pub use loading::{Empty, Remote};
pub use menu::{MenuItem, Menus};
pub use people::{Avatar, EmailField, editor_name};
pub use text::{Clock, When, byte_size};
pub use title::Title;
pub use toast::Toasts;
