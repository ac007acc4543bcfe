//! The loading, failed and empty states of anything that is fetched.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Icon;
use crate::api;

/// Data that the browser fetches. It is fetched again when a signal that `fetch` read changes,
/// and the old value stays on show meanwhile.
pub struct Remote<T: 'static> {
    outcome: RwSignal<Option<api::Result<T>>>,
    stale: Trigger,
}

impl<T> Clone for Remote<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Remote<T> {}

impl<T: Clone + PartialEq + Send + Sync + 'static> Remote<T> {
    pub fn new<F: Future<Output = api::Result<T>> + 'static>(
        fetch: impl Fn() -> F + 'static,
    ) -> Self {
        let remote = Self::unfetched();
        remote.fill_from(fetch);
        remote
    }

    pub fn unfetched() -> Self {
        Self { outcome: RwSignal::new(None), stale: Trigger::new() }
    }

    pub fn fill_from<F: Future<Output = api::Result<T>> + 'static>(
        self,
        fetch: impl Fn() -> F + 'static,
    ) {
        let latest = StoredValue::new(0_u32);
        Effect::new(move || {
            self.stale.track();
            let (request, fetching) = (latest.get_value() + 1, fetch());
            latest.set_value(request);
            spawn_local(async move {
                let outcome = Some(fetching.await);
                if latest.try_get_value() == Some(request)
                    && *self.outcome.read_untracked() != outcome
                {
                    self.outcome.set(outcome);
                }
            });
        });
    }

    pub fn get(self) -> Option<T> {
        self.outcome.try_get()??.ok()
    }

    /// Does nothing once its page has gone, so it is safe after an `await`.
    pub fn set(self, value: T) {
        self.outcome.try_set(Some(Ok(value)));
    }

    pub fn reload(self) {
        self.stale.notify();
    }

    /// Sends a request that changes the data, and fetches it again whatever the answer.
    pub async fn change<R>(self, request: impl Future<Output = api::Result<R>>) -> api::Result<()> {
        let outcome = request.await;
        self.reload();
        outcome.map(drop)
    }

    pub fn view<V: IntoView + 'static>(
        self,
        loaded: impl Fn(T) -> V + Send + Sync + 'static,
    ) -> impl IntoView {
        move || match self.outcome.get() {
            None => spinner(),
            Some(Ok(value)) => untrack(|| loaded(value).into_any()),
            Some(Err(refusal)) => failure(refusal.to_string(), self.stale),
        }
    }
}

fn spinner() -> AnyView {
    view! { <p class="loading" aria-busy="true">{tr!(app.loading)}</p> }.into_any()
}

fn failure(message: String, retry: Trigger) -> AnyView {
    view! {
        <div class="empty" role="alert">
            <p>{message}</p>
            <button class="button" on:click=move |_| retry.notify()>{tr!(app.retry)}</button>
        </div>
    }
    .into_any()
}

#[component]
pub fn Empty(
    icon: icondata_core::Icon,
    #[prop(into)] text: String,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class="empty">
            <Icon icon />
            <p>{text}</p>
            {children.map(|children| children())}
        </div>
    }
}
