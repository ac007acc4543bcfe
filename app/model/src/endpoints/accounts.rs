//! Signing in, and one's own account.

use crate::accounts::*;
use crate::endpoint::endpoints;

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
    /// Changes the username, the name or automatic versions.
    ChangeProfile = SignedIn PATCH "/api/auth/profile", body ProfileChange => 200 User;
    /// Changes the password, and signs out every other session.
    ChangePassword = SignedIn POST "/api/auth/password", body PasswordChange => 204;
    /// People the caller already works with, by part of a name or email.
    SuggestUsers = SignedIn GET "/api/users/suggest", query SuggestQuery => 200 Suggestions;
}
