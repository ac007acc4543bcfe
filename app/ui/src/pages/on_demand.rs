//! The pages that most visits never reach. Their code is fetched when one is first opened.

use knotwork_model::error::Code;
use leptos::prelude::*;
use leptos::wasm_split::{SplitLoaderError, wasm_split};

use super::{admin, group, trash};
use crate::components::Remote;

#[derive(Clone, Copy)]
enum Which {
    Admin,
    Group,
    Trash,
}

/// The one way to the pages' code, which is what lets the build split it off.
#[derive(Clone, Copy)]
struct Pages(fn(Which) -> AnyView);

impl PartialEq for Pages {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[component]
pub fn AdminPage() -> impl IntoView {
    show(Which::Admin)
}

#[component]
pub fn GroupPage() -> impl IntoView {
    show(Which::Group)
}

#[component]
pub fn TrashPage() -> impl IntoView {
    show(Which::Trash)
}

fn show(which: Which) -> impl IntoView {
    let pages = Remote::new(|| async { pages().await.or(Err(Code::Unreachable.into())) });
    pages.view(move |Pages(build)| build(which))
}

#[wasm_split(manage, wasm_split_path = ::leptos::wasm_split, fallible)]
fn pages() -> Result<Pages, SplitLoaderError> {
    Ok(Pages(|which| match which {
        Which::Admin => view! { <admin::AdminPage /> }.into_any(),
        Which::Group => view! { <group::GroupPage /> }.into_any(),
        Which::Trash => view! { <trash::TrashPage /> }.into_any(),
    }))
}
