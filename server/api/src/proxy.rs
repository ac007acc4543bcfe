//! Whose address a request counts against.

use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use axum::extract::ConnectInfo;
use axum::http::request::Parts;
use ipnet::IpNet;

use crate::Api;

/// Which hops may speak for the client in `X-Forwarded-For`.
#[derive(Debug, Clone, PartialEq)]
pub enum TrustProxy {
    Hops(usize),
    Networks(Vec<IpNet>),
}

impl FromStr for TrustProxy {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let network =
            |text: &str| text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        match text {
            "" | "false" => Ok(Self::Hops(0)),
            "true" => Ok(Self::Hops(1)),
            _ if let Ok(hops) = text.parse() => Ok(Self::Hops(hops)),
            _ => text
                .split(',')
                .map(|part| network(part.trim()))
                .collect::<Result<_, _>>()
                .map(Self::Networks)
                .or(Err("expected true, false, a number of proxies, or addresses and CIDR ranges")),
        }
    }
}

impl TrustProxy {
    /// Reads from the right, since a client can write anything on the left.
    fn client(&self, peer: IpAddr, forwarded_for: &[&str]) -> IpAddr {
        let mut client = peer.to_canonical();
        for (hop, claim) in forwarded_for.iter().rev().enumerate() {
            let is_trusted = match self {
                Self::Hops(hops) => hop < *hops,
                Self::Networks(networks) => {
                    networks.iter().any(|network| network.contains(&client))
                }
            };
            let claim = claim.trim();
            match claim.parse().or_else(|_| claim.parse().map(|socket: SocketAddr| socket.ip())) {
                Ok(address) if is_trusted => client = address.to_canonical(),
                _ => break,
            }
        }
        client
    }
}

impl Api {
    /// An IPv6 client is its /64, since one subscriber has all of it.
    pub fn client_address(&self, request: &Parts) -> String {
        let Some(ConnectInfo::<SocketAddr>(peer)) = request.extensions.get() else {
            return String::new();
        };
        let headers =
            request.headers.get_all("x-forwarded-for").iter().flat_map(|value| value.to_str());
        let forwarded_for: Vec<_> = headers.flat_map(|value| value.split(',')).collect();
        match self.trust_proxy.client(peer.ip(), &forwarded_for) {
            IpAddr::V4(address) => address.to_string(),
            IpAddr::V6(address) => format!("{:x}", address.to_bits() >> 64),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_trusted_hops_name_the_client() {
        let claims = ["192.0.2.1", " 192.0.2.2:4711", "127.0.0.2"];
        for (setting, client) in [
            ("false", "127.0.0.1"),
            ("true", "127.0.0.2"),
            ("2", "192.0.2.2"),
            ("127.0.0.0/8", "192.0.2.2"),
            ("127.0.0.1, ::1", "127.0.0.2"),
            ("198.51.100.0/24", "127.0.0.1"),
        ] {
            let trust: TrustProxy = setting.parse().unwrap();
            assert_eq!(
                trust.client([127, 0, 0, 1].into(), &claims).to_string(),
                client,
                "{setting}"
            );
        }
        assert!("yes".parse::<TrustProxy>().is_err());
    }
}
