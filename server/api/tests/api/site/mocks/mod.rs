//! The other parties of a sign-in or an AI action, on loopback.

mod browser;
mod identity_provider;
mod model_server;

pub use browser::Browser;
pub use identity_provider::{CLIENT_SECRET, IdentityProvider};
pub use model_server::{API_KEY, Answer, ModelServer};
use tokio::net::TcpListener;

/// Serves until the test ends, and returns its origin.
async fn serve(router: axum::Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    origin
}
