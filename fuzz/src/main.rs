//! Hands libFuzzer the target that `FUZZ_TARGET` names, and seeds the folder `FUZZ_CORPUS`.

#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

use anyhow::{Context, Result};
use knotwork_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| prepare().expect("./dev fuzz runs this"));

libfuzzer_sys::fuzz_target!(init: LazyLock::force(&TARGET), |input: &[u8]| {
    (TARGET.check)(input).expect("the input broke a rule");
});

fn prepare() -> Result<&'static Target> {
    let (name, corpus) = (env::var("FUZZ_TARGET")?, PathBuf::from(env::var("FUZZ_CORPUS")?));
    let target = TARGETS.iter().find(|target| target.name == name).context("no such target")?;
    for (index, seed) in (target.seeds)()?.iter().enumerate() {
        fs::write(corpus.join(format!("seed-{index}")), seed)?;
    }
    Ok(target)
}
