//! Time and randomness, passed in so that tests can steer them.

use std::time::SystemTime;

use knotwork_model::time::Timestamp;

pub trait World: Send + Sync + 'static {
    fn now(&self) -> Timestamp;
    fn fill_random(&self, bytes: &mut [u8]);
}

pub struct SystemWorld;

impl World for SystemWorld {
    fn now(&self) -> Timestamp {
        Timestamp(0) + SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        getrandom::fill(bytes).expect("the operating system provides randomness");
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
