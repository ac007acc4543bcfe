//! The things that the `$names` in `assistants.txt` stand for.

use base64::prelude::*;

use crate::assistants::client::*;
use crate::support::*;

/// `names` are those made so far. Only a row that uses one of these pays for making them.
pub async fn fixture(
    owner: &Person,
    names: &[(&str, String)],
    row: &str,
) -> Vec<(&'static str, String)> {
    let known = |wanted| &names.iter().find(|(name, _)| *name == wanted).unwrap().1;
    let (mut made, needs) =
        (Vec::new(), |name| row.contains(name) && names.iter().all(|(known, _)| *known != name));
    if needs("$edit") {
        made.push((
            "$edit",
            text(
                &owner
                    .edit(known("$note"), json!({ "op": "append", "markdown": "more" }))
                    .await
                    .is("201"),
                "editId",
            ),
        ));
    }
    if needs("$link") {
        let link = owner.create("/api/collab/links", Value::Null).await;
        let ping = BASE64_STANDARD.encode(knotwork_sync::PING);
        owner
            .post(format!("/api/collab/links/{link}"), json!({ "frames": [ping] }))
            .await
            .is("204");
        made.push(("$link", link));
    }
    if needs("$thread") {
        let thread = owner.thread("Topic", Some(known("$teamfolder"))).await;
        owner
            .put(
                format!("/api/reminders/{thread}"),
                json!({ "date": "2040-01-01", "time": "09:00" }),
            )
            .await
            .is("200");
        made.push(("$thread", thread));
    }
    if needs("$deletedfolder") {
        let folder = owner.subfolder(&new_uuid(), known("$folder")).await;
        owner.delete(format!("/api/folders/{folder}")).await.is("200");
        made.push(("$deletedfolder", folder));
    }
    if needs("$connection") || needs("$request") {
        let name = &new_uuid()[..8];
        let token = owner
            .token(json!({ "name": name, "level": "read_add", "receivesRequests": true }))
            .await;
        let thread = owner.thread("Topic", None).await;
        owner.say(&thread, &format!("@{name} help")).await;
        made.extend([
            ("$connection", token.id),
            ("$request", text(&owner.timeline(&thread).await[0]["request"], "id")),
        ]);
    }
    made
}
