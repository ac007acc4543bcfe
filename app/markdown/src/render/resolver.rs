//! What the renderer asks of the place where a note is shown.

/// Where a wikilink leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WikilinkTarget {
    pub href: String,
    /// The note's current title, shown in place of the typed one.
    pub title: String,
}

/// The defaults resolve nothing: links stay unresolved, and maths and diagrams show their source.
pub trait Resolver {
    /// The note that `[[title]]` means to this reader.
    fn wikilink(&self, _title: &str) -> Option<WikilinkTarget> {
        None
    }

    /// The address of the image that `![[name]]` means. Without one it shows as a wikilink.
    fn embedded_image(&self, _name: &str) -> Option<String> {
        None
    }

    /// The address at which this reader can fetch an attachment.
    fn upload_url(&self, id: &str) -> String {
        format!("/api/uploads/{id}")
    }

    /// MathML for a formula. It is trusted, so it must come from this crate's `mathml`.
    fn maths(&self, _tex: &str, _display: bool) -> Option<String> {
        None
    }

    /// The address of a Mermaid diagram's picture. It is trusted, so it may be a `data:` URL.
    fn diagram(&self, _source: &str) -> Option<String> {
        None
    }

    fn shows_front_matter(&self) -> bool {
        false
    }

    /// Whether top-level blocks and task boxes carry `data-offset`, their place in the text.
    /// A task box's offset is that of its `[`, and it can be clicked only when it has one.
    fn wants_offsets(&self) -> bool {
        false
    }
}

/// The resolver that keeps every default.
pub struct Unresolved;

impl Resolver for Unresolved {}
