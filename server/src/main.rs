//! The Knotwork server.

// As in the UI crate, whose views this renders.
#![recursion_limit = "256"]

mod assets;
mod commands;
mod compression;
mod config;
mod monitoring;
mod pages;
mod public_pages;

use std::io::IsTerminal;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use clap::Parser;
use config::{Config, LogFormat};
use knotwork_api::Api;
use knotwork_core::accounts::registration;
use knotwork_core::jobs;
use monitoring::Monitor;
use tokio::net::TcpListener;
use tracing_subscriber::prelude::*;

/// How long a stop waits for requests that are under way.
const GRACE: Duration = Duration::from_secs(5);

#[tokio::main]
async fn main() -> ExitCode {
    let mut config = Config::parse();
    let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    let log = match config.log_format {
        LogFormat::Text => log.with_ansi(std::io::stderr().is_terminal()).boxed(),
        LogFormat::Json => log.json().flatten_event(true).with_span_list(false).boxed(),
    };
    tracing_subscriber::registry().with(log).with(config.log.clone()).init();
    let outcome = match config.command.take() {
        Some(command) => command.run(&config).await,
        None => serve(config).await,
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("knotwork: {error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn serve(config: Config) -> anyhow::Result<()> {
    let listener =
        TcpListener::bind((config.host.as_str(), config.port)).await.with_context(|| {
            format!(
                "cannot listen on {}:{}; choose another with HOST and PORT",
                config.host, config.port
            )
        })?;
    let max_connections = make_room_for(config.max_connections.get().into())?;
    let core = config.open(listener.local_addr()?.port()).await?;
    let _claim = core.claim_database().await?;
    core.record_store().await?;
    let public_url = &core.public_url;
    if let Some((email, password)) = config.admin_email.zip(config.admin_password) {
        let seeded = registration::seed_admin(&core, email, password).await;
        seeded.context("cannot create the admin from ADMIN_EMAIL and ADMIN_PASSWORD")?;
    }
    any_spawner::Executor::init_tokio()?;
    let monitor = Monitor::new(core.clone());
    if let Some(address) = config.metrics_address {
        let listener = TcpListener::bind(address).await;
        let listener =
            listener.with_context(|| format!("cannot listen on {address} for metrics"))?;
        tokio::spawn(axum::serve(listener, monitor.clone().metrics()).into_future());
    }
    jobs::start(&core);
    let stop = stop_signal()?;

    // On standard output, apart from the logs, since the set-up link is a secret.
    match registration::setup_token(&core).await? {
        Some(token) => {
            println!("Open this link to set up Knotwork:\n\n    {public_url}setup#token={token}\n")
        }
        None => println!("Knotwork is running at {public_url}"),
    }
    let api = Api { core: core.clone(), trust_proxy: config.trust_proxy.into() };
    let site = pages::router().merge(public_pages::router()).merge(assets::router());
    let app = monitor.watch(knotwork_api::router(api, site.merge(monitoring::readiness())));
    let stop = async {
        stop.await;
        tracing::info!("stopping");
        core.stopping.cancel();
    };
    tokio::join!(stop, knotwork_api::serve(&core, listener, app, max_connections));
    core.close(GRACE).await.context("some edits could not be stored; their tabs still hold them")
}

/// Raises the limit on open files, and returns how many of the connections it allows.
fn make_room_for(connections: u64) -> anyhow::Result<usize> {
    // For the database, attachments, and connections that are being refused.
    const SPARE: u64 = 256;
    let files = rlimit::increase_nofile_limit(2 * connections + SPARE)?;
    let allowed = files.saturating_sub(SPARE).max(files / 2);
    if allowed < connections {
        tracing::warn!("the limit on open files leaves room for only {allowed} connections");
    }
    Ok(allowed.min(connections) as usize)
}

#[cfg(unix)]
fn stop_signal() -> anyhow::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> anyhow::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}
