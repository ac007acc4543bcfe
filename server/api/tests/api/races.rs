//! Limits and uniqueness hold when requests, and servers, run at the same moment.

use futures::future::join_all;

use crate::support::*;

on_both_engines!(
    quotas,
    folder_cycles,
    the_last_admin,
    slugs,
    one_time_links,
    password_guesses,
    jobs_on_two_servers
);

/// The sorted outcomes of requests that all start at once.
async fn race(requests: impl IntoIterator<Item = impl Future<Output = Reply>>) -> Vec<String> {
    let mut outcomes: Vec<_> = join_all(requests).await.iter().map(Reply::outcome).collect();
    outcomes.sort();
    outcomes
}

async fn quotas(site: Site) {
    let (admin, picture) = (&site.admin, png(1, 100));
    crate::storage::limit(&site, "users", &admin.id, 350).await;
    let notes = join_all((0..8).map(|_| admin.create("/api/notes", json!({})))).await;
    let outcomes = race(notes.iter().map(|note| admin.upload(note, "a.png", &picture))).await;
    assert_eq!(outcomes, [&["201"; 3][..], &["409 storage_quota_exceeded"; 5]].concat());

    let group = admin.group("Team", &[]).await;
    crate::storage::limit(&site, "groups", &group, 150).await;
    race(
        notes
            .iter()
            .map(|note| admin.post(format!("/api/notes/{note}/move"), json!({ "groupId": group }))),
    )
    .await;
    assert_eq!(admin.get(format!("/api/groups/{group}/storage")).await.is("200")["usedBytes"], 100);
}

async fn folder_cycles(site: Site) {
    for round in 0..10 {
        let folder = async |name| {
            site.admin.folder(&format!("{name}{round}"), json!({ "kind": "personal" })).await
        };
        let (a, b) = (folder("a").await, folder("b").await);
        let moves = [(&a, &b), (&b, &a)].map(|(moved, parent)| {
            site.admin.patch(format!("/api/folders/{moved}"), json!({ "parentId": parent }))
        });
        assert_eq!(race(moves).await, ["200", "409 folder_cycle"]);
    }
}

async fn the_last_admin(site: Site) {
    let (first, second) = (site.person("first").await, site.person("second").await);
    for _ in 0..10 {
        let group = first.post("/api/groups", json!({ "name": "Team" })).await.is("201");
        let members = format!("/api/groups/{}/members", text(&group, "id"));
        first
            .put(&members, json!({ "email": second.email, "roleId": group["myRole"]["id"] }))
            .await
            .is("200");
        let leavings =
            [&first, &second].map(|person| person.delete(format!("{members}/{}", person.id)));
        assert_eq!(race(leavings).await, ["204", "409 last_admin"]);
    }
}

async fn slugs(site: Site) {
    let admin = &site.admin;
    let notes =
        join_all((0..24).map(|_| admin.create("/api/notes", json!({ "title": "Plan" })))).await;
    assert_eq!(site.sql("SELECT DISTINCT slug FROM notes").await, 24);
    let claims = notes[..4]
        .iter()
        .map(|note| admin.patch(format!("/api/notes/{note}"), json!({ "slug": "mine" })));
    assert_eq!(race(claims).await, ["200", "409 slug_taken", "409 slug_taken", "409 slug_taken"]);
}

async fn one_time_links(site: Site) {
    let invite =
        site.admin.post("/api/admin/invites", json!({ "expiresInDays": 1 })).await.is("201");
    let form = |name| json!({ "token": invite["token"], "email": format!("{name}@example.com"), "password": PASSWORD });
    let joinings = ["first", "second", "third"]
        .map(|name| site.visitor.post("/api/auth/invite/accept", form(name)));
    assert_eq!(race(joinings).await, ["201", "410 invite_invalid", "410 invite_invalid"]);
}

async fn password_guesses(site: Site) {
    let outcomes = race((0..8).map(|_| site.log_in("admin@example.com", "wrong"))).await;
    assert_eq!(
        outcomes,
        [&["401 invalid_credentials"; 5][..], &["429 too_many_attempts"; 3]].concat()
    );
}

async fn jobs_on_two_servers(site: Site) {
    site.extend_sessions().await;
    let notes = join_all((0..10).map(|_| site.admin.note("Note", "text"))).await;
    for note in &notes[..4] {
        site.admin.attachment(note, 100).await;
        site.admin.delete(format!("/api/notes/{note}")).await.is("204");
    }
    let second = site.restarted(None).await;
    futures::join!(site.pass(8 * DAY), second.pass(SECOND));
    site.pass(SECOND).await;
    assert_eq!(
        (
            site.sql("SELECT id FROM notes").await,
            site.sql("SELECT id FROM versions").await,
            site.stored_files()
        ),
        (6, 6, 0)
    );
}
