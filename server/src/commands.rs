//! What the binary does besides serving. All but `restore` work while a server is running.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use knotwork_core::accounts::sso::policy;
use knotwork_core::accounts::{self, resets};
use knotwork_core::archive::export;
use knotwork_core::archive::import::Job;
use knotwork_core::{Core, backup, outbound, site};

use crate::GRACE;
use crate::config::Config;

#[derive(Subcommand)]
pub enum Command {
    /// Manage accounts from the server's own shell
    #[command(subcommand)]
    Admin(AdminCommand),
    /// Succeed if the server at HOST and PORT is ready
    Health,
    /// Write the database, the attachments and the generated secret to one file
    Backup { file: PathBuf },
    /// Fill an empty site from a backup, while no server runs on it
    Restore { file: PathBuf },
    /// Import a Markdown file, a folder or an archive
    Import {
        /// Whose notes they become
        #[arg(long, value_name = "EMAIL")]
        user: String,
        /// Import into this group of theirs instead
        #[arg(long, value_name = "NAME")]
        group: Option<String>,
        path: PathBuf,
    },
    /// Write every note that a person can see to a ZIP file
    Export {
        #[arg(long, value_name = "EMAIL")]
        user: String,
        file: PathBuf,
    },
}

#[derive(Subcommand)]
pub enum AdminCommand {
    /// Print a temporary password for an account, and sign it out everywhere
    ResetPassword { email: String },
}

impl Command {
    pub async fn run(self, config: &Config) -> Result<()> {
        match self {
            Self::Admin(AdminCommand::ResetPassword { email }) => {
                on_site(config, async |core| reset_password(core, &email).await).await
            }
            Self::Health => health(config).await,
            Self::Backup { file } => {
                on_site_and_files(config, async |core| back_up(core, file).await).await
            }
            Self::Restore { file } => restore(config, file).await,
            Self::Import { user, group, path } => {
                on_site_and_files(config, async |core| {
                    import(core, &user, group.as_deref(), &path).await
                })
                .await
            }
            Self::Export { user, file } => {
                on_site_and_files(config, async |core| export(core, &user, &file).await).await
            }
        }
    }
}

async fn on_site(config: &Config, work: impl AsyncFnOnce(&Core) -> Result<()>) -> Result<()> {
    const NO_SITE: &str =
        "there is no site here; give the DATA_DIR or DATABASE_URL that the server uses";
    // Opening would quietly start an empty site in a mistyped folder.
    ensure!(config.database_url.is_some() || config.data_dir.join("knotwork.db").exists(), NO_SITE);
    let core = config.open(config.port).await?;
    let outcome = async {
        ensure!(!site::config(&core).await?.setup_required, NO_SITE);
        work(&core).await
    };
    let outcome = outcome.await;
    core.close(GRACE).await?;
    outcome
}

async fn on_site_and_files(
    config: &Config,
    work: impl AsyncFnOnce(&Core) -> Result<()>,
) -> Result<()> {
    on_site(config, async |core| {
        core.check_store().await?;
        work(core).await
    })
    .await
}

async fn health(config: &Config) -> Result<()> {
    let mut addresses = tokio::net::lookup_host((config.host.as_str(), config.port)).await?;
    let address = addresses.next().context("HOST has no address")?;
    let client = outbound::client().tls_certs_only([]).no_proxy().timeout(GRACE).build()?;
    let answer = client.get(format!("http://{address}/readyz")).send().await;
    answer.and_then(reqwest::Response::error_for_status).context("the server is not ready")?;
    Ok(())
}

async fn reset_password(core: &Core, email: &str) -> Result<()> {
    println!("{}", resets::issue_temporary_password(core, email).await?);
    eprintln!("Sign in as {email} with this password. Knotwork then asks for a new one.");
    if !policy::accepts_passwords(core).await? {
        eprintln!(
            "Password sign-in is off: restart the server with PASSWORD_LOGIN_FORCE_ENABLE=true."
        );
    }
    Ok(())
}

async fn back_up(core: &Core, file: PathBuf) -> Result<()> {
    backup::write(core, file.clone()).await?;
    eprintln!("Backed up the site to {}. It is not encrypted, so keep it safe.", file.display());
    Ok(())
}

async fn restore(config: &Config, file: PathBuf) -> Result<()> {
    config
        .create_data_dir()
        .with_context(|| format!("cannot create {}", config.data_dir.display()))?;
    let taken_at = backup::restore(file, config.locations()).await?;
    println!("Restored the site as it was at {taken_at}. Everyone has to sign in again.");
    Ok(())
}

async fn import(core: &Core, email: &str, group: Option<&str>, path: &Path) -> Result<()> {
    let report =
        Job::from_disk(core, &accounts::impersonate(core, email).await?, group, path).await?;
    for file in &report.skipped {
        println!("Skipped {:?}: {}", file.path, <&str>::from(file.reason));
    }
    println!("Notes imported: {}. Attachments: {}.", report.notes, report.attachments);
    report.failure.map_or(Ok(()), Err).context("the import stopped early")
}

async fn export(core: &Core, email: &str, file: &Path) -> Result<()> {
    let mut export =
        export::export(core, &accounts::impersonate(core, email).await?, Default::default())
            .await?;
    let written = File::create(file).and_then(|mut target| io::copy(&mut export.file, &mut target));
    written.map(drop).with_context(|| format!("cannot write {}", file.display()))
}
