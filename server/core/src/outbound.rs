//! What every request to another server starts from.

use reqwest::ClientBuilder;
use reqwest::redirect::Policy;

/// A client that follows no redirect.
pub fn client() -> ClientBuilder {
    enable_tls();
    reqwest::Client::builder().redirect(Policy::none())
}

/// For a library that makes its own client.
pub(crate) fn enable_tls() {
    #[expect(deprecated, reason = "the database driver uses ring too")]
    let provider = rustls::crypto::ring::default_provider();
    // It fails only if it is installed already.
    _ = provider.install_default();
}
