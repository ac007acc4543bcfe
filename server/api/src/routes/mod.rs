//! Which operation answers each endpoint.

mod accounts;
mod admin;
mod notes;
mod public;
mod workspace;

use crate::router::Routes;

pub(crate) fn add_all(routes: &mut Routes) {
    accounts::add(routes);
    admin::add(routes);
    notes::add(routes);
    public::add(routes);
    workspace::add(routes);
}
