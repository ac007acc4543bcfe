use std::sync::Arc;

use bytes::Bytes;
use knotwork_core::live::{self, Connection, Hangup};
use knotwork_sync::{Frame, Message, NoteDoc};

use crate::support::*;

on_both_engines!(
    typing_is_relayed_at_once_and_acknowledged_once_stored,
    tokens_are_checked,
    offline_edits_may_arrive_before_the_sync_that_explains_them,
    bad_updates_change_nothing,
    a_full_note_can_only_shrink,
    access_changes_reach_open_tabs,
    idle_notes_are_compacted_and_evicted,
    a_reader_that_falls_behind_resyncs,
    a_viewer_who_saw_lost_typing_is_told,
    line_ends_from_any_client_become_lf,
    two_processes_share_one_log,
    a_note_that_was_only_read_takes_every_kind_of_edit,
    a_renewed_presence_waits_for_the_next_write,
);

async fn pair(site: &Site, role: &str) -> (Person, Tab, Tab) {
    let (guest, note) = (site.person("guest").await, site.admin.note("Note", "start").await);
    site.admin.share(&note, &guest, role).await;
    let (own, theirs) =
        (Tab::open(site, &site.admin, &note).await, Tab::open(site, &guest, &note).await);
    (guest, own, theirs)
}

async fn typing_is_relayed_at_once_and_acknowledged_once_stored(site: Site) {
    let (_, mut own, mut theirs) = pair(&site, "editor").await;
    own.read().unwrap();
    assert_eq!(own.client.peers()[0].name, "guest");
    site.sql("ALTER TABLE updates RENAME TO out_of_order").await;
    theirs.edit(5..5, " 😀");
    theirs.send().await;
    own.read().unwrap();
    assert_eq!(own.text(), "start 😀");

    theirs.wait_until(|tab| tab.heard.contains(&"StorageFailing(true)".to_owned())).await;
    assert!(!theirs.client.is_saved());
    assert_eq!(site.admin.markdown(&own.note).await, "start 😀");
    site.sql("ALTER TABLE out_of_order RENAME TO updates").await;
    theirs.wait_until(|tab| tab.client.is_saved()).await;
    let content = site
        .restarted(None)
        .await
        .admin
        .get(format!("/api/notes/{}/content", own.note))
        .await
        .is("200");
    assert_eq!(
        (&content["markdown"], &content["lastEdited"]["byHandle"]),
        (&json!("start 😀"), &json!("guest"))
    );

    theirs.connection.close().await;
    own.read().unwrap();
    assert_eq!(own.client.peers(), []);
}

