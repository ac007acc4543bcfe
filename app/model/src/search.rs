//! Searching notes.

use crate::notes::Note;

words! {
    pub enum SearchScope {
        All,
        Body,
    }

    pub enum SearchMode {
        /// The query is one literal phrase.
        Phrase,
        /// Every word of the query, in any order.
        Words,
    }

    pub enum MatchedOn {
        Title,
        Body,
        Both,
    }
}

requests! {
    #[derive(Default)]
    pub struct SearchQuery {
        pub q: String,
        ? /// From 1 to 50; 20 if left out.
        pub limit: u32,
        ? pub r#match: SearchScope,
        ? pub mode: SearchMode,
        ? pub cursor: String,
    }
}

responses! {
    pub struct SearchResults {
        pub hits: Vec<Hit>,
        pub next_cursor: Option<String>,
    }

    pub struct Hit {
        pub note: Note,
        pub matched_on: MatchedOn,
        /// Up to three sections, in the note's order.
        pub matches: Vec<SectionMatch>,
    }

    pub struct SectionMatch {
        pub section_id: String,
        pub heading: String,
        pub snippet: String,
    }
}
