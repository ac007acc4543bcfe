//! Making a personal token.

use knotwork_model::connections::NewToken;
use knotwork_model::endpoints::CreateToken;
use knotwork_model::grants::{Grant, Level};
use leptos::prelude::*;

use super::List;
use super::access::{AccessFields, with_grant};
use crate::api;
use crate::components::{Choice, CopyField, Dialog, Field, Form};

#[component]
pub fn NewTokenDialog(list: List, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let (name, days) = (RwSignal::<String>::default(), RwSignal::new(Some(90)));
    let (grant, issued) = (RwSignal::new(Grant::at(Level::ReadAdd)), RwSignal::new(None));
    let submit = move || {
        let new = with_grant!(
            NewToken {
                name: name.get_untracked(),
                expires_in_days: days.get_untracked(),
                receives_requests: None
            },
            grant.get_untracked()
        );
        list.change(
            async move { Ok(issued.try_set(Some(api::send(CreateToken, new).await?.token))) },
        )
    };
    let contents = move || match issued.get() {
        Some(value) => view! {
            <p>{tr!(assistants.token.issued)}</p>
            <CopyField label=tr!(assistants.token.token) value />
        }
        .into_any(),
        None => {
            let lifetimes =
                [30, 90, 365].map(|days| (Some(days), tr!(app.time.days, number = days)));
            let options =
                [&lifetimes[..], &[(None, tr!(assistants.token.never).to_owned())]].concat();
            view! {
                <Form action=tr!(assistants.token.create) submit>
                    <Field label=tr!(app.name) value=name />
                    <Choice label=tr!(assistants.token.lifetime) options value=days />
                    <AccessFields grant />
                </Form>
            }
            .into_any()
        }
    };
    view! { <Dialog title=tr!(assistants.token.new) on_close>{contents}</Dialog> }
}
