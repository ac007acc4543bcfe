//! Showing and choosing people.

use knotwork_model::accounts::SuggestQuery;
use knotwork_model::endpoints::SuggestUsers;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Field;
use crate::api;

#[component]
pub fn Avatar(name: String, #[prop(into)] color: String) -> impl IntoView {
    let initial: String = name.chars().take(1).flat_map(char::to_uppercase).collect();
    view! { <span class="avatar" role="img" aria-label=name.clone() title=name style:background-color=color>{initial}</span> }
}

/// `handle`, or `handle (label)` for an assistant that works for them.
pub fn editor_name(handle: &str, agent_label: Option<&str>) -> String {
    agent_label.map_or_else(|| handle.to_owned(), |label| format!("{handle} ({label})"))
}

/// An email field that suggests people whom this person already works with.
#[component]
pub fn EmailField(value: RwSignal<String>) -> impl IntoView {
    const LIST: &str = "known-people";
    // One request for the first two letters fetches every later match, unless it comes back full.
    const FULL: usize = 8;
    let (people, covered) = (RwSignal::new(Vec::new()), StoredValue::new(None::<String>));
    Effect::new(move || {
        let q = value.get().trim().to_owned();
        if (2..=100).contains(&q.chars().count())
            && !covered.get_value().is_some_and(|start| q.starts_with(&start))
        {
            covered.set_value(Some(q.clone()));
            spawn_local(async move {
                let users = api::query(SuggestUsers, SuggestQuery { q })
                    .await
                    .map(|found| found.users)
                    .unwrap_or_default();
                if users.len() >= FULL {
                    covered.try_set_value(None);
                }
                people.try_set(users);
            });
        }
    });
    let options = move || {
        people
            .get()
            .into_iter()
            .map(|person| view! { <option value=person.email>{person.display_name}</option> })
            .collect_view()
    };
    view! {
        <Field label=tr!(app.email) kind="email" value list=LIST />
        <datalist id=LIST>{options}</datalist>
    }
}
