//! Compiles the frontend crate to WASM, splits it, and generates its loader.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};

use crate::shrink;

const TARGET: &str = "wasm32-unknown-unknown";

pub fn build(root: &Path, out: &Path, site: &Path, is_release: bool) -> Result<()> {
    let profile = if is_release { "wasm-release" } else { "wasm-dev" };
    // Above `<profile>/build/<package>/out`, which differs between build, check and clippy.
    let target_dir = out.ancestors().nth(4).context("no target folder")?.join("frontend");
    // Both halves must agree on this, or hydration would not match the server's HTML.
    let erases_views = env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some();
    // Searching and checking a long paste go by vectors.
    let mut flags = vec!["-Ctarget-feature=+simd128"];
    flags.extend(erases_views.then_some("--cfg=erase_components"));
    let status = Command::new(env::var("CARGO")?)
        .current_dir(root)
        .args(["rustc", "--package", "knotwork-frontend", "--target", TARGET, "--profile", profile])
        .arg("--target-dir")
        .arg(&target_dir)
        // Splitting follows the relocations to see what each part uses.
        .args(["--", "-Clink-arg=--emit-relocs"])
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove("CARGO_BUILD_TARGET")
        .status()?;
    ensure!(status.success(), "the frontend did not build. It needs Rust's {TARGET} target");

    let whole = fs::read(target_dir.join(TARGET).join(profile).join("knotwork_frontend.wasm"))?;
    let first_download = out.join("frontend.wasm");
    let parts = split(&whole, &first_download, site)?;
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(first_download)
        .out_name("frontend")
        .web(true)?
        // The parts that load later link to the main module's table and memory.
        .keep_lld_exports(true)
        .remove_name_section(is_release)
        .remove_producers_section(true)
        .generate(site)?;
    if is_release {
        shrink::main_module(&site.join("frontend_bg.wasm"), &site.join("frontend.js"))?;
        parts.iter().try_for_each(|part| shrink::part(part))?;
    }
    Ok(())
}

/// Moves the code that only `#[wasm_split]` functions reach into modules of their own in `site`.
fn split(whole: &[u8], first_download: &Path, site: &Path) -> Result<Vec<PathBuf>> {
    let mut options = wasm_split_cli_support::Options::new(whole);
    options.main_out_path = first_download;
    options.output_dir = site;
    options.main_module = "./frontend.js";
    options.link_name = "./split.js";
    Ok(wasm_split_cli_support::transform(options).map_err(|error| anyhow!(error))?.split_modules)
}
