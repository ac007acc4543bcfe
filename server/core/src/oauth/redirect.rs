//! Where a browser may be sent back to with a code.

use std::net::{Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

/// Schemes that a browser would run, read from disk or send in the clear, rather than hand to an app.
const REFUSED_SCHEMES: [&str; 14] = [
    "about",
    "blob",
    "chrome",
    "data",
    "file",
    "filesystem",
    "ftp",
    "http",
    "intent",
    "javascript",
    "vbscript",
    "view-source",
    "ws",
    "wss",
];

/// Loopback, HTTPS, or an app's own scheme.
pub(super) fn parse(uri: &str) -> Option<Url> {
    let url: Url =
        uri.parse().ok().filter(|_| uri.len() <= 2048 && !uri.contains(char::is_control))?;
    let is_plain =
        url.fragment().is_none() && url.username().is_empty() && url.password().is_none();
    let is_allowed = if is_loopback(&url) {
        url.query().is_none()
    } else {
        !REFUSED_SCHEMES.contains(&url.scheme())
    };
    (is_plain && is_allowed).then_some(url)
}

/// An app on this machine listens on whatever port is free (RFC 8252).
pub(super) fn matches(registered: &str, asked: &Url) -> bool {
    parse(registered).is_some_and(|mut registered| {
        if is_loopback(&registered) {
            _ = registered.set_port(asked.port());
        }
        registered == *asked
    })
}

pub(super) fn is_loopback(url: &Url) -> bool {
    let hosts = [
        Host::Domain("localhost"),
        Host::Ipv4(Ipv4Addr::LOCALHOST),
        Host::Ipv6(Ipv6Addr::LOCALHOST),
    ];
    matches!(url.scheme(), "http" | "https") && url.host().is_some_and(|host| hosts.contains(&host))
}

/// What the consent page shows of it.
pub(super) fn describe(url: &Url) -> String {
    match url.scheme() {
        "http" | "https" => url.authority().to_owned(),
        app => format!("{app}://{}", url.authority()),
    }
}
