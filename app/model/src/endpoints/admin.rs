//! Running the site.

use crate::accounts::sso::*;
use crate::accounts::*;
use crate::endpoint::{File, endpoints};
use crate::id::*;
use crate::limits::*;
use crate::storage::*;
use crate::trash::*;
use crate::versions::*;

endpoints! {
    /// Invitations, newest first.
    ListInvites = SiteAdmin GET "/api/admin/invites" => 200 Vec<Invite>;
    /// Makes a one-time invitation link.
    CreateInvite = SiteAdmin POST "/api/admin/invites", body NewInvite => 201 IssuedInvite;
    /// Revokes an invitation.
    RevokeInvite { id: InviteId } = SiteAdmin DELETE "/api/admin/invites/{id}" => 204;
    /// The sign-in settings.
    GetAuthSettings = SiteAdmin GET "/api/admin/auth/settings" => 200 AuthSettings;
    /// Changes the sign-in settings.
    ChangeAuthSettings
        = SiteAdmin PATCH "/api/admin/auth/settings", body AuthSettingsChange => 200 AuthSettings;
    /// The site's limits and their latest changes.
    GetLimits = SiteAdmin GET "/api/admin/limits" => 200 SiteLimits;
    /// Changes limits, with immediate effect.
    ChangeLimits = SiteAdmin PATCH "/api/admin/limits", body LimitsChange => 200 SiteLimits;
    /// Every account, oldest first.
    ListUsers = SiteAdmin GET "/api/admin/users" => 200 Vec<AdminUser>;
    /// Disables an account, and signs it out everywhere.
    DisableUser { id: UserId } = SiteAdmin POST "/api/admin/users/{id}/disable" => 204;
    /// Lets a disabled account sign in again.
    EnableUser { id: UserId } = SiteAdmin POST "/api/admin/users/{id}/enable" => 204;
    /// Makes a person a site admin.
    PromoteUser { id: UserId } = SiteAdmin POST "/api/admin/users/{id}/promote" => 204;
    /// Takes a person's admin role away.
    DemoteUser { id: UserId } = SiteAdmin POST "/api/admin/users/{id}/demote" => 204;
    /// Makes a one-time link with which a person sets a new password.
    CreateReset { id: UserId }
        = SiteAdmin POST "/api/admin/users/{id}/password-reset", body NewReset => 201 IssuedReset;
    /// Cancels a person's reset link.
    CancelReset { id: UserId } = SiteAdmin DELETE "/api/admin/users/{id}/password-reset" => 204;
    /// Gives a disabled person's notes and folders to someone else.
    HandOverNotes { id: UserId } = SiteAdmin POST "/api/admin/users/{id}/transfer", body HandOver => 204;
    /// Puts a person on a storage plan.
    SetUserPlan { id: UserId }
        = SiteAdmin PATCH "/api/admin/users/{id}/storage-plan", body PlanChoice => 200 AdminUser;
    /// Every group on the site.
    ListAllGroups = SiteAdmin GET "/api/admin/groups" => 200 Vec<AdminGroup>;
    /// Puts a group on a storage plan.
    SetGroupPlan { id: GroupId }
        = SiteAdmin PATCH "/api/admin/groups/{id}/storage-plan", body PlanChoice => 200 AdminGroup;
    /// The storage plans.
    ListPlans = SiteAdmin GET "/api/admin/storage-plans" => 200 Plans;
    /// Creates a storage plan.
    CreatePlan = SiteAdmin POST "/api/admin/storage-plans", body NewPlan => 201 Plan;
    /// Chooses the plans that new people and groups start on.
    ChangeDefaultPlans = SiteAdmin PATCH "/api/admin/storage-plans/defaults", body DefaultPlansChange
        => 200 DefaultPlans;
    /// Renames a storage plan, or changes its limit.
    ChangePlan { id: PlanId }
        = SiteAdmin PATCH "/api/admin/storage-plans/{id}", body PlanChange => 200 Plan;
    /// Deletes a storage plan that is not in use.
    DeletePlan { id: PlanId } = SiteAdmin DELETE "/api/admin/storage-plans/{id}" => 204;
    /// When versions are saved and thinned out.
    GetVersionSettings = SiteAdmin GET "/api/admin/versions/settings" => 200 VersionSettings;
    /// Changes when versions are saved and thinned out.
    ChangeVersionSettings = SiteAdmin PATCH "/api/admin/versions/settings", body VersionSettingsChange
        => 200 VersionSettings;
    /// How long the trash keeps notes.
    GetTrashSettings = SiteAdmin GET "/api/admin/trash/settings" => 200 TrashSettings;
    /// Changes how long the trash keeps notes.
    ChangeTrashSettings
        = SiteAdmin PATCH "/api/admin/trash/settings", body TrashSettings => 200 TrashSettings;
}

// Sign-in services.
endpoints! {
    /// The sign-in services, in display order.
    ListProviders = SiteAdmin GET "/api/admin/auth/providers" => 200 Providers;
    /// Adds a sign-in service, turned off.
    CreateProvider = SiteAdmin POST "/api/admin/auth/providers", body NewProvider => 201 Provider;
    /// Changes a sign-in service. A new address turns it off and clears its secret.
    ChangeProvider { id: ProviderId }
        = SiteAdmin PATCH "/api/admin/auth/providers/{id}", body ProviderChange => 200 Provider;
    /// Deletes a sign-in service that is off. Linked sign-ins are kept.
    DeleteProvider { id: ProviderId } = SiteAdmin DELETE "/api/admin/auth/providers/{id}" => 204;
    /// Sets a sign-in service's icon to a PNG, JPEG or WebP image.
    PutProviderIcon { id: ProviderId }
        = SiteAdmin PUT "/api/admin/auth/providers/{id}/icon", body File => 200 Provider;
    /// Who would be locked out without a sign-in service.
    GetProviderImpact { id: ProviderId }
        = SiteAdmin GET "/api/admin/auth/providers/{id}/impact" => 200 ProviderImpact;
    /// Reads a sign-in service's discovery document.
    TestProvider { id: ProviderId } = SiteAdmin POST "/api/admin/auth/providers/{id}/test" => 200 Discovery;
    /// Reads an issuer's discovery document, and stores nothing.
    Discover = SiteAdmin POST "/api/admin/auth/discover", body IssuerAddress => 200 Discovery;
}
