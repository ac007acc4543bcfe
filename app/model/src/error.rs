//! Why a request was refused.

use std::fmt;
use std::str::FromStr;

use crate::content::WholeContent;
use crate::edits::BaseProblem;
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
        /// With `fingerprint_mismatch` and `stale`: the note as it is now.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub current: Option<Box<WholeContent>>,
    }

    pub struct Reason {
        pub code: Code,
        /// An English sentence for people. Scripts check `code`.
        pub message: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub limit_bytes: Option<i64>,
        /// With `base_unavailable`.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub reason: Option<BaseProblem>,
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
        let error = Reason { code: self, message: message.into(), limit_bytes: None, reason: None };
        Refusal { error, retry_after_ms: None, note_id: None, storage: None, current: None }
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
    BaseUrlHasCredentials 400 "base_url_has_credentials" "The address cannot hold a username or password."
    BuiltinAction 400 "builtin_action" "A built-in action can be turned off, but not deleted."
    CannotDemoteSelf 400 "cannot_demote_self" "You cannot remove your own admin role."
    CannotDisableSelf 400 "cannot_disable_self" "You cannot disable your own account."
    InstructPreviewOnly 400 "instruct_preview_only" "The Instruct action always shows a preview."
    OidcClaimTooLong 400 "oidc_claim_too_long" "The sign-in service sent details that are too long to store."
    OidcEmailMissing 400 "oidc_email_missing" "The sign-in service did not give an email address."
    OidcStateMismatch 400 "oidc_state_mismatch" "That sign-in expired or began elsewhere. Try again."
    EmptySection 400 "empty_section" "That section is already empty."
    InvalidAttachment 400 "invalid_attachment" "The attachment is not what the request says it is."
    TextNotFound 400 "text_not_found" "The note does not hold that text. Read it again and copy the text exactly."
    TextAmbiguous 400 "text_ambiguous" "The note holds that text more than once. Include more of what surrounds it."
    Unauthorized 401 "unauthorized" "Sign in to continue."
    InvalidCredentials 401 "invalid_credentials" "The email or password is wrong."
    Forbidden 403 "forbidden" "You do not have permission to do that."
    AccountDisabled 403 "account_disabled" "This account is disabled."
    RegistrationDisabled 403 "registration_disabled" "Ask an admin of this site for an invitation."
    FolderDeleteBlocked 403 "folder_delete_blocked" "The folder holds notes that you may not delete."
    PasswordLoginDisabled 403 "password_login_disabled" "Signing in with a password is turned off here."
    OidcLinkProofMismatch 403 "oidc_link_proof_mismatch" "That sign-in does not belong to the account being linked."
    OidcLinkSessionMismatch 403 "oidc_link_session_mismatch" "You signed out or changed account meanwhile. Try again."
    IdentityUnconfirmed 403 "identity_unconfirmed" "Enter your password, or sign in again, to confirm that it is you."
    InsufficientScope 403 "insufficient_scope" "This token's scope doesn't allow this action."
    ReadNotAllowed 403 "read_not_allowed" "This connection cannot read notes."
    WriteNotAllowed 403 "write_not_allowed" "This connection cannot add that."
    EditNotAllowed 403 "edit_not_allowed" "This connection cannot change that note."
    OrganizeNotAllowed 403 "organize_not_allowed" "This connection cannot organise notes, threads or folders in that way."
    SharedPlaceWrite 403 "shared_place_write" "Other people can see that place, and this connection may not write there."
    ConnectionPaused 403 "connection_paused" "This connection is paused."
    OauthRequired 403 "oauth_required" "A personal token cannot use full access here. Connect by signing in, or use /api/mcp."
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
    ProviderNotFound 404 "provider_not_found" "There is no such sign-in service."
    TokenNotFound 404 "token_not_found" "There is no such token."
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
    AdminSsoLinkRequired 409 "admin_sso_link_required" "First link your own account to a sign-in service that is turned on."
    IdentityAlreadyLinked 409 "identity_already_linked" "The account already has a sign-in from that service."
    IdentityTaken 409 "identity_taken" "That sign-in belongs to another account."
    LastLoginMethod 409 "last_login_method" "That is the only way to sign in to this account."
    LastSiteAdmin 409 "last_site_admin" "The site needs at least one admin."
    ModelTaken 409 "model_taken" "The provider already has that model."
    OidcConflict 409 "oidc_conflict" "The account changed during the sign-in. Try again."
    OidcLinkExpired 409 "oidc_link_expired" "The linking request has expired. Sign in again."
    OidcLinkNoProofMethod 409 "oidc_link_no_proof_method" "That account has no way to prove that it is yours. Ask an admin."
    PasswordAlreadySet 409 "password_already_set" "The account already has a password."
    PasswordNotSet 409 "password_not_set" "That account has no password to reset."
    ProviderClientIdMissing 409 "provider_client_id_missing" "Enter the client ID first."
    ProviderEnabled 409 "provider_enabled" "Turn the sign-in service off first."
    ProviderSecretMissing 409 "provider_secret_missing" "Enter the client secret first."
    SsoProviderRequired 409 "sso_provider_required" "At least one sign-in service must be turned on."
    UserDisabled 409 "user_disabled" "That account is disabled."
    UserNotDisabled 409 "user_not_disabled" "Disable that account first."
    AlreadyClaimed 409 "already_claimed" "That request has already been claimed."
    AlreadyReverted 409 "already_reverted" "That edit has already been reverted, or is itself a revert."
    BaseUnavailable 409 "base_unavailable" "This copy cannot be written back. Download the note again."
    ConfirmationRequired 409 "confirmation_required" "Ask the person, then send the same call with `confirm`."
    Declined 409 "declined" "The person declined."
    EntityDeleted 409 "entity_deleted" "It is in the trash. Restore it first."
    FingerprintMismatch 409 "fingerprint_mismatch" "The text has changed since it was read. Read it again, then redo the edit."
    NameTaken 409 "name_taken" "Another of your connections has that @name."
    OperationIdReused 409 "operation_id_reused" "That operation_id was used with other arguments. Make a new one."
    ParentDeleted 409 "parent_deleted" "What holds it is in the trash. Restore that first."
    PreviewChanged 409 "preview_changed" "The note has changed since it was read. Read it again."
    ReminderExists 409 "reminder_exists" "There is already a reminder. Send replace to change it."
    RequestClosed 409 "request_closed" "That request is over."
    RequestNoteLocked 409 "request_note_locked" "A request's questions and result cannot be changed."
    RequestOpen 409 "request_open" "A request there is still open. Wait for it, or cancel it."
    RequestUndeliverable 409 "request_undeliverable" "That connection cannot take a request here."
    RereadRequired 409 "reread_required" "That context_receipt is no longer known. Read the note again."
    Stale 409 "stale" "The text that this edit wrote has changed since."
    StaleBlock 409 "stale_block" "Someone changed the same part of the note. Read it again, then redo the change."
    ThreadArchived 409 "thread_archived" "The thread is archived. Unarchive it first."
    TokenLimit 409 "token_limit" "You have as many tokens and apps as this site allows. Revoke one first."
    InviteInvalid 410 "invite_invalid" "This invitation has expired or was already used."
    SetupInvalid 410 "setup_invalid" "This set-up link is wrong or was already used."
    ResetLinkInvalid 410 "reset_link_invalid" "This reset link has expired or was already used."
    OauthRequestInvalid 410 "oauth_request_invalid" "This request has expired or was already answered. Start again in the app."
    ContentTooLarge 413 "content_too_large" "The request is too large."
    FileTooLarge 413 "file_too_large" "The file is larger than this site allows."
    NoteTooLarge 413 "note_too_large" "The note would be larger than this site allows."
    TooManyNotes 413 "too_many_notes" "That is too many notes for one download. Choose a group or a folder."
    UnsupportedMediaType 415 "unsupported_media_type" "Send the body as application/json."
    TooManyAttempts 429 "too_many_attempts" "Too many failed attempts. Wait a little and try again."
    TooManyRequests 429 "too_many_requests" "Too many requests. Wait a little and try again."
    Internal 500 "internal" "Something went wrong on the server."
    TooComplex 500 "too_complex" "The text is too complex to process in time."
    OidcDiscoveryFailed 502 "oidc_discovery_failed" "The sign-in service's discovery document could not be read."
    OidcExchangeFailed 502 "oidc_exchange_failed" "The sign-in service did not confirm who you are. Try again."
    UpstreamError 502 "upstream_error" "The AI provider did not answer properly."
    ServerBusy 503 "server_busy" "The server is busy. Try again in a moment."
    AiNotConfigured 503 "ai_not_configured" "No AI model is set up."
    OidcUnavailable 503 "oidc_unavailable" "The sign-in service is not available."
    ProviderUnavailable 503 "provider_unavailable" "The AI provider's key is missing or unreadable. Enter it again."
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

    /// Whether a connection with a higher level would not get this refusal.
    pub fn is_about_level(self) -> bool {
        matches!(
            self,
            Self::ReadNotAllowed
                | Self::WriteNotAllowed
                | Self::EditNotAllowed
                | Self::OrganizeNotAllowed
        )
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
