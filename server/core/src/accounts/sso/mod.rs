//! Single sign-on with OpenID Connect.
//!
//! A person is known by issuer and subject. An email address, verified or not, never opens an
//! account that exists: its owner has to prove that it is theirs.

pub mod flow;
pub mod icons;
pub mod identities;
pub mod linking;
mod oidc;
pub mod policy;
pub mod providers;
pub(crate) mod service;
mod transport;
