//! Which operation answers each endpoint.

mod accounts;
mod admin;
mod ai;
mod archive;
mod assistants;
mod notes;
mod public;
mod threads;
mod workspace;

use crate::router::Routes;

pub(crate) fn add_all(routes: &mut Routes) {
    accounts::add(routes);
    admin::add(routes);
    ai::add(routes);
    archive::add(routes);
    assistants::add(routes);
    notes::add(routes);
    threads::add(routes);
    public::add(routes);
    workspace::add(routes);
}
