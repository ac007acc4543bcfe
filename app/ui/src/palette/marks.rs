//! Shows where a query's words are in a text.

use knotwork_model::text::{push_search_key, search_key};
use leptos::prelude::*;

pub fn marked(text: &str, query: &str) -> AnyView {
    let part = |(part, is_match): (String, bool)| match is_match {
        true => view! { <mark>{part}</mark> }.into_any(),
        false => part.into_any(),
    };
    runs(text, query).into_iter().map(part).collect_view().into_any()
}

/// The text in pieces, each with whether it matches. Like search, it ignores case and accents.
fn runs(text: &str, query: &str) -> Vec<(String, bool)> {
    let mut key = String::new();
    let mut starts = Vec::new();
    for c in text.chars() {
        starts.push(key.len());
        push_search_key(&mut key, c);
    }
    let mut is_matched = vec![false; key.len() + 1];
    for word in search_key(query).split_whitespace() {
        key.match_indices(word).for_each(|(at, _)| is_matched[at..at + word.len()].fill(true));
    }
    let mut runs: Vec<(String, bool)> = Vec::new();
    for (c, start) in text.chars().zip(starts) {
        match runs.last_mut() {
            Some((run, is_match)) if *is_match == is_matched[start] => run.push(c),
            _ => runs.push((c.into(), is_matched[start])),
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    #[test]
    fn marks_each_word_whatever_its_case_and_accents() {
        let runs = super::runs("My Résumé, 预算", "预 resume");
        let runs: Vec<_> = runs.iter().map(|(run, is_match)| (run.as_str(), *is_match)).collect();
        assert_eq!(
            runs,
            [("My ", false), ("Résumé", true), (", ", false), ("预", true), ("算", false)]
        );
    }
}
