//! The app's pages, rendered on the server with the data of their first paint.

use axum::extract::{Path, Request, State};
use axum::http::header::{ACCEPT_LANGUAGE, CONTENT_SECURITY_POLICY};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Router, middleware};
use knotwork_api::{Api, ApiError};
use knotwork_core::notes::{content, list, lookup};
use knotwork_core::{Actor, Core, Error, folders, groups, site};
use knotwork_model::endpoint::{Segment, encode_segment};
use knotwork_model::error::{Code, Refusal};
use knotwork_model::notes::Note;
use knotwork_ui::language::{self, Locale};
use knotwork_ui::offline::{self, OfflineDocument};
use knotwork_ui::{Boot, Document, ENTRY_PATHS, Listing, Lists, Snapshot};
use leptos::prelude::*;
use leptos_axum::ResponseOptions;

use crate::{assets, compression};

/// What the app and public pages share. Colours and widths in notes are style attributes.
/// It ends with `style-src`, which the app adds its nonce to.
pub const BASE_POLICY: &str = "default-src 'none'; style-src-attr 'unsafe-inline'; \
    img-src 'self' https: data: blob:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; \
    style-src 'self'";

#[derive(Clone)]
enum Page {
    /// Open to people who are signed out.
    Entry,
    App,
    Note(String),
    PersonalNote(String, String),
    GroupNote(String, String),
    Unknown,
}

pub fn router() -> Router<Api> {
    let mut router = Router::new()
        .route(
            "/notes/{id}",
            get(async |api, Path(id), request| render(api, Page::Note(id), request).await),
        )
        .route(
            "/n/{handle}/{slug}",
            get(async |api, Path((handle, slug)), request| {
                render(api, Page::PersonalNote(handle, slug), request).await
            }),
        )
        .route(
            "/g/{group}/{slug}",
            get(async |api, Path((group, slug)), request| {
                render(api, Page::GroupNote(group, slug), request).await
            }),
        )
        .route(offline::SHELL, get(offline_shell))
        .fallback(get(async |api, request| render(api, Page::Unknown, request).await));
    let entries = ENTRY_PATHS.map(|path| (path, Page::Entry));
    let others = [
        "/",
        "/authorize",
        "/inbox",
        "/threads",
        "/threads/{id}",
        "/reminders",
        "/trash",
        "/groups/{id}",
        "/settings/{page}",
        "/admin/{page}",
    ]
    .map(|path| (path, Page::App));
    for (path, page) in entries.into_iter().chain(others) {
        router =
            router.route(path, get(async move |api, request| render(api, page, request).await));
    }
    router.layer(middleware::from_fn(compression::compress))
}

async fn render(
    State(api): State<Api>,
    page: Page,
    request: Request,
) -> Result<Response, ApiError> {
    let (parts, body) = request.into_parts();
    let actor = match api.actor(&parts.headers).await {
        Err(error) if error.is(Code::Unauthorized) => None,
        actor => Some(actor?),
    };
    let mut boot = Boot {
        config: site::config(&api.core).await?,
        now: api.core.now(),
        workspace: None,
        note: None,
        opening: String::new(),
    };
    match (&actor, &page) {
        (_, Page::Entry) => {}
        (None, _) => return Ok(detour("/login", &parts.uri)),
        (Some(actor), _) if actor.user.must_change_password => {
            return Ok(detour("/change-password", &parts.uri));
        }
        (Some(actor), _) => {
            boot.note = first_note(&api.core, actor, &page).await?;
            if let Some(Ok(note)) = &boot.note {
                boot.opening = content::opening(&api.core, note).await?;
            }
            boot.workspace = Some(snapshot(&api.core, actor).await?);
        }
    }
    let is_missing = matches!(page, Page::Unknown) || matches!(boot.note, Some(Err(_)));

    let app =
        move || view! { <Document options=options() boot=boot.clone() styles=assets::styles() /> };
    let mut response = respond(Request::from_parts(parts, body), app).await;
    if is_missing {
        *response.status_mut() = StatusCode::NOT_FOUND;
    }
    Ok(response)
}

async fn offline_shell(request: Request) -> Response {
    respond(request, || view! { <OfflineDocument options=options() /> }).await
}

async fn respond<V: IntoView + 'static>(
    request: Request,
    app: impl Fn() -> V + Clone + Send + Sync + 'static,
) -> Response {
    let locale = locale(request.headers());
    let context = move || {
        provide_context(locale);
        set_policy();
    };
    leptos_axum::render_app_async_with_context(context, app)(request).await
}

fn options() -> LeptosOptions {
    LeptosOptions::builder().output_name("frontend").site_pkg_dir(assets::FOLDER).build()
}

/// Sends the browser to a page that leads back to `wanted`.
fn detour(page: &str, wanted: &Uri) -> Response {
    let next = wanted.path_and_query().map(|path| path.as_str()).filter(|&path| path != "/");
    let query = next.map(|next| format!("?next={}", encode_segment(next))).unwrap_or_default();
    Redirect::to(&format!("{page}{query}")).into_response()
}

pub fn locale(headers: &HeaderMap) -> Locale {
    let accepted = headers.get(ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok());
    let chosen = Api::cookie(headers, language::COOKIE);
    language::negotiate(chosen.as_deref(), accepted.unwrap_or_default())
}

fn set_policy() {
    let Some((nonce, response)) = use_nonce().zip(use_context::<ResponseOptions>()) else { return };
    let policy = format!(
        "{BASE_POLICY} 'nonce-{nonce}'; script-src 'self' 'nonce-{nonce}' 'wasm-unsafe-eval'; connect-src 'self'; manifest-src 'self'"
    );
    if let Ok(policy) = HeaderValue::from_str(&policy) {
        response.insert_header(CONTENT_SECURITY_POLICY, policy);
    }
}

async fn snapshot(core: &Core, actor: &Actor) -> Result<Snapshot, Error> {
    let groups = groups::list(core, actor).await?;
    let mut listings = Vec::new();
    for listing in Listing::first(&groups) {
        listings.push((listing, list::list(core, actor, listing.query(None)).await?.notes));
    }
    let folders = folders::list(core, actor).await?.folders;
    Ok(Snapshot::new(actor.user.clone(), Lists { groups, folders, listings }))
}

async fn first_note(
    core: &Core,
    actor: &Actor,
    page: &Page,
) -> Result<Option<Result<Note, Refusal>>, Error> {
    let found: Result<Note, Error> = match page {
        Page::Note(id) => lookup::by_reference(core, actor, id).await,
        Page::PersonalNote(handle, slug) => lookup::by_path(core, actor, handle, slug).await,
        Page::GroupNote(group, slug) => {
            lookup::by_group_path(core, actor, Segment::from_segment(group), slug).await
        }
        Page::Entry | Page::App | Page::Unknown => return Ok(None),
    };
    Ok(Some(match found {
        Ok(note) => Ok(note),
        Err(Error::Refused(refusal)) => Err(refusal),
        Err(error) => return Err(error),
    }))
}
