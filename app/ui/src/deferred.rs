//! What a note's page does without until the note can be typed in: the sidebar, toolbars, menus,
//! dialogs and the other everyday pages. They are one WASM module, which every other page loads
//! before it starts.

use std::cell::Cell;
use std::time::Duration;

use futures::future::LocalBoxFuture;
use knotwork_model::error::Refusal;
use knotwork_model::id::NoteId;
use knotwork_model::notes::{Change, Note};
use knotwork_model::time::SECOND;
use knotwork_sync::Cursor;
use leptos::either::Either;
use leptos::prelude::*;
use leptos::wasm_split::{SplitLoaderError, wasm_split};
use leptos_router::params::ParamsMap;
use wasm_bindgen_futures::spawn_local;
use web_sys::File;

use crate::editor::{self, Attachments, Editing, Links};
use crate::note::{self, OpenNote};
use crate::packed::Packed;
use crate::workspace::{Lists, Workspace};
use crate::{api, app, browser, offline, pages, sidebar};

/// Makes a function for each view, which draws it once its code is here, and one for each task,
/// which waits for its code.
macro_rules! deferred {
    (
        views { $($view:ident($($input:ident: $input_kind:ty),*) = $draw:path,)* }
        tasks { $($task:ident($($argument:ident: $kind:ty),*) -> $outcome:ty = $run:path,)* }
    ) => {
        /// The one way to this code, which is what lets the build split it off.
        pub struct Code {
            fill: fn(Workspace, Packed<Lists>),
            $($view: fn($($input_kind),*) -> AnyView,)*
            $($task: fn($($kind),*) -> LocalBoxFuture<'static, $outcome>,)*
        }

        static CODE: Code = Code {
            fill: |workspace, lists| workspace.fill(lists.unpack().unwrap_or_default()),
            $($view: |$($input),*| $draw($($input),*).into_any(),)*
            $($task: |$($argument),*| Box::pin($run($($argument),*)),)*
        };

        $(
            pub fn $view($($input: $input_kind),*) -> AnyView {
                show(Box::new(move |code| (code.$view)($($input.clone()),*)))
            }
        )*

        $(
            pub async fn $task($($argument: $kind),*) -> $outcome {
                (load().await.$task)($($argument),*).await
            }
        )*
    };
}

deferred! {
    views {
        app_overlays() = app::overlays,
        editor_find_bar(editing: Editing) = editor::fittings::find_bar,
        editor_surroundings(editing: Editing) = editor::fittings::surroundings,
        editor_toolbars(editing: Editing) = editor::fittings::toolbars,
        home_page() = pages::HomePage,
        log_in_page() = pages::LogInPage,
        missing_note(refusal: Refusal, reopen: Trigger) = note::missing,
        not_found() = pages::NotFound,
        note_head(open: OpenNote) = note::head,
        note_panel(open: OpenNote) = note::panel,
        register_page() = pages::RegisterPage,
        set_up_page() = pages::SetUpPage,
        shell_overlays() = pages::overlays,
        sidebar() = sidebar::Sidebar,
    }
    tasks {
        adopt(attachments: Attachments, pasted: String) -> () = Attachments::copy_uploads,
        look_up(address: ParamsMap) -> api::Result<Note> = note::look_up,
        open_wikilink(links: Links, title: String) -> () = Links::open,
        refresh(workspace: Workspace, change: Change) -> () = Workspace::refresh,
        rename(workspace: Workspace, note: Note, title: String) -> api::Result<()> = offline::notes::rename,
        send_changes(id: NoteId) -> api::Result<()> = offline::notes::send_changes,
        start_offline() -> () = offline::start,
        upload(attachments: Attachments, files: Vec<File>, place: Cursor) -> () = Attachments::link_files,
    }
}

thread_local! {
    static LOADED: Cell<Option<&'static Code>> = const { Cell::new(None) };
}

#[derive(Clone, Copy)]
pub struct Deferred {
    /// Set once the views may be drawn.
    code: RwSignal<Option<&'static Code>>,
    /// Only the views read these, so they are unpacked with them.
    lists: StoredValue<Option<(Workspace, Packed<Lists>)>>,
}

impl Deferred {
    pub fn provide(is_note_first: bool, lists: Option<(Workspace, Packed<Lists>)>) {
        let deferred = Self { code: RwSignal::new(None), lists: StoredValue::new(lists) };
        provide_context(deferred);
        if let Some(code) = if cfg!(feature = "ssr") { Some(&CODE) } else { LOADED.get() } {
            deferred.fill(code);
            deferred.code.set((!is_note_first).then_some(code));
        }
        // The note may never connect.
        Effect::new(move || deferred.fetch_after(3 * SECOND));
    }

    pub fn get() -> Self {
        expect_context()
    }

    /// Waits for the effects under way, which may be making the note editable.
    pub fn fetch(self) {
        self.fetch_after(Duration::ZERO);
    }

    fn fetch_after(self, pause: Duration) {
        if cfg!(feature = "hydrate") {
            spawn_local(async move {
                browser::sleep(pause).await;
                let code = load().await;
                self.fill(code);
                self.code.maybe_update(|shown| shown.replace(code).is_none());
            });
        }
    }

    fn fill(self, code: &Code) {
        if let Some((workspace, lists)) = self.lists.try_update_value(Option::take).flatten() {
            (code.fill)(workspace, lists);
        }
    }
}

/// Tries until it succeeds.
pub async fn load() -> &'static Code {
    loop {
        if let Some(code) = LOADED.get() {
            return code;
        }
        match code().await {
            Ok(code) => LOADED.set(Some(code)),
            Err(_) => browser::sleep(2 * SECOND).await,
        }
    }
}

/// Until the code is here, the browser leaves what the server drew as it is.
fn show(draw: Box<dyn Fn(&'static Code) -> AnyView + Send + Sync>) -> AnyView {
    let code = Deferred::get().code;
    let part = move || match code.get() {
        Some(code) => Either::Left(untrack(|| draw(code))),
        None if cfg!(feature = "ssr") => {
            Either::Right(view! { <div class="painted">{draw(&CODE)}</div> }.into_any())
        }
        None => Either::Right(view! { <div class="painted" /> }.into_any()),
    };
    part.into_any()
}

#[wasm_split(deferred, wasm_split_path = ::leptos::wasm_split, fallible)]
fn code() -> Result<&'static Code, SplitLoaderError> {
    Ok(&CODE)
}
