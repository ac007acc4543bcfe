//! Adding a sign-in service, and changing one.

use knotwork_model::accounts::sso::*;
use knotwork_model::endpoints::{ChangeProvider, CreateProvider, Discover, PutProviderIcon};
use leptos::html::Input;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::api;
use crate::components::{CopyField, Dialog, Field, Form, Remote, Toggle};
use crate::pages::admin::parts::{Choice, FormDialog, filled, options};
use crate::pages::admin::whole_number;

#[component]
pub fn ServiceEditor(
    service: Option<Provider>,
    services: Remote<Providers>,
    on_create: Callback<Provider>,
    on_close: Callback<()>,
) -> impl IntoView {
    match service {
        None => view! { <NewService services on_create on_close /> }.into_any(),
        Some(service) => view! { <ExistingService service services on_close /> }.into_any(),
    }
}

pub fn findings(Discovery { issuer, warnings }: Discovery) -> String {
    let warnings = warnings.into_iter().map(|warning| match warning {
        Warning::InsecureIssuer => tr!(access.discovery.insecure),
        Warning::ClientSecretPostNotAdvertised => tr!(access.discovery.basic),
        Warning::ClientIdMissing => tr!(access.discovery.no_client),
        Warning::SecretUndecryptable => tr!(access.discovery.unreadable),
    });
    warnings.fold(tr!(access.discovery.found, issuer), |text, warning| format!("{text} {warning}"))
}

#[component]
fn NewService(
    services: Remote<Providers>,
    on_create: Callback<Provider>,
    on_close: Callback<()>,
) -> impl IntoView {
    let template = RwSignal::new(Template::Oidc);
    let [name, issuer, internal] = [(); 3].map(|()| RwSignal::<String>::default());
    let prefill = move |template: &Template, _: Option<&_>, _| {
        let (known_name, known_issuer) = match template {
            Template::Gitlab => ("GitLab", "https://gitlab.com"),
            Template::Google => ("Google", "https://accounts.google.com"),
            Template::Oidc => ("", ""),
        };
        name.set(known_name.to_owned());
        issuer.set(known_issuer.to_owned());
    };
    Effect::watch(move || template.get(), prefill, false);
    let submit = move || {
        let new = NewProvider {
            template: template.get_untracked(),
            display_name: name.get_untracked(),
            issuer_url: issuer.get_untracked(),
            client_id: None,
            client_secret: None,
            back_channel_url: Some(filled(internal)),
        };
        services.change(async move { Ok(on_create.try_run(api::send(CreateProvider, new).await?)) })
    };
    let templates = options([
        (Template::Oidc, "OpenID Connect"),
        (Template::Google, "Google"),
        (Template::Gitlab, "GitLab"),
    ]);
    view! {
        <Dialog title=tr!(access.services.add) on_close>
            <Form action=tr!(access.services.next) submit>
                <Choice label=tr!(access.services.kind) options=templates value=template />
                <Field label=tr!(app.name) hint=tr!(access.services.name_hint) value=name />
                <Addresses issuer internal />
            </Form>
        </Dialog>
    }
}

#[component]
fn ExistingService(
    service: Provider,
    services: Remote<Providers>,
    on_close: Callback<()>,
) -> impl IntoView {
    let Provider { id, icon_kind, has_secret, .. } = service;
    let [name, issuer, internal, client, secret, order] = [
        service.display_name.clone(),
        service.issuer_url,
        service.back_channel_url.unwrap_or_default(),
        service.client_id.unwrap_or_default(),
        String::new(),
        service.sort_order.to_string(),
    ]
    .map(RwSignal::new);
    let (creates, icon) = (RwSignal::new(service.auto_create_enabled), RwSignal::new(icon_kind));
    let picker = NodeRef::<Input>::new();
    let submit = move || {
        services.change(async move {
            let is_upload = icon.get_untracked() == IconKind::Upload;
            let change = ProviderChange {
                display_name: Some(name.get_untracked()),
                issuer_url: Some(issuer.get_untracked()),
                back_channel_url: Some(filled(internal)),
                client_id: filled(client),
                client_secret: filled(secret),
                auto_create_enabled: Some(creates.get_untracked()),
                sort_order: whole_number(order)?,
                icon_kind: (!is_upload).then(|| icon.get_untracked()),
                enabled: None,
            };
            let image = picker
                .get_untracked()
                .filter(|_| is_upload)
                .and_then(|picker| picker.files()?.get(0));
            api::send(ChangeProvider { id }, change).await?;
            match image {
                Some(image) => api::upload(PutProviderIcon { id }, image, drop).await.map(drop),
                None => Ok(()),
            }
        })
    };
    let icons = options([
        (IconKind::Template, tr!(access.services.usual_icon)),
        (IconKind::Google, "Google"),
        (IconKind::Gitlab, "GitLab"),
        (IconKind::Upload, tr!(access.services.own_icon)),
        (IconKind::None, tr!(access.services.no_icon)),
    ]);
    let secret_hint = if has_secret {
        tr!(access.services.secret_kept)
    } else {
        tr!(access.services.secret_hint)
    };
    view! {
        <FormDialog title=service.display_name submit on_close>
            <div class="notice">
                <p>{tr!(access.services.callback_hint)}</p>
                <CopyField label=tr!(access.services.callback) value=service.callback_url />
            </div>
            <Field label=tr!(access.services.client_id) optional=true value=client />
            <Field label=tr!(access.services.secret) hint=secret_hint kind="password" autocomplete="new-password" optional=true value=secret />
            <Toggle label=tr!(access.services.creates) hint=tr!(access.services.creates_hint) checked=creates on_change=move |is_on| creates.set(is_on) />
            <details class="more-fields">
                <summary>{tr!(access.services.more)}</summary>
                <div class="form">
                    <Field label=tr!(app.name) value=name />
                    <Addresses issuer internal />
                    <Choice label=tr!(access.services.icon) options=icons value=icon />
                    <input
                        type="file"
                        accept="image/png,image/jpeg,image/webp"
                        aria-label=tr!(access.services.own_icon)
                        hidden=move || icon.get() != IconKind::Upload
                        node_ref=picker
                    />
                    <Field label=tr!(access.order) hint=tr!(access.order_hint) kind="number" value=order />
                </div>
            </details>
        </FormDialog>
    }
}

#[component]
fn Addresses(issuer: RwSignal<String>, internal: RwSignal<String>) -> impl IntoView {
    let outcome = RwSignal::new(String::new());
    let test = move |_| {
        outcome.set(tr!(app.loading).to_owned());
        let address = IssuerAddress {
            issuer_url: issuer.get_untracked(),
            back_channel_url: Some(filled(internal)),
        };
        spawn_local(async move {
            outcome.try_set(
                api::send(Discover, address)
                    .await
                    .map_or_else(|refusal| refusal.to_string(), findings),
            );
        });
    };
    view! {
        <Field label=tr!(access.services.issuer) kind="url" value=issuer />
        <Field label=tr!(access.services.internal) hint=tr!(access.services.internal_hint) kind="url" optional=true value=internal />
        <div class="row">
            <button type="button" class="button small" on:click=test>{tr!(access.test)}</button>
            <small class="wraps" role="status">{outcome}</small>
        </div>
    }
}
