//! What the palette offers for a query.

use icondata_lu::*;
use knotwork_model::endpoints::CreateNote;
use knotwork_model::folders::Space;
use knotwork_model::notes::{NewNote, Note};
use knotwork_model::search::{Hit, SectionMatch};
use knotwork_model::text::search_key;
use leptos::prelude::*;

use crate::api;
use crate::organize::Actions;
use crate::workspace::{Listing, Workspace};

const KNOWN_NOTES: usize = 6;

#[derive(Clone, PartialEq)]
pub struct Choice {
    pub icon: icondata_core::Icon,
    pub label: String,
    /// The space that a note is in.
    pub place: Option<String>,
    pub excerpt: Option<String>,
    pub command: Command,
}

#[derive(Clone, PartialEq)]
pub enum Command {
    Go(String),
    NewNote,
    NewNoteTitled(String),
    Capture(String),
}

impl Command {
    pub fn run(self, workspace: Workspace, actions: Actions) {
        match self {
            Self::Go(path) => actions.go(path),
            Self::NewNote => actions.create(Space::Personal, None),
            Self::Capture(text) => actions.capture(text),
            Self::NewNoteTitled(title) => workspace.perform(async move {
                let note =
                    api::send(CreateNote, NewNote { title: Some(title), ..NewNote::default() })
                        .await?;
                actions.go(note.id.path());
                workspace.put(note);
                Ok(())
            }),
        }
    }
}

/// What this tab already knows comes first, so the server's hits never move it.
pub fn choices(workspace: Workspace, query: &str, hits: &[Hit]) -> Vec<Choice> {
    let key = search_key(query);
    let matches = |label: &str| {
        let label = search_key(label);
        key.split_whitespace().all(|word| label.contains(word))
    };
    let recent =
        workspace.notes_in(Listing::Recent).into_iter().filter_map(|id| workspace.note(id));
    let mut known: Vec<_> = recent.filter(|note| matches(&note.title)).collect();
    known.sort_by_cached_key(|note| {
        let title = search_key(&note.title);
        (title != key, !title.starts_with(&key))
    });
    known.truncate(KNOWN_NOTES);

    let mut choices: Vec<_> = known.iter().map(|note| note_choice(workspace, note, None)).collect();
    choices.extend(commands(workspace).into_iter().filter(|choice| matches(&choice.label)));
    let folders = workspace.folders.read();
    let threads = folders.iter().filter(|folder| folder.thread.is_some() && !folder.is_inbox());
    let threads =
        threads.filter(|thread| !key.is_empty() && matches(&thread.name)).take(KNOWN_NOTES);
    choices.extend(threads.map(|thread| Choice {
        place: Some(workspace.space_name(thread.space)),
        ..command(LuMessagesSquare, &thread.name, Command::Go(thread.id.path()))
    }));
    let others = hits.iter().filter(|hit| known.iter().all(|note| note.id != hit.note.id));
    choices.extend(others.map(|hit| note_choice(workspace, &hit.note, hit.matches.first())));
    if !query.is_empty() {
        let label = tr!(manage.palette.create, title = query.to_owned());
        choices.push(command(LuPlus, &label, Command::NewNoteTitled(query.to_owned())));
        let label = tr!(threads.capture_this, text = query.to_owned());
        choices.push(command(LuInbox, &label, Command::Capture(query.to_owned())));
    }
    choices
}

fn note_choice(workspace: Workspace, note: &Note, section: Option<&SectionMatch>) -> Choice {
    let (mut label, mut path) = (note.title.clone(), note.id.path());
    if let Some(section) = section.filter(|section| section.section_id != "_top") {
        label = format!("{label} › {}", section.heading);
        path = format!("{path}#b-{}", section.section_id);
    }
    Choice {
        icon: LuFileText,
        label,
        place: Some(workspace.space_name(note.space())),
        excerpt: section.map(|section| section.snippet.clone()),
        command: Command::Go(path),
    }
}

fn commands(workspace: Workspace) -> Vec<Choice> {
    let go = |icon, label, path: &str| command(icon, label, Command::Go(path.to_owned()));
    let mut commands = vec![
        command(LuSquarePen, tr!(app.sidebar.new_note), Command::NewNote),
        go(LuClock, tr!(app.home.title), "/"),
        go(LuInbox, tr!(threads.inbox), "/inbox"),
        go(LuMessagesSquare, tr!(threads.title), "/threads"),
        go(LuBell, tr!(threads.reminders.title), "/reminders"),
        go(LuPlug, tr!(assistants.list.title), "/settings/authorization"),
        go(LuUsers, tr!(manage.groups.tab), "/settings/groups"),
        go(LuTrash2, tr!(manage.trash.title), "/trash"),
        go(LuSettings, tr!(app.sidebar.settings), "/settings/account"),
    ];
    commands.extend(
        workspace
            .user
            .read()
            .is_admin
            .then(|| go(LuShield, tr!(app.sidebar.admin), "/admin/users")),
    );
    commands
}

fn command(icon: icondata_core::Icon, label: &str, command: Command) -> Choice {
    Choice { icon, label: label.to_owned(), place: None, excerpt: None, command }
}
