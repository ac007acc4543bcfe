//! The words that differ between two texts, with a few lines around them.

use knotwork_markdown::diff;
use leptos::prelude::*;

const CONTEXT_LINES: usize = 3;

pub fn changes(old: &str, new: &str) -> AnyView {
    let splices = diff(old, new);
    if splices.is_empty() {
        return view! { <p class="muted">{tr!(manage.versions.same)}</p> }.into_any();
    }
    let mut parts = Vec::new();
    let mut kept_from = 0;
    for splice in splices {
        parts.push(unchanged(&old[kept_from..splice.range.start]));
        kept_from = splice.range.end;
        let (gone, added) = (old[splice.range].to_owned(), splice.insert);
        parts.extend((!gone.is_empty()).then(|| view! { <del>{gone}</del> }.into_any()));
        parts.extend((!added.is_empty()).then(|| view! { <ins>{added}</ins> }.into_any()));
    }
    parts.push(unchanged(&old[kept_from..]));
    parts.into_any()
}

fn unchanged(text: &str) -> AnyView {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let number = lines.len().saturating_sub(2 * CONTEXT_LINES);
    if number < CONTEXT_LINES {
        return text.to_owned().into_any();
    }
    view! {
        {lines[..CONTEXT_LINES].concat()}
        <small>{tr!(manage.versions.skipped, number)}</small>
        {lines[CONTEXT_LINES + number..].concat()}
    }
    .into_any()
}
