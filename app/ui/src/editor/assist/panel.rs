//! The panel in which an action is picked, watched and reviewed. Writing goes on beside it.

use icondata_lu::{LuSparkles, LuX};
use knotwork_model::ai::{ActionKind, OfferedAction};
use leptos::ev::KeyboardEvent;
use leptos::html::{Div, Section};
use leptos::prelude::*;

use super::run::{Run, Stage};
use super::{Assist, action_name};
use crate::browser;
use crate::components::{Field, Form, Icon, IconButton};
use crate::note::changes;

pub fn panel(assist: Assist) -> AnyView {
    let (session, run) = (assist.session, Run::new(assist));
    let (element, instruction) = (NodeRef::<Section>::new(), RwSignal::default());
    let close = move || {
        assist.close();
        session.focus();
    };
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Escape" && !browser::is_composing(&event) {
            close();
        }
    };
    // The button that had the focus goes with its stage. Someone who went back to writing stays there.
    Effect::new(move |previous: Option<Option<()>>| {
        run.stage.track();
        let element = element.get()?;
        let is_lost = document().active_element().is_none_or(|active| active.tag_name() == "BODY");
        Some(_ = (previous.flatten().is_none() || is_lost).then(|| element.focus()))
    });
    let body = move || match run.stage.get() {
        Stage::Choosing => choices(assist, run, instruction),
        Stage::Writing => writing(run),
        Stage::Reviewing { is_cut_short } => review(assist, run, is_cut_short, close),
        Stage::Failed(reason) => view! {
            <p class="form-error" role="alert">{reason}</p>
            {choices(assist, run, instruction)}
        }
        .into_any(),
    };
    let status = move || match run.stage.get() {
        Stage::Writing => tr!(ai.writing),
        Stage::Reviewing { .. } => tr!(ai.review),
        _ if session.selected.read().is_some() => tr!(ai.on_selection),
        _ => tr!(ai.on_note),
    };
    view! {
        <section class="assist" aria-label=tr!(ai.open) tabindex="-1" node_ref=element on:keydown=on_key>
            <div class="row">
                <Icon icon=LuSparkles />
                <span class="grow" aria-live="polite">{status}</span>
                <IconButton icon=LuX label=tr!(app.close) on_click=move |_| close() />
            </div>
            {body}
        </section>
    }
    .into_any()
}

fn choices(assist: Assist, run: Run, instruction: RwSignal<String>) -> AnyView {
    let (quick, mut instruct): (Vec<_>, Vec<_>) = assist
        .actions
        .get_untracked()
        .into_iter()
        .partition(|action| action.kind == ActionKind::Quick);
    let button = move |action: OfferedAction| {
        let name = action_name(&action.name);
        view! { <button class="button small" on:click=move |_| run.start(&action, None)>{name}</button> }
    };
    let form = instruct.pop().map(|action| {
        let submit = move || {
            run.start(&action, Some(instruction.get_untracked()));
            async { Ok(()) }
        };
        view! {
            <Form class="inline" action=tr!(ai.run) submit>
                <Field label=tr!(ai.instruction) value=instruction />
            </Form>
        }
    });
    view! {
        <div class="row assist-actions">{quick.into_iter().map(button).collect_view()}</div>
        {form}
    }
    .into_any()
}

fn writing(run: Run) -> AnyView {
    let output = NodeRef::<Div>::new();
    Effect::new(move || {
        run.answer.track();
        request_animation_frame(move || {
            output
                .try_get_untracked()
                .flatten()
                .inspect(|output| output.set_scroll_top(output.scroll_height()));
        });
    });
    view! {
        <div class="changes" tabindex="0" aria-busy="true" node_ref=output>{run.answer}</div>
        <div class="row assist-verdict">
            <button class="button" on:click=move |_| run.stop()>{tr!(ai.stop)}</button>
        </div>
    }
    .into_any()
}

fn review(assist: Assist, run: Run, is_cut_short: bool, close: impl Fn() + 'static) -> AnyView {
    let proposal = Memo::new(move |_| {
        assist.session.settled.track();
        run.proposal()
    });
    let was_edited = move || proposal.read().as_ref().is_some_and(|proposal| proposal.needs_review);
    view! {
        {is_cut_short.then(|| view! { <p class="notice" role="alert">{tr!(ai.cut_short)}</p> })}
        {move || was_edited().then(|| view! { <p class="notice" role="alert">{tr!(ai.edited)}</p> })}
        <div class="changes" tabindex="0">{move || proposal.get().map(|shown| changes(&shown.current, &shown.proposed))}</div>
        <div class="row assist-verdict">
            <button class="button" on:click=move |_| close()>{tr!(ai.discard)}</button>
            <button class="button primary" on:click=move |_| run.accept(proposal.get_untracked().as_ref())>{tr!(ai.accept)}</button>
        </div>
    }
    .into_any()
}
