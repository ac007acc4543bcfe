//! Which language the interface speaks. The server picks it for each page, and the browser
//! keeps to that until the next page loads.

use knotwork_model::error::{Code, Refusal};
use leptos::prelude::*;
use leptos_i18n::Locale as _;

use crate::components::Select;
pub use crate::i18n::Locale;

/// Holds a choice that overrides the browser's setting. The server needs it for the first paint.
pub const COOKIE: &str = "knotwork_language";

/// A line for each error code: the code, a space and the text.
const CHINESE_REFUSALS: &str = include_str!("../locales/zh-TW/refusals.txt");

pub fn current() -> Locale {
    thread_local! {
        static OF_PAGE: Locale = document()
            .document_element()
            .and_then(|root| from_tag(&root.get_attribute("lang")?))
            .unwrap_or_default();
    }
    match cfg!(feature = "hydrate") {
        true => OF_PAGE.with(|locale| *locale),
        false => use_context().unwrap_or_default(),
    }
}

/// The chosen language, or else the one that an `Accept-Language` header likes best.
pub fn negotiate(chosen: Option<&str>, accepted: &str) -> Locale {
    let offers = accepted.rsplit(',').filter_map(|offer| {
        let (tag, weight) = offer.split_once(';').unwrap_or((offer, "q=1"));
        let weight: f32 = weight.trim().strip_prefix("q=")?.parse().ok()?;
        (weight > 0.0).then_some((from_tag(tag.trim())?, weight))
    });
    let best = offers.max_by(|(_, one), (_, other)| one.total_cmp(other));
    chosen.and_then(from_tag).or(best.map(|(locale, _)| locale)).unwrap_or_default()
}

/// The server words its refusals in English. This puts one in the reader's language.
pub fn translate(refusal: Refusal) -> Refusal {
    match current() {
        Locale::en => refusal,
        Locale::zh_TW => reword(refusal, CHINESE_REFUSALS),
    }
}

#[component]
pub fn LanguageSelect() -> impl IntoView {
    let chosen = RwSignal::new("");
    // Each language is named in itself, so that it can be found from any other.
    let options = [("", tr!(app.browser_language)), ("en", "English"), ("zh-TW", "繁體中文")];
    Effect::new(move |_| {
        let cookies = js_sys::Reflect::get(&document(), &"cookie".into()).ok()?.as_string()?;
        cookies.contains(COOKIE).then(|| chosen.set(current().as_str()))
    });
    let choose = |tag: &str| {
        let seconds = if tag.is_empty() { 0 } else { 400 * 24 * 60 * 60 };
        let cookie = format!("{COOKIE}={tag}; Path=/; Max-Age={seconds}; SameSite=Lax");
        _ = js_sys::Reflect::set(&document(), &"cookie".into(), &cookie.into());
        _ = location().reload();
    };
    view! { <Select label=tr!(app.language_label) options value=chosen on_change=choose /> }
}

fn from_tag(tag: &str) -> Option<Locale> {
    match tag.split('-').next()?.to_ascii_lowercase().as_str() {
        "en" => Some(Locale::en),
        "zh" => Some(Locale::zh_TW),
        _ => None,
    }
}

fn reword(mut refusal: Refusal, texts: &str) -> Refusal {
    let code = refusal.error.code;
    let wire = format!("{code} ");
    if let Some(text) = texts.lines().find_map(|line| line.strip_prefix(&wire)) {
        // These codes cover many faults, and only the server's own words say which.
        let has_detail = matches!(
            code,
            Code::InvalidBody
                | Code::InvalidDiagram
                | Code::InvalidName
                | Code::OidcDiscoveryFailed
                | Code::UpstreamError
        ) && refusal.error.message != Refusal::from(code).error.message;
        refusal.error.message =
            if has_detail { format!("{text} ({refusal})") } else { text.to_owned() };
    }
    refusal
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_wins_and_then_the_best_liked_language_that_we_have() {
        for (chosen, accepted, expected) in [
            (None, "", Locale::en),
            (None, "zh-TW,zh;q=0.9,en;q=0.8", Locale::zh_TW),
            (None, "en, zh-Hant", Locale::en),
            (None, "fr, en;q=0.3, ZH-HK; q=0.5", Locale::zh_TW),
            (None, "zh;q=0, de;q=x", Locale::en),
            (Some("en"), "zh-TW", Locale::en),
            (Some("xx"), "zh-TW", Locale::zh_TW),
        ] {
            assert_eq!(negotiate(chosen, accepted), expected, "{chosen:?} {accepted}");
        }
    }

    #[test]
    fn a_refusal_is_reworded_by_its_code_and_keeps_a_detail_that_the_code_lacks() {
        let texts = "invalid_body 無效。\nforbidden 不行。";
        assert_eq!(reword(Code::Forbidden.because("No."), texts).to_string(), "不行。");
        assert_eq!(reword(Code::InvalidBody.into(), texts).to_string(), "無效。");
        assert_eq!(reword(Code::InvalidBody.because("Long."), texts).to_string(), "無效。 (Long.)");
    }
}
