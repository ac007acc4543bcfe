//! The pages that most visits never reach. Their code is fetched when one is first opened.

use knotwork_model::error::Code;
use leptos::prelude::*;
use leptos::wasm_split::{SplitLoaderError, wasm_split};

use super::{admin, entry, group, settings, trash};
use crate::components::Remote;
use crate::language;

#[derive(Clone, Copy)]
enum Which {
    Admin,
    Group,
    Trash,
    ChangePassword,
    LinkAccount,
    ResetPassword,
    SignInMethods,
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

#[component]
pub fn ChangePasswordPage() -> impl IntoView {
    show(Which::ChangePassword)
}

#[component]
pub fn LinkAccountPage() -> impl IntoView {
    show(Which::LinkAccount)
}

#[component]
pub fn ResetPasswordPage() -> impl IntoView {
    show(Which::ResetPassword)
}

#[component]
pub fn SignInMethods() -> impl IntoView {
    show(Which::SignInMethods)
}

fn show(which: Which) -> impl IntoView {
    let pages = Remote::new(|| async {
        pages().await.map_err(|_| language::translate(Code::Unreachable.into()))
    });
    pages.view(move |Pages(build)| build(which))
}

#[wasm_split(manage, wasm_split_path = ::leptos::wasm_split, fallible)]
fn pages() -> Result<Pages, SplitLoaderError> {
    Ok(Pages(|which| match which {
        Which::Admin => view! { <admin::AdminPage /> }.into_any(),
        Which::Group => view! { <group::GroupPage /> }.into_any(),
        Which::Trash => view! { <trash::TrashPage /> }.into_any(),
        Which::ChangePassword => view! { <entry::passwords::ChangePasswordPage /> }.into_any(),
        Which::LinkAccount => view! { <entry::linking::LinkAccountPage /> }.into_any(),
        Which::ResetPassword => view! { <entry::passwords::ResetPasswordPage /> }.into_any(),
        Which::SignInMethods => view! { <settings::sign_in::SignInMethods /> }.into_any(),
    }))
}
