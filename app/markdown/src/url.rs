//! Which addresses a note may lead to, and which of them are the site's own.

use memchr::memmem;

const UPLOAD_PREFIXES: [&str; 2] = ["attachment:", "/api/uploads/"];

/// Whether a link may lead to `url`: a relative address, the web, mail or a phone number.
pub fn is_safe_link(url: &str) -> bool {
    has_scheme_among(url, &["https", "http", "mailto", "tel"])
}

/// Whether an image may load from `url`: a relative address or HTTPS.
pub fn is_safe_image(url: &str) -> bool {
    !url.is_empty() && has_scheme_among(url, &["https"])
}

/// The attachment that `attachment:<id>` or `/api/uploads/<id>` names.
pub fn upload_id(url: &str) -> Option<&str> {
    UPLOAD_PREFIXES.iter().find_map(|prefix| id_after(url, prefix))
}

/// Rules out most texts without a parse.
pub fn may_name_upload(text: &str) -> bool {
    UPLOAD_PREFIXES.iter().any(|prefix| memmem::find(text.as_bytes(), prefix.as_bytes()).is_some())
}

/// The note that `/notes/<id>` names, with or without a site's address before it.
pub(crate) fn note_id(url: &str) -> Option<&str> {
    let path = match url.strip_prefix("https://").or_else(|| url.strip_prefix("http://")) {
        Some(address) => &address[address.find('/')?..],
        None => url,
    };
    id_after(path, "/notes/")
}

pub(crate) fn is_external(url: &str) -> bool {
    url.starts_with("//") || scheme(url).is_some()
}

fn id_after<'a>(url: &'a str, prefix: &str) -> Option<&'a str> {
    let id = url.strip_prefix(prefix)?.split(['#', '?']).next()?;
    let is_id = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    (!id.is_empty() && id.bytes().all(is_id)).then_some(id)
}

fn has_scheme_among(url: &str, allowed: &[&str]) -> bool {
    scheme(url).is_none_or(|scheme| allowed.iter().any(|name| scheme.eq_ignore_ascii_case(name)))
}

/// Whatever precedes a colon in the first segment. Browsers skip white space and control
/// characters in a scheme, so no spelling of one may pass as a relative address.
fn scheme(url: &str) -> Option<&str> {
    let end = url.find([':', '/', '?', '#'])?;
    url[end..].starts_with(':').then(|| &url[..end])
}
