//! How the binary is linked.

use std::env;
use std::process::Command;

/// The first release whose loader reads packed relocations.
const GLIBC: [u32; 2] = [2, 36];

/// Unpacked, they are megabytes that every start reads and then keeps in memory.
pub fn pack_relocations() {
    if env::var("HOST") == env::var("TARGET")
        && glibc().is_some_and(|version| version[..] >= GLIBC[..])
    {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc() -> Option<Vec<u32>> {
    let answer = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
    let version = str::from_utf8(&answer).ok()?.trim().strip_prefix("glibc ")?;
    version.split('.').map(|number| number.parse().ok()).collect()
}
