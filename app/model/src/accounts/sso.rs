//! Sign-in services (OpenID Connect providers), and the identities that people hold with them.

use super::User;
use crate::id::{IdentityId, ProviderId};
use crate::time::Timestamp;

pub const MAX_ICON_BYTES: usize = 256 * 1024;

requests! {
    pub struct NewProvider {
        pub template: Template,
        pub display_name: String,
        pub issuer_url: String,
        ? pub client_id: String,
        ? pub client_secret: String,
        ? /// Where this server reaches the provider, if not at the issuer's own host.
        pub back_channel_url: Option<String>,
    }

    #[derive(Default)]
    pub struct ProviderChange {
        ? pub display_name: String,
        ? pub issuer_url: String,
        ? pub client_id: String,
        ? pub client_secret: String,
        ? pub back_channel_url: Option<String>,
        ? pub enabled: bool,
        ? pub auto_create_enabled: bool,
        ? pub sort_order: u32,
        ? pub icon_kind: IconKind,
    }

    pub struct IssuerAddress {
        pub issuer_url: String,
        ? pub back_channel_url: Option<String>,
    }

    pub struct LinkStart {}

    pub struct PasswordProof {
        pub password: String,
        pub pending_id: String,
    }

    pub struct PendingChoice {
        pub pending_id: String,
    }
}

// Providers and browsers add parameters of their own, so these queries are not strict.
responses! {
    pub struct LoginQuery {
        /// The page to go on to.
        pub next: Option<String>,
    }

    pub struct CallbackQuery {
        pub code: Option<String>,
        pub state: Option<String>,
        pub iss: Option<String>,
    }

    pub struct IconQuery {
        pub v: Option<String>,
    }
}

responses! {
    pub struct SignInProvider {
        pub id: ProviderId,
        pub display_name: String,
        pub icon: Option<ProviderIcon>,
    }

    #[serde(tag = "type")]
    pub enum ProviderIcon {
        Builtin { name: BuiltinIcon },
        Upload { url: String },
    }

    pub struct Providers {
        pub providers: Vec<Provider>,
    }

    pub struct Provider {
        pub id: ProviderId,
        pub template: Template,
        pub display_name: String,
        pub issuer_url: String,
        pub back_channel_url: Option<String>,
        pub client_id: Option<String>,
        pub has_secret: bool,
        pub enabled: bool,
        pub auto_create_enabled: bool,
        pub sort_order: u32,
        /// Always false.
        pub legacy_callback: bool,
        pub callback_url: String,
        pub insecure_issuer: bool,
        pub issuer_resolved: bool,
        pub created_at: Timestamp,
        pub icon_kind: IconKind,
        pub icon: Option<ProviderIcon>,
    }

    pub struct ProviderImpact {
        pub linked_users: usize,
        pub locked_out_users: usize,
        pub issuer_resolved: bool,
        pub acting_admin_locked_out: bool,
    }

    pub struct Discovery {
        pub issuer: String,
        pub warnings: Vec<Warning>,
    }

    /// Where to send the browser.
    pub struct Navigation {
        pub url: String,
    }

    pub struct PendingLink {
        pub pending_id: String,
        pub email: String,
        pub provider_display_name: Option<String>,
        pub methods: ProofMethods,
    }

    pub struct ProofMethods {
        pub password: bool,
        pub providers: Vec<SignInProvider>,
    }

    pub struct ConfirmedLink {
        pub user: User,
        pub next: String,
    }

    pub struct Identities {
        pub identities: Vec<Identity>,
        pub linkable: Vec<Linkable>,
        pub has_password: bool,
        pub password_login_enabled: bool,
    }

    pub struct Identity {
        pub id: IdentityId,
        pub issuer: String,
        pub providers: Vec<SignInProvider>,
        pub created_at: Timestamp,
        pub last_login_at: Option<Timestamp>,
        /// Whether the account would still have a way to sign in without it.
        pub unlinkable: bool,
    }

    pub struct Linkable {
        pub provider_id: ProviderId,
        pub display_name: String,
        pub template: Template,
        pub icon: Option<ProviderIcon>,
    }
}

words! {
    pub enum Template {
        Gitlab,
        Google,
        Oidc,
    }

    pub enum IconKind {
        Template,
        Gitlab,
        Google,
        Upload,
        None,
    }

    pub enum BuiltinIcon {
        Gitlab,
        Google,
        Generic,
    }

    pub enum Warning {
        InsecureIssuer,
        ClientSecretPostNotAdvertised,
        ClientIdMissing,
        SecretUndecryptable,
    }
}

/// The page to go to after signing in. Anything but a path here could lead to another site.
pub fn next_page(next: Option<&str>) -> &str {
    let is_page = |next: &&str| {
        next.len() <= 1500
            && next.starts_with('/')
            && !next.starts_with("//")
            && !next.starts_with("/api/")
            && next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
    };
    next.filter(is_page).unwrap_or("/")
}
