//! Accounts, sign-in and invitations.

pub mod sso;

use self::sso::SignInProvider;
use crate::id::{GroupId, InviteId, ProviderId, UserId};
use crate::time::Timestamp;

requests! {
    pub struct Credentials {
        pub email: String,
        pub password: String,
    }

    pub struct Registration {
        pub email: String,
        pub password: String,
        ? pub display_name: String,
    }

    /// A registration by an invitation or the set-up link.
    pub struct InvitedRegistration {
        pub token: String,
        pub email: String,
        pub password: String,
        ? pub display_name: String,
    }

    pub struct LinkToken {
        pub token: String,
    }

    #[derive(Default)]
    pub struct ProfileChange {
        ? pub handle: String,
        ? pub auto_versions: bool,
        ? pub display_name: String,
        ? /// An IANA name, such as `Asia/Taipei`.
        pub time_zone: Option<String>,
    }

    pub struct PasswordChange {
        pub current_password: String,
        pub new_password: String,
    }

    pub struct NewInvite {
        /// From 1 to 7.
        pub expires_in_days: u32,
        ? pub label: String,
        ? /// Groups that the person joins as a Member.
        pub group_ids: Vec<GroupId>,
    }

    pub struct NewPassword {
        pub new_password: String,
    }

    pub struct NewReset {
        /// From 1 to 24.
        pub expires_in_hours: u32,
    }

    pub struct PasswordReset {
        pub token: String,
        pub new_password: String,
    }

    pub struct HandOver {
        /// The id of the person who gets the notes.
        pub transfer_to: String,
    }

    #[derive(Default)]
    pub struct AuthSettingsChange {
        ? pub registration_enabled: bool,
        ? pub password_login_enabled: bool,
    }

    pub struct SuggestQuery {
        pub q: String,
    }
}

responses! {
    pub struct User {
        pub id: UserId,
        pub email: String,
        pub handle: String,
        pub display_name: String,
        pub is_admin: bool,
        pub must_change_password: bool,
        pub has_password: bool,
        pub auto_versions: bool,
        pub time_zone: Option<String>,
    }

    pub struct Person {
        pub id: UserId,
        pub email: String,
        pub display_name: String,
    }

    pub struct SiteConfig {
        pub providers: Vec<SignInProvider>,
        pub registration: RegistrationConfig,
        pub password_login: Switch,
        pub auto_versions_enabled: bool,
        pub note_max_bytes: i64,
        pub max_upload_bytes: i64,
        /// True until the first account exists.
        pub setup_required: bool,
    }

    pub struct RegistrationConfig {
        pub enabled: bool,
        pub provider_ids: Vec<ProviderId>,
    }

    pub struct Switch {
        pub enabled: bool,
    }

    pub struct AuthSettings {
        pub registration_enabled: bool,
        pub password_login_enabled: bool,
        /// The server's configuration accepts passwords whatever the setting says.
        pub password_login_forced: bool,
        pub password_login_impact: PasswordLoginImpact,
    }

    pub struct PasswordLoginImpact {
        pub users_without_sso: usize,
        pub acting_admin_has_sso: bool,
        pub enabled_providers: usize,
    }

    pub struct IssuedReset {
        /// For the link `/reset-password#token=<token>`. It cannot be read again.
        pub token: String,
        pub expires_at: Timestamp,
    }

    pub struct ResetValidity {
        pub email: String,
        pub expires_at: Timestamp,
    }

    pub struct Invite {
        pub id: InviteId,
        pub label: Option<String>,
        pub status: InviteStatus,
        pub created_at: Timestamp,
        pub expires_at: Timestamp,
        pub used_at: Option<Timestamp>,
        pub revoked_at: Option<Timestamp>,
        pub created_by: Option<Person>,
        pub used_by: Option<Person>,
        pub group_ids: Vec<GroupId>,
    }

    pub struct IssuedInvite {
        pub invite: Invite,
        /// For the link `/register#invite=<token>`. It cannot be read again.
        pub token: String,
    }

    pub struct InviteValidity {
        pub expires_at: Timestamp,
    }

    pub struct Suggestions {
        pub users: Vec<Suggestion>,
    }

    pub struct Suggestion {
        pub user_id: UserId,
        pub email: String,
        pub display_name: String,
    }

    pub struct Health {
        pub ok: bool,
    }
}

words! {
    pub enum InviteStatus {
        Pending,
        Used,
        Revoked,
        Expired,
    }
}

impl InvitedRegistration {
    pub fn split(self) -> (String, Registration) {
        let Self { token, email, password, display_name } = self;
        (token, Registration { email, password, display_name })
    }
}
