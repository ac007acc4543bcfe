//! How to connect each of the common assistants.

use leptos::prelude::*;

use crate::browser;
use crate::components::{CopyField, Select};
use crate::pages::Section;

/// Every tool, with threads, reminders and requests.
const FULL_ADDRESS: &str = "/mcp";
/// Twenty tools for notes and folders.
const COMPACT_ADDRESS: &str = "/api/mcp";

#[derive(Clone, Copy, PartialEq)]
enum App {
    Claude,
    ClaudeCode,
    ChatGpt,
    Codex,
    Cursor,
    VsCode,
}

const APPS: [(App, &str); 6] = [
    (App::Claude, "Claude"),
    (App::ClaudeCode, "Claude Code"),
    (App::ChatGpt, "ChatGPT"),
    (App::Codex, "Codex"),
    (App::Cursor, "Cursor"),
    (App::VsCode, "VS Code"),
];

/// What to do, and perhaps some text to copy for it.
type Step = (&'static str, Option<String>);

#[component]
pub fn Setup() -> impl IntoView {
    let (app, path) = (RwSignal::new(App::Claude), RwSignal::new(FULL_ADDRESS));
    let tab = move |(choice, name): (App, &'static str)| {
        let choose = move |_| {
            app.set(choice);
            path.set(if choice.is_hosted() { FULL_ADDRESS } else { COMPACT_ADDRESS });
        };
        view! { <button class="chip" aria-pressed=move || (app.get() == choice).to_string() on:click=choose>{name}</button> }
    };
    let tool_sets = [
        (FULL_ADDRESS, tr!(assistants.setup.all_tools)),
        (COMPACT_ADDRESS, tr!(assistants.setup.few_tools)),
    ];
    let step = |(text, copied): Step| {
        view! { <li>{text} {copied.map(|value| view! { <CopyField label=text value /> })}</li> }
    };
    let steps = move || {
        let steps = app.get().steps(format!("{}{}", browser::origin(), path.get()));
        steps.into_iter().chain([(tr!(assistants.setup.consent), None)]).map(step).collect_view()
    };
    let is_out_of_reach = move || app.get().is_hosted() && !browser::origin().starts_with("https:");
    view! {
        <Section title=tr!(assistants.setup.title) hint=tr!(assistants.setup.hint)>
            <div class="chips" role="group" aria-label=tr!(assistants.setup.app)>{APPS.map(tab)}</div>
            <div class="field">
                <span>{tr!(assistants.setup.tools)}</span>
                <Select label=tr!(assistants.setup.tools) options=tool_sets value=path on_change=move |choice| path.set(choice) />
            </div>
            <Show when=is_out_of_reach>
                <p class="notice">{tr!(assistants.setup.needs_https)}</p>
            </Show>
            <ol class="steps">{steps}</ol>
        </Section>
    }
}

impl App {
    /// Whether it calls from its maker's servers, and not from the person's computer.
    fn is_hosted(self) -> bool {
        matches!(self, Self::Claude | Self::ChatGpt)
    }

    fn steps(self, url: String) -> [Step; 2] {
        let run = |command| (tr!(assistants.setup.run), Some(command));
        match self {
            Self::Claude => {
                [(tr!(assistants.setup.claude), None), (tr!(assistants.setup.paste), Some(url))]
            }
            Self::ChatGpt => {
                [(tr!(assistants.setup.chatgpt), None), (tr!(assistants.setup.paste), Some(url))]
            }
            Self::ClaudeCode => [
                run(format!("claude mcp add --transport http knotwork {url}")),
                (tr!(assistants.setup.claude_code), None),
            ],
            Self::Codex => [
                run(format!("codex mcp add knotwork --url {url}")),
                (tr!(assistants.setup.codex), Some("codex mcp login knotwork".into())),
            ],
            Self::Cursor => [
                (
                    tr!(assistants.setup.cursor),
                    Some(format!(r#"{{"mcpServers": {{"knotwork": {{"url": "{url}"}}}}}}"#)),
                ),
                (tr!(assistants.setup.cursor_sign_in), None),
            ],
            Self::VsCode => [
                (
                    tr!(assistants.setup.vs_code),
                    Some(format!(
                        r#"{{"servers": {{"knotwork": {{"type": "http", "url": "{url}"}}}}}}"#
                    )),
                ),
                (tr!(assistants.setup.vs_code_start), None),
            ],
        }
    }
}
