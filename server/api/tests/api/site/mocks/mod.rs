//! The other parties of a sign-in or an AI action, on loopback.

mod identity_provider;
mod model_server;

pub use identity_provider::IdentityProvider;
pub use model_server::{API_KEY, Answer, ModelServer};
use tokio::net::TcpListener;

/// Serves until the test ends, and returns its origin.
async fn serve(router: axum::Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    origin
}

impl crate::support::Person {
    pub async fn send_file(
        &self,
        method: &str,
        path: &str,
        name: &str,
        bytes: &[u8],
    ) -> crate::support::Reply {
        let head = format!(
            "--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n"
        );
        let form = [head.as_bytes(), bytes, b"\r\n--cut--\r\n"].concat();
        self.raw(method, path, "multipart/form-data; boundary=cut", form).await
    }
}
