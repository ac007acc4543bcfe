//! Why a request was refused.

use std::fmt;
use std::str::FromStr;

use crate::id::NoteId;

responses! {
    /// The body of every error response.
    pub struct Refusal {
        pub error: Reason,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub retry_after_ms: Option<u64>,
        /// With `in_trash`: the note to restore.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub note_id: Option<NoteId>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub storage: Option<Box<Shortfall>>,
    }

    pub struct Reason {
        pub code: Code,
        /// An English sentence for people. Scripts check `code`.
        pub message: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub limit_bytes: Option<i64>,
    }

    /// The usage figures are there only for people who may see them.
    pub struct Shortfall {
        pub incoming_bytes: Option<i64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub used_bytes: Option<i64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub quota_bytes: Option<i64>,
    }
}

impl Code {
    /// A refusal with a message more exact than the code's own.
    pub fn because(self, message: impl Into<String>) -> Refusal {
        let error = Reason { code: self, message: message.into(), limit_bytes: None };
        Refusal { error, retry_after_ms: None, note_id: None, storage: None }
    }

    pub fn over(self, limit_bytes: i64) -> Refusal {
        let mut refusal = Refusal::from(self);
        refusal.error.limit_bytes = Some(limit_bytes);
        refusal
    }

    pub fn retry_after(self, wait: std::time::Duration) -> Refusal {
        Refusal { retry_after_ms: Some(wait.as_millis() as u64), ..self.into() }
    }
}

impl From<Code> for Refusal {
    fn from(code: Code) -> Self {
        code.because(code.parts().2)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.error.message)
    }
}

impl std::error::Error for Refusal {}

macro_rules! codes {
    ($($variant:ident $status:literal $wire:literal $message:literal)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, strum::VariantArray)]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            const fn parts(self) -> (u16, &'static str, &'static str) {
                match self {
                    $(Self::$variant => ($status, $wire, $message),)*
                }
            }
        }
    };
}

