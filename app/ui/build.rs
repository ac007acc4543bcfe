//! Turns the files in `locales` into Rust, so that a missing text is a compile error.

use std::env;
use std::error::Error;
use std::path::Path;

use leptos_i18n_build::{Config, ParseOptions, TranslationsInfos};

fn main() -> Result<(), Box<dyn Error>> {
    let config = Config::new("en")?
        .add_locale("zh-TW")?
        .add_namespaces([
            "access",
            "ai",
            "app",
            "assistants",
            "data",
            "editor",
            "manage",
            "offline",
            "threads",
        ])?
        .parse_options(ParseOptions::new().interpolate_display(true));
    let translations = TranslationsInfos::parse(config)?;
    translations.emit_diagnostics();
    translations.rerun_if_locales_changed();
    Ok(translations.generate_i18n_module(Path::new(&env::var("OUT_DIR")?).join("i18n"))?)
}
