//! Fits an answer into text that people may have edited while it was being written.

use knotwork_markdown::diff;

#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    /// What the selection holds now.
    pub current: String,
    pub proposed: String,
    /// Someone changed the text that the model was given, so a person should look first.
    pub needs_review: bool,
}

/// `given` is what the model saw, and `current` is what stands in its place.
pub fn propose(given: &str, current: String, answer: &str) -> Proposal {
    let needs_review = !current.contains(given);
    let proposed = match needs_review {
        false => current.replacen(given, answer, 1),
        true => both(given, &current, answer).unwrap_or_else(|| {
            let body = current.trim();
            current.replacen(body, answer, 1)
        }),
    };
    Proposal { current, proposed, needs_review }
}

/// Both sets of changes, unless they touch the same words.
fn both(base: &str, one: &str, other: &str) -> Option<String> {
    let mut splices = [diff(base, one), diff(base, other)].concat();
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    splices.dedup();
    let (mut merged, mut kept_from) = (String::new(), 0);
    for splice in splices {
        merged.push_str(base.get(kept_from..splice.range.start)?);
        merged.push_str(&splice.insert);
        kept_from = splice.range.end;
    }
    Some(merged + &base[kept_from..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(current: &str, proposed: &str, needs_review: bool) {
        let proposal = propose("teh red fox", current.to_owned(), "the red fox");
        assert_eq!((proposal.proposed.as_str(), proposal.needs_review), (proposed, needs_review));
    }

    #[test]
    fn typing_at_the_edges_is_kept_without_a_question() {
        check("teh red fox", "the red fox", false);
        check("\nteh red foxes 😀\n", "\nthe red foxes 😀\n", false);
    }

    #[test]
    fn typing_inside_is_merged_unless_it_touches_the_same_words() {
        check("teh big red fox", "the big red fox", true);
        check("the red dog", "the red dog", true);
        check("a red dog\n", "the red fox\n", true);
        check("", "the red fox", true);
    }
}