codes! {
    InvalidBody 400 "invalid_body" "The request is not valid."
    InvalidName 400 "invalid_name" "That name is not allowed."
    PasswordTooShort 400 "password_too_short" "A password needs at least 12 characters."
    CannotShareWithSelf 400 "cannot_share_with_self" "You already own this note."
    FolderCrossSpace 400 "folder_cross_space" "That folder is in another space."
    EmptyContent 400 "empty_content" "There is no content to write."
    TooManyBlocks 400 "too_many_blocks" "The content has too many blocks for one write."
    UnsupportedBlock 400 "unsupported_block" "The content holds something that notes do not take."
    UnsupportedColor 400 "unsupported_color" "The content uses a colour that notes do not show."
    UnsupportedColumns 400 "unsupported_columns" "The columns are not in the supported form."
    UnsupportedSize 400 "unsupported_size" "A width is not in the supported form."
    InvalidDiagram 400 "invalid_diagram" "The diagram could not be drawn."
    Unauthorized 401 "unauthorized" "Sign in to continue."
    InvalidCredentials 401 "invalid_credentials" "The email or password is wrong."
    Forbidden 403 "forbidden" "You do not have permission to do that."
    AccountDisabled 403 "account_disabled" "This account is disabled."
    RegistrationDisabled 403 "registration_disabled" "Ask an admin of this site for an invitation."
    FolderDeleteBlocked 403 "folder_delete_blocked" "The folder holds notes that you may not delete."
    NotFound 404 "not_found" "It does not exist, or you do not have access to it."
    InTrash 404 "in_trash" "This note is in the trash."
    FolderNotFound 404 "folder_not_found" "There is no such folder."
    GroupNotFound 404 "group_not_found" "There is no such group."
    InviteNotFound 404 "invite_not_found" "There is no such invitation."
    RoleNotFound 404 "role_not_found" "The group has no such role."
    SectionNotFound 404 "section_not_found" "The note has no such section."
    ShareNotFound 404 "share_not_found" "The note is not shared with that person."
    StoragePlanNotFound 404 "storage_plan_not_found" "There is no such storage plan."
    UserNotFound 404 "user_not_found" "Nobody here has that account."
    MethodNotAllowed 405 "method_not_allowed" "This address does not take that method."
    Conflict 409 "conflict" "Something changed meanwhile. Nothing was written; try again."
    AlreadyMember 409 "already_member" "That person is already in the group."
    BuiltinRole 409 "builtin_role" "A built-in role cannot be changed in that way."
    EmailTaken 409 "email_taken" "An account with that email already exists."
    FolderCycle 409 "folder_cycle" "A folder cannot go inside itself."
    FolderLimit 409 "folder_limit" "This space has as many folders as it can hold."
    FolderNameTaken 409 "folder_name_taken" "A folder with that name is already there."
    FolderNotEmpty 409 "folder_not_empty" "The folder is not empty."
    FolderTooDeep 409 "folder_too_deep" "Folders nest five levels deep at most."
    HandleTaken 409 "handle_taken" "That username is taken."
    InviteUsed 409 "invite_used" "That invitation has already been used."
    LastAdmin 409 "last_admin" "A group needs at least one Admin."
    LimitLockedByEnv 409 "limit_locked_by_env" "The server's configuration sets this limit."
    NotAdmin 409 "not_admin" "The notes can only go to an Admin of the group."
    PublicSlugTaken 409 "public_slug_taken" "Another of your public pages has that address."
    RoleNameTaken 409 "role_name_taken" "The group already has a role with that name."
    SlugTaken 409 "slug_taken" "Another note there has that address."
    StoragePlanInUse 409 "storage_plan_in_use" "People or groups are still on that plan."
    StoragePlanIsDefault 409 "storage_plan_is_default" "A default plan cannot be deleted."
    StoragePlanNameTaken 409 "storage_plan_name_taken" "A plan with that name already exists."
    StorageQuotaExceeded 409 "storage_quota_exceeded" "There is not enough storage left there."
    VersionIsBase 409 "version_is_base" "The note's current text is based on that version."
    VersionMismatch 409 "version_mismatch" "The list of versions has changed. Load it again."
    VersionUnsavedChanges 409 "version_unsaved_changes" "The note has changes that no version holds."
    InviteInvalid 410 "invite_invalid" "This invitation has expired or was already used."
    SetupInvalid 410 "setup_invalid" "This set-up link is wrong or was already used."
    ContentTooLarge 413 "content_too_large" "The request is too large."
    FileTooLarge 413 "file_too_large" "The file is larger than this site allows."
    NoteTooLarge 413 "note_too_large" "The note would be larger than this site allows."
    UnsupportedMediaType 415 "unsupported_media_type" "Send the body as application/json."
    TooManyAttempts 429 "too_many_attempts" "Too many failed attempts. Wait a little and try again."
    TooManyRequests 429 "too_many_requests" "Too many requests. Wait a little and try again."
    Internal 500 "internal" "Something went wrong on the server."
    TooComplex 500 "too_complex" "The text is too complex to process in time."
    ServerBusy 503 "server_busy" "The server is busy. Try again in a moment."
    // The contract answers `server_busy` with three statuses.
    HashingBusy 429 "server_busy" "The server is busy. Try again in a moment."
    TransactionLost 409 "server_busy" "Another change got in the way. Try again."
    // No response carries this: a client reports it when none arrives.
    Unreachable 503 "unreachable" "The server cannot be reached. Check your connection."
}

impl Code {
    pub const fn status(self) -> u16 {
        self.parts().0
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.parts().1)
    }
}

impl FromStr for Code {
    type Err = &'static str;

    fn from_str(wire: &str) -> Result<Self, Self::Err> {
        let mut codes = <Self as strum::VariantArray>::VARIANTS.iter().copied();
        codes.find(|code| code.parts().1 == wire).ok_or("unknown error code")
    }
}

wire_string!(Code, { "type": "string" });
