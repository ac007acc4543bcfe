//! The heavy, rare parts of the app, which the browser fetches when they are first needed.

use web_sys::Element;

/// The formula as MathML, or `None` if it is not valid TeX or the converter could not be fetched.
pub async fn mathml(tex: String, display: bool) -> Option<String> {
    knotwork_markdown::mathml(&tex, display)
}

/// Pasted HTML as Markdown. It is empty if the converter could not be fetched.
pub async fn markdown_from_html(html: String) -> String {
    knotwork_markdown::from_html(&html)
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
