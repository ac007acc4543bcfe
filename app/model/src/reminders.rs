//! A person's private reminders, on notes and threads.

use crate::id::{FolderId, NoteId};
use crate::time::Timestamp;

words! {
    pub enum Every {
        Day,
        /// Monday to Friday.
        Weekday,
        Week,
        Month,
        Year,
    }

    pub enum MonthlyOn {
        /// The same day of the month, or its last if it is shorter.
        Day,
        LastDay,
        /// The same weekday, such as the second Tuesday. A fifth is the last.
        Weekday,
    }
}

requests! {
    /// In the person's time zone.
    #[derive(Debug)]
    pub struct Rule {
        /// The first day, as YYYY-MM-DD.
        pub date: String,
        /// As HH:MM.
        pub time: String,
        ? /// Null for once.
        pub repeat: Option<Repeat>,
    }

    #[derive(Debug, Copy)]
    pub struct Repeat {
        pub every: Every,
        ? /// For `week`: 1 or 2.
        pub interval: u32,
        ? /// For `month`.
        pub on: MonthlyOn,
    }

    pub struct Snooze {
        pub until: Timestamp,
    }
}

responses! {
    pub struct Reminders {
        /// Soonest first.
        pub reminders: Vec<Reminder>,
    }

    pub struct Reminder {
        /// Null for a reminder on the thread itself.
        pub note_id: Option<NoteId>,
        pub thread_id: Option<FolderId>,
        pub title: String,
        pub rule: Rule,
        pub time_zone: String,
        /// It is due from then until it is snoozed or dismissed.
        pub due_at: Timestamp,
    }
}
