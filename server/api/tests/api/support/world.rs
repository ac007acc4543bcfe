//! A clock that tests move, and an internet that holds only what they put in it.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, Ordering};

use anyhow::Context;
use bytes::Bytes;
use futures::future::{BoxFuture, ready};
use futures::stream::{self, BoxStream};
use futures::{FutureExt, StreamExt};
use knotwork_core::{SystemWorld, World};
use url::Url;

use super::Timestamp;

/// It opens no socket: names and pages are looked up in its two tables.
#[derive(Default)]
pub struct TestWorld {
    pub millis: AtomicI64,
    pub names: Mutex<HashMap<String, Vec<IpAddr>>>,
    /// `None` is a page that never arrives.
    pub pages: Mutex<HashMap<String, Option<String>>>,
    pub downloads: Mutex<Vec<String>>,
}

impl World for TestWorld {
    /// Each reading is a millisecond after the last, so no two things happen at once.
    fn now(&self) -> Timestamp {
        Timestamp(self.millis.fetch_add(1, Ordering::SeqCst))
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        SystemWorld.fill_random(bytes);
    }

    fn resolve(
        &self,
        host: &str,
        port: u16,
    ) -> BoxFuture<'static, anyhow::Result<Vec<SocketAddr>>> {
        let known = self.names.lock().unwrap().get(host).cloned().context("no such name");
        ready(known.map(|addresses| addresses.into_iter().map(|ip| (ip, port).into()).collect()))
            .boxed()
    }

    fn download(&self, url: Url, _: Vec<SocketAddr>) -> BoxStream<'static, anyhow::Result<Bytes>> {
        self.downloads.lock().unwrap().push(url.to_string());
        match self
            .pages
            .lock()
            .unwrap()
            .get(url.as_str())
            .cloned()
            .context("no such page")
            .transpose()
        {
            Some(page) => stream::iter([page.map(Bytes::from)]).boxed(),
            None => stream::pending().boxed(),
        }
    }
}
