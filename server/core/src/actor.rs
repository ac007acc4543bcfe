//! Who an operation runs for.

use std::ops::Deref;
use std::sync::Arc;

use knotwork_model::accounts::User;
use knotwork_model::connections::Connection;
use knotwork_model::error::Code;
use knotwork_model::grants::{Grant, Need};
use knotwork_model::id::{ConnectionId, GroupId, SpaceId, UserId};
use knotwork_model::time::Timestamp;

use crate::Result;
use crate::error::ensure;
use crate::operations::Operation;

/// The person on whose behalf an operation runs: signed in, or through a connection.
#[derive(Clone)]
pub struct Actor {
    pub user: User,
    /// Its grant cuts down what the person may do.
    pub connection: Option<Arc<Connection>>,
    /// The hash of the session's token. Empty for a connection.
    pub(crate) session: String,
    pub(crate) session_ends_at: Timestamp,
    /// Set while a write runs that must leave a receipt.
    pub(crate) operation: Option<Operation>,
}

/// Proof that an actor is a site admin.
pub struct Admin(Actor);

impl Actor {
    pub(crate) fn signed_in(user: User, session: String, session_ends_at: Timestamp) -> Self {
        Self { user, connection: None, session, session_ends_at, operation: None }
    }

    pub(crate) fn connected(user: User, connection: Connection) -> Self {
        let person = Self::signed_in(user, String::new(), Timestamp::default());
        Self { connection: Some(Arc::new(connection)), ..person }
    }

    pub fn grant(&self) -> Option<&Grant> {
        self.connection.as_deref().map(|connection| &connection.grant)
    }

    pub fn allows(&self, need: Need) -> bool {
        self.grant().is_none_or(|grant| grant.allows(need))
    }

    pub fn require(&self, need: Need) -> Result<()> {
        ensure(self.allows(need), need.refusal())
    }

    /// A group is a shared place.
    pub(crate) fn require_writing_in(&self, group: Option<GroupId>) -> Result<()> {
        let may =
            self.grant().zip(group).is_none_or(|(grant, group)| grant.writes_in(group.into()));
        ensure(may, Code::SharedPlaceWrite)
    }

    pub(crate) fn connection_id(&self) -> Option<ConnectionId> {
        self.connection.as_ref().map(|connection| connection.id)
    }

    pub(crate) fn agent_label(&self) -> Option<String> {
        self.connection.as_ref().map(|connection| connection.agent_label.clone())
    }

    pub fn id(&self) -> UserId {
        self.user.id
    }

    pub fn into_admin(self) -> Result<Admin> {
        ensure(self.user.is_admin && self.connection.is_none(), Code::Forbidden)
            .map(|()| Admin(self))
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
