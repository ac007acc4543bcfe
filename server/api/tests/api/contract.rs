//! The routes that scripts written for the Knotebook API rely on. They are in `contract.txt`.

use std::fs::OpenOptions;
use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpStream};

use axum::http::Response;

use crate::support::*;

const ROUTES: &str = include_str!("contract.txt");

fn routes() -> impl Iterator<Item = (&'static str, &'static str)> {
    ROUTES
        .lines()
        .map(|line| line.split(' '))
        .map(|mut words| (words.next().unwrap(), words.next().unwrap()))
}

/// The segments of a template, with `None` for a parameter.
fn shape(template: &str) -> Vec<Option<&str>> {
    template.split('/').map(|segment| (!segment.starts_with('{')).then_some(segment)).collect()
}

/// Notes each answer in the file that `CONTRACT_LOG` names, for `scripts/contract.sh` to check.
pub fn record<T>(method: &str, path: &str, response: &Response<T>) {
    let Some(log) = std::env::var_os("CONTRACT_LOG") else { return };
    let segments: Vec<_> = path.split('?').next().unwrap().split('/').collect();
    let fits = |template| {
        let shape = shape(template);
        shape.len() == segments.len()
            && shape
                .iter()
                .zip(&segments)
                .all(|(expected, given)| expected.is_none_or(|word| word == *given))
    };
    let matching = routes().filter(|route| route.0 == method && fits(route.1));
    let Some((_, template)) = matching.min_by_key(|(_, template)| template.matches('{').count())
    else {
        return;
    };
    let location = response.headers().get("location").map_or("", |value| value.to_str().unwrap());
    let outcome = match response.status().as_u16() {
        ..400 if !location.contains("error=") => "succeeds",
        500 | 405 => return,
        _ => "refuses",
    };
    let mut log = OpenOptions::new().create(true).append(true).open(log).unwrap();
    log.write_all(format!("{method} {template} {outcome}\n").as_bytes()).unwrap();
}

#[tokio::test]
async fn every_route_is_in_the_openapi_document() {
    let document = Site::on_sqlite().await.visitor.get("/api/openapi.json").await.is("200");
    let is_documented = |method: &str, template| {
        let mut paths = document["paths"].as_object().unwrap().iter();
        paths.any(|(path, methods)| {
            shape(path) == shape(template) && methods.get(method.to_lowercase()).is_some()
        })
    };
    assert_eq!(
        Vec::from_iter(routes().filter(|(method, template)| !is_documented(method, template))),
        []
    );
}

/// An upgrade needs a real connection, which the other tests do without.
#[tokio::test(flavor = "multi_thread")]
async fn the_live_socket_opens_only_for_an_upgrade() {
    let site = Site::on_sqlite().await;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut socket = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let service = router(&site.core).into_make_service_with_connect_info::<SocketAddr>();
    tokio::spawn(axum::serve(listener, service).into_future());
    let upgrade = "GET /collab HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
        Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";
    socket.write_all(upgrade.as_bytes()).unwrap();
    let status_line = BufReader::new(socket).lines().next().unwrap().unwrap();
    let status = status_line.split(' ').nth(1).unwrap();
    assert_eq!(status, "101");
    record("GET", "/collab", &Response::builder().status(status).body(()).unwrap());
    assert_eq!(site.visitor.get("/collab").await.status, 400);
}
