//! Import and export.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::support::*;

on_both_engines!(
    an_obsidian_vault_arrives_working_and_only_once,
    a_split_notion_export_arrives_whole,
    an_outline_export_finds_its_uploads,
    odd_names_and_encodings_are_read_or_reported,
    a_bulk_download_loses_only_its_header,
    archives_are_bounded,
    an_export_imports_as_the_same_notes,
    an_import_whose_server_died_says_so_and_can_be_repeated,
    indexing_gives_way_to_an_import_for_a_while,
    a_note_exports_as_one_page,
);

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        zip.start_file(path, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn unzip(bytes: &[u8]) -> BTreeMap<String, Vec<u8>> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let read = |index| {
        let (mut file, mut content) = (zip.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut content).unwrap();
        (file.name().unwrap().into_owned(), content)
    };
    (0..ZipArchive::new(Cursor::new(bytes)).unwrap().len()).map(read).collect()
}

async fn import(person: &Person, place: &str, name: &str, bytes: &[u8]) -> Value {
    person.send_file("POST", &format!("/api/import/{place}"), name, bytes).await.is("202");
    loop {
        let report = person.get("/api/import").await.is("200");
        if report["finished"] == true {
            return report;
        }
        tokio::time::sleep(SECOND / 50).await;
    }
}

fn skipped(report: &Value) -> Value {
    report["skipped"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| (text(file, "path"), file["reason"].clone()))
        .collect()
}

/// Each note's text by its path. An attachment's id becomes its size, and a note's id its path.
/// Where its wikilinks lead follows an arrow. A folder's path ends in a slash.
async fn tree(person: &Person) -> Value {
    let (folders, notes) =
        (person.get("/api/folders").await.is("200"), person.get("/api/notes").await.is("200"));
    let (folders, notes) = (folders["folders"].as_array().unwrap(), notes.as_array().unwrap());
    let folder = |id: &Value| folders.iter().find(|folder| folder["id"] == *id);
    let directory = |id: &Value| {
        let above = std::iter::successors(folder(id), |inner| folder(&inner["parentId"]));
        above.fold(String::new(), |path, folder| format!("{}/{path}", text(folder, "name")))
    };
    let paths: BTreeMap<_, _> = notes
        .iter()
        .map(|note| (text(note, "id"), directory(&note["folderId"]) + &text(note, "title")))
        .collect();
    let mut tree: BTreeMap<_, _> =
        folders.iter().map(|folder| (directory(&folder["id"]), String::new())).collect();
    for (id, path) in &paths {
        let mut markdown = person.markdown(id).await;
        while let Some(at) = markdown.find("/api/uploads/") {
            let address = at..at + "/api/uploads/".len() + UNKNOWN_ID.len();
            let size = person.get(&markdown[address.clone()]).await.body.len();
            markdown.replace_range(address, &format!("{size} bytes"));
        }
        let links =
            each(&person.get(format!("/api/notes/{id}/links")).await.is("200")["links"], "/id");
        let targets = paths.iter().filter(|(id, _)| links.as_array().unwrap().contains(&json!(id)));
        let mut targets = Vec::from_iter(targets.map(|(_, path)| format!(" → {path}")));
        targets.sort();
        let named = paths.iter().fold(markdown, |markdown, (id, path)| markdown.replace(id, path));
        assert_eq!(
            tree.insert(path.clone(), named + &targets.concat()),
            None,
            "{path} is there twice"
        );
    }
    json!(tree)
}

