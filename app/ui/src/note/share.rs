//! Who else can read or write a note.

use icondata_lu::LuX;
use knotwork_model::endpoint::encode_segment;
use knotwork_model::endpoints::*;
use knotwork_model::id::NoteId;
use knotwork_model::notes::{NewShare, Note, NoteChange, Share};
use knotwork_model::permissions::ShareRole;
use knotwork_model::public::{PageWidth, PublicLink, PublicSlug, PublicWidth};
use leptos::prelude::*;

use crate::components::*;
use crate::workspace::Workspace;
use crate::{api, browser};

#[component]
pub fn ShareDialog(note: Memo<Note>, #[prop(into)] on_close: Callback<()>) -> impl IntoView {
    let note = note.get_untracked();
    let people = match &note.group {
        Some(group) => {
            view! { <p class="muted">{tr!(app.share.group, group = &group.name)}</p> }.into_any()
        }
        None => view! { <People id=note.id /> }.into_any(),
    };
    view! {
        <Dialog title=tr!(app.share.title) on_close>
            {people}
            <hr />
            <Public id=note.id handle=note.owner_handle.clone() />
            <hr />
            <Address note />
        </Dialog>
    }
}

#[component]
fn People(id: NoteId) -> impl IntoView {
    let workspace = Workspace::get();
    let shares = Remote::new(move || api::call(ListShares { id }));
    let (email, role) = (RwSignal::<String>::default(), RwSignal::new(ShareRole::Editor));
    let put = move |email, role| async move {
        api::send(PutShare { id }, NewShare { email, role }).await.map(|_| shares.reload())
    };
    let submit = move || async move {
        put(email.get_untracked(), role.get_untracked())
            .await
            .map(|()| _ = email.try_set(String::new()))
    };
    let roles =
        [(ShareRole::Editor, tr!(app.share.editor)), (ShareRole::Viewer, tr!(app.share.viewer))];
    let row = move |Share { user_id, email, display_name, role }| {
        let remove = move |_| {
            workspace.perform(async move {
                api::call(DeleteShare { id, user_id }).await.map(|()| shares.reload())
            })
        };
        let address = email.clone();
        view! {
            <li class="row">
                <Avatar name=display_name.clone() color=user_id.color() />
                <span class="grow">{display_name.clone()} <small>{email}</small></span>
                <Select
                    label=tr!(app.share.role_of, name = display_name)
                    options=roles
                    value=role
                    on_change=move |role| workspace.perform(put(address.clone(), role))
                />
                <IconButton icon=LuX label=tr!(app.share.remove) on_click=remove />
            </li>
        }
    };
    view! {
        <Form class="inline" action=tr!(app.share.add) submit>
            <EmailField value=email />
            <Select label=tr!(app.share.role) options=roles value=role on_change=move |choice| role.set(choice) />
        </Form>
        {shares.view(move |shares| match shares.is_empty() {
            true => view! { <p class="muted">{tr!(app.share.nobody)}</p> }.into_any(),
            false => view! { <ul class="stack">{shares.into_iter().map(row).collect_view()}</ul> }.into_any(),
        })}
    }
}

#[component]
fn Public(id: NoteId, handle: Option<String>) -> impl IntoView {
    let workspace = Workspace::get();
    let link = Remote::new(move || api::call(GetPublicLink { id }));
    let switch = move |on: bool| {
        workspace.perform(async move {
            let switched = if on {
                api::call(RenewPublicLink { id }).await.map(drop)
            } else {
                api::call(DeletePublicLink { id }).await
            };
            link.reload();
            switched
        });
    };
    view! {
        <Toggle
            label=tr!(app.share.public)
            hint=tr!(app.share.public_hint)
            checked=Signal::derive(move || link.get().is_some_and(|link| link.token.is_some()))
            on_change=switch
        />
        {link.view(move |current| {
            let token = current.token.clone()?;
            Some(view! { <PublicOptions id handle=handle.clone() token current link /> })
        })}
    }
}

#[component]
fn PublicOptions(
    id: NoteId,
    handle: Option<String>,
    token: String,
    current: PublicLink,
    link: Remote<PublicLink>,
) -> impl IntoView {
    let workspace = Workspace::get();
    let path = handle
        .as_ref()
        .zip(current.slug.as_ref())
        .map_or(token, |(handle, slug)| format!("{handle}/{}", encode_segment(slug)));
    let slug = RwSignal::new(current.slug.unwrap_or_default());
    let submit = move || async move {
        match slug.get_untracked().trim() {
            "" => api::call(DeletePublicSlug { id }).await.map(|()| link.reload()),
            slug => api::send(SetPublicSlug { id }, PublicSlug { slug: slug.to_owned() })
                .await
                .map(|saved| link.set(saved)),
        }
    };
    let set_width = move |width| {
        workspace.perform(async move {
            api::send(SetPublicWidth { id }, PublicWidth { width }).await.map(|_| link.reload())
        });
    };
    let widths = [
        (PageWidth::Standard, tr!(app.share.standard)),
        (PageWidth::Wide, tr!(app.share.wide)),
        (PageWidth::Full, tr!(app.share.full)),
    ];
    view! {
        <CopyField label=tr!(app.share.public_address) value=format!("{}/p/{path}", browser::origin()) />
        {handle.map(|_| view! {
            <Form class="inline quiet" action=tr!(app.share.set_custom) submit>
                <Field label=tr!(app.share.custom) optional=true value=slug />
            </Form>
        })}
        <div class="toggle">
            {tr!(app.share.width)}
            <Select label=tr!(app.share.width) options=widths value=current.width on_change=set_width />
        </div>
    }
}

#[component]
fn Address(note: Note) -> impl IntoView {
    let (workspace, id) = (Workspace::get(), note.id);
    let slug = RwSignal::new(if note.slug_is_custom { note.slug } else { String::new() });
    let submit = move || async move {
        let slug = Some(slug.get_untracked().trim().to_owned()).filter(|slug| !slug.is_empty());
        workspace
            .put(api::send(ChangeNote { id }, NoteChange { title: None, slug: Some(slug) }).await?);
        workspace.toasts.say(tr!(app.share.slug_set));
        Ok(())
    };
    view! {
        <Form class="inline quiet" action=tr!(app.share.set_slug) submit>
            <Field label=tr!(app.share.slug) optional=true value=slug />
        </Form>
    }
}
