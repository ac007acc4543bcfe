//! AI actions and their providers.

use crate::router::Routes;

pub(super) fn add(_routes: &mut Routes) {}
