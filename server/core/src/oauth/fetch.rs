//! Reading a document at an address that a stranger chose.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use anyhow::{Context, ensure};
use futures::TryStreamExt;
use serde::de::DeserializeOwned;
use url::{Host, Url};

use crate::Core;

const MAX_BYTES: usize = 64 * 1024;
const PATIENCE: Duration = Duration::from_secs(5);

/// Only from public HTTPS addresses, so that nobody reaches the server's own network through it.
pub(super) async fn json<T: DeserializeOwned>(core: &Core, url: &str) -> anyhow::Result<T> {
    let url: Url = url.parse()?;
    ensure!(
        url.scheme() == "https" && url.username().is_empty() && url.password().is_none(),
        "it is not plain HTTPS"
    );
    let read = async {
        let port = url.port_or_known_default().unwrap_or_default();
        let addresses: Vec<SocketAddr> = match url.host().context("it has no host")? {
            Host::Domain(name) => core.world.resolve(name, port).await?,
            Host::Ipv4(ip) => vec![(ip, port).into()],
            Host::Ipv6(ip) => vec![(ip, port).into()],
        };
        ensure!(
            !addresses.is_empty() && addresses.iter().all(|address| is_public(address.ip())),
            "it is not a public address"
        );
        let (mut chunks, mut body) = (core.world.download(url.clone(), addresses), Vec::new());
        while let Some(chunk) = chunks.try_next().await? {
            body.extend_from_slice(&chunk);
            ensure!(body.len() <= MAX_BYTES, "it is larger than {MAX_BYTES} bytes");
        }
        Ok(serde_json::from_slice(&body)?)
    };
    tokio::time::timeout(PATIENCE, read).await.context("it did not arrive in time")?
}

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(ip) => {
            !(ip.is_private()
                || ip.is_loopback()
                || ip.is_link_local()
                || matches!(
                    ip.octets(),
                    [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
                ))
        }
        // Global unicast, less the ranges that wrap an IPv4 address.
        IpAddr::V6(ip) => match ip.segments() {
            [0x2001, 0..0x200, ..] | [0x2002, ..] => false,
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}
