use crate::support::*;

on_both_engines!(
    links_bind_when_they_can_and_survive_renames,
    an_ambiguous_title_waits_to_be_settled,
    a_tab_hears_when_a_folder_takes_a_target_to_the_trash_and_back,
    links_reveal_only_what_the_reader_sees
);

async fn links(person: &Person, note: &str) -> Value {
    each(&person.get(format!("/api/notes/{note}/links")).await.is("200")["links"], "/title")
}

async fn backlinks(person: &Person, note: &str) -> Value {
    each(&person.get(format!("/api/notes/{note}/backlinks")).await.is("200")["backlinks"], "/title")
}

async fn links_bind_when_they_can_and_survive_renames(site: Site) {
    let admin = &site.admin;
    let source = admin.note("Source", "[[target#Part|see]] `[[Code]]`").await;
    let mut tab = Tab::open(&site, admin, &source).await;
    let (target, code) = (admin.note("Target", "text").await, admin.note("Code", "text").await);
    assert_eq!(tab.last_heard(), "LinksChanged");
    admin.patch(format!("/api/notes/{target}"), json!({ "title": "Renamed" })).await.is("200");
    admin.note("Target", "a namesake").await;
    assert_eq!(links(admin, &source).await, json!(["Renamed"]));
    assert_eq!(
        [backlinks(admin, &target).await, backlinks(admin, &code).await],
        [json!(["Source"]), json!([])]
    );

    tab.replace(0..19, "").await;
    site.pass(2 * SECOND).await;
    assert_eq!(backlinks(admin, &target).await, json!([]));
    tab.append(&format!(" [[Target]] [code](/notes/{code}#b-1-1)")).await;
    // A crash comes before the typing is derived.
    let site = site.restarted(None).await;
    site.pass(SECOND).await;
    for note in [&target, &code] {
        assert_eq!(backlinks(&site.admin, note).await, json!(["Source"]));
    }
    site.admin.delete(format!("/api/notes/{source}")).await.is("204");
    assert_eq!(backlinks(&site.admin, &target).await, json!([]));
}

async fn a_tab_hears_when_a_folder_takes_a_target_to_the_trash_and_back(site: Site) {
    let admin = &site.admin;
    let folder = admin.folder("Folder", json!({ "kind": "personal" })).await;
    admin.post("/api/notes", json!({ "title": "Target", "folderId": folder })).await.is("201");
    let source = admin.note("Source", "[[Target]]").await;
    let mut tab = Tab::open(&site, admin, &source).await;
    admin.delete(format!("/api/folders/{folder}")).await.is("200");
    assert_eq!((tab.last_heard(), links(admin, &source).await), ("LinksChanged", json!([])));
    let mut tab = Tab::open(&site, admin, &source).await;
    admin.post(format!("/api/trash/folders/{folder}/restore"), Value::Null).await.is("200");
    assert_eq!(
        (tab.last_heard(), links(admin, &source).await),
        ("LinksChanged", json!(["Target"]))
    );
}

async fn an_ambiguous_title_waits_to_be_settled(site: Site) {
    let (admin, stranger) = (&site.admin, site.person("stranger").await);
    let (_, meant, foreign) = (
        admin.note("Plan", "1").await,
        admin.note("Plan", "2").await,
        stranger.note("Plan", "3").await,
    );
    let source = admin.note("Source", "[[Plan]]").await;
    let settle =
        |ids| admin.post(format!("/api/notes/{source}/links"), json!({ "link_target_ids": ids }));
    settle(json!(["nonsense"])).await.is("400 invalid_body");
    settle(json!([foreign])).await.is("204");
    assert_eq!(
        [links(admin, &source).await, backlinks(&stranger, &foreign).await],
        [json!([]), json!([])]
    );
    settle(json!([meant, meant])).await.is("204");
    assert_eq!(backlinks(admin, &meant).await, json!(["Source"]));
}

async fn links_reveal_only_what_the_reader_sees(site: Site) {
    let (admin, guest) = (&site.admin, site.person("guest").await);
    let (secret, diary) = (admin.note("Secret", "text").await, guest.note("Diary", "text").await);
    let shared = admin.note("Shared", "text").await;
    admin.share(&shared, &guest, "editor").await;
    let (mut own, mut theirs) =
        (Tab::open(&site, admin, &shared).await, Tab::open(&site, &guest, &shared).await);
    theirs.append(" [[Diary]] [[Secret]]").await;
    own.append(" and the last word").await;
    site.pass(2 * SECOND).await;
    assert_eq!(
        [links(&guest, &shared).await, links(admin, &shared).await],
        [json!(["Diary"]), json!([])]
    );
    assert_eq!(backlinks(admin, &secret).await, json!([]));

    admin.delete(format!("/api/notes/{shared}/shares/{}", guest.id)).await.is("204");
    assert_eq!(backlinks(&guest, &diary).await, json!([]));
}
