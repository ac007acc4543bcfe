//! Hashes, signatures and encryption.

use std::time::Duration;

use base64::prelude::*;
use hmac::{Hmac, KeyInit, Mac};
use knotwork_model::time::Timestamp;
use ring::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::{Core, Result, World};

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

    /// Bytes for an id that is always the same for a message, yet cannot be guessed from it.
    pub fn derive(&self, purpose: &str, message: &str) -> [u8; 16] {
        let hash = self.mac(purpose, message).finalize().into_bytes();
        std::array::from_fn(|index| hash[index])
    }

    /// AES-256-GCM, under a key that is only for this purpose.
    pub fn encrypt(&self, world: &dyn World, purpose: &str, plain: &str) -> String {
        let (nonce, mut bytes) = (world.random::<NONCE_LEN>(), plain.as_bytes().to_vec());
        self.cipher(purpose)
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut bytes)
            .expect("AES-GCM takes gigabytes");
        encode(&[&nonce[..], &bytes].concat())
    }

    pub fn decrypt(&self, purpose: &str, encrypted: &str) -> Option<String> {
        let mut bytes = BASE64_URL_SAFE_NO_PAD.decode(encrypted).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
        let plain = self.cipher(purpose).open_in_place(
            Nonce::assume_unique_for_key(*nonce),
            Aad::empty(),
            sealed,
        );
        String::from_utf8(plain.ok()?.to_vec()).ok()
    }

    fn cipher(&self, purpose: &str) -> LessSafeKey {
        let key = self.mac("encryption key", purpose).finalize().into_bytes();
        LessSafeKey::new(UnboundKey::new(&AES_256_GCM, &key).expect("SHA-256 gives 256 bits"))
    }

    fn mac(&self, purpose: &str, message: &str) -> Hmac<Sha256> {
        self.0.clone().chain_update(Sha256::digest(purpose)).chain_update(message)
    }
}

impl Core {
    /// A value for a browser to hold and hand back in time, without reading or changing it.
    pub(crate) fn issue_ticket(
        &self,
        purpose: &str,
        value: &impl Serialize,
        lifetime: Duration,
    ) -> Result<String> {
        let json =
            serde_json::to_string(&(self.now() + lifetime, value)).map_err(anyhow::Error::from)?;
        Ok(self.secret.encrypt(&*self.world, purpose, &json))
    }

    pub(crate) fn read_ticket<T: DeserializeOwned>(
        &self,
        purpose: &str,
        ticket: &str,
    ) -> Option<T> {
        let (expires_at, value): (Timestamp, T) =
            serde_json::from_str(&self.secret.decrypt(purpose, ticket)?).ok()?;
        (self.now() < expires_at).then_some(value)
    }
}

/// What is stored in place of a token.
pub(crate) fn hash(token: &str) -> String {
    encode(&Sha256::digest(token))
}

pub(crate) fn encode(bytes: &[u8]) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}
