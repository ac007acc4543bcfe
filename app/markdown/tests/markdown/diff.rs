use fastrand::Rng;
use knotwork_markdown::diff;

/// Shows the splices in place, as `[removed>inserted]`.
fn marked(old: &str, new: &str) -> String {
    let mut text = old.to_owned();
    for splice in diff(old, new).into_iter().rev() {
        let shown = format!("[{}>{}]", &old[splice.range.clone()], splice.insert);
        text.replace_range(splice.range, &shown);
    }
    text
}

fn assert_reaches(old: &str, new: &str) {
    let splices = diff(old, new);
    assert!(splices.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
    assert!(splices.iter().all(|splice| old[splice.range.clone()] != splice.insert));
    let mut text = old.to_owned();
    for splice in splices.into_iter().rev() {
        text.replace_range(splice.range, &splice.insert);
    }
    assert_eq!(text, new);
}

#[test]
fn changes_whole_words_and_nothing_else() {
    assert_eq!(marked("the red fox\nsat\n", "the reed fox\nsat\n"), "the [red>reed] fox\nsat\n");
    assert_eq!(marked("a\nc\n", "a\nb\nc\n"), "a\n[>b\n]c\n");
    assert_eq!(marked("same", "same"), "same");
}

#[test]
fn keeps_characters_and_emoji_whole() {
    assert_eq!(marked("é😀字", "é😁字"), "é[😀>😁]字");
    assert_eq!(marked("👩‍🔬 ok", "👩‍🚀 ok"), "[👩‍🔬>👩‍🚀] ok");
    assert_eq!(marked("明年的预算", "今年的预算"), "[明>今]年的预算");
}

#[test]
fn applying_the_splices_gives_the_new_text() {
    const PIECES: [&str; 10] = ["a", "bb", " ", " ", "\n", "\n", "😀", "字", "e\u{301}", "# "];
    for seed in 0..1000 {
        let mut rng = Rng::with_seed(seed);
        let old: Vec<_> = (0..rng.usize(..60)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect();
        let mut new = old.clone();
        for _ in 0..rng.usize(..8) {
            let start = rng.usize(..=new.len());
            let end = new.len().min(start + rng.usize(..4));
            new.splice(start..end, rng.choice(PIECES).filter(|_| rng.bool()));
        }
        assert_reaches(&old.concat(), &new.concat());
    }
}

#[test]
fn far_apart_edits_to_a_huge_note_stay_small() {
    let middle: String = (0..50_000).map(|number| format!("line {number}\n")).collect();
    let (old, new) = (format!("a\n{middle}b\n"), format!("x\n{middle}y\n"));
    let inserted: Vec<_> = diff(&old, &new).into_iter().map(|splice| splice.insert).collect();
    assert_eq!(inserted, ["x", "y"]);
}

#[test]
fn texts_too_different_to_compare_are_still_replaced() {
    assert_reaches(&"a b ".repeat(40_000), &"b a c ".repeat(40_000));
}
