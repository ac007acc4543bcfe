//! Someone who sends requests, and shortcuts for what they often do.

use std::net::SocketAddr;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::ConnectInfo;
use axum::http::{HeaderMap, Request, Response};
use futures::{Stream, StreamExt};
use tower::ServiceExt;

use super::{Value, json, rights, text};

#[derive(Clone)]
pub struct Person {
    router: Router,
    headers: Vec<(&'static str, String)>,
    pub id: String,
    pub email: String,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// The status, and the error code if there is one: `201` or `409 slug_taken`.
    pub fn outcome(&self) -> String {
        format!("{} {}", self.status, self.json()["error"]["code"].as_str().unwrap_or_default())
            .trim()
            .to_owned()
    }

    #[track_caller]
    pub fn is(&self, outcome: &str) -> Value {
        assert_eq!(self.outcome(), outcome, "{}", self.json());
        self.json()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }
}

impl Person {
    pub fn visitor(router: Router) -> Self {
        Self { router, headers: Vec::new(), id: String::new(), email: String::new() }
    }

    pub fn signed_in(&self, reply: Reply) -> Self {
        let (user, cookie) = (reply.json(), reply.header("set-cookie").split(';').next().unwrap());
        Self { id: text(&user, "id"), email: text(&user, "email"), ..self.with("cookie", cookie) }
    }

    /// The same session, on the server that `other` talks to.
    pub fn at(&self, other: &Self) -> Self {
        Self { router: other.router.clone(), ..self.clone() }
    }

    pub fn with(&self, header: &'static str, value: &str) -> Self {
        let mut person = self.clone();
        person.headers.retain(|(name, _)| *name != header);
        person.headers.push((header, value.to_owned()));
        person
    }

    pub async fn open(
        &self,
        method: &str,
        path: &str,
        media_type: &str,
        body: Body,
    ) -> Response<Body> {
        let peer = ConnectInfo(SocketAddr::from(([127, 0, 0, 1], 1)));
        let mut request = Request::builder()
            .method(method)
            .uri(path)
            .extension(peer)
            .header("content-type", media_type);
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let response = self.router.clone().oneshot(request.body(body).unwrap()).await.unwrap();
        crate::contract::record(method, path, &response);
        response
    }

    /// What their open tabs are told from now on, until they sign out.
    pub async fn events(&self) -> impl Stream<Item = String> + use<> {
        let stream = self.open("GET", "/api/events", "", Body::empty()).await;
        let events = stream.into_body().into_data_stream().skip(1);
        events.map(|event| String::from_utf8(event.unwrap().into()).unwrap())
    }

    pub async fn raw(
        &self,
        method: &str,
        path: &str,
        media_type: &str,
        body: impl Into<Body>,
    ) -> Reply {
        let (parts, body) = self.open(method, path, media_type, body.into()).await.into_parts();
        let is_endless =
            parts.headers.get("content-type").is_some_and(|value| value == "text/event-stream");
        let body = if is_endless {
            Bytes::new()
        } else {
            axum::body::to_bytes(body, usize::MAX).await.unwrap()
        };
        Reply { status: parts.status.as_u16(), headers: parts.headers, body }
    }

    /// A null body is none.
    pub async fn send(&self, method: &str, path: &str, body: Value) -> Reply {
        self.raw(
            method,
            path,
            "application/json",
            if body.is_null() { String::new() } else { body.to_string() },
        )
        .await
    }

    pub async fn get(&self, path: impl AsRef<str>) -> Reply {
        self.send("GET", path.as_ref(), Value::Null).await
    }

    pub async fn delete(&self, path: impl AsRef<str>) -> Reply {
        self.send("DELETE", path.as_ref(), Value::Null).await
    }

    pub async fn post(&self, path: impl AsRef<str>, body: Value) -> Reply {
        self.send("POST", path.as_ref(), body).await
    }

    pub async fn put(&self, path: impl AsRef<str>, body: Value) -> Reply {
        self.send("PUT", path.as_ref(), body).await
    }

    pub async fn patch(&self, path: impl AsRef<str>, body: Value) -> Reply {
        self.send("PATCH", path.as_ref(), body).await
    }

    pub async fn upload(&self, note: &str, name: &str, bytes: &[u8]) -> Reply {
        self.send_file("POST", &format!("/api/notes/{note}/uploads"), name, bytes).await
    }

    pub async fn send_file(&self, method: &str, path: &str, name: &str, bytes: &[u8]) -> Reply {
        let head = format!(
            "--cut\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\nContent-Type: image/png\r\n\r\n"
        );
        let form = [head.as_bytes(), bytes, b"\r\n--cut--\r\n"].concat();
        self.raw(method, path, "multipart/form-data; boundary=cut", form).await
    }

    /// Each of these returns the id of what it made.
    pub async fn create(&self, path: &str, body: Value) -> String {
        text(&self.post(path, body).await.is("201"), "id")
    }

    pub async fn note(&self, title: &str, content: &str) -> String {
        self.create("/api/notes", json!({ "title": title, "content": content })).await
    }

    pub async fn attachment(&self, note: &str, bytes: usize) -> String {
        text(&self.upload(note, "picture.png", &png(1, bytes)).await.is("201"), "id")
    }

    pub async fn folder(&self, name: &str, space: Value) -> String {
        self.create("/api/folders", json!({ "name": name, "space": space })).await
    }

    pub async fn subfolder(&self, name: &str, parent: &str) -> String {
        self.create("/api/folders", json!({ "name": name, "parentId": parent })).await
    }

    pub async fn group(&self, name: &str, members: &[&Self]) -> String {
        let group = self.create("/api/groups", json!({ "name": name })).await;
        for member in members {
            self.put(format!("/api/groups/{group}/members"), json!({ "email": member.email }))
                .await
                .is("200");
        }
        group
    }

    /// Adds `member` to the group in a new role with these rights, and returns the role.
    pub async fn enrol(&self, group: &str, member: &Self, granted: &[&str]) -> String {
        let role = json!({ "name": member.email, "permissions": rights(granted) });
        let role = self.create(&format!("/api/groups/{group}/roles"), role).await;
        self.put(
            format!("/api/groups/{group}/members"),
            json!({ "email": member.email, "roleId": role }),
        )
        .await
        .is("200");
        role
    }

    pub async fn share(&self, note: &str, with: &Self, role: &str) {
        self.put(format!("/api/notes/{note}/shares"), json!({ "email": with.email, "role": role }))
            .await
            .is("200");
    }

    pub async fn markdown(&self, note: &str) -> String {
        text(&self.get(format!("/api/notes/{note}/content")).await.is("200"), "markdown")
    }
}

/// The header of a square PNG, padded to this many bytes.
pub fn png(side: u32, bytes: usize) -> Vec<u8> {
    let mut file =
        [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], &side.to_be_bytes(), &side.to_be_bytes()].concat();
    file.resize(bytes, 0);
    file
}
