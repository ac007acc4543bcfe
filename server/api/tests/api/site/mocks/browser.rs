//! A visitor that keeps its cookies.

use std::collections::BTreeMap;

use super::IdentityProvider;
use crate::support::*;

#[derive(Clone)]
pub struct Browser {
    visitor: Person,
    pub cookies: BTreeMap<String, String>,
}

impl Browser {
    pub fn new(site: &Site) -> Self {
        Self { visitor: site.visitor.clone(), cookies: BTreeMap::new() }
    }

    pub async fn signed_in(site: &Site, email: &str) -> Self {
        let mut browser = Self::new(site);
        browser
            .post("/api/auth/login", json!({ "email": email, "password": PASSWORD }))
            .await
            .is("200");
        browser
    }

    pub async fn send(&mut self, method: &str, path: &str, body: Value) -> Reply {
        let cookies =
            Vec::from_iter(self.cookies.iter().map(|(name, value)| format!("{name}={value}")));
        let reply = self.visitor.with("cookie", &cookies.join("; ")).send(method, path, body).await;
        for line in reply.headers.get_all("set-cookie") {
            let (name, value) =
                line.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.insert(name.to_owned(), value.to_owned());
        }
        self.cookies.retain(|_, value| !value.is_empty());
        reply
    }

    pub async fn get(&mut self, path: &str) -> Reply {
        self.send("GET", path, Value::Null).await
    }

    pub async fn post(&mut self, path: &str, body: Value) -> Reply {
        self.send("POST", path, body).await
    }

    /// Returns where the answer leads.
    pub async fn visit(&mut self, path: &str) -> String {
        let reply = self.get(path).await;
        reply.is("302");
        reply.header("location").to_owned()
    }

    pub async fn leave_for(&mut self, service: &str) -> String {
        self.visit(&format!("/api/auth/oidc/login/{service}")).await
    }

    /// Makes the whole trip as the person with these claims, and returns the page that it ends on.
    pub async fn sign_on(
        &mut self,
        service: &str,
        provider: &IdentityProvider,
        claims: Value,
    ) -> String {
        let url = self.leave_for(service).await;
        self.visit(&provider.approve(&url, claims)).await
    }

    pub async fn link(
        &mut self,
        service: &str,
        provider: &IdentityProvider,
        claims: Value,
    ) -> String {
        let start = self.post(&format!("/api/auth/oidc/link/{service}"), json!({})).await.is("200");
        self.visit(&provider.approve(&text(&start, "url"), claims)).await
    }

    pub async fn me(&mut self) -> Reply {
        self.get("/api/auth/me").await
    }
}