async fn an_obsidian_vault_arrives_working_and_only_once(site: Site) {
    let rome = "![[map 1.png|200]] `![[map 1.png]]` [[plan]] [[work/Plan#Top]] [[work/Budget|cost]] [[Nowhere]]\n\
        [b](../work/Budget.md#sum) ![[terms.pdf]] [web](https://example.com/work/Budget.md)";
    let vault = zip(&[
        ("trips/Rome.md", rome.as_bytes()),
        ("trips/Plan.md", b"---\ntags: [a]\n---\n<script>kept</script>"),
        ("work/Plan.md", b"work"),
        ("work/Budget.md", b"| a |\n|---|\n| ![[map 1.png\\|50]] |"),
        ("1/2/3/4/5/6/7/Deep.md", b""),
        ("assets/map 1.png", &png(1, 50)),
        ("assets/terms.pdf", b"%PDF-1.4"),
        ("assets/spare.png", &png(1, 60)),
        (".obsidian/app.json", b"{}"),
    ]);
    let report = import(&site.admin, "personal", "vault.zip", &vault).await;
    has(&report, json!({ "notes": 5, "attachments": 3, "done": 5, "total": 5, "failure": null }));
    assert_eq!(
        skipped(&report),
        json!({ ".obsidian/app.json": "hidden", "assets/spare.png": "unused" })
    );
    let first = tree(&site.admin).await;
    has(
        &first,
        json!({
            "trips/Rome": "![map 1|200](50 bytes) `![[map 1.png]]` [[plan]] [Plan](/notes/work/Plan#h-top) [[Budget|cost]] [[Nowhere]]\n\
                [b](/notes/work/Budget#h-sum) [terms.pdf](8 bytes) [web](https://example.com/work/Budget.md) → trips/Plan → work/Budget",
            "trips/Plan": "---\ntags: [a]\n---\n<script>kept</script>",
            "work/Budget": "| a |\n|---|\n| ![map 1\\|50](50 bytes) |",
            "1/2/3/4/5/6/7/Deep": "",
            "assets/": "absent",
        }),
    );
    let again = import(&site.admin, "personal", "vault.zip", &vault).await;
    assert_eq!(
        (&again["notes"], &skipped(&again)["trips/Rome.md"]),
        (&json!(0), &json!("already_imported"))
    );
    assert_eq!((tree(&site.admin).await, site.stored_files()), (first, 3));
}

async fn a_split_notion_export_arrives_whole(site: Site) {
    let (id, top) = ("0123456789abcdef0123456789abcdef", format!("Export-{UNKNOWN_ID}"));
    let home = format!(
        "# Home: all\n\n[Child](Home%20{id}/Child%20{id}.md) [Tasks](Home%20{id}/Tasks%20{id}.csv)"
    );
    let first = zip(&[(&format!("{top}/Home {id}.md"), home.as_bytes())]);
    let second = zip(&[
        (&format!("{top}/Home {id}/Child {id}.md"), b"# Child"),
        (&format!("{top}/Home {id}/Tasks {id}.csv"), b"Name\nOne"),
        (
            &format!("{top}/Home {id}/Tasks {id}_all.csv"),
            "\u{feff}Name,Note\r\nOne,\"a, \"\"b\"\"\n| c\"\r\n".as_bytes(),
        ),
    ]);
    let group = site.admin.group("Team", &[]).await;
    let report = import(
        &site.admin,
        &group,
        "Export.zip",
        &zip(&[("Part-1.zip", &first), ("Part-2.zip", &second)]),
    )
    .await;
    assert_eq!(each(&report["skipped"], "/reason"), json!(["duplicate"]));
    assert_eq!(
        tree(&site.admin).await,
        json!({
            "Home/": "",
            "Home/Home: all": "# Home: all\n\n[Child](/notes/Home/Child) [Tasks](/notes/Home/Tasks)",
            "Home/Child": "# Child",
            "Home/Tasks": "| Name | Note |\n| --- | --- |\n| One | a, \"b\"<br>\\| c |\n",
        })
    );
    assert_eq!(
        each(&site.admin.get("/api/notes").await.is("200"), "/groupId"),
        json!([group, group, group])
    );
}

async fn an_outline_export_finds_its_uploads(site: Site) {
    let export = zip(&[
        ("Handbook/Welcome.md", b"[Next](./Welcome/Day%20one.md)"),
        ("Handbook/Welcome/Day one.md", b"![](uploads/a/b/desk.png \" =100x80\")"),
        ("Handbook/uploads/a/b/desk.png", &png(1, 50)),
    ]);
    let folder = site.admin.folder("Old", json!({ "kind": "personal" })).await;
    import(&site.admin, &folder, "export.zip", &export).await;
    has(
        &tree(&site.admin).await,
        json!({
            "Old/Handbook/Welcome": "[Next](/notes/Old/Handbook/Welcome/Day one)",
            "Old/Handbook/Welcome/Day one": "![](50 bytes \" =100x80\")",
        }),
    );
}

