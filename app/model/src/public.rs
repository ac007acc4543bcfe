//! Notes that anyone with the link can read.

use crate::id::NoteId;

words! {
    #[derive(Default)]
    pub enum PageWidth {
        #[default]
        Standard,
        Wide,
        Full,
    }
}

requests! {
    pub struct PublicWidth {
        pub width: PageWidth,
    }

    pub struct PublicSlug {
        pub slug: String,
    }
}

responses! {
    pub struct PublicLink {
        /// For `/p/<token>`. Null while the link is off.
        pub token: Option<String>,
        /// For `/p/<handle>/<slug>`.
        pub slug: Option<String>,
        pub width: PageWidth,
    }

    pub struct PublicNote {
        pub title: String,
        /// A fresh Yjs document of the visible text, in base64.
        pub ydoc: String,
        pub links: Vec<PublicTarget>,
        pub width: PageWidth,
    }

    /// A linked note that has a custom public address.
    pub struct PublicTarget {
        pub id: NoteId,
        pub title: String,
        pub path: String,
    }
}

/// A public note, rendered.
pub struct Page {
    pub title: String,
    /// Plain text for link previews.
    pub summary: String,
    pub width: PageWidth,
    pub contents: Vec<Heading>,
    pub html: String,
}

pub struct Heading {
    pub level: u8,
    pub text: String,
    pub anchor: String,
}
