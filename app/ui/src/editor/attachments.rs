//! Files that are pasted, dropped or picked, and attachments that come with text from another note.

use knotwork_editor::{Command, Edit, Query};
use knotwork_markdown::{may_name_upload, upload_ids};
use knotwork_model::accounts::SiteConfig;
use knotwork_model::content::Upload;
use knotwork_model::endpoints::{CopyUpload, CreateUpload};
use knotwork_surface::Surface;
use knotwork_sync::Cursor;
use leptos::html::Input;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::{File, HtmlInputElement};

use super::session::Session;
use crate::components::byte_size;
use crate::{api, deferred};

#[derive(Clone, Copy)]
pub struct Attachments {
    session: Session,
    config: RwSignal<SiteConfig>,
    picker: NodeRef<Input>,
    /// The name of each file on its way, and the share of it that has been sent.
    under_way: RwSignal<Vec<(String, ArcRwSignal<f64>)>>,
}

impl Attachments {
    pub fn provide(session: Session) -> Self {
        let attachments = Self {
            session,
            config: expect_context(),
            picker: NodeRef::new(),
            under_way: RwSignal::default(),
        };
        provide_context(attachments);
        attachments
    }

    pub fn pick(self) {
        self.picker.get_untracked().inspect(|picker| picker.click());
    }

    /// Uploads the files in turn, and links them where the caret is now. Writing can go on meanwhile.
    pub fn upload(self, files: Vec<File>) {
        let Some(place) = self.session.with_surface(Surface::bookmark).flatten() else { return };
        spawn_local(deferred::upload(self, files, place));
    }

    pub async fn link_files(self, files: Vec<File>, place: Cursor) {
        let limit = self.config.read_untracked().max_upload_bytes;
        let mut links = Vec::new();
        for file in files {
            let name = file.name();
            match self.send(file, limit).await {
                Ok(upload) => links.push(link_to(&name, &upload)),
                Err(reason) => self.session.toasts.error(tr!(editor.upload_failed, name, reason)),
            }
        }
        if !links.is_empty() {
            let paste = Command::Attach(links.join("\n\n"));
            self.session.with_surface(|surface| surface.run_at(&place, &paste));
        }
    }

    /// Gives this note its own copy of each attachment that pasted text refers to, since its
    /// readers may have no access to the note that the text came from.
    pub fn adopt(self, pasted: &str) {
        if may_name_upload(pasted) {
            spawn_local(deferred::adopt(self, pasted.to_owned()));
        }
    }

    pub async fn copy_uploads(self, pasted: String) {
        for original in upload_ids(&pasted) {
            let Ok(upload_id) = original.parse() else { continue };
            match api::call(CopyUpload { id: self.session.live.id, upload_id }).await {
                Ok(copy) if copy.id == upload_id => {}
                Ok(copy) => {
                    let query = Query { text: original, match_case: true };
                    self.session.with_surface(|surface| {
                        surface.amend(|document, selection| {
                            Edit::keeping(
                                selection,
                                query.replace_all(document.text(), &copy.id.to_string()),
                            )
                        })
                    });
                }
                Err(reason) => self.session.toasts.error(tr!(editor.copy_failed, reason)),
            }
        }
    }

    async fn send(self, file: File, limit: i64) -> Result<Upload, String> {
        let size = file.size() as i64;
        if size > limit {
            return Err(tr!(
                editor.file_too_large,
                size = byte_size(size),
                limit = byte_size(limit)
            ));
        }
        let sent = ArcRwSignal::new(0.0);
        self.under_way.try_update(|files| files.push((file.name(), sent.clone())));
        let progress = sent.clone();
        let upload = api::upload(CreateUpload { id: self.session.live.id }, file, move |share| {
            progress.set(share)
        })
        .await;
        self.under_way.try_update(|files| files.retain(|(_, other)| *other != sent));
        upload.map_err(|refusal| refusal.to_string())
    }
}

#[component]
pub fn UploadList(attachments: Attachments) -> impl IntoView {
    let on_pick = move |event| {
        let picker: HtmlInputElement = event_target(&event);
        let files = picker
            .files()
            .map(|files| (0..files.length()).filter_map(|index| files.get(index)).collect());
        picker.set_value("");
        attachments.session.focus();
        attachments.upload(files.unwrap_or_default());
    };
    let row = |(name, sent): (String, ArcRwSignal<f64>)| {
        view! { <label class="editor-upload">{tr!(editor.uploading, name)} <progress max="100" value=move || (sent.get() * 100.0) as u8 /></label> }
    };
    view! {
        <input type="file" multiple hidden node_ref=attachments.picker on:change=on_pick />
        <div class="editor-uploads" aria-live="polite">
            {move || attachments.under_way.get().into_iter().map(row).collect_view()}
        </div>
    }
}

fn link_to(file_name: &str, upload: &Upload) -> String {
    let is_image = upload.mime_type.starts_with("image/");
    let name = file_name.rsplit_once('.').filter(|_| is_image).map_or(file_name, |(stem, _)| stem);
    let mut link = String::from(if is_image { "![" } else { "[" });
    for character in name.chars().filter(|character| !character.is_control()) {
        link.extend("\\[]*`<$|".contains(character).then_some('\\'));
        link.push(character);
    }
    format!("{link}]({})", upload.url)
}
