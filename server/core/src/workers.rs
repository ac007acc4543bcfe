//! A bounded pool for heavy text work, so that it never holds up typing.

use std::sync::Arc;
use std::time::Duration;

use knotwork_model::error::Code;
use knotwork_model::limits::Limit;
use knotwork_model::time::SECOND;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::{Core, Result};

/// Below this, handing work to another thread costs more than doing it.
const LIGHT_BYTES: usize = 32 * 1024;

#[derive(Default)]
pub(crate) struct Workers(Mutex<Option<(i64, Arc<Semaphore>)>>);

impl Workers {
    fn permits(&self, size: i64) -> Arc<Semaphore> {
        let mut pool = self.0.lock();
        pool.take_if(|(current, _)| *current != size);
        pool.get_or_insert_with(|| (size, Arc::new(Semaphore::new(size as usize)))).1.clone()
    }
}

impl Core {
    /// Runs work whose cost follows the `bytes` of its input.
    pub(crate) async fn compute<T: Send + 'static>(
        &self,
        bytes: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        if bytes < LIGHT_BYTES { Ok(work()) } else { self.compute_in(&self.workers, work).await }
    }

    pub(crate) async fn compute_in<T: Send + 'static>(
        &self,
        pool: &Workers,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let duration = |limit| Duration::from_millis(self.limit(limit) as u64);
        let permits = pool.permits(self.limit(Limit::ParseWorkers));
        let permit = timeout(duration(Limit::ParseQueueWaitMs), permits.acquire_owned())
            .await
            .map_err(|_| Code::ServerBusy.retry_after(5 * SECOND))?;
        // A thread cannot be stopped, so work that runs late keeps its place in the pool.
        let task = tokio::task::spawn_blocking(move || (work(), permit).0);
        let finished = timeout(duration(Limit::ParseTimeoutMs), task).await;
        Ok(finished.or(Err(Code::TooComplex))?.map_err(anyhow::Error::from)?)
    }
}

/// For long work that mixes queries with blocking reads and writes of files.
pub(crate) async fn on_own_thread<T: Send + 'static>(
    work: impl AsyncFnOnce() -> T + Send + 'static,
) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Handle::current();
    Ok(tokio::task::spawn_blocking(move || runtime.block_on(work())).await?)
}
