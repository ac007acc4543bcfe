//! Periodic work. Each job can be interrupted, and storage says what is left for it to do.

use std::sync::LazyLock;
use std::time::Duration;

use knotwork_model::time::{HOUR, SECOND};
use tokio::time::{Instant, sleep};

use crate::cluster::{self, Notice};
use crate::{
    Core, Result, accounts, attachments, backup, connections, live, search, trash, versions,
};

/// Jobs wake on this beat, so that those which are due together share a wake-up.
const BEAT: Duration = Duration::from_millis(250);

pub fn start(core: &Core) {
    repeat(core, BEAT, |core| async move {
        log_failure("tending open notes", live::tend(&core).await);
    });
    repeat(core, 3 * BEAT, |core| async move {
        log_failure("following the command line", accounts::resets::notice_rescues(&core).await);
    });
    repeat(core, 2 * SECOND, |core| async move { live::send_renewals(&core) });
    repeat(core, 2 * SECOND, |core| async move {
        log_failure("indexing notes", search::index_quiet_notes(&core).await);
    });
    if core.db.keeps_plans() {
        repeat(core, 5 * SECOND, |core| async move { measure_tables(&core).await });
    }
    repeat(core, 30 * SECOND, |core| async move { run_frequent(&core).await });
    repeat(core, HOUR, |core| async move { run_hourly(&core).await });
    if core.cluster.is_possible() {
        keep_in_step(core);
    }
}

fn keep_in_step(core: &Core) {
    core.tasks.spawn(cluster::listen(core.clone()));
    repeat(core, cluster::HEARTBEAT, |core| async move { core.cluster.tell(Notice::Alive) });
    repeat(core, cluster::HEARTBEAT, |core| async move {
        log_failure("following open notes", live::elsewhere::follow_all(&core).await);
    });
    repeat(core, 30 * SECOND, |core| async move {
        if core.cluster.has_company() {
            live::elsewhere::forget_the_silent(&core).await;
            log_failure("following the other servers", cluster::look_again(&core).await);
        }
    });
}

pub async fn measure_tables(core: &Core) {
    log_failure("measuring tables", core.db.notice_growth().await);
}

pub async fn run_frequent(core: &Core) {
    core.rates.forget_ended(core.now());
    live::recheck_here(core, live::Seats::Expired).await;
    let on_storage = async {
        log_failure("saving versions", versions::automatic::save_due(core).await);
        log_failure("deleting unused files", attachments::delete_orphans(core).await);
    };
    log_failure("the frequent jobs", core.db.alone("frequent", on_storage).await);
}

pub async fn run_hourly(core: &Core) {
    let on_storage = async {
        log_failure("catching up on notes", live::derive_leftovers(core).await);
        log_failure("thinning versions", versions::automatic::thin_all(core).await);
        log_failure("emptying the trash", trash::purge_expired(core).await);
        log_failure("forgetting old connections", connections::forget_expired(core).await);
        log_failure("forgetting old sign-ins", accounts::forget_expired(core).await);
        log_failure("the nightly backup", backup::nightly::take_if_due(core).await);
    };
    log_failure("the hourly jobs", core.db.alone("hourly", on_storage).await);
}

pub(crate) fn log_failure(job: &str, outcome: Result<()>) {
    if let Err(error) = outcome {
        tracing::error!(%error, "{job} failed");
    }
}

fn repeat<F: Future<Output = ()> + Send + 'static>(
    core: &Core,
    pause: Duration,
    job: fn(Core) -> F,
) {
    let core = core.clone();
    core.tasks.clone().spawn(async move {
        loop {
            job(core.clone()).await;
            if core.stopping.run_until_cancelled(sleep(to_nearest_beat(pause))).await.is_none() {
                return;
            }
        }
    });
}

fn to_nearest_beat(pause: Duration) -> Duration {
    static FIRST: LazyLock<Instant> = LazyLock::new(Instant::now);
    let aim = pause + BEAT / 2;
    aim - Duration::from_nanos_u128((FIRST.elapsed() + aim).as_nanos() % BEAT.as_nanos())
}
