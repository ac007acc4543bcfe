//! AI actions and their providers.

use crate::accounts::Health;
use crate::ai::*;
use crate::endpoint::{Events, endpoints};
use crate::id::{AiActionId, AiModelId, AiProviderId};

endpoints! {
    /// The AI actions that can run.
    ListOfferedActions = SignedIn GET "/api/ai/actions" => 200 OfferedActions;
    /// Runs an AI action on some text, and streams the answer. The note does not change.
    RunAction = SignedIn POST "/api/ai", body AiRequest => 200 Events<AiEvent>;
    /// The AI providers.
    ListAiProviders = SiteAdmin GET "/api/admin/ai/providers" => 200 AiProviders;
    /// Adds an AI provider.
    CreateAiProvider = SiteAdmin POST "/api/admin/ai/providers", body NewAiProvider => 201 AiProvider;
    /// Changes an AI provider. A new base URL clears its key.
    ChangeAiProvider { id: AiProviderId }
        = SiteAdmin PATCH "/api/admin/ai/providers/{id}", body AiProviderChange => 200 AiProvider;
    /// Deletes an AI provider with its models.
    DeleteAiProvider { id: AiProviderId } = SiteAdmin DELETE "/api/admin/ai/providers/{id}" => 204;
    /// Asks an AI provider for its list of models, with the stored key.
    TestAiProvider { id: AiProviderId } = SiteAdmin POST "/api/admin/ai/providers/{id}/test" => 200 Health;
    /// The models.
    ListModels = SiteAdmin GET "/api/admin/ai/models" => 200 Models;
    /// Adds a model.
    CreateModel = SiteAdmin POST "/api/admin/ai/models", body NewModel => 201 Model;
    /// Changes a model.
    ChangeModel { id: AiModelId } = SiteAdmin PATCH "/api/admin/ai/models/{id}", body ModelChange => 200 Model;
    /// Deletes a model. Its actions fall back to another.
    DeleteModel { id: AiModelId } = SiteAdmin DELETE "/api/admin/ai/models/{id}" => 204;
    /// Every AI action, with its prompts.
    ListAiActions = SiteAdmin GET "/api/admin/ai/actions" => 200 AiActions;
    /// Adds an AI action.
    CreateAiAction = SiteAdmin POST "/api/admin/ai/actions", body NewAction => 201 AiAction;
    /// Changes an AI action.
    ChangeAiAction { id: AiActionId }
        = SiteAdmin PATCH "/api/admin/ai/actions/{id}", body ActionChange => 200 AiAction;
    /// Deletes an AI action that is not built in.
    DeleteAiAction { id: AiActionId } = SiteAdmin DELETE "/api/admin/ai/actions/{id}" => 204;
}
