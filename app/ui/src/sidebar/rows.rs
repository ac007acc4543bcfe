//! Which rows the tree shows, and which are selected.

use std::collections::HashSet;

use knotwork_model::folders::Folder;
use knotwork_model::id::FolderId;
use leptos::prelude::*;

use crate::browser;
use crate::organize::{Actions, Item, Place};
use crate::workspace::{Progress, Workspace};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Row {
    pub kind: Kind,
    /// What the row opens, or else what it is in.
    pub place: Place,
    pub depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Space,
    Item(Item),
    /// A folder that opens as a page, and does not unfold.
    Thread(FolderId),
    More,
    Loading,
    Failed,
    Empty,
}

impl Row {
    pub fn item(self) -> Option<Item> {
        match self.kind {
            Kind::Item(item) => Some(item),
            Kind::Thread(id) => Some(Item::Folder(id)),
            _ => None,
        }
    }

    pub fn folds(self) -> bool {
        matches!(self.kind, Kind::Space | Kind::Item(Item::Folder(_)))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Rows {
    pub shown: Memo<Vec<Row>>,
    /// In the order of selection.
    pub selected: RwSignal<Vec<Item>>,
    /// Spaces that are closed and folders that are open, by `key`.
    flipped: RwSignal<HashSet<String>>,
}

const STORAGE_KEY: &str = "tree";

impl Rows {
    pub fn new(workspace: Workspace, actions: Actions) -> Self {
        let flipped = RwSignal::new(HashSet::new());
        let shown = Memo::new(move |_| {
            let mut rows = Vec::new();
            for space in workspace.spaces() {
                let row = Row { kind: Kind::Space, place: Place { space, folder: None }, depth: 0 };
                unfold(workspace, &flipped.read(), row, &mut rows);
            }
            rows
        });
        let rows = Self { shown, selected: RwSignal::default(), flipped };
        Effect::new(move || {
            flipped.write().extend(
                browser::recall(STORAGE_KEY)
                    .unwrap_or_default()
                    .split_whitespace()
                    .map(str::to_owned),
            );
        });
        Effect::new(move || {
            let waiting = shown
                .get()
                .into_iter()
                .filter(|row| row.kind == Kind::Loading)
                .map(|row| row.place.listing());
            let unasked: Vec<_> = waiting
                .filter(|listing| !workspace.progress.read_untracked().contains_key(listing))
                .collect();
            unasked.into_iter().for_each(|listing| workspace.load(listing));
        });
        let current_place =
            Memo::new(move |_| actions.place_of(Item::Note(actions.current.get()?)));
        Effect::new(move |_| current_place.get().map(|place| rows.reveal(workspace, place)));
        Effect::new(move |_| actions.revealed.get().map(|place| rows.reveal(workspace, place)));
        rows
    }

    pub fn is_open(self, place: Place) -> bool {
        is_open(&self.flipped.read(), place)
    }

    pub fn set_open(self, place: Place, open: bool) {
        if untrack(|| self.is_open(place)) != open {
            let mut flipped = self.flipped.write();
            if !flipped.remove(&key(place)) {
                flipped.insert(key(place));
            }
            browser::remember(STORAGE_KEY, &Vec::from_iter(flipped.iter().cloned()).join(" "));
        }
    }

    pub fn toggle_selected(self, item: Item) {
        let mut selected = self.selected.write();
        match selected.iter().position(|&other| other == item) {
            Some(index) => _ = selected.remove(index),
            None => selected.push(item),
        }
    }

    /// Selects from the first selected item, or else from `fallback`, to this one.
    pub fn select_through(self, item: Item, fallback: Option<Item>) {
        let items: Vec<_> = self.shown.read().iter().filter_map(|row| row.item()).collect();
        let index = |wanted| items.iter().position(|&item| item == wanted);
        let Some(end) = index(item) else { return };
        let start =
            self.selected.read().first().copied().or(fallback).and_then(index).unwrap_or(end);
        let mut range = items[start.min(end)..=start.max(end)].to_vec();
        if start > end {
            range.reverse();
        }
        self.selected.set(range);
    }

    /// What an action on `item` applies to: the selection if the item is part of it.
    pub fn targets(self, item: Item) -> Vec<Item> {
        Some(self.selected.get_untracked())
            .filter(|selected| selected.contains(&item))
            .unwrap_or(vec![item])
    }

    fn reveal(self, workspace: Workspace, place: Place) {
        let folders =
            untrack(|| workspace.ancestry(place.folder)).into_iter().map(|folder| Some(folder.id));
        folders.chain([None]).for_each(|folder| self.set_open(Place { folder, ..place }, true));
    }
}

fn unfold(workspace: Workspace, flipped: &HashSet<String>, parent: Row, rows: &mut Vec<Row>) {
    rows.push(parent);
    let (place, listing) = (parent.place, parent.place.listing());
    if !parent.folds() || !is_open(flipped, place) {
        return;
    }
    let (depth, start) = (parent.depth + usize::from(parent.kind != Kind::Space), rows.len());
    for Folder { id, thread, .. } in workspace.folders_in(listing) {
        let row = Row {
            kind: if thread.is_some() { Kind::Thread(id) } else { Kind::Item(Item::Folder(id)) },
            place: Place { folder: Some(id), ..place },
            depth,
        };
        unfold(workspace, flipped, row, rows);
    }
    rows.extend(workspace.notes_in(listing).into_iter().map(|id| Row {
        kind: Kind::Item(Item::Note(id)),
        place,
        depth,
    }));
    let ending = match workspace.progress.read().get(&listing) {
        None | Some(Progress::Loading) => Some(Kind::Loading),
        Some(Progress::Partial(_)) => Some(Kind::More),
        Some(Progress::Failed) => Some(Kind::Failed),
        Some(Progress::Complete) => (rows.len() == start).then_some(Kind::Empty),
    };
    rows.extend(ending.map(|kind| Row { kind, place, depth }));
}

fn is_open(flipped: &HashSet<String>, place: Place) -> bool {
    flipped.contains(&key(place)) == place.folder.is_some()
}

fn key(place: Place) -> String {
    place.folder.map_or_else(|| place.space.to_string(), |id| id.to_string())
}
