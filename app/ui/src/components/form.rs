//! Forms and their fields.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use icondata_lu::LuCopy;
use leptos::ev::{KeyboardEvent, SubmitEvent};
use leptos::html::Input;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Icon, Toasts};
use crate::{api, browser};

/// Shows progress while `submit` runs, and its refusal if there is one.
#[component]
pub fn Form<F: Future<Output = api::Result<()>> + 'static>(
    /// The button's text.
    action: &'static str,
    submit: impl Fn() -> F + 'static,
    /// `inline` for one row, `danger` for a red button.
    #[prop(optional)]
    class: &'static str,
    children: Children,
) -> impl IntoView {
    form(action, Box::new(move || submit().boxed_local()), class, children)
}

fn form(
    action: &'static str,
    submit: Box<dyn Fn() -> LocalBoxFuture<'static, api::Result<()>>>,
    class: &'static str,
    children: Children,
) -> AnyView {
    // Until the page is hydrated, a disabled button also stops Enter from posting the form.
    let (is_busy, refusal) = (RwSignal::new(true), RwSignal::new(None));
    Effect::new(move || is_busy.set(false));
    let on_submit = move |event: SubmitEvent| {
        event.prevent_default();
        is_busy.set(true);
        refusal.set(None);
        let submitted = submit();
        spawn_local(async move {
            refusal.try_set(submitted.await.err());
            is_busy.try_set(false);
        });
    };
    let ignore_composition = |event: KeyboardEvent| {
        if event.key() == "Enter" && !event.is_composing() && browser::is_composing(&event) {
            event.prevent_default();
        }
    };
    view! {
        <form class=format!("form {class}") method="post" on:submit=on_submit on:keydown=ignore_composition>
            {children()}
            {move || refusal.get().map(|refusal| view! { <p class="form-error" role="alert">{refusal.to_string()}</p> })}
            <button class="button primary" type="submit" disabled=is_busy>{action}</button>
        </form>
    }
    .into_any()
}

#[component]
pub fn Field(
    label: &'static str,
    value: RwSignal<String>,
    #[prop(default = "text")] kind: &'static str,
    #[prop(default = "off")] autocomplete: &'static str,
    #[prop(optional)] hint: Option<&'static str>,
    #[prop(optional)] optional: bool,
    /// The id of a `datalist`.
    #[prop(optional)]
    list: Option<&'static str>,
) -> impl IntoView {
    let input = NodeRef::<Input>::new();
    // A person or a password manager may have filled it in before the page was hydrated.
    input.on_load(move |input| {
        if input.value() != value.get_untracked() {
            value.set(input.value());
        }
    });
    Effect::watch(
        move || value.get(),
        move |value, _, _| {
            input
                .get_untracked()
                .filter(|input| input.value() != *value)
                .map(|input| input.set_value(value))
        },
        false,
    );
    view! {
        <div class="field">
            <label>
                <span>{label}</span>
                <input
                    node_ref=input
                    type=kind
                    autocomplete=autocomplete
                    list=list
                    required=!optional
                    value=value.get_untracked()
                    on:input=move |event| value.set(event_target_value(&event))
                />
            </label>
            {hint.map(|hint| view! { <small>{hint}</small> })}
        </div>
    }
}

/// A field of several lines.
#[component]
pub fn TextArea(
    label: &'static str,
    value: RwSignal<String>,
    #[prop(optional)] hint: Option<&'static str>,
) -> impl IntoView {
    view! {
        <div class="field">
            <label>
                <span>{label}</span>
                <textarea rows="4" dir="auto" prop:value=value on:input=move |event| value.set(event_target_value(&event)) />
            </label>
            {hint.map(|hint| view! { <small>{hint}</small> })}
        </div>
    }
}

/// A choice among `options`, each a value and its text.
#[component]
pub fn Select<T: Clone + PartialEq + Send + Sync + 'static, Text: Into<String>>(
    /// For screen readers. Put it in a `label.field` to show one.
    #[prop(into)]
    label: String,
    options: impl IntoIterator<Item = (T, Text)>,
    #[prop(into)] value: Signal<T>,
    on_change: impl Fn(T) + 'static,
) -> impl IntoView {
    let (values, texts): (Vec<_>, Vec<_>) =
        options.into_iter().map(|(value, text)| (value, text.into())).unzip();
    let choices = values.clone();
    let selected = Signal::derive(move || values.iter().position(|option| *option == value.get()));
    select(label, texts, selected, Box::new(move |index| on_change(choices[index].clone())))
}

fn select(
    label: String,
    texts: Vec<String>,
    selected: Signal<Option<usize>>,
    choose: Box<dyn Fn(usize)>,
) -> AnyView {
    let option = |(index, text)| {
        let is_selected = move || selected.get() == Some(index);
        view! { <option value=index selected=is_selected prop:selected=is_selected>{text}</option> }
    };
    let on_change = move |event| _ = event_target_value(&event).parse().map(&choose);
    view! { <select aria-label=label on:change=on_change>{texts.into_iter().enumerate().map(option).collect_view()}</select> }
        .into_any()
}

#[component]
pub fn Toggle(
    label: &'static str,
    #[prop(optional)] hint: Option<&'static str>,
    #[prop(into)] checked: Signal<bool>,
    #[prop(into)] on_change: Callback<(bool,)>,
) -> impl IntoView {
    view! {
        <label class="toggle">
            <span>{label} {hint.map(|hint| view! { <small>{hint}</small> })}</span>
            <input
                type="checkbox"
                role="switch"
                aria-label=label
                checked=checked
                prop:checked=checked
                on:change=move |event| on_change.run((event_target_checked(&event),))
            />
        </label>
    }
}

/// A link or a command to use somewhere else.
#[component]
pub fn CopyField(label: &'static str, value: String) -> impl IntoView {
    let (toasts, input) = (Toasts::get(), NodeRef::<Input>::new());
    let copy = move |_| {
        let Some(input) = input.get_untracked() else { return };
        input.select();
        spawn_local(async move {
            toasts.say(if browser::copy(input.value()).await {
                tr!(app.copied_text)
            } else {
                tr!(app.copy_by_hand)
            });
        });
    };
    view! {
        <div class="row">
            <input node_ref=input class="grow" readonly aria-label=label value=value />
            <button type="button" class="button" on:click=copy>
                <Icon icon=LuCopy />
                {tr!(app.copy)}
            </button>
        </div>
    }
}

/// A choice with its label on show.
#[component]
pub fn Choice<T: Clone + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    options: Vec<(T, String)>,
    value: RwSignal<T>,
) -> impl IntoView {
    view! {
        <div class="field">
            <span>{label}</span>
            <Select label options value on_change=move |choice| value.set(choice) />
        </div>
    }
}
