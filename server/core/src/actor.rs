//! Who an operation runs for.

use std::ops::Deref;

use knotwork_model::accounts::User;
use knotwork_model::error::Code;
use knotwork_model::id::{SpaceId, UserId};
use knotwork_model::time::Timestamp;

use crate::Result;
use crate::error::ensure;

/// The signed-in person on whose behalf an operation runs.
#[derive(Clone)]
pub struct Actor {
    pub user: User,
    /// The hash of the session's token.
    pub(crate) session: String,
    pub(crate) session_ends_at: Timestamp,
}

/// Proof that an actor is a site admin.
pub struct Admin(Actor);

impl Actor {
    pub(crate) fn signed_in(user: User, session: String, session_ends_at: Timestamp) -> Self {
        Self { user, session, session_ends_at }
    }

    pub fn id(&self) -> UserId {
        self.user.id
    }

    pub fn into_admin(self) -> Result<Admin> {
        ensure(self.user.is_admin, Code::Forbidden).map(|()| Admin(self))
    }

    pub(crate) fn space(&self) -> SpaceId {
        self.id().into()
    }
}

impl Deref for Admin {
    type Target = Actor;

    fn deref(&self) -> &Actor {
        &self.0
    }
}
