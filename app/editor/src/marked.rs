//! Text and selection as one string, for tests: `‸` is the caret and `«…»` a selection.

use crate::{Command, Document, Edit, Selection};

pub fn parse(marked: &str) -> (Document, Selection) {
    let marked = marked.replace('‸', "«»");
    let anchor = marked.find('«').unwrap();
    let head = marked.find('»').unwrap() - '«'.len_utf8();
    (Document::new(&marked.replace(['«', '»'], "")), Selection { anchor, head })
}

pub fn print(document: &Document, selection: Selection) -> String {
    let mut text = document.text().to_string();
    text.insert(selection.end(), '»');
    text.insert(selection.start(), '«');
    text.replace("«»", "‸")
}

#[track_caller]
pub fn check(command: Command, before: &str, after: &str) {
    check_edit(|document, selection| command.edit(document, selection), before, after);
}

#[track_caller]
pub fn check_edit(edit: impl Fn(&Document, Selection) -> Option<Edit>, before: &str, after: &str) {
    let (mut document, mut selection) = parse(before);
    if let Some(edit) = edit(&document, selection) {
        document.apply(&edit.change);
        selection = edit.selection;
    }
    assert_eq!(print(&document, selection), after);
}
