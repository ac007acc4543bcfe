//! What an operator sees of a running server: request ids, readiness and Prometheus metrics.

use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use knotwork_api::Api;
use knotwork_core::{Core, SystemWorld, World, live};
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tracing::Instrument;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Clone)]
pub struct Monitor {
    core: Core,
    requests: Arc<Family<[(&'static str, String); 3], Histogram>>,
}

pub fn readiness() -> Router<Api> {
    let answer = async |State(api): State<Api>| match api.core.is_ready().await {
        true => (StatusCode::OK, "ready\n"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "not ready\n"),
    };
    Router::new().route("/readyz", get(answer))
}

impl Monitor {
    pub fn new(core: Core) -> Self {
        let histogram: fn() -> Histogram = || Histogram::new(exponential_buckets(0.001, 4.0, 8));
        Self { core, requests: Arc::new(Family::new_with_constructor(histogram)) }
    }

    pub fn watch(&self, site: Router) -> Router {
        site.layer(from_fn_with_state(self.clone(), observe))
    }

    pub fn metrics(self) -> Router {
        Router::new().route("/metrics", get(metrics)).with_state(self)
    }
}

async fn observe(State(monitor): State<Monitor>, request: Request, next: Next) -> Response {
    // The template, since a path can hold a token and would make a series of its own.
    let route = request.extensions().get().map_or("other", MatchedPath::as_str).to_owned();
    // For the same reason, a client cannot make up methods.
    let known = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"];
    let method = known.into_iter().find(|method| request.method() == *method).unwrap_or("other");
    let id = format!("{:016x}", u64::from_le_bytes(<dyn World>::random(&SystemWorld)));
    let span = tracing::info_span!("request", id, method, route);

    let started = Instant::now();
    let mut response = next.run(request).instrument(span.clone()).await;
    let (seconds, status) = (started.elapsed().as_secs_f64(), response.status().as_u16());
    tracing::debug!(parent: &span, status, seconds, "answered");
    let labels = [("method", method.to_owned()), ("route", route), ("status", status.to_string())];
    monitor.requests.get_or_create(&labels).observe(seconds);
    if let Ok(id) = HeaderValue::try_from(id) {
        response.headers_mut().insert("x-request-id", id);
    }
    response
}

async fn metrics(State(monitor): State<Monitor>) -> Result<impl IntoResponse, StatusCode> {
    let load = live::load(&monitor.core).await;
    let mut registry = Registry::with_prefix("knotwork");
    registry.register("request_seconds", "Time to an answer", (*monitor.requests).clone());
    for (name, help, value) in [
        ("open_notes", "Notes in memory", load.notes),
        ("open_note_bytes", "Their stored size", load.bytes),
        ("editors", "Connections to them", load.seats),
        ("unstored_updates", "Updates that wait for their commit", load.unstored),
    ] {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
    let mut text = String::new();
    encode(&mut text, &registry).or(Err(StatusCode::INTERNAL_SERVER_ERROR))?;
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], text))
}
