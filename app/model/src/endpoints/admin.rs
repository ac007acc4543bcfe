//! Running the site.

use crate::accounts::*;
use crate::endpoint::endpoints;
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
