//! The heavy, rare parts of the app, which the browser fetches when they are first needed.

use leptos::wasm_split::{SplitLoaderError, wasm_split};
use web_sys::Element;

/// The formula as MathML, or `None` if it is not valid TeX or the converter could not be fetched.
pub async fn mathml(tex: String, display: bool) -> Option<String> {
    convert_tex(tex, display).await.ok()?
}

/// Pasted HTML as Markdown. It is empty if the converter could not be fetched.
pub async fn markdown_from_html(html: String) -> String {
    convert_html(html).await.unwrap_or_default()
}

/// Typesets, in place, the formulas that the renderer left as source under `root`.
pub async fn typeset(root: Element) {
    let Ok(sources) = root.query_selector_all(".math > code") else { return };
    for source in (0..sources.length()).filter_map(|index| sources.item(index)) {
        let Some(formula) = source.parent_element() else { continue };
        let display = formula.matches(".math-display").unwrap_or_default();
        if let Some(mathml) = mathml(source.text_content().unwrap_or_default(), display).await {
            formula.set_inner_html(&mathml);
        }
    }
}

// Leptos's `#[lazy]` panics when a fetch fails, which would stop the editor of someone offline.

#[wasm_split(maths, wasm_split_path = ::leptos::wasm_split, fallible)]
fn convert_tex(tex: String, display: bool) -> Result<Option<String>, SplitLoaderError> {
    Ok(knotwork_markdown::mathml(&tex, display))
}

#[wasm_split(paste, wasm_split_path = ::leptos::wasm_split, fallible)]
fn convert_html(html: String) -> Result<String, SplitLoaderError> {
    Ok(knotwork_markdown::from_html(&html))
}
