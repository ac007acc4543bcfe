//! Joins an endpoint to its handler and to the OpenAPI document, in one step.

use std::sync::{Arc, LazyLock};

use axum::extract::{Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, get, on};
use axum::{Json, Router};
use bytes::Bytes;
use futures::FutureExt;
use futures::future::BoxFuture;
use knotwork_core::Result;
use knotwork_model::endpoint::Endpoint;
use knotwork_model::error::Code;
use schemars::JsonSchema;
use serde::Serialize;
use tracing::Instrument;

use crate::Api;
use crate::error::{ApiError, status};
use crate::guard::{Guard, Sent};
use crate::openapi::Document;
use crate::request::{Call, JSON};

/// `handle!(routes, |call| { Endpoint => result, … })` answers each endpoint with its JSON.
macro_rules! handle {
    ($routes:ident, |$call:ident| { $($endpoint:ident => $result:expr,)* }) => {$(
        $routes.add(|$call: $crate::request::Call<$endpoint>| async move {
            $result.map($crate::router::reply::<$endpoint>)
        });
    )*};
}

#[derive(Default)]
pub(crate) struct Routes {
    router: Router<Api>,
    descriptions: Vec<Description>,
}

type Description = Box<dyn Fn(&mut Document) + Send + Sync>;

type Refuser = fn(&Api, Sent, ApiError) -> Response;
type Handler = Arc<dyn Fn(Api, Request) -> BoxFuture<'static, Result<Response>> + Send + Sync>;

impl Routes {
    pub fn add<E, F>(&mut self, handler: fn(Call<E>) -> F)
    where
        E: Endpoint<Caller: Guard, Query: JsonSchema, Body: JsonSchema, Response: JsonSchema>,
        F: Future<Output = Result<Response>> + Send + 'static,
    {
        self.describe(Document::describe::<E>);
        let handler = move |api, request| {
            async move { handler(Call::read(api, request).await?).await }.boxed()
        };
        self.mount(E::METHOD, E::PATH, Arc::new(handler), E::Caller::refuse);
    }

    pub fn describe(&mut self, description: impl Fn(&mut Document) + Send + Sync + 'static) {
        self.descriptions.push(Box::new(description));
    }

    /// Few ask for the OpenAPI document, and it takes megabytes to write, so it waits until then.
    pub fn finish(self) -> Router<Api> {
        let Self { router, descriptions } = self;
        let text = Arc::new(LazyLock::new(move || {
            let mut document = Document::default();
            descriptions.iter().for_each(|describe| describe(&mut document));
            Bytes::from(document.finish().to_string())
        }));
        let answer = async move || ([(CONTENT_TYPE, JSON)], Bytes::clone(&text));
        router.route("/api/openapi.json", get(answer))
    }

    /// Adds a route that describes itself to the OpenAPI document, or stays out of it.
    pub fn mount(
        &mut self,
        method: &'static str,
        path: &'static str,
        handler: Handler,
        refuse: Refuser,
    ) {
        let filter =
            method.parse::<Method>().ok().and_then(|method| MethodFilter::try_from(method).ok());
        let serve = async move |State(api): State<Api>, request: Request| {
            // In a task of its own, a client that hangs up cannot stop an operation between its
            // commit and what must follow, such as closing revoked sockets.
            let sent = Sent::in_headers(request.headers());
            let operation =
                handler(api.clone(), request).map(|outcome| outcome.map_err(ApiError::from));
            let outcome = api.core.tasks.spawn(operation.in_current_span()).await;
            let outcome = outcome.unwrap_or_else(|_panic| Err(Code::Internal.into()));
            outcome.unwrap_or_else(|error| refuse(&api, sent, error))
        };
        let route = on(filter.expect("endpoints use standard methods"), serve);
        self.router = std::mem::take(&mut self.router).route(path, route);
    }
}

pub(crate) fn reply<E: Endpoint>(body: E::Response) -> Response {
    json(status(E::STATUS), body)
}

fn json(status: StatusCode, body: impl Serialize) -> Response {
    match status {
        StatusCode::NO_CONTENT => status.into_response(),
        _ => (status, Json(body)).into_response(),
    }
}
