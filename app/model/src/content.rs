//! What is inside a note: text, sections, links, attachments and diagrams.

use crate::id::{GroupId, NoteId, UploadId};
use crate::notes::LastEdited;

/// The section before the first heading.
pub const TOP_SECTION: &str = "_top";

requests! {
    #[derive(Default)]
    pub struct ContentQuery {
        ? pub section: String,
    }

    pub struct LinkTargets {
        /// The notes that the wikilinks with their titles mean.
        #[serde(rename = "link_target_ids")]
        pub link_target_ids: Vec<NoteId>,
    }

    pub struct DiagramSource {
        /// Mermaid.
        pub source: String,
    }
}

responses! {
    #[serde(untagged)]
    pub enum Content {
        Whole(WholeContent),
        Section(SectionContent),
    }

    pub struct WholeContent {
        pub markdown: String,
        pub fingerprint: String,
        pub outline: Vec<OutlineEntry>,
        pub last_edited: Option<LastEdited>,
    }

    pub struct OutlineEntry {
        pub section_id: String,
        pub level: u8,
        pub heading: String,
        /// The length of its plain text, in UTF-16 units.
        pub chars: usize,
        pub fingerprint: String,
    }

    pub struct SectionContent {
        pub section: Section,
        pub last_edited: Option<LastEdited>,
    }

    pub struct Section {
        pub id: String,
        pub level: u8,
        pub heading: String,
        pub chars: usize,
        pub fingerprint: String,
        pub markdown: String,
    }

    pub struct Links {
        /// Only those whose target the caller can see.
        pub links: Vec<Link>,
    }

    pub struct Link {
        /// The title as typed, normalised.
        pub key: String,
        pub id: NoteId,
        /// The target's title now.
        pub title: String,
    }

    pub struct Backlinks {
        pub backlinks: Vec<Backlink>,
    }

    pub struct Backlink {
        pub id: NoteId,
        pub title: String,
        pub slug: String,
        pub owner_handle: Option<String>,
        pub group_id: Option<GroupId>,
    }

    pub struct Upload {
        pub id: UploadId,
        pub url: String,
        /// Found from the bytes. Only `image/*` shows inline.
        pub mime_type: String,
    }

    pub struct Diagram {
        /// Show it as an image, never inline.
        pub svg: String,
    }
}
