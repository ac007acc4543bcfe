//! What a connection has changed, and taking it back.

use icondata_lu::*;
use knotwork_model::connections::*;
use knotwork_model::endpoints::{ListActivity, UndoActivity};
use knotwork_model::error::Code;
use knotwork_model::id::ConnectionId;
use knotwork_model::time::{DAY, HOUR, Timestamp};
use leptos::prelude::*;

use crate::components::{Choice, Confirm, Empty, Icon, IconButton, Remote, When};
use crate::pages::Section;
use crate::workspace::Workspace;
use crate::{api, browser, language};

#[component]
pub fn ActivityList(id: ConnectionId) -> impl IntoView {
    let (workspace, pages) = (Workspace::get(), RwSignal::new(1));
    let list = Remote::new(move || {
        workspace.changed.track();
        load(id, pages.get())
    });
    let outcome = RwSignal::new(None);
    let undo = move |undo| {
        list.change(async move {
            Ok(outcome.try_set(Some(api::send(UndoActivity { id }, undo).await?)))
        })
    };
    // While the question is open: the moments to choose from.
    let asking = RwSignal::new(None::<Vec<(Timestamp, String)>>);
    let ask_about = move |options: Vec<(Timestamp, String)>| {
        let since = RwSignal::new(options[0].0);
        let submit = move || undo(Undo { activity_id: None, since: Some(since.get_untracked()) });
        view! {
            <Confirm title=tr!(assistants.activity.undo_many) action=tr!(app.undo) submit on_close=move || asking.set(None)>
                <Choice label=tr!(assistants.activity.since) options value=since />
                <p class="muted">{tr!(assistants.activity.undo_hint)}</p>
            </Confirm>
        }
    };
    let row = move |activity: Activity| {
        let Activity { id, created_at: at, .. } = activity;
        let undo_this =
            move |_| workspace.perform(undo(Undo { activity_id: Some(id), since: None }));
        let undo_onwards = move |_| {
            let from_here = (at, tr!(assistants.activity.this_change).to_owned());
            asking.set(Some([vec![from_here], periods()].concat()));
        };
        let ending = match activity.undone_at {
            Some(_) => view! { <span class="badge">{tr!(assistants.activity.undone)}</span> }.into_any(),
            None => view! {
                <button class="button small" on:click=undo_this>{tr!(app.undo)}</button>
                <IconButton icon=LuHistory label=tr!(assistants.activity.undo_onwards) on_click=undo_onwards />
            }
            .into_any(),
        };
        let (icon, deed) = describe(activity.kind);
        view! {
            <li class="list-row">
                <Icon icon />
                <span class="grow">{subject(&activity)} <small>{deed} " · " <When at /></small></span>
                {ending}
            </li>
        }
    };
    let contents = move |ActivityPage { activity, next_cursor }| {
        if activity.is_empty() {
            return view! { <Empty icon=LuHistory text=tr!(assistants.activity.none) /> }
                .into_any();
        }
        view! {
            <div>
                <button class="button" on:click=move |_| asking.set(Some(periods()))>{tr!(assistants.activity.undo_since)}</button>
            </div>
            {move || outcome.get().map(report)}
            <ul class="list">{activity.into_iter().map(row).collect_view()}</ul>
            {next_cursor.map(|_| view! { <button class="button" on:click=move |_| *pages.write() += 1>{tr!(app.sidebar.more)}</button> })}
        }
        .into_any()
    };
    view! {
        <Section title=tr!(assistants.activity.title) hint=tr!(assistants.activity.hint)>{list.view(contents)}</Section>
        {move || asking.get().map(ask_about)}
    }
}

async fn load(id: ConnectionId, pages: usize) -> api::Result<ActivityPage> {
    let page = |cursor| api::query(ListActivity { id }, ActivityQuery { cursor });
    let mut list = page(None).await?;
    for _ in 1..pages {
        let Some(cursor) = list.next_cursor else { break };
        let older = page(Some(cursor)).await?;
        list.activity.extend(older.activity);
        list.next_cursor = older.next_cursor;
    }
    Ok(list)
}

fn periods() -> Vec<(Timestamp, String)> {
    let periods = [
        (HOUR, tr!(assistants.activity.hour)),
        (DAY, tr!(assistants.activity.day)),
        (7 * DAY, tr!(assistants.activity.week)),
        (31 * DAY, tr!(assistants.activity.start)),
    ];
    periods.map(|(span, text)| (browser::now() - span, text.to_owned())).into()
}

fn report(Undone { undone, kept }: Undone) -> impl IntoView {
    let line = |Kept { activity, code, message }| {
        let reason = match code {
            Code::Stale => tr!(assistants.activity.changed_since).to_owned(),
            _ => language::translate(code.because(message)).to_string(),
        };
        view! { <li>{subject(&activity)} <small>{describe(activity.kind).1} " · " {reason}</small></li> }
    };
    view! {
        <div class="notice" role="status">
            <p>{tr!(assistants.activity.count, number = undone.len())}</p>
            {(!kept.is_empty()).then(|| view! {
                <p>{tr!(assistants.activity.kept)}</p>
                <ul class="stack">{kept.into_iter().map(line).collect_view()}</ul>
            })}
        </div>
    }
}

fn subject(activity: &Activity) -> AnyView {
    match (activity.title.clone(), activity.note_id) {
        (Some(title), Some(id)) => view! { <a href=id.path() dir="auto">{title}</a> }.into_any(),
        (Some(title), None) => view! { <bdi>{title}</bdi> }.into_any(),
        (None, _) => tr!(assistants.activity.hidden).into_any(),
    }
}

fn describe(kind: ActivityKind) -> (icondata_core::Icon, &'static str) {
    match kind {
        ActivityKind::Created => (LuPlus, tr!(assistants.activity.created)),
        ActivityKind::Edited => (LuPenLine, tr!(assistants.activity.edited)),
        ActivityKind::Renamed => (LuPencil, tr!(assistants.activity.renamed)),
        ActivityKind::Moved => (LuFolderInput, tr!(assistants.activity.moved)),
        ActivityKind::Changed => (LuSettings2, tr!(assistants.activity.changed)),
        ActivityKind::Trashed => (LuTrash2, tr!(assistants.activity.trashed)),
        ActivityKind::Restored => (LuUndo2, tr!(assistants.activity.restored)),
        ActivityKind::Dissolved => (LuFolder, tr!(assistants.activity.dissolved)),
        ActivityKind::Reminder => (LuBell, tr!(assistants.activity.reminder)),
    }
}
