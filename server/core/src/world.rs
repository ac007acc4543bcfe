//! Time, randomness and strangers' servers, passed in so that tests can steer them.

use std::net::SocketAddr;
use std::time::SystemTime;

use bytes::Bytes;
use futures::future::BoxFuture;
use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt, TryFutureExt, TryStreamExt};
use knotwork_model::time::Timestamp;
use url::Url;

use crate::outbound;

pub trait World: Send + Sync + 'static {
    fn now(&self) -> Timestamp;
    fn fill_random(&self, bytes: &mut [u8]);
    fn resolve(&self, host: &str, port: u16)
    -> BoxFuture<'static, anyhow::Result<Vec<SocketAddr>>>;
    /// The body at `url`, from one of these addresses and no other. Any status but 200 fails.
    fn download(
        &self,
        url: Url,
        from: Vec<SocketAddr>,
    ) -> BoxStream<'static, anyhow::Result<Bytes>>;
}

pub struct SystemWorld;

impl World for SystemWorld {
    fn now(&self) -> Timestamp {
        Timestamp(0) + SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        getrandom::fill(bytes).expect("the operating system provides randomness");
    }

    fn resolve(
        &self,
        host: &str,
        port: u16,
    ) -> BoxFuture<'static, anyhow::Result<Vec<SocketAddr>>> {
        tokio::net::lookup_host((host.to_owned(), port)).map_ok(Vec::from_iter).err_into().boxed()
    }

    fn download(
        &self,
        url: Url,
        from: Vec<SocketAddr>,
    ) -> BoxStream<'static, anyhow::Result<Bytes>> {
        let response = async move {
            // A redirect, a proxy or a second lookup could lead to an address that nobody checked.
            let client = outbound::client().no_proxy();
            let client = client.resolve_to_addrs(url.host_str().unwrap_or_default(), &from);
            let request = client.user_agent("Knotwork").build()?.get(url);
            let response = request.header("accept", "application/json").send().await?;
            anyhow::ensure!(response.status() == 200, "it answered {}", response.status());
            Ok(response.bytes_stream().err_into())
        };
        response.try_flatten_stream().boxed()
    }
}

impl dyn World {
    pub fn random<const N: usize>(&self) -> [u8; N] {
        let mut bytes = [0; N];
        self.fill_random(&mut bytes);
        bytes
    }

    /// 256 random bits, safe in a URL.
    pub fn token(&self) -> String {
        crate::secret::encode(&self.random::<32>())
    }
}
