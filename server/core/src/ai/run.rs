//! Running an action. The answer goes to the caller, and nothing is written to the note.

use std::pin::pin;
use std::time::Duration;

use futures::{Stream, StreamExt, stream};
use knotwork_model::ai::{AiEvent, AiRequest};
use knotwork_model::endpoint::Segment;
use knotwork_model::error::{Code, Refusal};
use knotwork_model::limits::Limit;
use knotwork_model::time::{MINUTE, SECOND};
use tokio::sync::mpsc::{Sender, channel};

use super::prompt::Prompt;
use super::upstream::{self, Ending, Upstream};
use super::{actions, models, providers, reasoning};
use crate::error::ensure;
use crate::notes::access;
use crate::rates::Budget;
use crate::{Actor, Core, Result};

const PATIENCE: Duration = MINUTE;

/// Dropping the stream cancels the request to the provider.
pub async fn run(
    core: &Core,
    actor: &Actor,
    request: AiRequest,
) -> Result<impl Stream<Item = AiEvent> + use<>> {
    let db = &mut core.db.reader();
    let action = actions::load(db, Segment::from_segment(&request.action_id)).await?;
    let prompt = Prompt::new(&action, &request)?;
    access::require(db, actor, Segment::from_segment(&request.note_id), |may| may.edit).await?;
    ensure(action.enabled, Code::NotFound)?;
    core.spend(Budget::Ai, actor.id())?;
    let model = models::resolve(db, action.model_id).await?.ok_or(Code::AiNotConfigured)?;
    let upstream = providers::upstream(core, model.provider_id).await?;

    let (core, (sender, mut events)) = (core.clone(), channel(16));
    tokio::spawn(async move {
        let outcome = tokio::select! {
            () = sender.closed() => return,
            () = core.stopping.cancelled() => Err(upstream::broken_off()),
            outcome = relay(&core, upstream, model.model_id, prompt, &sender) => outcome,
        };
        let last = match outcome {
            Ok(ending) => AiEvent::Done { truncated: ending == Ending::CutShort },
            Err(Refusal { error, .. }) => {
                AiEvent::Error { code: error.code, message: error.message }
            }
        };
        _ = sender.send(last).await;
    });
    Ok(stream::poll_fn(move |context| events.poll_recv(context)))
}

async fn relay(
    core: &Core,
    upstream: Upstream,
    model: String,
    prompt: Prompt,
    sender: &Sender<AiEvent>,
) -> Result<Ending, Refusal> {
    let send = async |text: String| {
        if !text.is_empty() {
            _ = sender.send(AiEvent::Delta { text }).await;
        }
    };
    let mut pieces = pin!(unless_stalled(core, upstream.answer(model, prompt)).await??);
    let (mut filter, mut room) = (reasoning::Filter::default(), core.limit(Limit::NoteMaxBytes));
    let ending = loop {
        let piece =
            unless_stalled(core, pieces.next()).await?.ok_or_else(upstream::broken_off)??;
        send(filter.push(&piece.text)).await;
        // No note could take more, and a faulty provider might never stop.
        room -= piece.text.len() as i64;
        if let Some(ending) = piece.ending.or((room < 0).then_some(Ending::CutShort)) {
            break ending;
        }
    };
    send(filter.finish()).await;
    Ok(ending)
}

/// By the world's clock, which tests can move.
async fn unless_stalled<T>(core: &Core, work: impl Future<Output = T>) -> Result<T, Refusal> {
    let (mut work, deadline) = (pin!(work), core.now() + PATIENCE);
    while core.now() < deadline {
        if let Ok(done) = tokio::time::timeout(SECOND / 4, &mut work).await {
            return Ok(done);
        }
    }
    Err(upstream::failure("The AI provider sent nothing for a minute."))
}
