//! Import, export and backups.

use crate::archive::*;
use crate::backups::*;
use crate::endpoint::{File, endpoints};
use crate::id::NoteId;

endpoints! {
    /// Starts to import the multipart files into `personal`, a folder or a group, given by its id.
    StartImport { place: String } = SignedIn POST "/api/import/{place}", body File => 202 Import;
    /// The caller's latest import since the server started, or null.
    GetImport = SignedIn GET "/api/import" => 200 Option<Import>;
    /// Notes with their attachments, as a ZIP of Markdown files.
    Export = SignedIn GET "/api/export", query ExportQuery => 200 File;
    /// A note as a web page that holds its own images.
    ExportHtml { id: NoteId } = SignedIn GET "/api/notes/{id}/html" => 200 File;
    /// The nightly backups, and how many are kept.
    GetBackups = SiteAdmin GET "/api/admin/backups" => 200 Backups;
    /// Sets how many nightly backups are kept.
    ChangeBackups = SiteAdmin PATCH "/api/admin/backups", body BackupSettings => 200 Backups;
}
