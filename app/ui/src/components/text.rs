//! Times and sizes in words.

use knotwork_model::time::{DAY, Timestamp};
use leptos::prelude::*;

/// The time to the half minute. It starts as the server's, so that both sides render alike.
#[derive(Clone, Copy)]
pub struct Clock(pub RwSignal<Timestamp>);

/// "5 min ago", "in 3 days", or a date.
#[component]
pub fn When(at: Timestamp) -> impl IntoView {
    let Clock(now) = expect_context();
    let words = move || {
        let (past, future) = (now.get().since(at), at.since(now.get()));
        let minutes = (past.max(future).as_secs() + 30) / 60;
        let span = match minutes {
            0 => return tr!(app.time.now).to_owned(),
            1..60 => tr!(app.time.minutes, number = minutes),
            60..2880 => tr!(app.time.hours, number = (minutes + 30) / 60),
            _ if past < 30 * DAY => tr!(app.time.days, number = (minutes + 720) / 1440),
            _ => return at.to_string()[..10].to_owned(),
        };
        if future.is_zero() { tr!(app.time.past, span) } else { tr!(app.time.future, span) }
    };
    let element = NodeRef::<leptos::html::Time>::new();
    // Only the browser knows the reader's time zone.
    element.on_load(move |element| {
        let date = js_sys::Date::new(&(at.0 as f64).into());
        element.set_title(&String::from(
            date.to_locale_string("default", &wasm_bindgen::JsValue::UNDEFINED),
        ));
    });
    view! { <time node_ref=element datetime=at.to_string()>{words}</time> }
}

pub fn byte_size(bytes: i64) -> String {
    const UNITS: [&str; 6] = ["B", "KB", "MB", "GB", "TB", "PB"];
    let power = (bytes.max(1).ilog2() as usize / 10).min(UNITS.len() - 1);
    let tenths = (bytes * 10) >> (10 * power);
    match tenths % 10 {
        fraction if fraction > 0 && tenths < 1000 => {
            format!("{}.{fraction} {}", tenths / 10, UNITS[power])
        }
        _ => format!("{} {}", tenths / 10, UNITS[power]),
    }
}
