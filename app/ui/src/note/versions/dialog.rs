//! One version: what it changed, and what can be done with it.

use knotwork_model::endpoints::*;
use knotwork_model::error::Code;
use knotwork_model::id::NoteId;
use knotwork_model::versions::{
    NewVersion, Version, VersionApplication, VersionName, VersionQuery, Versions,
};
use leptos::prelude::*;

use super::changes::changes;
use super::{byline, title};
use crate::api;
use crate::components::{Confirm, Dialog, Field, Form, Remote, Select, Toasts};
use crate::live::LiveNote;

#[derive(Clone, Copy, PartialEq)]
enum Against {
    Earlier,
    Now,
    Nothing,
}

#[component]
pub fn VersionDialog(
    live: LiveNote,
    version: Version,
    list: Remote<Versions>,
    #[prop(into)] on_close: Callback<()>,
) -> impl IntoView {
    let (toasts, id, seq, version_id) = (Toasts::get(), live.id, version.seq, version.id);
    let against = RwSignal::new(Against::Earlier);
    let texts = Remote::new(move || {
        let against = against.get();
        let now = (against == Against::Now).then(|| live.text());
        async move {
            let text = api::call(GetVersion { id, seq }).await?.markdown;
            let other =
                if against == Against::Earlier { Some(text_before(id, seq).await?) } else { now };
            Ok((other, text))
        }
    });
    let options = [
        (Against::Earlier, tr!(manage.versions.against_earlier)),
        (Against::Now, tr!(manage.versions.against_now)),
        (Against::Nothing, tr!(manage.versions.whole)),
    ];

    let name = RwSignal::new(version.name.clone().unwrap_or_default());
    let rename = move || {
        list.change(async move {
            api::send(NameVersion { id, seq }, VersionName { name: Some(name.get_untracked()) })
                .await?;
            toasts.say(tr!(manage.saved));
            Ok(())
        })
    };
    let restore = move || {
        list.change(async move {
            let apply = || {
                api::send(
                    ApplyVersion { id, seq },
                    VersionApplication { version_id, discard_unsaved: false },
                )
            };
            match apply().await {
                Err(refusal) if refusal.error.code == Code::VersionUnsavedChanges => {
                    api::send(SaveVersion { id }, NewVersion::default()).await?;
                    apply().await?
                }
                applied => applied?,
            };
            toasts.say(tr!(manage.versions.restored));
            on_close.try_run(());
            Ok(())
        })
    };
    let is_deleting = RwSignal::new(false);
    let delete = move || {
        list.change(async move {
            api::call(DeleteVersion { id, seq }).await.map(|()| _ = on_close.try_run(()))
        })
    };
    let byline = byline(&version);
    view! {
        <Dialog class="wide" title=title(&version) on_close>
            <div class="row spread">
                {byline}
                <Select
                    label=tr!(manage.versions.show)
                    options
                    value=against
                    on_change=move |choice| against.set(choice)
                />
            </div>
            <div class="changes" tabindex="0">
                {texts.view(|(other, text): (Option<String>, String)| match other {
                    Some(other) => changes(&other, &text),
                    None => text.into_any(),
                })}
            </div>
            <Form class="inline quiet" action=tr!(manage.versions.set_name) submit=rename>
                <Field label=tr!(manage.versions.name) optional=true value=name />
            </Form>
            <Form class="inline" action=tr!(manage.versions.restore) submit=restore>
                <button type="button" class="button danger" on:click=move |_| is_deleting.set(true)>{tr!(manage.versions.delete)}</button>
                <small class="restore-hint">{tr!(manage.versions.restore_hint)}</small>
            </Form>
        </Dialog>
        <Show when=move || is_deleting.get()>
            <Confirm title=tr!(manage.versions.delete_title) action=tr!(manage.versions.delete) submit=delete on_close=move || is_deleting.set(false)>
                <p>{tr!(manage.versions.delete_hint)}</p>
            </Confirm>
        </Show>
    }
}

/// The text of the version before `seq`. The first version follows an empty note.
async fn text_before(id: NoteId, seq: u32) -> api::Result<String> {
    let query = VersionQuery { before: Some(seq), limit: Some(1), kind: None };
    match api::query(ListVersions { id }, query).await?.versions.first() {
        Some(earlier) => Ok(api::call(GetVersion { id, seq: earlier.seq }).await?.markdown),
        None => Ok(String::new()),
    }
}
