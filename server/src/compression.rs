//! Which encoding a browser takes, and compressing the pages that are rendered for it.

use std::io::{self, Read};

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_LENGTH, VARY};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::Response;

#[derive(Clone, Copy)]
pub enum Encoding {
    Brotli,
    Gzip,
}

impl Encoding {
    pub fn best_for(request: &HeaderMap) -> Option<Self> {
        let offers = request.get(ACCEPT_ENCODING)?.to_str().ok()?;
        [Self::Brotli, Self::Gzip].into_iter().find(|encoding| {
            offers.split(',').any(|offer| {
                let (name, weight) = offer.split_once(';').unwrap_or((offer, ""));
                name.trim() == encoding.name()
                    && weight.trim().trim_start_matches("q=").parse() != Ok(0.0)
            })
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Brotli => "br",
            Self::Gzip => "gzip",
        }
    }

    /// At a level that takes a few milliseconds for a page.
    fn encode(self, plain: &[u8]) -> io::Result<Vec<u8>> {
        let mut encoded = Vec::new();
        match self {
            Self::Brotli => {
                brotli::CompressorReader::new(plain, 4096, 5, 18).read_to_end(&mut encoded)
            }
            Self::Gzip => flate2::read::GzEncoder::new(plain, flate2::Compression::new(4))
                .read_to_end(&mut encoded),
        }?;
        Ok(encoded)
    }
}

pub async fn compress(request: Request, next: Next) -> Result<Response, StatusCode> {
    let encoding = Encoding::best_for(request.headers());
    let mut response = next.run(request).await;
    response.headers_mut().append(VARY, HeaderValue::from_static("Accept-Encoding"));
    let Some(encoding) = encoding else { return Ok(response) };
    let (mut parts, body) = response.into_parts();
    let encoded =
        to_bytes(body, usize::MAX).await.ok().and_then(|plain| encoding.encode(&plain).ok());
    parts.headers.remove(CONTENT_LENGTH);
    parts.headers.insert(CONTENT_ENCODING, HeaderValue::from_static(encoding.name()));
    Ok(Response::from_parts(parts, Body::from(encoded.ok_or(StatusCode::INTERNAL_SERVER_ERROR)?)))
}
