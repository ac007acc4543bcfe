//! AI providers, their models, and the actions that people run on text.

use crate::error::Code;
use crate::id::{AiActionId, AiModelId, AiProviderId};
use crate::time::Timestamp;

pub const MAX_INSTRUCTION_CHARS: usize = 500;

requests! {
    pub struct NewAiProvider {
        pub name: String,
        #[serde(rename = "type")]
        pub protocol: Protocol,
        pub base_url: String,
        ? pub api_key: String,
    }

    #[derive(Default)]
    pub struct AiProviderChange {
        ? pub name: String,
        ? #[serde(rename = "type")]
        pub protocol: Protocol,
        ? pub base_url: String,
        ? /// Null removes the key.
        pub api_key: Option<String>,
        ? pub enabled: bool,
    }

    pub struct NewModel {
        pub provider_id: AiProviderId,
        /// The provider's own name for it.
        pub model_id: String,
        pub display_name: String,
        ? pub purpose: Purpose,
        ? pub is_default: bool,
        ? pub enabled: bool,
    }

    #[derive(Default)]
    pub struct ModelChange {
        ? pub provider_id: AiProviderId,
        ? pub model_id: String,
        ? pub display_name: String,
        ? pub purpose: Purpose,
        ? pub is_default: bool,
        ? pub enabled: bool,
    }

    pub struct NewAction {
        pub name: String,
        pub system_prompt: String,
        /// It holds `{{text}}`.
        pub user_template: String,
        pub apply_mode: ApplyMode,
        ? /// Null for the default model.
        pub model_id: Option<AiModelId>,
        ? pub sort_order: u32,
        ? pub enabled: bool,
    }

    #[derive(Default)]
    pub struct ActionChange {
        ? pub name: String,
        ? pub system_prompt: String,
        ? pub user_template: String,
        ? pub apply_mode: ApplyMode,
        ? pub model_id: Option<AiModelId>,
        ? pub sort_order: u32,
        ? pub enabled: bool,
    }

    pub struct AiRequest {
        #[serde(rename = "action_id")]
        pub action_id: String,
        #[serde(rename = "note_id")]
        pub note_id: String,
        pub text: String,
        ? /// For Instruct, which needs it.
        pub instruction: String,
        ? /// For Instruct: the part of the text that the instruction is about.
        pub focus: String,
    }
}

responses! {
    pub struct AiProviders {
        pub providers: Vec<AiProvider>,
    }

    pub struct AiProvider {
        pub id: AiProviderId,
        pub name: String,
        #[serde(rename = "type")]
        pub protocol: Protocol,
        pub base_url: String,
        pub enabled: bool,
        pub has_key: bool,
        /// The key was stored under another `APP_SECRET`.
        pub degraded: bool,
        pub created_at: Timestamp,
    }

    pub struct Models {
        pub models: Vec<Model>,
    }

    pub struct Model {
        pub id: AiModelId,
        pub provider_id: AiProviderId,
        pub model_id: String,
        pub display_name: String,
        pub purpose: Purpose,
        pub is_default: bool,
        pub enabled: bool,
        pub created_at: Timestamp,
    }

    pub struct AiActions {
        pub actions: Vec<AiAction>,
    }

    pub struct AiAction {
        pub id: AiActionId,
        pub name: String,
        pub system_prompt: String,
        pub user_template: String,
        pub model_id: Option<AiModelId>,
        pub apply_mode: ApplyMode,
        pub sort_order: u32,
        pub enabled: bool,
        pub builtin: bool,
        pub kind: ActionKind,
    }

    pub struct OfferedActions {
        pub actions: Vec<OfferedAction>,
    }

    pub struct OfferedAction {
        pub id: AiActionId,
        pub name: String,
        pub apply_mode: ApplyMode,
        pub kind: ActionKind,
    }

    /// The data of an event. Any number of `delta` events end in one `done` or `error`.
    #[serde(untagged)]
    pub enum AiEvent {
        Delta {
            text: String,
        },
        Error {
            code: Code,
            message: String,
        },
        Done {
            /// The model stopped before it had finished.
            #[serde(default, skip_serializing_if = "std::ops::Not::not")]
            truncated: bool,
        },
    }
}

words! {
    pub enum Protocol {
        OpenaiCompatible,
        Anthropic,
    }

    pub enum Purpose {
        Chat,
    }

    pub enum ApplyMode {
        Direct,
        Preview,
    }

    pub enum ActionKind {
        Quick,
        Instruct,
    }
}

impl AiEvent {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Delta { .. } => "delta",
            Self::Error { .. } => "error",
            Self::Done { .. } => "done",
        }
    }
}
