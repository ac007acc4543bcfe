//! Tokens and commands with which an assistant moves files through its shell.

use knotwork_core::Result;
use knotwork_core::files::Range;
use knotwork_core::files::tokens::{self, Issued, Purpose};
use knotwork_model::error::Code;
use knotwork_model::grants::Need;
use knotwork_model::id::{FolderId, GroupId, NoteId};
use serde_json::{Value, json};

use crate::tools::Context;

arguments! {
    /// Gives a curl command that uploads one file to a note, or downloads its attachments, for ten
    /// minutes. Use it only if you can run shell commands, and do not show the token to anyone.
    pub(super) struct Attachment {
        note_id: NoteId,
        purpose: Direction,
    }

    enum Direction {
        Upload,
        Download,
    }

    /// Gives curl commands that download notes as Markdown files and send changed files back, for
    /// 30 minutes. Use it for work across many notes, and only if you can run shell commands. It
    /// opens everything, unless you give one of space, group_id and folder_id.
    pub(super) struct Files {
        space: Option<Own>,
        group_id: Option<GroupId>,
        folder_id: Option<FolderId>,
    }

    enum Own {
        Personal,
        Shared,
    }
}

pub(super) async fn attachment(
    c: Context,
    Attachment { note_id: note, purpose }: Attachment,
) -> Result<Value> {
    let (purpose, method, path, options, next) = match purpose {
        Direction::Upload => (
            Purpose::Upload { note },
            "POST",
            format!("/api/notes/{note}/uploads"),
            "-F 'file=@FILE'",
            "Run the command with your file's path for FILE. It works once. Then show the url that it answers with edit_note, as ![description](url).",
        ),
        Direction::Download => (
            Purpose::Download { note },
            "GET",
            "/api/uploads/UPLOAD_ID".to_owned(),
            "-o FILE",
            "Run the command for each attachment, with the id from the note's Markdown for UPLOAD_ID and a path for FILE.",
        ),
    };
    let Issued { token, expires_at } = tokens::issue(&c.core, &c.actor, purpose).await?;
    let mut answer = command(&c, &token, &path, options);
    (answer["token"], answer["expiresAt"], answer["method"], answer["next"]) =
        (token.into(), json!(expires_at), method.into(), next.into());
    Ok(answer)
}

pub(super) async fn files(
    c: Context,
    Files { space, group_id, folder_id }: Files,
) -> Result<Value> {
    let range = match (space, group_id, folder_id) {
        (None, None, None) => Range::All,
        (Some(Own::Personal), None, None) => Range::Personal,
        (Some(Own::Shared), None, None) => Range::Shared,
        (None, Some(group_id), None) => Range::Group { group_id },
        (None, None, Some(folder_id)) => Range::Folder { folder_id },
        _ => {
            return Err(Code::InvalidBody
                .because("Give at most one of space, group_id and folder_id.")
                .into());
        }
    };
    let writable = c.actor.allows(Need::Add);
    let Issued { token, expires_at } =
        tokens::issue(&c.core, &c.actor, Purpose::Files { range, writable }).await?;
    let sending = if writable {
        " Leave each file's front matter in place, change its text or title, and send it with write, once: changes that people \
         made to other lines are kept. To change it again, fetch it with note. A file with no id makes a new note."
    } else {
        ""
    };
    let mut answer = json!({
        "token": token,
        "expiresAt": expires_at,
        "access": if writable { "write" } else { "read" },
        "export": command(&c, &token, "/api/transfer/export", "-o notes.tar.gz"),
        "note": command(&c, &token, "/api/transfer/notes/NOTE_ID", "-o FILE"),
        "revoke": command(&c, &token, "/api/transfer/token", "-X DELETE"),
        "next": format!("Run export, and unpack notes.tar.gz into an empty folder.{sending} Run revoke when you are done."),
    });
    if writable {
        answer["write"] = command(
            &c,
            &token,
            "/api/transfer/notes",
            "-X PUT -H 'Content-Type: text/markdown' --data-binary '@FILE'",
        );
    }
    Ok(answer)
}

fn command(c: &Context, token: &str, path: &str, options: &str) -> Value {
    let url = c.core.origin() + path;
    let quoted = url.replace('\'', r"'\''");
    json!({ "url": url, "curl": format!("curl -sS --fail-with-body -H 'Authorization: Bearer {token}' {options} '{quoted}'") })
}
