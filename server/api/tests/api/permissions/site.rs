//! The things that the `$names` in `site.txt` stand for.

use crate::support::*;

/// Runs again after each change to one of them.
pub async fn fixture(site: &Site, _people: &[Person]) -> Vec<(&'static str, String)> {
    let invite =
        site.admin.post("/api/admin/invites", json!({ "expiresInDays": 1 })).await.is("201");
    let plan = json!({ "name": invite["invite"]["id"], "quotaBytes": null });
    vec![
        ("$plan", site.admin.create("/api/admin/storage-plans", plan).await),
        ("$invitation", text(&invite["invite"], "id")),
        ("$invitetoken", text(&invite, "token")),
    ]
}
