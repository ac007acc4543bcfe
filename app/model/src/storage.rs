//! Storage plans and what each space uses of its own.

use crate::id::{GroupId, PlanId, UserId};
use crate::time::Timestamp;

requests! {
    pub struct NewPlan {
        pub name: String,
        /// Null for no limit.
        pub quota_bytes: Option<i64>,
    }

    #[derive(Default)]
    pub struct PlanChange {
        ? pub name: String,
        ? pub quota_bytes: Option<i64>,
    }

    #[derive(Default)]
    pub struct DefaultPlansChange {
        ? pub user_plan_id: String,
        ? pub group_plan_id: String,
    }

    pub struct PlanChoice {
        pub plan_id: String,
    }
}

responses! {
    pub struct Usage {
        pub used_bytes: i64,
        pub quota_bytes: Option<i64>,
        pub plan_name: String,
        pub by_kind: UsageByKind,
        /// For groups only, largest first.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub by_member: Option<Vec<MemberUsage>>,
    }

    #[derive(Default)]
    pub struct UsageByKind {
        pub image: i64,
        pub audio: i64,
        pub video: i64,
        pub document: i64,
        pub other: i64,
    }

    pub struct MemberUsage {
        pub user_id: Option<UserId>,
        pub handle: Option<String>,
        pub display_name: Option<String>,
        pub bytes: i64,
    }

    pub struct Plans {
        pub plans: Vec<Plan>,
        pub defaults: DefaultPlans,
    }

    pub struct Plan {
        pub id: PlanId,
        pub name: String,
        pub quota_bytes: Option<i64>,
        pub user_count: i64,
        pub group_count: i64,
        pub over_quota_count: i64,
        pub is_default_for_users: bool,
        pub is_default_for_groups: bool,
        pub created_at: Timestamp,
        pub updated_at: Timestamp,
    }

    pub struct DefaultPlans {
        pub user_plan_id: PlanId,
        pub group_plan_id: PlanId,
    }

    pub struct SpaceStorage {
        pub plan_id: PlanId,
        pub plan_name: String,
        pub used_bytes: i64,
        pub quota_bytes: Option<i64>,
    }

    pub struct AdminGroup {
        pub id: GroupId,
        pub name: String,
        pub created_at: Timestamp,
        pub member_count: i64,
        pub storage: SpaceStorage,
    }

    pub struct AdminUser {
        pub id: UserId,
        pub email: String,
        pub handle: String,
        pub display_name: String,
        pub is_admin: bool,
        pub has_password: bool,
        pub created_at: Timestamp,
        pub disabled_at: Option<Timestamp>,
        pub last_login_at: Option<Timestamp>,
        pub last_active_at: Option<Timestamp>,
        pub password_reset_expires_at: Option<Timestamp>,
        pub storage: SpaceStorage,
    }
}
