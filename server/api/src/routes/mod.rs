//! Which operation answers each endpoint.

mod accounts;
mod admin;
mod ai;
mod notes;
mod public;
mod workspace;

use crate::router::Routes;

pub(crate) fn add_all(routes: &mut Routes) {
    accounts::add(routes);
    admin::add(routes);
    ai::add(routes);
    notes::add(routes);
    public::add(routes);
    workspace::add(routes);
}