async fn odd_names_and_encodings_are_read_or_reported(site: Site) {
    let mut archive = zip(&[
        ("Windows.MD", "\u{feff}red\r\nblue [[会议]] [[记录]] [[Café]]".as_bytes()),
        ("GGGG.md", b"gbk"),
        ("UUUUUU.markdown", b"unflagged"),
        ("Cafe\u{301}.md", b"decomposed"),
        ("__MACOSX/._Windows.MD", b"junk"),
        ("latin.md", b"caf\xe9"),
        ("wide.md", b"a\0b\0"),
        ("../outside.md", b"text"),
    ]);
    for (placeholder, name) in
        [(&b"GGGG"[..], &b"\xbb\xe1\xd2\xe9"[..]), (b"UUUUUU", "记录".as_bytes())]
    {
        while let Some(at) = archive.windows(name.len()).position(|bytes| bytes == placeholder) {
            archive[at..at + name.len()].copy_from_slice(name);
        }
    }
    assert_eq!(
        skipped(&import(&site.admin, "personal", "NOTES.ZIP", &archive).await),
        json!({ "../outside.md": "unsafe_path", "__MACOSX/._Windows.MD": "hidden", "latin.md": "not_utf8", "wide.md": "not_utf8" })
    );
    import(&site.admin, "personal", "Alone.md", b"alone").await;
    assert_eq!(
        tree(&site.admin).await,
        json!({
            "Windows": "red\nblue [[会议]] [[记录]] [[Café]] → Café → 会议 → 记录",
            "会议": "gbk",
            "记录": "unflagged",
            "Café": "decomposed",
            "Alone": "alone",
        })
    );
}

async fn a_bulk_download_loses_only_its_header(site: Site) {
    let file = format!(
        "---\nknotebook: 1\nid: {UNKNOWN_ID}\ntitle: \"a/b\"\nbase: 0123456789abcdef\n---\n---\ntags: [a]\n---\ntext"
    );
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    let mut header = tar::Header::new_gnu();
    header.set_size(file.len() as u64);
    tar.append_data(&mut header, "My notes/a_b.md", file.as_bytes()).unwrap();
    header.set_size(0);
    header.set_entry_type(tar::EntryType::Symlink);
    tar.append_link(&mut header, "link.md", "My notes/a_b.md").unwrap();
    let report = import(
        &site.admin,
        "personal",
        "notes.tar.gz",
        &tar.into_inner().unwrap().finish().unwrap(),
    )
    .await;
    assert_eq!(skipped(&report), json!({ "link.md": "unsafe_path" }));
    assert_eq!(
        tree(&site.admin).await,
        json!({ "My notes/": "", "My notes/a/b": "---\ntags: [a]\n---\ntext" })
    );
}

async fn archives_are_bounded(site: Site) {
    let admin = &site.admin;
    let failure = async |bytes: &[u8]| {
        import(admin, "personal", "notes.zip", bytes).await["failure"]["error"]["code"].clone()
    };
    assert_eq!(failure(&zip(&[("zeros.md", &vec![0; 48 << 20])])).await, "content_too_large");
    assert_eq!(failure(&zip(&[("note.md", b"text")])[..40]).await, "invalid_body");
    assert_eq!(tree(admin).await, json!({}));

    site.set_limits(json!({ "noteMaxBytes": 1 << 20, "uploadMaxBytes": 1 << 20 })).await;
    let plan = admin
        .create("/api/admin/storage-plans", json!({ "name": "Small", "quotaBytes": 3 << 19 }))
        .await;
    admin
        .patch(format!("/api/admin/users/{}/storage-plan", admin.id), json!({ "planId": plan }))
        .await
        .is("200");
    let (large, fitting) = (png(1, (1 << 20) + 1), png(1, 1 << 20));
    let note = b"![](a.png) ![](b.png) ![](c.png)";
    let archive = zip(&[
        ("Long.md", &[b'x'; (1 << 20) + 1]),
        ("Note.md", note),
        ("a.png", &large),
        ("b.png", &fitting),
        ("c.png", &fitting),
    ]);
    let report = import(admin, "personal", "notes.zip", &archive).await;
    assert_eq!(
        skipped(&report),
        json!({ "Long.md": "too_large", "a.png": "too_large", "c.png": "no_room" })
    );
    assert_eq!(tree(admin).await, json!({ "Note": "![](a.png) ![](1048576 bytes) ![](c.png)" }));
}

