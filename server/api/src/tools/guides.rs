//! What assistants are told. The instructions, `get_guide`, the resources and the skill share these.

use knotwork_core::Core;

use super::Address;

const INSTRUCTIONS: &str = include_str!("guides/instructions.md");
pub(super) const FORMATTING: &str = include_str!("guides/formatting.md");
pub(super) const WORKING: &str = include_str!("guides/working.md");

/// The URI, name and text of each.
pub(crate) const RESOURCES: [(&str, &str, &str); 3] = [
    ("threadpage://instructions", "instructions", INSTRUCTIONS),
    ("threadpage://guide/formatting", "formatting", FORMATTING),
    ("threadpage://guide/working", "working", WORKING),
];

pub(crate) fn instructions(address: Address) -> &'static str {
    match address {
        Address::Compact => include_str!("guides/compact.md"),
        Address::Full => INSTRUCTIONS,
    }
}

pub(crate) fn skill(core: &Core) -> String {
    let description = "Find, read, add and organise a person's Knotwork notes, threads and reminders through its MCP server. \
        Use it when they mention Knotwork, their notes or their Inbox.";
    let server = format!("The MCP server is at {}{}.", core.origin(), Address::Full.path());
    format!(
        "---\nname: knotwork\ndescription: {description}\n---\n\n{INSTRUCTIONS}\n{server}\n\n{WORKING}\n{FORMATTING}"
    )
}
