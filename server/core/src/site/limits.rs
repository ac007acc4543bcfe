//! The limits in force, and their change log.

use std::collections::HashMap;

use knotwork_model::error::Code;
use knotwork_model::id::LimitChangeId;
use knotwork_model::limits::*;
use parking_lot::RwLock;
use strum::VariantArray;

use crate::accounts::read_person;
use crate::cluster::Notice;
use crate::db::{Conn, FromRow, Row};
use crate::error::ensure;
use crate::{Admin, Core, Result};

type Stored = HashMap<Limit, i64>;

pub(crate) struct Limits {
    stored: RwLock<Stored>,
    note_max_bytes: Option<i64>,
    machine: Machine,
}

impl Core {
    pub fn limit(&self, limit: Limit) -> i64 {
        self.limits.item(&self.limits.stored.read(), limit).value
    }
}

pub async fn get(core: &Core, _: &Admin) -> Result<SiteLimits> {
    let changes = sql!(
        "SELECT c.*, u.email AS actor_email, u.display_name AS actor_name
         FROM limit_changes c LEFT JOIN users u ON u.id = c.actor_id ORDER BY c.seq DESC LIMIT 50"
    );
    let changes = changes.all(&mut core.db.reader()).await?;
    let stored = core.limits.stored.read();
    let items = Limit::VARIANTS.iter().map(|&limit| core.limits.item(&stored, limit)).collect();
    Ok(SiteLimits { items, machine: core.limits.machine.clone(), changes })
}

pub async fn change(core: &Core, admin: &Admin, change: LimitsChange) -> Result<SiteLimits> {
    ensure(!change.set.is_empty(), Code::InvalidBody.because("Give at least one limit to set."))?;
    for (&limit, value) in &change.set {
        ensure(core.limits.locked_value(limit).is_none(), Code::LimitLockedByEnv)?;
        if let Some(value) = value {
            limit.check(*value).map_err(|message| Code::InvalidBody.because(message))?;
        }
    }

    let mut tx = core.db.begin().await?;
    super::lock(&mut tx).await?;
    let before = read(&mut tx).await?;
    for (limit, value) in &change.set {
        sql!("DELETE FROM limits WHERE name = $1", limit).run(&mut tx).await?;
        if let Some(value) = value {
            sql!("INSERT INTO limits (name, value) VALUES ($1, $2)", limit, value)
                .run(&mut tx)
                .await?;
        }
    }
    let after = read(&mut tx).await?;
    for &limit in change.set.keys().filter(|&limit| before.get(limit) != after.get(limit)) {
        let (old, new) = (core.limits.item(&before, limit), core.limits.item(&after, limit));
        let entry = sql!(
            "INSERT INTO limit_changes (seq, id, name, old_value, new_value, old_effective,
                 new_effective, actor_id, changed_at)
             SELECT COALESCE(MAX(seq), 0) + 1, $1, $2, $3, $4, $5, $6, $7, $8 FROM limit_changes",
            core.new_id::<LimitChangeId>(),
            limit,
            old.stored,
            new.stored,
            old.value,
            new.value,
            admin.id(),
            core.now(),
        );
        entry.run(&mut tx).await?;
    }
    tx.commit().await?;
    core.cluster.tell(Notice::Limits);
    load(core).await?;
    get(core, admin).await
}

pub(crate) async fn load(core: &Core) -> Result<()> {
    let stored = read(&mut core.db.reader()).await?;
    *core.limits.stored.write() = stored;
    Ok(())
}

async fn read(conn: &mut Conn) -> Result<Stored> {
    Ok(sql!("SELECT name, value FROM limits")
        .all::<(Limit, i64)>(conn)
        .await?
        .into_iter()
        .collect())
}

impl Limits {
    pub fn new(note_max_bytes: Option<i64>) -> anyhow::Result<Self> {
        let mut system = sysinfo::System::new()?;
        system.refresh_memory();
        let total = system.total_memory();
        let capped =
            system.cgroup_limits().map(|cgroup| cgroup.total_memory).filter(|&cap| cap < total);
        let machine = Machine {
            cpus: std::thread::available_parallelism().map_or(1, |cpus| cpus.get() as i64),
            cpu_source: "os".to_owned(),
            memory_bytes: capped.unwrap_or(total) as i64,
            memory_source: if capped.is_some() { "cgroup-v2" } else { "os" }.to_owned(),
        };
        Ok(Self { stored: RwLock::default(), note_max_bytes, machine })
    }

    fn locked_value(&self, limit: Limit) -> Option<i64> {
        self.note_max_bytes.filter(|_| limit == Limit::NoteMaxBytes)
    }

    fn item(&self, all_stored: &Stored, key: Limit) -> LimitItem {
        let auto_value = match key {
            Limit::ParseWorkers => Some((self.machine.cpus - 1).clamp(1, 4)),
            Limit::ParseQueueWaitMs => {
                Some(4 * self.item(all_stored, Limit::ParseTimeoutMs).value + 5000)
            }
            _ => None,
        };
        let stored = all_stored.get(&key).copied();
        let accepted = stored.filter(|&value| key.check(value).is_ok());
        let (value, source) = match (self.locked_value(key), accepted, auto_value) {
            (Some(value), ..) => (value, LimitSource::Env),
            (_, Some(value), _) => (value, LimitSource::Admin),
            (.., Some(value)) => (value, LimitSource::Auto),
            _ => (key.bounds().default.unwrap_or_default(), LimitSource::Default),
        };
        LimitItem {
            key,
            value,
            source,
            locked: source == LimitSource::Env,
            stored,
            stored_ignored: (stored != accepted).then_some(true),
            auto_value,
            auto_source: (key == Limit::ParseWorkers).then(|| "cpu".to_owned()),
        }
    }
}

impl FromRow for LimitChange {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            key: row.get("name")?,
            old_value: row.get("old_value")?,
            new_value: row.get("new_value")?,
            old_effective: row.get("old_effective")?,
            new_effective: row.get("new_effective")?,
            actor: read_person(row, "actor")?,
            changed_at: row.get("changed_at")?,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Barrier};

    use knotwork_model::time::SECOND;

    use super::*;
    use crate::Options;

    const HEAVY: usize = 1 << 20;

    #[tokio::test]
    async fn the_pool_for_heavy_work_follows_its_three_limits() -> anyhow::Result<()> {
        let folder = tempfile::tempdir()?;
        let options =
            Options::new(folder.path().into(), "http://localhost".parse()?, "secret".into());
        let core = Core::open(options).await?;
        let set = |limit, value| core.limits.stored.write().insert(limit, value);

        set(Limit::ParseWorkers, 3);
        let all_three = Arc::new(Barrier::new(3));
        let meet = |barrier: Arc<Barrier>| core.compute(HEAVY, move || _ = barrier.wait());
        tokio::try_join!(meet(all_three.clone()), meet(all_three.clone()), meet(all_three))?;

        set(Limit::ParseWorkers, 1);
        set(Limit::ParseTimeoutMs, 4000);
        set(Limit::ParseQueueWaitMs, 5000);
        let (_release, blocked) = std::sync::mpsc::channel::<()>();
        let jobs = async {
            tokio::join!(
                core.compute(HEAVY, move || _ = blocked.recv()),
                core.compute(HEAVY, || ())
            )
        };
        // Timers fire in order however busy the machine is, and either default would come later.
        let (running, queued) = tokio::time::timeout(9 * SECOND, jobs).await?;
        assert!(running.is_err_and(|error| error.is(Code::TooComplex)));
        assert!(queued.is_err_and(|error| error.is(Code::ServerBusy)));
        Ok(())
    }
}
