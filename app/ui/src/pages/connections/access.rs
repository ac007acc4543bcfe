//! Choosing what a connection may do, and where.

use knotwork_model::grants::{Grant, Level, Need, Scope};
use leptos::prelude::*;

use super::places::{Reach, SharedPlaces};

const LEVELS: [Level; 5] = [Level::Inbox, Level::Append, Level::Read, Level::ReadAdd, Level::Full];

/// Adds a grant to the fields of any request that takes one.
macro_rules! with_grant {
    ($request:ident { $($field:ident: $value:expr),* $(,)? }, $grant:expr) => {{
        let grant: knotwork_model::grants::Grant = $grant;
        $request {
            $($field: $value,)*
            scope: None,
            level: Some(grant.level),
            may_move: Some(grant.may_move),
            may_delete: Some(grant.may_delete),
            places: Some(grant.places),
            exclude: Some(grant.exclude),
            shared_places: Some(grant.shared_places),
        }
    }};
}
pub(super) use with_grant;

#[component]
pub fn AccessFields(
    grant: RwSignal<Grant>,
    /// The most that can be given.
    #[prop(default = Scope::ALL)]
    scope: Scope,
) -> impl IntoView {
    let allows = move |need| Memo::new(move |_| grant.read().allows(need));
    let (organizes, appends) = (allows(Need::Organize), allows(Need::Append));
    let choice = move |level: Level| {
        let choose = move |_| grant.update(|grant| *grant = at_level(grant.clone(), level, scope));
        view! {
            <label class="option">
                <input type="radio" name="level" prop:checked=move || grant.read().level == level on:change=choose />
                <span>{level_name(level)} <small>{level_hint(level)}</small></span>
            </label>
        }
    };
    let right = move |label, field: fn(&mut Grant) -> &mut bool| {
        let set = move |event| *field(&mut grant.write()) = event_target_checked(&event);
        view! {
            <label class="option nested" hidden=move || !organizes.get()>
                <input type="checkbox" prop:checked=move || *field(&mut grant.get()) on:change=set />
                {label}
            </label>
        }
    };
    let offered = LEVELS.into_iter().filter(move |&level| scope.write || level == Level::Read);
    view! {
        <fieldset class="options">
            <legend>{tr!(assistants.access.what)}</legend>
            {offered.map(choice).collect_view()}
            {scope.delete.then(|| right(tr!(assistants.access.may_delete), |grant| &mut grant.may_delete))}
            {scope.r#move.then(|| right(tr!(assistants.access.may_move), |grant| &mut grant.may_move))}
        </fieldset>
        <Show when=move || grant.read().level != Level::Inbox>
            <Reach grant />
        </Show>
        <Show when=move || appends.get()>
            <SharedPlaces grant />
        </Show>
    }
}

/// The same places, with the rights that `level` starts with.
pub fn at_level(grant: Grant, level: Level, scope: Scope) -> Grant {
    let start = Grant::at(level);
    match grant.level == level {
        true => grant,
        false => {
            let (may_move, may_delete) = (start.may_move, start.may_delete && scope.delete);
            Grant { level, may_move, may_delete, ..grant }
        }
    }
}

pub fn level_name(level: Level) -> &'static str {
    match level {
        Level::Inbox => tr!(assistants.access.inbox),
        Level::Append => tr!(assistants.access.append),
        Level::Read => tr!(assistants.access.read),
        Level::ReadAdd => tr!(assistants.access.read_add),
        Level::Full => tr!(assistants.access.full),
    }
}

fn level_hint(level: Level) -> &'static str {
    match level {
        Level::Inbox => tr!(assistants.access.inbox_hint),
        Level::Append => tr!(assistants.access.append_hint),
        Level::Read => tr!(assistants.access.read_hint),
        Level::ReadAdd => tr!(assistants.access.read_add_hint),
        Level::Full => tr!(assistants.access.full_hint),
    }
}
