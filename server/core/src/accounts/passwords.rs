//! Argon2id, on few enough threads that a burst of sign-ins cannot exhaust memory.

use std::sync::Arc;

use anyhow::anyhow;
use argon2::{Argon2, Params, PasswordHash, PasswordHasher, PasswordVerifier};
use knotwork_model::error::Code;
use knotwork_model::time::SECOND;
use tokio::sync::Semaphore;

use crate::{Core, Result};

/// OWASP's first recommendation. Allocators also give a block this large straight back to the
/// system, where they would keep a smaller one.
const MEMORY_KIB: u32 = 46 * 1024;
const PASSES: u32 = 1;

pub(crate) struct Hasher {
    running: Arc<Semaphore>,
    waiting: Semaphore,
}

impl Default for Hasher {
    fn default() -> Self {
        Self { running: Arc::new(Semaphore::new(2)), waiting: Semaphore::new(64) }
    }
}

pub(super) async fn hash(core: &Core, password: String) -> Result<String> {
    let salt = core.world.random::<16>();
    let hashed = core.hasher.run(move || {
        let argon2 = Argon2::from(Params::new(MEMORY_KIB, PASSES, 1, None)?);
        argon2.hash_password_with_salt(password.as_bytes(), &salt).map(|hash| hash.to_string())
    });
    Ok(hashed.await?.map_err(|error| anyhow!("cannot hash a password: {error}"))?)
}

/// Takes as long without a stored hash as with one, so that timing reveals no account.
pub(super) async fn matches(core: &Core, password: String, stored: Option<String>) -> Result<bool> {
    let Some(stored) = stored else { return hash(core, password).await.map(|_| false) };
    let stored = PasswordHash::new(&stored).map_err(|error| anyhow!("unreadable hash: {error}"))?;
    let verify = move || Argon2::default().verify_password(password.as_bytes(), &stored).is_ok();
    core.hasher.run(verify).await
}

impl Hasher {
    async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let _place =
            self.waiting.try_acquire().map_err(|_| Code::HashingBusy.retry_after(SECOND))?;
        let permit = self.running.clone().acquire_owned().await;
        let task = tokio::task::spawn_blocking(move || (work(), permit).0);
        Ok(task.await.map_err(anyhow::Error::from)?)
    }
}
