//! Notes and what they hold.

use axum::response::IntoResponse;
use knotwork_core::live::polled;
use knotwork_core::notes::{
    content, create, filing, links, list, lookup, rename, shares, transfer,
};
use knotwork_core::{attachments, diagrams, live, search, trash, versions};
use knotwork_model::endpoints::*;

use crate::files;
use crate::guard::Attacher;
use crate::request::Call;
use crate::router::{Routes, reply};

pub(super) fn add(routes: &mut Routes) {
    handle!(routes, |c| {
        CreateNote => create::create(&c.core, &c.actor, c.body).await,
        GetNote => lookup::by_reference(&c.core, &c.actor, &c.path.id).await,
        GetNoteByPath => lookup::by_path(&c.core, &c.actor, &c.path.handle, &c.path.slug).await,
        GetNoteByGroupPath => lookup::by_group_path(&c.core, &c.actor, c.path.group_id, &c.path.slug).await,
        ChangeNote => rename::change(&c.core, &c.actor, c.path.id, c.body).await,
        TrashNote => trash::trash(&c.core, &c.actor, c.path.id).await,
        FileNote => filing::file(&c.core, &c.actor, c.path.id, c.body).await,
        MarkNote => filing::mark(&c.core, &c.actor, c.path.id, c.body).await,
        MoveNote => transfer::move_to_group(&c.core, &c.actor, c.path.id, c.body).await,
        CopyNote => transfer::copy(&c.core, &c.actor, c.path.id, c.body).await,
        Search => search::search(&c.core, &c.actor, c.query).await,
        ListShares => shares::list(&c.core, &c.actor, c.path.id).await,
        PutShare => shares::put(&c.core, &c.actor, c.path.id, c.body).await,
        DeleteShare => shares::delete(&c.core, &c.actor, c.path.id, c.path.user_id).await,
        IssueCollabToken => live::issue_token(&c.core, &c.actor, c.path.id, c.body).await,
        OpenLink => polled::open(&c.core, &c.actor).await,
        SendFrames => polled::send(&c.core, &c.actor, &c.path.id, c.body).await,
        PollFrames => polled::poll(&c.core, &c.actor, &c.path.id).await,
        CloseLink => polled::close(&c.core, &c.actor, &c.path.id).await,
        GetNetwork => polled::network(&c.core, &c.actor).await,
        GetContent => content::read(&c.core, &c.actor, c.path.id, c.query).await,
        GetLinks => links::list(&c.core, &c.actor, c.path.id).await,
        SetLinks => links::settle(&c.core, &c.actor, c.path.id, c.body).await,
        GetBacklinks => links::backlinks(&c.core, &c.actor, c.path.id).await,
        CreateUpload => files::receive(&c.core, &c.actor, c.path.id, c.request).await,
        CopyUpload => attachments::copy(&c.core, &c.actor, c.path.id, c.path.upload_id).await,
        DrawDiagram => diagrams::render(&c.core, &c.actor, c.body.source).await,
        ListVersions => versions::list(&c.core, &c.actor, c.path.id, c.query).await,
        SaveVersion => versions::save(&c.core, &c.actor, c.path.id, c.body).await,
        GetVersion => versions::get(&c.core, &c.actor, c.path.id, c.path.seq).await,
        NameVersion => versions::name(&c.core, &c.actor, c.path.id, c.path.seq, c.body).await,
        DeleteVersion => versions::delete(&c.core, &c.actor, c.path.id, c.path.seq).await,
        ApplyVersion => versions::apply(&c.core, &c.actor, c.path.id, c.path.seq, c.body).await,
        ListTrash => trash::list(&c.core, &c.actor).await,
        RestoreNotes => trash::restore(&c.core, &c.actor, c.body).await,
        PurgeNotes => trash::purge(&c.core, &c.actor, c.body).await,
    });
    routes.add(|c: Call<ListNotes>| async move {
        let page = list::list(&c.core, &c.actor, c.query).await?;
        let cursor = page.next_cursor.map(|cursor| [("x-next-cursor", cursor)]);
        Ok((cursor, reply::<ListNotes>(page.notes)).into_response())
    });
    routes.add(|c: Call<GetUpload>| async move {
        let attachment = match &c.actor {
            Attacher::Person(actor) => attachments::readable(&c.core, actor, c.path.id).await?,
            Attacher::Token(transfer) => transfer.download(&c.core, c.path.id).await?,
        };
        files::send(&c.core, attachment, &c.request.into_parts().0.headers).await
    });
}
