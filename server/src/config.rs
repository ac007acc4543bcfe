//! Settings. Each is a flag and an environment variable.

use std::io::Write;
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use knotwork_api::TrustProxy;
use knotwork_core::backup::SECRET_FILE;
use knotwork_core::{Core, Locations, Options, SystemWorld, World};
use tracing_subscriber::filter::Targets;
use url::Url;

use crate::commands::Command;

const MIN_SECRET_BYTES: usize = 32;

#[derive(Parser)]
#[command(version, about)]
pub struct Config {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// The address to listen on
    #[arg(long, env, global = true, default_value = "127.0.0.1")]
    pub host: String,

    /// The port to listen on
    #[arg(long, env, global = true, default_value_t = 3000)]
    pub port: u16,

    /// Serves Prometheus metrics at /metrics on this address, such as 127.0.0.1:9464
    #[arg(long, env)]
    pub metrics_address: Option<SocketAddr>,

    /// The folder for the database, the attachments and the generated secret
    #[arg(long, env, global = true, default_value = "./data")]
    pub data_dir: PathBuf,

    /// postgres://… or sqlite:… [default: SQLite in the data folder]
    #[arg(long, env, global = true, hide_env_values = true)]
    pub database_url: Option<String>,

    /// s3://bucket/prefix for attachments and backups, with AWS_* [default: the data folder]
    #[arg(long, env, global = true)]
    storage_url: Option<Url>,

    /// The address that people open [default: http://localhost:PORT]
    #[arg(long, env, global = true)]
    public_url: Option<Url>,

    /// At least 32 characters [default: generated into the data folder]
    #[arg(long, env, global = true, hide_env_values = true)]
    app_secret: Option<String>,

    /// Creates this admin on the first start, in place of the set-up link
    #[arg(long, env, requires = "admin_password")]
    pub admin_email: Option<String>,

    /// That admin's password
    #[arg(long, env, requires = "admin_email", hide_env_values = true)]
    pub admin_password: Option<String>,

    /// Who may set X-Forwarded-For: true (one proxy), a number of proxies, or addresses and ranges
    #[arg(long, env, default_value = "false")]
    pub trust_proxy: TrustProxy,

    /// The largest note in bytes, which admins then cannot change
    #[arg(long, env, global = true, value_parser = clap::value_parser!(i64).range(1024..=256 << 20))]
    note_max_bytes: Option<i64>,

    /// The most requests, event streams and sockets that may be connected at once
    #[arg(long, env, default_value = "10000")]
    pub max_connections: NonZeroU32,

    /// The most open notes and event streams that one person may hold
    #[arg(long, env, default_value = "500")]
    max_connections_per_person: NonZeroU32,

    /// Accept passwords even while admins have turned password sign-in off
    #[arg(long, env, action = clap::ArgAction::Set, default_value_t = false)]
    password_login_force_enable: bool,

    /// What to log, such as `debug` or `info,sqlx=warn`
    #[arg(long, env = "RUST_LOG", global = true, default_value = "info,rmcp=warn,sqlx=error")]
    pub log: Targets,

    /// How to write the log
    #[arg(long, env, global = true, default_value = "text")]
    pub log_format: LogFormat,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

impl Config {
    pub async fn open(&self, port: u16) -> Result<Core> {
        let options = Options {
            public_url: self.public_url(port)?,
            app_secret: self.app_secret()?,
            locations: self.locations(),
            max_connections_per_person: self.max_connections_per_person.get() as usize,
            note_max_bytes: self.note_max_bytes,
            force_password_login: self.password_login_force_enable,
            world: Arc::new(SystemWorld),
        };
        Core::open(options).await
    }

    pub fn locations(&self) -> Locations {
        Locations {
            data_dir: self.data_dir.clone(),
            database_url: self.database_url.clone(),
            storage_url: self.storage_url.clone(),
        }
    }

    fn public_url(&self, port: u16) -> Result<Url> {
        let url = self
            .public_url
            .clone()
            .map_or_else(|| format!("http://localhost:{port}").parse(), Ok)?;
        let is_origin = format!("{}/", url.origin().ascii_serialization()) == url.as_str();
        ensure!(
            is_origin && matches!(url.scheme(), "http" | "https"),
            "PUBLIC_URL must be an origin with no path, such as https://notes.example.com"
        );
        Ok(url)
    }

    fn app_secret(&self) -> Result<String> {
        let path = self.data_dir.join(SECRET_FILE);
        let secret = match &self.app_secret {
            Some(secret) => secret.clone(),
            None => self
                .stored_secret(&path)
                .with_context(|| format!("cannot use {}", path.display()))?,
        };
        ensure!(
            secret.len() >= MIN_SECRET_BYTES,
            "APP_SECRET needs at least {MIN_SECRET_BYTES} characters"
        );
        Ok(secret)
    }

    pub fn create_data_dir(&self) -> io::Result<()> {
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.data_dir)
    }

    fn stored_secret(&self, path: &std::path::Path) -> io::Result<String> {
        if !path.exists() {
            self.create_data_dir()?;
            // A temporary file has mode 0600, and the rename leaves no half-written secret.
            let mut file = tempfile::NamedTempFile::new_in(&self.data_dir)?;
            writeln!(file, "{}", <dyn World>::token(&SystemWorld))?;
            file.as_file().sync_all()?;
            file.persist_noclobber(path)?;
        }
        Ok(fs::read_to_string(path)?.trim().to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_settings_that_a_command_reads_may_follow_it() {
        let line = "knotwork backup site.zip --public-url=https://notes.example.com \
                    --note-max-bytes=2048 --log=debug --log-format=json";
        let config = Config::parse_from(line.split_whitespace());
        assert_eq!(config.public_url(0).unwrap().as_str(), "https://notes.example.com/");
        assert_eq!(config.note_max_bytes, Some(2048));
        assert!(matches!(config.log_format, LogFormat::Json));
    }
}
