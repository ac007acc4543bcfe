//! The page on which a person lets an app in, or not.

use knotwork_model::connections::{Consent, ConsentQuery, ConsentRequest, Decision};
use knotwork_model::endpoints::{DecideConsent, GetConsentRequest};
use knotwork_model::grants::{Grant, Level, Need};
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;

use super::access::{AccessFields, with_grant};
use crate::components::{Form, Logo, Remote, Title, Toggle};
use crate::workspace::Workspace;
use crate::{api, browser};

#[component]
pub fn ConsentPage() -> impl IntoView {
    let req = use_query_map().read_untracked().get("req").unwrap_or_default();
    let query = ConsentQuery { req: req.clone() };
    let request = Remote::new(move || api::query(GetConsentRequest, query.clone()));
    crate::pages::settings::adopt_preferences();
    view! {
        <Title text=tr!(assistants.setup.title) />
        <main class="entry consent">
            <Logo />
            <div class="entry-card">
                {request.view(move |request| view! { <Question req=req.clone() request /> })}
            </div>
        </main>
    }
}

#[component]
fn Question(req: String, request: ConsentRequest) -> impl IntoView {
    let ConsentRequest { client_name, redirect_host, scope, existing, .. } = request;
    let (workspace, req) = (Workspace::get(), StoredValue::new(req));
    let is_back = existing.is_some();
    let takes_requests =
        RwSignal::new(existing.as_ref().is_some_and(|held| held.receives_requests));
    let proposed = existing.map_or(Grant::at(Level::ReadAdd), |held| held.grant);
    let grant = RwSignal::new(proposed.within(scope).unwrap_or(Grant::at(Level::Read)));
    let (may_add, callback) = (move || grant.read().allows(Need::Add), RwSignal::new(None));
    let decide = move |decision| {
        let receives_requests = Some(takes_requests.get_untracked() && untrack(may_add));
        let consent = with_grant!(
            Consent {
                req: req.get_value(),
                decision: decision,
                receives_requests: receives_requests
            },
            grant.get_untracked()
        );
        async move {
            // A form could not do this: its policy would have to name every app's callback.
            let address = api::send(DecideConsent, consent).await?.redirect_to;
            browser::load_page(&address);
            callback.try_set(Some(address));
            Ok(())
        }
    };
    // A browser opens another app only right after a click, which a slow answer can miss.
    let farewell = move || {
        view! {
            <p role="status">{tr!(assistants.consent.done)}</p>
            <a class="button" rel="external" href=callback>{tr!(assistants.consent.back)}</a>
        }
    };
    let email = workspace.user.read_untracked().email.clone();
    let about = tr!(assistants.consent.about, email, host = redirect_host);
    view! {
        <h1 dir="auto">{tr!(assistants.consent.title, name = client_name)}</h1>
        <Show when=move || callback.read().is_none() fallback=farewell>
            <p class="muted">{about.clone()}</p>
            {is_back.then(|| view! { <p class="notice">{tr!(assistants.consent.replaces)}</p> })}
            <Form action=tr!(assistants.consent.allow) submit=move || decide(Decision::Allow)>
                <AccessFields grant scope />
                <Show when=may_add>
                    <Toggle
                        label=tr!(assistants.detail.requests)
                        hint=tr!(assistants.detail.requests_hint)
                        checked=takes_requests
                        on_change=move |is_on| takes_requests.set(is_on)
                    />
                </Show>
            </Form>
            <button class="button" on:click=move |_| workspace.perform(decide(Decision::Deny))>{tr!(assistants.consent.deny)}</button>
        </Show>
    }
}
