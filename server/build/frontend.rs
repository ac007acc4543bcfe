//! Compiles the frontend crate to WASM and generates its loader.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

const TARGET: &str = "wasm32-unknown-unknown";

pub fn build(root: &Path, out: &Path, site: &Path, is_release: bool) -> Result<()> {
    let profile = if is_release { "wasm-release" } else { "wasm-dev" };
    // Above `<profile>/build/<package>/out`, which differs between build, check and clippy.
    let target_dir = out.ancestors().nth(4).context("no target folder")?.join("frontend");
    // Both halves must agree on this, or hydration would not match the server's HTML.
    let erases_views = env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some();
    let status = Command::new(env::var("CARGO")?)
        .current_dir(root)
        .args(["build", "--package", "knotwork-frontend", "--target", TARGET, "--profile", profile])
        .arg("--target-dir")
        .arg(&target_dir)
        .env("CARGO_ENCODED_RUSTFLAGS", if erases_views { "--cfg=erase_components" } else { "" })
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("CARGO_BUILD_TARGET")
        .status()?;
    ensure!(status.success(), "the frontend did not build. It needs Rust's {TARGET} target");

    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(target_dir.join(TARGET).join(profile).join("knotwork_frontend.wasm"))
        .out_name("frontend")
        .web(true)?
        .remove_name_section(is_release)
        .remove_producers_section(true)
        .generate(site)
}
