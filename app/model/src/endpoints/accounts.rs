//! Signing in, and one's own account.

use crate::accounts::sso::*;
use crate::accounts::*;
use crate::endpoint::{File, endpoints};
use crate::id::{IdentityId, ProviderId};

endpoints! {
    /// Answers while the server runs.
    GetHealth = Anyone GET "/healthz" => 200 Health;
    /// How to sign in, and the site's size limits.
    GetConfig = Anyone GET "/api/auth/config" => 200 SiteConfig;
    /// Creates the first admin with the set-up link's token, and signs in.
    SetUp = Anyone POST "/api/auth/setup", body InvitedRegistration => 201 User;
    /// Signs in with a password.
    LogIn = Anyone POST "/api/auth/login", body Credentials => 200 User;
    /// Ends this browser's session.
    LogOut = Anyone POST "/api/auth/logout" => 204;
    /// Creates an account, where the site allows that, and signs in.
    Register = Anyone POST "/api/auth/register", body Registration => 201 User;
    /// Checks an invitation without using it.
    InspectInvite = Anyone POST "/api/auth/invite/inspect", body LinkToken => 200 InviteValidity;
    /// Creates an account from an invitation, and signs in.
    AcceptInvite = Anyone POST "/api/auth/invite/accept", body InvitedRegistration => 201 User;
    /// The signed-in person.
    GetMe = SignedIn GET "/api/auth/me" => 200 User;
    /// Changes the username, the name, the time zone or automatic versions.
    ChangeProfile = SignedIn PATCH "/api/auth/profile", body ProfileChange => 200 User;
    /// Changes the password, and signs out every other session.
    ChangePassword = SignedIn POST "/api/auth/password", body PasswordChange => 204;
    /// Gives a password to an account that has none, and signs out every other session.
    SetPassword = SignedIn POST "/api/auth/password/set", body NewPassword => 204;
    /// Checks a reset link without using it.
    InspectReset = Anyone POST "/api/auth/password-reset/inspect", body LinkToken => 200 ResetValidity;
    /// Sets a password with a reset link, signs in, and signs out every other session.
    ResetPassword = Anyone POST "/api/auth/password-reset", body PasswordReset => 200 User;
    /// People the caller already works with, by part of a name or email.
    SuggestUsers = SignedIn GET "/api/users/suggest", query SuggestQuery => 200 Suggestions;
}

// Single sign-on.
endpoints! {
    /// A sign-in service's uploaded icon.
    GetProviderIcon { id: ProviderId }
        = Anyone GET "/api/auth/providers/{id}/icon", query IconQuery => 200 File;
    /// Sends the browser to a sign-in service, or to `/login?error=<code>`.
    StartSignOn { provider_id: ProviderId }
        = Anyone GET "/api/auth/oidc/login/{providerId}", query LoginQuery => 302;
    /// Where a sign-in service sends the browser back to.
    FinishSignOn { provider_id: ProviderId }
        = Anyone GET "/api/auth/oidc/callback/{providerId}", query CallbackQuery => 302;
    /// The sign-in that waits, in this browser's linking cookie, for proof of its account.
    GetPendingLink = Anyone GET "/api/auth/oidc/pending" => 200 PendingLink;
    /// Proves the account with its password, links the sign-in, and signs in.
    ConfirmLink = Anyone POST "/api/auth/oidc/pending/confirm", body PasswordProof => 200 ConfirmedLink;
    /// Starts to prove the account with a sign-in that it already has.
    ProveLink { provider_id: ProviderId }
        = Anyone POST "/api/auth/oidc/pending/prove/{providerId}", body PendingChoice => 200 Navigation;
    /// Drops the sign-in that waits for proof.
    CancelLink = Anyone POST "/api/auth/oidc/pending/cancel" => 204;
    /// Starts to link a sign-in service to the caller's account.
    StartLink { provider_id: ProviderId }
        = SignedIn POST "/api/auth/oidc/link/{providerId}", body LinkStart => 200 Navigation;
    /// The caller's ways to sign in.
    ListIdentities = SignedIn GET "/api/auth/identities" => 200 Identities;
    /// Unlinks a sign-in.
    Unlink { id: IdentityId } = SignedIn DELETE "/api/auth/identities/{id}" => 204;
}
