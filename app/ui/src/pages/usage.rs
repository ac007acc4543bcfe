//! How much of its storage plan a person or a group has used.

use knotwork_model::storage::{MemberUsage, Usage};
use leptos::prelude::*;

use crate::components::byte_size;

pub fn used_of(used_bytes: i64, quota_bytes: Option<i64>) -> String {
    let used = byte_size(used_bytes);
    match quota_bytes {
        Some(quota) => tr!(manage.storage.used_of, used, quota = byte_size(quota)),
        None => tr!(manage.storage.used, used),
    }
}

pub fn usage_report(usage: Usage) -> AnyView {
    let Usage { used_bytes, quota_bytes, plan_name, by_kind, by_member } = usage;
    let kinds = [
        (tr!(manage.storage.images), "blue", by_kind.image),
        (tr!(manage.storage.audio), "purple", by_kind.audio),
        (tr!(manage.storage.video), "pink", by_kind.video),
        (tr!(manage.storage.documents), "orange", by_kind.document),
        (tr!(manage.storage.other), "gray", by_kind.other),
    ];
    let kinds = kinds.into_iter().filter(|&(.., bytes)| bytes > 0);
    let whole = quota_bytes.unwrap_or_default().max(used_bytes).max(1);
    let share = |(_, color, bytes)| {
        view! { <span class=format!("color-{color}") style:width=format!("{}%", bytes * 100 / whole) /> }
    };
    let legend = |(label, color, bytes)| {
        view! { <li><span class=format!("swatch color-{color}") />{label} " " <span class="muted">{byte_size(bytes)}</span></li> }
    };
    let member = |member: MemberUsage| {
        let name = member.display_name.unwrap_or_else(|| tr!(manage.former_account).to_owned());
        view! { <li class="list-row"><span class="grow">{name}</span><span class="muted">{byte_size(member.bytes)}</span></li> }
    };
    let is_full = quota_bytes.is_some_and(|quota| used_bytes >= quota);
    view! {
        <div class="stack">
            <div class="row spread">
                <strong>{used_of(used_bytes, quota_bytes)}</strong>
                <span class="muted">{tr!(manage.storage.on_plan, plan = plan_name)}</span>
            </div>
            <div class="usage-bar" aria-hidden="true">{kinds.clone().map(share).collect_view()}</div>
            <ul class="usage-legend">{kinds.map(legend).collect_view()}</ul>
            {is_full.then(|| view! { <p class="form-error">{tr!(manage.storage.full)}</p> })}
            {by_member.filter(|members| !members.is_empty()).map(|members| view! {
                <ul class="list">{members.into_iter().map(member).collect_view()}</ul>
            })}
        </div>
    }
    .into_any()
}
