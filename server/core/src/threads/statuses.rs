//! The statuses that the threads of a space can have. Only people edit the list.

use std::collections::HashSet;

use knotwork_model::endpoint::Segment;
use knotwork_model::error::Code;
use knotwork_model::folders::Space;
use knotwork_model::id::{GroupId, SpaceId};
use knotwork_model::notes::Change;
use knotwork_model::text;
use knotwork_model::threads::{MAX_STATUSES, StatusQuery, Statuses};

use crate::db::Conn;
use crate::error::ensure;
use crate::{Actor, Core, Result, spaces};

stored_json!(Statuses);

pub async fn get(core: &Core, actor: &Actor, query: StatusQuery) -> Result<Statuses> {
    let (db, group) = (&mut core.db.reader(), query.group_id.as_deref().map(GroupId::from_segment));
    spaces::rights_within(db, actor, group).await?;
    read(db, actor, group).await
}

pub async fn set(
    core: &Core,
    actor: &Actor,
    query: StatusQuery,
    mut list: Statuses,
) -> Result<Statuses> {
    ensure(
        (1..=MAX_STATUSES).contains(&list.statuses.len()),
        Code::InvalidBody.because("Give 1 to 20 statuses."),
    )?;
    let (mut ids, mut names) = (HashSet::new(), HashSet::new());
    for status in &mut list.statuses {
        (status.id, status.name) = (
            text::line(&status.id, 40, "A status's id")?,
            text::line(&status.name, 40, "A status")?,
        );
        let is_new = ids.insert(status.id.clone()) && names.insert(text::name_key(&status.name));
        ensure(is_new, Code::InvalidBody.because("Two statuses have the same name or id."))?;
    }
    let group = query.group_id.as_deref().map(GroupId::from_segment);
    ensure(spaces::rights_at(&mut core.db.reader(), actor, group).await?.edit, Code::Forbidden)?;
    let space = group.map_or(actor.space(), SpaceId::from);
    sql!("UPDATE spaces SET statuses = $2 WHERE id = $1", space, list)
        .run(&mut core.db.writer())
        .await?;
    core.publish([space], Change::Folders);
    Ok(list)
}

/// The status with this id or name.
pub(crate) async fn id_of(
    db: &mut Conn,
    actor: &Actor,
    space: Space,
    wanted: &str,
) -> Result<String> {
    let statuses = read(db, actor, space.group_id()).await?.statuses;
    let by_name = || {
        statuses.iter().find(|status| text::name_key(&status.name) == text::name_key(wanted.trim()))
    };
    let names = Vec::from_iter(statuses.iter().map(|status| status.name.as_str())).join(", ");
    let unknown =
        Code::InvalidBody.because(format!("There is no such status. Choose from: {names}."));
    Ok(statuses
        .iter()
        .find(|status| status.id == wanted)
        .or_else(by_name)
        .ok_or(unknown)?
        .id
        .clone())
}

async fn read(db: &mut Conn, actor: &Actor, group: Option<GroupId>) -> Result<Statuses> {
    let stored = sql!(
        "SELECT statuses FROM spaces WHERE id = $1",
        group.map_or(actor.space(), SpaceId::from)
    );
    Ok(stored.one::<Option<Statuses>>(db).await?.unwrap_or_default())
}
