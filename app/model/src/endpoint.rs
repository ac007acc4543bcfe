//! What an endpoint is. The router, the OpenAPI document and the client all read this.

use std::fmt::Display;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

/// One method at one path. A value holds the path's parameters.
pub trait Endpoint: Send + 'static {
    const NAME: &'static str;
    const SUMMARY: &'static str;
    const METHOD: &'static str;
    const PATH: &'static str;
    const STATUS: u16;

    /// [`Anyone`], or one of the types that follow it.
    type Caller;
    type Query: Payload;
    type Body: Payload;
    type Response: Payload;

    fn from_segments(segments: &[String]) -> Self;
    fn path(&self) -> String;
}

pub struct Anyone;
pub struct SignedIn;
pub struct SiteAdmin;
/// A session, or the token of a connection.
pub struct Connected;
/// A session, or a transfer token for one note's attachments.
pub struct Attaching;
/// A transfer token for notes as files.
pub struct Transferring;

pub trait Payload: Serialize + DeserializeOwned + Send + 'static {}

impl<T: Serialize + DeserializeOwned + Send + 'static> Payload for T {}

responses! {
    /// Stands for a body that is a file rather than JSON.
    pub struct File;

    /// Stands for a body that is Markdown.
    #[cfg_attr(feature = "schema", schemars(inline, extend("type" = "string", "contentMediaType" = "text/markdown")))]
    pub struct MarkdownFile;

    /// Stands for a response that is a stream of server-sent events.
    #[cfg_attr(feature = "schema", schemars(inline, extend("contentMediaType" = "text/event-stream")))]
    pub struct Events<T>(T);
}

/// A path parameter. Reading one cannot fail: what is malformed names nothing.
pub trait Segment: Display {
    fn from_segment(text: &str) -> Self;
}

impl Segment for String {
    fn from_segment(text: &str) -> Self {
        text.replace('\0', "\u{fffd}")
    }
}

impl Segment for u32 {
    fn from_segment(text: &str) -> Self {
        text.parse().unwrap_or_default()
    }
}

pub fn encode_segment(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// Fills each `{parameter}` of a path, in order.
pub(crate) fn fill(template: &str, parameters: &[&dyn Display]) -> String {
    let mut values = parameters.iter().map(|value| encode_segment(&value.to_string()));
    let fill_one = |segment: &str| match segment.starts_with('{') {
        true => values.next().unwrap_or_default(),
        false => segment.to_owned(),
    };
    template.split('/').map(fill_one).collect::<Vec<_>>().join("/")
}

pub(crate) fn lenient<'de, D: Deserializer<'de>, T: Segment>(input: D) -> Result<T, D::Error> {
    Ok(T::from_segment(&String::deserialize(input)?))
}

macro_rules! endpoints {
    (@declare $summary:literal $name:ident) => {
        #[doc = $summary]
        pub struct $name;
    };
    (@declare $summary:literal $name:ident $($parameter:ident: $kind:ty),+) => {
        #[doc = $summary]
        pub struct $name { $(pub $parameter: $kind),+ }
    };
    (@or_nothing) => { () };
    (@or_nothing $kind:ty) => { $kind };
    ($(
        #[doc = $summary:literal]
        $name:ident $({ $($parameter:ident: $parameter_kind:ty),* })?
        = $caller:ident $method:ident $path:literal
        $(, query $query:ty)? $(, body $body:ty)? => $status:literal $($response:ty)?;
    )*) => {$(
        endpoints!(@declare $summary $name $($($parameter: $parameter_kind),*)?);

        impl $crate::endpoint::Endpoint for $name {
            const NAME: &'static str = stringify!($name);
            const SUMMARY: &'static str = $summary;
            const METHOD: &'static str = stringify!($method);
            const PATH: &'static str = $path;
            const STATUS: u16 = $status;

            type Caller = $crate::endpoint::$caller;
            type Query = endpoints!(@or_nothing $($query)?);
            type Body = endpoints!(@or_nothing $($body)?);
            type Response = endpoints!(@or_nothing $($response)?);

            fn from_segments(segments: &[String]) -> Self {
                let mut _segments = segments.iter().map(String::as_str);
                Self { $($(
                    $parameter: $crate::endpoint::Segment::from_segment(
                        _segments.next().unwrap_or_default(),
                    )
                ),*)? }
            }

            fn path(&self) -> String {
                $crate::endpoint::fill($path, &[$($(&self.$parameter),*)?])
            }
        }
    )*};
}

pub(crate) use endpoints;
