//! What assistants and scripts have changed in a note, in the side panel.

use icondata_lu::LuBot;
use knotwork_model::edits::{Edit, EditDiff, EditOp, Edits};
use knotwork_model::endpoints::{GetEdit, ListEdits, RevertEdit};
use knotwork_model::id::{EditId, NoteId};
use leptos::prelude::*;

use super::changes;
use crate::api;
use crate::components::{Empty, Remote, When, editor_name};
use crate::workspace::Workspace;

#[component]
pub fn EditList(id: NoteId) -> impl IntoView {
    let (workspace, opened) = (Workspace::get(), RwSignal::new(None));
    let list = Remote::new(move || {
        workspace.changed.track();
        api::call(ListEdits { id })
    });
    let row = move |edit: Edit| {
        let (edit_id, may_revert) = (edit.id, edit.revertable);
        let is_open = Memo::new(move |_| opened.get() == Some(edit_id));
        let is_stale = !may_revert && edit.reverted_at.is_none() && edit.op != EditOp::Revert;
        let revert = move |_| workspace.perform(list.change(api::call(RevertEdit { id, edit_id })));
        let toggle = move |_| opened.set((!is_open.get()).then_some(edit_id));
        view! {
            <li class="edit">
                <button class="version" aria-expanded=move || is_open.get().to_string() on:click=toggle>
                    <span class="row">
                        <span class="grow">{deed(edit.op)} " " <bdi class="muted">{edit.heading}</bdi></span>
                        {edit.reverted_at.map(|_| view! { <span class="badge">{tr!(assistants.edits.reverted)}</span> })}
                    </span>
                    <small>{editor_name(&edit.by_handle, edit.agent_label.as_deref())} " · " <When at=edit.created_at /></small>
                </button>
                <Show when=move || is_open.get()>
                    <Diff id edit_id />
                    {may_revert.then(|| view! { <button class="button small" on:click=revert>{tr!(assistants.edits.revert)}</button> })}
                    {is_stale.then(|| view! { <small>{tr!(assistants.edits.stale)}</small> })}
                </Show>
            </li>
        }
    };
    list.view(move |Edits { edits }| match edits.is_empty() {
        true => view! { <Empty icon=LuBot text=tr!(assistants.edits.none) /> }.into_any(),
        false => view! { <ul>{edits.into_iter().map(row).collect_view()}</ul> }.into_any(),
    })
}

#[component]
fn Diff(id: NoteId, edit_id: EditId) -> impl IntoView {
    let diff = Remote::new(move || api::call(GetEdit { id, edit_id }));
    view! { <div class="changes" tabindex="0">{diff.view(|EditDiff { before, after }| changes(&before, &after))}</div> }
}

fn deed(op: EditOp) -> &'static str {
    match op {
        EditOp::ReplaceAll => tr!(assistants.edits.replace_all),
        EditOp::ReplaceSection => tr!(assistants.edits.replace_section),
        EditOp::InsertAfter => tr!(assistants.edits.insert_after),
        EditOp::Append => tr!(assistants.edits.append),
        EditOp::DeleteSection => tr!(assistants.edits.delete_section),
        EditOp::ReplaceText => tr!(assistants.edits.replace_text),
        EditOp::Revert => tr!(assistants.edits.took_back),
        EditOp::FileSync => tr!(assistants.edits.file_sync),
    }
}
