//! The one registry of tools, behind both MCP addresses and `/api/v1`.

/// A tool's arguments. The struct's comment is the tool's description.
macro_rules! arguments {
    ($($item:item)*) => {$(
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields, rename_all = "snake_case")]
        $item
    )*};
}

mod call;
mod compact;
mod full;
pub(crate) mod guides;
pub mod paging;
pub(crate) mod refusals;
mod schema;

use std::sync::LazyLock;

pub(crate) use call::{Context, Failure};
use futures::future::BoxFuture;
use futures::{FutureExt, TryFutureExt};
use knotwork_core::{Actor, Result};
use knotwork_model::grants::{Level, Need};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub(crate) const OPERATION_ID: &str = "operation_id";
pub(crate) const REVISION: &str = "expected_revision";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Address {
    /// Twenty tools, for clients that cap how many they take. Results are in camelCase.
    Compact,
    /// Every tool. Results are in snake_case, and a write answers a receipt.
    Full,
}

pub(crate) struct Tool {
    pub name: &'static str,
    title: &'static str,
    pub description: String,
    pub schema: Value,
    effect: Effect,
    /// A grant must allow one of these, if there are any.
    needs: &'static [Need],
    audience: Audience,
    /// What to ask before it acts on a folder that holds threads.
    question: Option<fn(&str, &str) -> String>,
    prepare: Box<dyn Fn(Value) -> serde_json::Result<Run> + Send + Sync>,
}

/// A call whose arguments have been read.
type Run = Box<dyn FnOnce(Context) -> BoxFuture<'static, Result<Answer>> + Send>;

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Reads,
    /// Changes no note, but each call hands out something new.
    Issues,
    Adds,
    /// Repeating it changes nothing more.
    Sets,
    /// Replaces or deletes something.
    Overwrites,
}

#[derive(Clone, Copy, PartialEq)]
enum Audience {
    Anyone,
    /// Not a session.
    Connections,
    ReceiversOfRequests,
}

/// For a write, null fields stand for its receipt.
pub(crate) struct Answer {
    pub fields: Value,
    /// Its media type and bytes.
    pub image: Option<(String, Vec<u8>)>,
}

impl Address {
    pub fn path(self) -> &'static str {
        match self {
            Self::Compact => "/api/mcp",
            Self::Full => "/mcp",
        }
    }

    pub fn tools(self) -> &'static [Tool] {
        static COMPACT: LazyLock<Vec<Tool>> =
            LazyLock::new(|| compact::shared().into_iter().chain(compact::own()).collect());
        static FULL: LazyLock<Vec<Tool>> =
            LazyLock::new(|| full::tools().into_iter().chain(compact::shared()).collect());
        match self {
            Self::Compact => &COMPACT,
            Self::Full => &FULL,
        }
    }

    pub fn tool(self, name: &str) -> Option<&'static Tool> {
        self.tools().iter().find(|tool| tool.name == name)
    }
}

impl Tool {
    fn new<A, R, F>(
        name: &'static str,
        title: &'static str,
        effect: Effect,
        needs: &'static [Need],
        run: fn(Context, A) -> F,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema + Send + 'static,
        R: Into<Answer> + 'static,
        F: Future<Output = Result<R>> + Send + 'static,
    {
        let (description, schema) = schema::of::<A>();
        let prepare = Box::new(move |arguments| {
            let arguments = serde_json::from_value(arguments)?;
            Ok(Box::new(move |context| run(context, arguments).map_ok(R::into).boxed()) as Run)
        });
        let mut tool = Self {
            name,
            title,
            description,
            schema,
            effect,
            needs,
            audience: Audience::Anyone,
            question: None,
            prepare,
        };
        if tool.writes() {
            let description = "A new UUID for each write. Send the same one to repeat it safely.";
            tool.schema["properties"][OPERATION_ID] =
                json!({ "type": "string", "format": "uuid", "description": description });
        }
        tool
    }

    fn described(self, description: &str) -> Self {
        Self { description: description.to_owned(), ..self }
    }

    fn only_for(self, audience: Audience) -> Self {
        Self { audience, ..self }
    }

    fn needing_operation_id(mut self) -> Self {
        schema::require(&mut self.schema, OPERATION_ID);
        self
    }

    /// The second contract asks for the revision, and never compares it.
    fn needing_revision(mut self) -> Self {
        let description =
            "The revision that you last read; for a note's text, its content_revision.";
        self.schema["properties"][REVISION] =
            json!({ "type": "integer", "description": description });
        schema::require(&mut self.schema, REVISION);
        self.needing_operation_id()
    }

    /// `question` takes the folder's name, and its threads in words.
    fn confirming(mut self, question: fn(&str, &str) -> String) -> Self {
        let description = "From a confirmation_required answer, once the person has agreed.";
        self.schema["properties"]["confirm"] =
            json!({ "type": "string", "description": description });
        Self { question: Some(question), ..self }
    }

    pub fn writes(&self) -> bool {
        !matches!(self.effect, Effect::Reads | Effect::Issues)
    }

    /// At `/mcp`, `read_add` lists what `full` does, so that raising it needs no new chat.
    pub fn is_listed(&self, address: Address, actor: &Actor) -> bool {
        let connection = actor.connection.as_deref();
        let is_audience = match self.audience {
            Audience::Anyone => true,
            Audience::Connections => connection.is_some(),
            Audience::ReceiversOfRequests => {
                connection.is_some_and(|connection| connection.receives_requests)
            }
        };
        is_audience
            && (self.is_allowed(actor) || address == Address::Full && actor.allows(Need::Add))
    }

    fn is_allowed(&self, actor: &Actor) -> bool {
        // `Add` as a second need stands for the notes that a `read_add` connection added.
        let is_read_add = actor.grant().is_some_and(|grant| grant.level == Level::ReadAdd);
        match self.needs {
            [] => true,
            [first, Need::Add] => is_read_add || actor.allows(*first),
            needs => needs.iter().any(|&need| actor.allows(need)),
        }
    }

    pub fn listing(&self) -> Value {
        let annotations = json!({
            "title": self.title,
            "readOnlyHint": self.effect == Effect::Reads,
            "destructiveHint": self.effect == Effect::Overwrites,
            "idempotentHint": matches!(self.effect, Effect::Reads | Effect::Sets) || schema::is_required(&self.schema, OPERATION_ID),
            "openWorldHint": false,
        });
        json!({ "name": self.name, "title": self.title, "description": self.description, "inputSchema": self.schema, "annotations": annotations })
    }
}

impl From<Value> for Answer {
    fn from(fields: Value) -> Self {
        Self { fields, image: None }
    }
}

impl From<()> for Answer {
    fn from((): ()) -> Self {
        Value::Null.into()
    }
}

/// An id as the operations take one that came from a client.
fn text(id: Option<impl ToString>) -> Option<String> {
    id.map(|id| id.to_string())
}
