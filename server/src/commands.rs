//! What the binary does besides serving. These work while a server is running.

use anyhow::{Result, ensure};
use clap::Subcommand;
use knotwork_core::Core;
use knotwork_core::accounts::resets;
use knotwork_core::accounts::sso::policy;

use crate::GRACE;
use crate::config::Config;

#[derive(Subcommand)]
pub enum Command {
    /// Manage accounts from the server's own shell
    #[command(subcommand)]
    Admin(AdminCommand),
}

#[derive(Subcommand)]
pub enum AdminCommand {
    /// Print a temporary password for an account, and sign it out everywhere
    ResetPassword { email: String },
}

impl Command {
    pub async fn run(self, config: &Config) -> Result<()> {
        // Opening would quietly start an empty site in a mistyped folder.
        ensure!(
            config.database_url.is_some() || config.data_dir.join("knotwork.db").exists(),
            "there is no site in {}; give the DATA_DIR or DATABASE_URL that the server uses",
            config.data_dir.display()
        );
        let core = config.open(config.port).await?;
        let outcome = match self {
            Self::Admin(AdminCommand::ResetPassword { email }) => {
                reset_password(&core, &email).await
            }
        };
        core.close(GRACE).await?;
        outcome
    }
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
