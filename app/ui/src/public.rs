//! Public pages, which are plain HTML with no script.

use knotwork_model::error::{Code, Refusal};
use knotwork_model::public::{Heading, Page};
use leptos::prelude::*;

use crate::app::Head;
use crate::components::{Empty, Logo};
use crate::language::{self, Locale};

/// With fewer headings, a table of contents is clutter.
const MIN_HEADINGS: usize = 3;

pub fn note_page(assets: &str, locale: Locale, page: Page) -> String {
    speaking(locale, || note(assets, page))
}

pub fn refusal_page(assets: &str, locale: Locale, refusal: &Refusal) -> String {
    speaking(locale, || refused(assets, refusal))
}

fn speaking(locale: Locale, render: impl FnOnce() -> String) -> String {
    Owner::new().with(|| {
        provide_context(locale);
        render()
    })
}

fn note(assets: &str, Page { title, summary, width, contents, html }: Page) -> String {
    let width: &str = width.into();
    let entry = |Heading { level, text, anchor }| {
        view! { <li data-level=level><a href=format!("#{anchor}") dir="auto">{text}</a></li> }
    };
    document(assets, title.clone(), summary, || {
        let contents = (contents.len() >= MIN_HEADINGS).then(|| {
            view! {
                <nav class="contents" aria-label=tr!(app.public.contents)>
                    <h2>{tr!(app.public.contents)}</h2>
                    <ol>{contents.into_iter().map(entry).collect_view()}</ol>
                </nav>
            }
        });
        view! {
            <main class="public-note" data-width=width>
                <h1 class="note-title" dir="auto">{title}</h1>
                {contents}
                <article class="prose" inner_html=html />
            </main>
        }
        .into_any()
    })
}

fn refused(assets: &str, refusal: &Refusal) -> String {
    let text = match refusal.error.code {
        Code::NotFound => tr!(app.public.missing).to_owned(),
        _ => language::translate(refusal.clone()).to_string(),
    };
    document(assets, tr!(app.not_found).to_owned(), String::new(), || {
        view! { <main class="public-note"><Empty icon=icondata_lu::LuUnlink text /></main> }
            .into_any()
    })
}

fn document(
    assets: &str,
    title: String,
    summary: String,
    main: impl FnOnce() -> AnyView,
) -> String {
    let assets = assets.to_owned();
    view! {
        <!DOCTYPE html>
        <html lang=tr!(app.language)>
            <head>
                <Head assets />
                <title>{title.clone()}</title>
                <meta name="description" content=summary.clone() />
                <meta {..leptos::attr::custom::custom_attribute("property", "og:title")} content=title />
                <meta {..leptos::attr::custom::custom_attribute("property", "og:description")} content=summary />
            </head>
            <body class="public">
                {main()}
                <footer><Logo /></footer>
            </body>
        </html>
    }
    .to_html()
}
