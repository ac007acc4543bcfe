//! The pages that most visits never reach. Their code is fetched when one is first opened.

use knotwork_model::error::Code;
use leptos::prelude::*;
use leptos::wasm_split::{SplitLoaderError, wasm_split};

use super::{admin, connections, entry, group, settings, threads, trash};
use crate::components::Remote;
use crate::{language, reminders};

/// Makes a component for each page, which fetches the code and then shows it.
macro_rules! on_demand {
    ($($name:ident = $($path:ident)::+,)*) => {
        #[derive(Clone, Copy)]
        #[expect(clippy::enum_variant_names)]
        enum Which {
            $($name,)*
        }

        $(
            #[component]
            pub fn $name() -> impl IntoView {
                show(Which::$name)
            }
        )*

        fn build(which: Which) -> AnyView {
            match which {
                $(Which::$name => $($path)::+().into_any(),)*
            }
        }
    };
}

on_demand! {
    AdminPage = admin::AdminPage,
    ChangePasswordPage = entry::passwords::ChangePasswordPage,
    ConsentPage = connections::consent::ConsentPage,
    GroupPage = group::GroupPage,
    InboxPage = threads::InboxPage,
    LinkAccountPage = entry::linking::LinkAccountPage,
    RemindersPage = reminders::page::RemindersPage,
    ResetPasswordPage = entry::passwords::ResetPasswordPage,
    SettingsPage = settings::SettingsPage,
    ThreadPage = threads::ThreadPage,
    ThreadsPage = threads::list::ThreadsPage,
    TrashPage = trash::TrashPage,
}

/// The one way to the pages' code, which is what lets the build split it off.
#[derive(Clone, Copy)]
struct Pages(fn(Which) -> AnyView);

impl PartialEq for Pages {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

fn show(which: Which) -> impl IntoView {
    let pages = Remote::new(|| async {
        pages().await.map_err(|_| language::translate(Code::Unreachable.into()))
    });
    pages.view(move |Pages(build)| build(which))
}

#[wasm_split(manage, wasm_split_path = ::leptos::wasm_split, fallible)]
fn pages() -> Result<Pages, SplitLoaderError> {
    Ok(Pages(build))
}