async fn an_export_imports_as_the_same_notes(site: Site) {
    let (owner, other) = (&site.admin, site.person("other").await);
    let folder = owner.folder("Q1/Q2", json!({ "kind": "personal" })).await;
    owner.subfolder("Empty", &folder).await;
    let filed = async |title: &str| {
        owner
            .create("/api/notes", json!({ "title": title, "content": title, "folderId": folder }))
            .await
    };
    let (odd, plan) = (filed("Why? (a: b)").await, filed("Plan").await);
    let home = owner.note("首頁", "[[Plan#Top]]").await;
    owner.note("plan", "a namesake").await;
    let upload = owner.attachment(&home, 50).await;
    let more = format!(
        "\n\n| [[Why? (a: b)]] |\n|---|\n\n[it](/notes/{odd}#h-x) ![](/api/uploads/{upload}) `[[Plan]]`\n"
    );
    Tab::open(&site, owner, &home).await.append(&more).await;
    site.pass(MINUTE).await;

    let export = owner.get("/api/export").await;
    let files = unzip(&export.body);
    assert_eq!(
        Vec::from_iter(files.keys().map(|path| path.trim_start_matches("My notes/"))),
        [
            ".knotwork/names.json",
            "Q1_Q2/",
            "Q1_Q2/Empty/",
            "Q1_Q2/Plan.md",
            "Q1_Q2/Why_ (a_ b).md",
            "plan.md",
            "首頁.md",
            "attachments/picture.png"
        ]
    );
    assert_eq!(
        str::from_utf8(&files["My notes/首頁.md"]).unwrap(),
        "[[My notes/Q1_Q2/Plan#Top|Plan]]\n\n| [[Why_ (a_ b)\\|Why? (a: b)]] |\n|---|\n\n\
         [it](Q1_Q2/Why_%20%28a_%20b%29.md#x) ![](../attachments/picture.png) `[[Plan]]`\n"
    );
    assert_eq!(
        import(&other, "personal", "Knotwork.zip", &export.body).await["skipped"],
        json!([])
    );
    assert_eq!(tree(&other).await, tree(owner).await);

    // A reader learns nothing of the notes that it links to.
    owner.share(&home, &other, "viewer").await;
    let shared = unzip(&other.get(format!("/api/export?noteId={home}")).await.body);
    assert_eq!(Vec::from_iter(shared.keys()), ["attachments/picture.png", "首頁.md"]);
    assert!(shared["首頁.md"].starts_with(b"[[Plan#Top]]"));
    assert!(unzip(&other.get("/api/export").await.body).contains_key("Shared with me/首頁.md"));
    assert_eq!(unzip(&owner.get(format!("/api/export?folderId={folder}")).await.body).len(), 5);
    owner.get(format!("/api/export?folderId={folder}&noteId={plan}")).await.is("400 invalid_body");
}

async fn a_note_exports_as_one_page(site: Site) {
    let (target, note) =
        (site.admin.note("Other", "text").await, site.admin.note("<b>", "[[Other]]").await);
    let upload = site.admin.attachment(&note, 50).await;
    Tab::open(&site, &site.admin, &note)
        .await
        .append(&format!(" ![](attachment:{upload}) <script>"))
        .await;
    let reply = site.admin.get(format!("/api/notes/{note}/html")).await;
    assert_eq!(reply.header("content-disposition"), "attachment; filename*=UTF-8''%3Cb%3E.html");
    let page = str::from_utf8(&reply.body).unwrap();
    for part in [
        "<title>&lt;b&gt;</title>",
        "src=\"data:image/png;base64,",
        &format!("href=\"{ORIGIN}/notes/{target}\""),
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(!page.contains("<script"));
}

async fn an_import_whose_server_died_says_so_and_can_be_repeated(site: Site) {
    import(&site.admin, "personal", "First.md", b"first").await;
    let (until, progress) =
        (site.core.now().0 + 1000, json!(knotwork_model::archive::Import::default()));
    site.sql(&format!("UPDATE imports SET running_until = {until}, progress = '{progress}'")).await;
    assert_eq!(site.admin.get("/api/import").await.is("200")["finished"], false);
    site.admin
        .send_file("POST", "/api/import/personal", "Next.md", b"next")
        .await
        .is("409 conflict");

    site.advance(SECOND);
    let report = site.admin.get("/api/import").await.is("200");
    assert_eq!(
        (&report["finished"], &report["failure"]["error"]["code"]),
        (&json!(true), &json!("server_busy"))
    );
    assert_eq!(import(&site.admin, "personal", "Next.md", b"next").await["notes"], 1);
}

async fn indexing_gives_way_to_an_import_for_a_while(site: Site) {
    let indexed = async || site.sql("SELECT id FROM search_entries WHERE changes = 0").await;
    import(&site.admin, "personal", "First.md", b"early").await;
    let until = (site.core.now() + 15 * MINUTE).0;
    site.sql(&format!("UPDATE imports SET running_until = {until}")).await;
    site.pass(9 * MINUTE).await;
    assert_eq!(indexed().await, 0);
    let found = site.admin.get("/api/search?q=early").await.is("200");
    assert_eq!(each(&found["hits"], "/note/title"), json!(["First"]));

    site.admin.note("Second", "late").await;
    site.pass(2 * MINUTE).await;
    assert_eq!(indexed().await, 1);
    site.sql("UPDATE imports SET running_until = 0").await;
    site.pass(SECOND).await;
    assert_eq!(indexed().await, 2);
}