async fn tokens_are_checked(site: Site) {
    let (admin, stranger) = (&site.admin, site.person("stranger").await);
    let (note, other) = (admin.note("Note", "text").await, admin.note("Other", "text").await);
    let answer = async |token: &str| {
        let mut connection = Connection::new(site.core.clone());
        connection.receive(&Message::Token(token).encode(&format!("{note}\0tab"))).await.unwrap();
        format!("{:?}", Frame::decode(&connection.outbox().take().unwrap()[0]).unwrap().message)
    };
    let token = Tab::token(admin, &note).await;
    let outdated =
        admin.post(format!("/api/notes/{note}/collab-token"), Value::Null).await.is("200");
    assert_eq!(answer(&token).await, "Granted { editable: true }");
    for (token, reason) in [
        (token.replace(".1.", ".2."), "invalid-token"),
        (Tab::token(admin, &other).await, "invalid-token"),
        (text(&outdated, "token"), "client-outdated"),
        (Tab::token(&stranger, &note).await, "forbidden"),
    ] {
        assert_eq!(answer(&token).await, format!("Denied({reason:?})"));
    }
    admin.delete(format!("/api/notes/{note}")).await.is("204");
    assert_eq!(answer(&token).await, r#"Denied("note-deleting")"#);
    site.advance(2 * MINUTE);
    assert_eq!(answer(&token).await, r#"Denied("invalid-token")"#);

    let mut unseated = Connection::new(site.core.clone());
    assert_eq!(unseated.receive(&[200]).await, Err(Hangup::UnreadableAddress));
    assert_eq!(
        unseated.receive(&Message::Update(&[0; 2 << 20]).encode(&note)).await,
        Err(Hangup::Resync)
    );
}

async fn offline_edits_may_arrive_before_the_sync_that_explains_them(site: Site) {
    let note = site.admin.create("/api/notes", json!({})).await;
    let mut author = NoteDoc::new(7);
    author.splice([(0..0, "lost")]);
    let early = author.splice([(4..4, " and found")]);
    let (token, whole) = (Tab::token(&site.admin, &note).await, author.encode());
    let mut connection = Connection::new(site.core.clone());
    let mut statuses = async |messages: &[Message<'_>]| {
        for message in messages {
            connection.receive(&message.encode(&note)).await.unwrap();
        }
        connection.flush().await;
        let stored = Message::Status { stored: true }.encode(&note);
        connection.outbox().take().unwrap().iter().filter(|frame| **frame == stored).count()
    };
    assert_eq!(statuses(&[Message::Update(&early), Message::Token(&token)]).await, 0);
    assert_eq!(statuses(&[Message::Step2(&whole), Message::Update(&early)]).await, 3);
    assert_eq!(site.admin.markdown(&note).await, "lost and found");
}

async fn bad_updates_change_nothing(site: Site) {
    let (_, mut own, mut viewer) = pair(&site, "viewer").await;
    viewer.edit(0..5, "defaced");
    viewer.sync().await;
    assert!(!viewer.client.is_saved());

    let mut faulty = Tab::open(&site, &site.admin, &own.note).await;
    let update = faulty.edit(0..0, "cut short");
    faulty
        .connection
        .receive(&Message::Update(&update[..update.len() - 3]).encode(&own.note))
        .await
        .unwrap();
    assert_eq!(faulty.last_heard(), "Reset Connection");
    faulty.connection.receive(&Message::Update(&update).encode(&own.note)).await.unwrap();

    own.append("!").await;
    assert_eq!(site.restarted(None).await.admin.markdown(&own.note).await, "start!");
}

async fn a_full_note_can_only_shrink(site: Site) {
    let note = site.admin.note("Note", &"x".repeat(3000)).await;
    let site = site.restarted(Some(2000)).await;
    let mut tab = Tab::open(&site, &site.admin, &note).await;
    tab.replace(0..10, "").await;
    tab.edit(0..0, "y");
    tab.sync().await;
    assert_eq!((tab.client.is_saved(), tab.last_heard()), (false, "knotebook:note-too-large"));

    let mut tab = Tab::open(&site, &site.admin, &note).await;
    tab.replace(0..2989, "").await;
    tab.append("y").await;
    assert_eq!(site.admin.markdown(&note).await, "xy");
}

async fn access_changes_reach_open_tabs(site: Site) {
    let (guest, mut own, mut theirs) = pair(&site, "editor").await;
    site.admin.share(&own.note, &guest, "viewer").await;
    theirs.edit(5..5, " held");
    theirs.sync().await;
    assert_eq!(site.admin.markdown(&own.note).await, "start");
    site.admin.share(&own.note, &guest, "editor").await;
    theirs.sync().await;
    assert_eq!(site.admin.markdown(&own.note).await, "start held");

    site.admin.delete(format!("/api/notes/{}/shares/{}", own.note, guest.id)).await.is("204");
    theirs.edit(0..0, "too late ");
    theirs.send().await;
    own.sync().await;
    own.append(" secret").await;
    assert_eq!(theirs.last_heard(), "knotebook:revoked");
    assert_eq!([own.text(), theirs.text()], ["start held secret", "too late start held"]);
    site.admin.delete(format!("/api/notes/{}", own.note)).await.is("204");
    assert_eq!(own.last_heard(), "knotebook:note-deleted");
}

async fn idle_notes_are_compacted_and_evicted(site: Site) {
    let note = site.admin.note("Note", "start").await;
    let mut tab = Tab::open(&site, &site.admin, &note).await;
    (0..1100).for_each(|_| _ = tab.edit(0..0, "x"));
    tab.sync().await;
    assert_eq!(site.sql("SELECT seq FROM updates WHERE seq = 1101").await, 1);
    assert!(site.sql("SELECT seq FROM updates").await < 200, "keystrokes share rows");
    site.pass(MINUTE).await;
    site.pass(MINUTE).await;
    assert_eq!(
        (site.sql("SELECT seq FROM updates").await, live::load(&site.core).await.notes),
        (0, 1)
    );

    tab.append("!").await;
    tab.reconnect(&site).await;
    while live::load(&site.core).await.notes > 0 {
        site.pass(MINUTE).await;
    }
    assert_eq!(site.sql("SELECT seq FROM updates").await, 0);
    tab.reconnect(&site).await;
    tab.sync().await;
    assert_eq!(
        [site.admin.markdown(&note).await, tab.text()],
        [(); 2].map(|()| "x".repeat(1100) + "start!")
    );
}

async fn a_reader_that_falls_behind_resyncs(site: Site) {
    let (_, mut own, mut slow) = pair(&site, "viewer").await;
    for _ in 0..5 {
        own.append(&"x".repeat(300_000)).await;
    }
    assert_eq!(slow.read(), Err(Hangup::Resync));
    slow.reconnect(&site).await;
    slow.sync().await;
    assert_eq!(slow.text().len(), 1_500_005);
}

async fn a_viewer_who_saw_lost_typing_is_told(site: Site) {
    let (_, mut own, mut viewer) = pair(&site, "viewer").await;
    viewer.reconnect(&site).await;
    viewer.sync().await;
    assert_eq!(viewer.last_heard(), "Granted { editable: false }");
    viewer.hear(&Message::Update(&own.edit(0..1, "")).encode(&own.note));
    viewer.reconnect(&site).await;
    viewer.sync().await;
    assert_eq!(viewer.last_heard(), "Diverged");
}

async fn line_ends_from_any_client_become_lf(site: Site) {
    let (_, mut own, mut theirs) = pair(&site, "editor").await;
    theirs.append("\r\nred\rblue\0").await;
    own.sync().await;
    assert_eq!(
        [own.text(), theirs.text(), site.admin.markdown(&own.note).await],
        ["start\nred\nblue\u{fffd}"; 3]
    );
}

async fn two_processes_share_one_log(site: Site) {
    let (note, second) = (site.admin.note("Note", "start").await, site.restarted(None).await);
    let (mut here, mut there) =
        (Tab::open(&site, &site.admin, &note).await, Tab::open(&second, &site.admin, &note).await);
    there.append(" there").await;
    second.pass(2 * SECOND).await;
    second.core.close(SECOND).await.unwrap();
    here.replace(0..0, "here ").await;
    assert_eq!(here.text(), "here start there");
    site.core.close(SECOND).await.unwrap();
    assert_eq!(site.restarted(None).await.admin.markdown(&note).await, "here start there");
}

async fn a_note_that_was_only_read_takes_every_kind_of_edit(mut site: Site) {
    let (note, mut expected) = (site.admin.note("Note", "start").await, "start".to_owned());
    let mut earlier = Tab::open(&site, &site.admin, &note).await;
    for way in ["typing", "the API", "a tab that returns", "another process", "nothing"] {
        // A stop leaves a snapshot alone, which the first reader is sent as it is.
        assert_eq!(site.admin.markdown(&note).await, expected);
        site.core.close(SECOND).await.unwrap();
        site = site.restarted(None).await;
        let mut reader = Tab::open(&site, &site.admin, &note).await;
        site.pass(MINUTE).await;
        assert_eq!(reader.text(), expected);
        let addition = format!("\n\n{way}\n");
        match way {
            "typing" => reader.append(&addition).await,
            "the API" => {
                let edit = json!({ "op": "replace_text", "old": "start", "new": "Start" });
                site.admin.post(format!("/api/notes/{note}/edits"), edit).await.is("201");
            }
            "a tab that returns" => {
                earlier.edit(0..0, way);
                earlier.reconnect(&site).await;
                earlier.sync().await;
            }
            "another process" => {
                let second = site.restarted(None).await;
                Tab::open(&second, &site.admin, &note).await.append(&addition).await;
                second.core.close(SECOND).await.unwrap();
                reader.replace(0..0, "!").await;
            }
            _ => {}
        }
        reader.sync().await;
        assert!(way == "nothing" || reader.text() != expected, "{way}");
        expected = reader.text();
    }
    site.core.close(SECOND).await.unwrap();
    assert_eq!(site.restarted(None).await.admin.markdown(&note).await, expected);
    for part in ["Start", "typing", "a tab that returns", "another process", "!"] {
        assert_eq!(expected.matches(part).count(), 1, "{part} in {expected}");
    }
}

/// Once started, it takes the frames and keeps how many each write had.
#[derive(Clone, Default)]
struct Writes(Arc<std::sync::Mutex<Option<Vec<usize>>>>);

impl Writes {
    async fn to(site: &Site, tab: &mut Tab) -> Self {
        let writes = Self::default();
        let outbox = Arc::new(live::Outbox::new(writes.clone()));
        tab.client.disconnected();
        tab.move_to(site, Connection::with_outbox(site.core.clone(), outbox)).await;
        tab.sync().await;
        writes
    }

    fn start(&self, tab: &Tab) {
        tab.connection.outbox().take().unwrap();
        self.take();
    }

    fn take(&self) -> Vec<usize> {
        self.0.lock().unwrap().replace(Vec::new()).unwrap_or_default()
    }
}

impl live::Wire for Writes {
    fn offer(&self, frames: &[Bytes]) -> bool {
        self.0.lock().unwrap().as_mut().map(|writes| writes.push(frames.len())).is_some()
    }
}

async fn a_renewed_presence_waits_for_the_next_write(site: Site) {
    let (_, mut own, mut theirs) = pair(&site, "editor").await;
    let (writes, echoes) =
        (Writes::to(&site, &mut theirs).await, Writes::to(&site, &mut own).await);
    writes.start(&theirs);
    own.client.announce();
    own.edit(0..0, "a");
    own.sync().await;
    assert_eq!(writes.take(), [2]);
    echoes.start(&own);
    own.client.announce();
    own.send().await;
    assert_eq!([echoes.take(), writes.take()], [vec![1], vec![]]);
    live::send_renewals(&site.core);
    assert_eq!(writes.take(), [1]);
}
