//! Saved copies of a note's text.

use crate::id::VersionId;
use crate::time::Timestamp;

words! {
    pub enum VersionKind {
        Auto,
        Manual,
    }
}

requests! {
    #[derive(Default)]
    pub struct VersionQuery {
        ? /// Only versions numbered below this.
        pub before: u32,
        ? /// From 1 to 100; 50 if left out.
        pub limit: u32,
        ? pub kind: VersionKind,
    }

    #[derive(Default)]
    pub struct NewVersion {
        ? pub name: String,
    }

    pub struct VersionName {
        pub name: Option<String>,
    }

    pub struct VersionApplication {
        pub version_id: VersionId,
        pub discard_unsaved: bool,
    }

    #[derive(Default)]
    pub struct VersionSettingsChange {
        ? pub keep_all_days: u32,
        ? pub daily_until_days: u32,
        ? pub auto_versions_enabled: bool,
        ? pub auto_wait_minutes: u32,
    }
}

responses! {
    pub struct Versions {
        pub versions: Vec<Version>,
        pub current: CurrentVersion,
        pub next_before: Option<u32>,
    }

    pub struct Version {
        pub id: VersionId,
        pub seq: u32,
        pub kind: VersionKind,
        pub name: Option<String>,
        pub editors: Vec<VersionEditor>,
        /// Set when the text was based on a version other than the one before it.
        pub base_seq: Option<u32>,
        pub base: Option<VersionBase>,
        pub created_at: Timestamp,
    }

    pub struct VersionEditor {
        pub handle: String,
        pub agent_label: Option<String>,
    }

    pub struct VersionBase {
        pub id: VersionId,
        pub name: Option<String>,
        pub deleted: bool,
    }

    pub struct CurrentVersion {
        pub base_seq: Option<u32>,
        pub base: Option<VersionBase>,
        /// Whether the note has text that no version holds.
        pub dirty: bool,
        pub next_seq: u32,
        pub auto_enabled: bool,
    }

    pub struct SavedVersion {
        #[serde(flatten)]
        pub version: Version,
        /// True when the text was that of its base, which was made manual instead.
        pub upgraded: bool,
    }

    pub struct VersionContent {
        pub id: VersionId,
        pub seq: u32,
        /// A fresh Yjs document of the text, in base64.
        pub ydoc: String,
        pub markdown: String,
    }

    pub struct AppliedVersion {
        pub current: CurrentVersion,
    }

    #[derive(Copy)]
    pub struct VersionSettings {
        pub keep_all_days: u32,
        pub daily_until_days: u32,
        pub auto_versions_enabled: bool,
        pub auto_wait_minutes: u32,
    }
}
