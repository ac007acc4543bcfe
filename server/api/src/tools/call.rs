//! What every tool call passes through: the level, the arguments, the budget, a confirmation, and
//! for a write its receipt.

use futures::TryFutureExt;
use knotwork_core::connections::tokens;
use knotwork_core::folders::delete::{Census, census};
use knotwork_core::operations::{self, Operation};
use knotwork_core::{Actor, Core, Result};
use knotwork_model::error::Code;
use knotwork_model::id::OperationId;
use serde_json::{Map, Value, json};

use super::{Address, Answer, OPERATION_ID, REVISION, Tool, refusals, schema};

#[derive(Clone)]
pub(crate) struct Context {
    pub core: Core,
    pub actor: Actor,
    pub address: Address,
}

pub(crate) enum Failure {
    /// The body is in the shape of the address.
    Refused { code: Code, body: Value },
    /// There is no such tool, or the arguments do not fit it. This has no code.
    Malformed(String),
}

/// The arguments that the registry reads, rather than the tool.
struct Envelope {
    operation: Option<OperationId>,
    confirm: Option<Value>,
}

impl Context {
    /// `is_declined` is whether the person has already said no to this call's question.
    pub async fn call(
        &self,
        name: &str,
        mut arguments: Map<String, Value>,
        is_declined: bool,
    ) -> Result<Answer, Failure> {
        let tool = self.address.tool(name).filter(|tool| {
            self.address == Address::Full || tool.is_listed(self.address, &self.actor)
        });
        let tool = tool.ok_or_else(|| {
            self.malformed(format!(
                "Tool {name} not found. This connection's tools are in tools/list."
            ))
        })?;
        if !tool.is_allowed(&self.actor) {
            return Err(
                refusals::of(self, tool, &Value::Null, tool.needs[0].refusal().into()).await
            );
        }
        let invalid =
            |reason| self.malformed(format!("The arguments of {name} are not valid: {reason}."));
        let envelope = open_envelope(tool, &mut arguments).map_err(invalid)?;
        let arguments = Value::Object(arguments);
        let run = (tool.prepare)(arguments.clone()).map_err(|error| invalid(error.to_string()))?;

        let outcome = async {
            self.core.spend_on_token(&self.actor, tool.writes())?;
            if !tool.writes() {
                return run(self.clone()).await.map(Ok);
            }
            let mut action = json!([name, arguments]);
            action.sort_all_objects();
            let action = action.to_string();
            if let Some(question) =
                self.question(tool, &arguments, &action, &envelope, is_declined).await?
            {
                return Ok(Err(question));
            }
            let operation =
                Operation::new(&self.core, envelope.operation, &action, operations::KEPT_FOR);
            let write = |actor| run(Self { actor, ..self.clone() }).map_ok(|answer| answer.fields);
            Ok(Ok(operation.once(&self.core, &self.actor, write).await?.answer.into()))
        };
        match outcome.await {
            Ok(Ok(answer)) if self.address == Address::Full => {
                Ok(Answer { fields: snake_case(answer.fields), ..answer })
            }
            Ok(answer) => answer,
            Err(error) => Err(refusals::of(self, tool, &arguments, error).await),
        }
    }

    /// What the person must be asked first, if anything.
    async fn question(
        &self,
        tool: &Tool,
        arguments: &Value,
        action: &str,
        envelope: &Envelope,
        is_declined: bool,
    ) -> Result<Option<Failure>> {
        let Self { core, actor, .. } = self;
        let folder = serde_json::from_value(arguments["folder_id"].clone()).ok();
        let Some((ask, folder)) = tool.question.zip(folder) else { return Ok(None) };
        let token = envelope.confirm.as_ref().and_then(Value::as_str);
        if token.is_some_and(|token| tokens::is_confirmation(core, actor, action, token))
            || operations::receipt(core, actor, envelope.operation.unwrap_or_default())
                .await?
                .is_some()
        {
            return Ok(None);
        }
        if is_declined {
            return Err(Code::Declined.into());
        }
        let Census { folder, threads, folders } = census(core, actor, folder).await?;
        let code = Code::ConfirmationRequired;
        let mut body = refusals::rejected(&code.into());
        body["details"] = json!({
            "confirm": tokens::confirmation(core, actor, action),
            "question": ask(&folder.name, &format!("{threads} thread{}", if threads == 1 { "" } else { "s" })),
            "folder": { "id": folder.id, "name": folder.name },
            "threads": threads,
            "folders": folders,
        });
        Ok((threads > 0).then_some(Failure::Refused { code, body }))
    }

    fn malformed(&self, message: String) -> Failure {
        match self.address {
            Address::Compact => Failure::Malformed(message),
            Address::Full => Failure::Refused {
                code: Code::InvalidBody,
                body: refusals::rejected(&Code::InvalidBody.because(message).into()),
            },
        }
    }
}

fn open_envelope(tool: &Tool, arguments: &mut Map<String, Value>) -> Result<Envelope, String> {
    // Some clients fill in every optional argument, with an empty text where they have nothing.
    let is_handle = |key: &str| {
        key.ends_with("_id") || ["cursor", "confirm", "if_match", "space", "state"].contains(&key)
    };
    arguments.retain(|key, value| {
        *value != "" || !is_handle(key) || schema::is_required(&tool.schema, key)
    });
    let mut required =
        tool.schema["required"].as_array().into_iter().flatten().flat_map(Value::as_str);
    if let Some(missing) = required.find(|&key| !arguments.contains_key(key)) {
        return Err(format!("{missing} is missing"));
    }
    let mut take = |key: &str| match tool.writes() && tool.schema["properties"][key].is_object() {
        true => arguments
            .remove(key)
            .filter(|value| !value.is_null() || schema::is_required(&tool.schema, key)),
        false => None,
    };
    if take(REVISION).is_some_and(|revision| !revision.is_i64()) {
        return Err(format!("{REVISION} must be a whole number"));
    }
    let operation = take(OPERATION_ID).map(serde_json::from_value).transpose();
    Ok(Envelope {
        operation: operation.or(Err(format!("{OPERATION_ID} must be a UUID")))?,
        confirm: take("confirm"),
    })
}

pub(super) fn snake_case(value: Value) -> Value {
    let rename = |key: String| -> String {
        key.chars()
            .flat_map(|c| {
                c.is_ascii_uppercase().then_some('_').into_iter().chain([c.to_ascii_lowercase()])
            })
            .collect()
    };
    match value {
        Value::Object(fields) => {
            fields.into_iter().map(|(key, value)| (rename(key), snake_case(value))).collect()
        }
        Value::Array(items) => items.into_iter().map(snake_case).collect(),
        other => other,
    }
}
