//! Nightly backups.

requests! {
    pub struct BackupSettings {
        /// How many to keep, up to 365. With 0, none are taken.
        pub keep: u32,
    }
}

responses! {
    pub struct Backups {
        pub keep: u32,
        /// Why the latest attempt failed, if it did.
        pub failure: Option<String>,
        /// In the folder `backups` of the data folder, newest first.
        pub files: Vec<BackupFile>,
    }

    pub struct BackupFile {
        pub name: String,
        pub bytes: i64,
    }
}
