//! Nightly backups.

use icondata_lu::LuArchive;
use knotwork_model::backups::{BackupFile, BackupSettings, Backups};
use knotwork_model::endpoints::{ChangeBackups, GetBackups};
use leptos::prelude::*;

use super::parts::as_stored;
use super::whole_number;
use crate::api;
use crate::components::{Empty, Field, Form, Icon, Remote, Toggle, byte_size};
use crate::pages::Section;
use crate::workspace::Workspace;

const USUAL_NUMBER: u32 = 7;

#[component]
pub fn NightlyBackups() -> impl IntoView {
    let (workspace, backups) = (Workspace::get(), Remote::new(|| api::call(GetBackups)));
    let save = move |keep| backups.change(api::send(ChangeBackups, BackupSettings { keep }));
    let row = |BackupFile { name, bytes }| {
        view! {
            <li class="list-row">
                <Icon icon=LuArchive />
                <span class="grow">{name}</span>
                <span class="muted">{byte_size(bytes)}</span>
            </li>
        }
    };
    backups.view(move |Backups { keep, failure, files }| {
        let number = RwSignal::new(keep.to_string());
        let submit = move || async move {
            save(whole_number(number)?.unwrap_or(keep)).await.map(|()| workspace.toasts.say(tr!(manage.saved)))
        };
        let switch = move |is_on| workspace.perform(save(if is_on { USUAL_NUMBER } else { 0 }));
        view! {
            <Section title=tr!(data.backups.tab) hint=tr!(data.backups.hint)>
                <Toggle label=tr!(data.backups.nightly) hint=tr!(data.backups.when) checked=as_stored(keep > 0) on_change=switch />
                {(keep > 0).then(|| view! {
                    <Form class="inline" action=tr!(manage.save) submit>
                        <Field label=tr!(data.backups.keep) kind="number" value=number />
                    </Form>
                })}
                {failure.map(|reason| view! { <p class="form-error" role="alert">{tr!(data.backups.failed, reason)}</p> })}
                {match files.is_empty() {
                    true => view! { <Empty icon=LuArchive text=tr!(data.backups.none) /> }.into_any(),
                    false => view! { <ul class="list">{files.into_iter().map(row).collect_view()}</ul> }.into_any(),
                }}
                <p class="muted">{tr!(data.backups.by_hand)}</p>
            </Section>
        }
    })
}
