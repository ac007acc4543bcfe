//! The top of a file: a note's own front matter, and the header of a note sent back as a file.

use anyhow::Result;
use knotwork_core::files::header::{self, Header};
use knotwork_markdown::{front_matter, public_text};

pub fn check(input: &[u8]) -> Result<bool> {
    let Ok(file) = str::from_utf8(input) else { return Ok(false) };
    if let Some(front) = front_matter(file) {
        assert_eq!(file[..front.yaml.start].trim_end(), "---");
        assert!(matches!(file[front.yaml.end..front.end].trim_end(), "---" | "..."));
        assert!(public_text(file).len() <= file.len() - front.end, "front matter was published");
    }
    let Ok((header, body)) = header::read(file) else { return Ok(false) };
    match file.strip_suffix(body) {
        Some("") => assert_eq!(header, Header::default()),
        Some(block) => assert!(block.trim_end_matches('\n').ends_with("\n---")),
        None => panic!("the body is not the rest of the file"),
    }
    Ok(true)
}

pub fn seeds() -> Result<Vec<Vec<u8>>> {
    let id = "123e4567-e89b-42d3-a456-426614174000";
    Ok(vec![
        format!("---\nknotebook: 1\nid: {id}\ntitle: \"\\\"\"\nbase: 0123456789abcdef\n---\na")
            .into(),
        format!("---\nknotebook: 1\ntitle: 'It''s'\nfolder_id: {id}\n---\n# 字\n").into(),
        "---\ntags: [a]\n...\n# One\n\n<!-- hidden -->\n".into(),
    ])
}
