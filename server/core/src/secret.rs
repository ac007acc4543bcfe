//! Hashes and signatures of tokens.

use base64::prelude::*;
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

/// `APP_SECRET`. Each use names its purpose, so a signature is good for nothing else.
pub(crate) struct Secret(Hmac<Sha256>);

impl Secret {
    pub fn new(secret: &str) -> Self {
        Self(Hmac::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length"))
    }

    pub fn sign(&self, purpose: &str, message: &str) -> String {
        encode(&self.mac(purpose, message).finalize().into_bytes())
    }

    pub fn verify(&self, purpose: &str, message: &str, signature: &str) -> bool {
        let signature = BASE64_URL_SAFE_NO_PAD.decode(signature);
        signature.is_ok_and(|bytes| self.mac(purpose, message).verify_slice(&bytes).is_ok())
    }

    /// `message` with its signature, for a client to hand back.
    pub fn seal(&self, purpose: &str, message: &str) -> String {
        format!("{message}.{}", self.sign(purpose, message))
    }

    pub fn open<'a>(&self, purpose: &str, sealed: &'a str) -> Option<&'a str> {
        let (message, signature) = sealed.rsplit_once('.')?;
        self.verify(purpose, message, signature).then_some(message)
    }

    fn mac(&self, purpose: &str, message: &str) -> Hmac<Sha256> {
        self.0.clone().chain_update(Sha256::digest(purpose)).chain_update(message)
    }
}

/// What is stored in place of a token.
pub(crate) fn hash(token: &str) -> String {
    encode(&Sha256::digest(token))
}

pub(crate) fn encode(bytes: &[u8]) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}
