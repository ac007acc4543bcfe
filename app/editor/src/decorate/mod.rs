//! How a line is drawn. The text pieces of a row always spell its source exactly: hidden markup is
//! still there, under a class, so the view can read a row back after the browser has edited it.

mod painter;

use std::ops::Range;

use self::painter::Painter;
use crate::syntax::{Line, LineKind, Role, TableRow};
use crate::{Document, Selection};

/// The class of text that takes no room.
pub const HIDDEN: &str = "md-hidden";

#[derive(Clone, Copy)]
pub struct Presentation<'a> {
    pub document: &'a Document,
    /// Live preview, as opposed to highlighted source.
    pub is_live: bool,
    /// What reveals markup. Nothing does while the editor lacks focus.
    pub selection: Option<Selection>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    pub class: String,
    pub style: String,
    /// One cell with no class, except in a table.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell {
    pub class: &'static str,
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Text {
        text: String,
        class: String,
        style: String,
    },
    /// Markdown to show rendered. It stands for the `source_length` bytes before it.
    Widget {
        markdown: String,
        source_length: usize,
    },
}

impl Presentation<'_> {
    pub fn line(&self, index: usize) -> Row {
        let source = self.document.text().line(index);
        let line = self.document.line(index);
        let selection =
            self.selection.filter(|selection| selection.touches(&(source.start..source.end())));
        let within = |offset: usize| offset.clamp(source.start, source.end()) - source.start;
        let painter = Painter {
            presentation: self,
            text: &source.text,
            line,
            selection: selection
                .map(|selection| (within(selection.start())..within(selection.end())).into()),
        };
        let mut row = self.frame(line);
        if selection.is_some() {
            row.class.push_str(" md-active");
        }
        if line.spans.iter().any(|span| span.role == Role::Task { done: true }) {
            row.class.push_str(" md-done");
        }
        row.cells = match line.kind {
            LineKind::Table(_) if self.is_live => painter.cells(),
            _ => vec![Cell { class: "", pieces: painter.pieces(0..source.text.len(), &[]) }],
        };
        if let Some(formula) = self.formula_ending_at(index) {
            row.cells[0]
                .pieces
                .push(Piece::Widget { markdown: self.markdown_of(&formula), source_length: 0 });
        }
        row
    }

    /// The row for one of [`Self::folds`].
    pub fn fold(&self, lines: &Range<usize>) -> Row {
        let text = self.document.text();
        let first = self.document.line(lines.start);
        let markdown = self.markdown_of(lines);
        let source = text.slice(text.span_of(lines));
        let widget = Piece::Widget { markdown, source_length: source.len() };
        let pieces =
            vec![Piece::Text { text: source, class: HIDDEN.into(), style: String::new() }, widget];
        let mut row = self.frame(&Line {
            quotes: first.quotes,
            list_depth: first.list_depth,
            tone: first.tone,
            ..Line::default()
        });
        row.class.push_str(" md-fold");
        row.cells = vec![Cell { class: "", pieces }];
        row
    }

    /// A block without the marks of the quotes and lists that it is in.
    fn markdown_of(&self, lines: &Range<usize>) -> String {
        let content = |index: usize| {
            self.document.text().line(index).text.split_off(self.document.line(index).content_start)
        };
        let is_nested = self.document.line(lines.start).content_start > 0;
        let text = self.document.text();
        self.document.standalone(&match is_nested {
            true => lines.clone().map(content).collect::<Vec<_>>().join("\n"),
            false => text.slice(text.span_of(lines)),
        })
    }

    /// A block of maths that is being edited shows its result under its last line.
    fn formula_ending_at(&self, last: usize) -> Option<Range<usize>> {
        let line = |index: usize| self.document.line(index);
        let mut formula = (0..=last)
            .rev()
            .take_while(|&index| self.is_live && line(index).kind == LineKind::Math);
        let first = formula.find(|&index| line(index).fold_lines > 0)?;
        (first + line(first).fold_lines == last + 1).then_some(first..last + 1)
    }

    /// A row with the look of its block and containers, and no content yet.
    fn frame(&self, line: &Line) -> Row {
        let mut row = Row { class: format!("md-line{}", kind_class(line.kind)), ..Row::default() };
        if line.quotes > 0 {
            row.class.push_str(" md-quote");
            row.style = format!("--quotes:{};", line.quotes);
        }
        if let Some(tone) = line.tone {
            row.class.extend([" md-callout callout-", tone.name()]);
        }
        if line.list_depth > 0 && self.is_live {
            let count =
                |is: fn(&Role) -> bool| line.spans.iter().filter(|span| is(&span.role)).count();
            let markers = count(|role| matches!(role, Role::Bullet | Role::Number));
            let indent = match count(|role| *role == Role::Indent) {
                0 => 0,
                _ => usize::from(line.list_depth).saturating_sub(markers),
            };
            row.class.push_str(" md-item");
            row.style +=
                &format!("--depth:{};--indent:{indent};--markers:{markers}", line.list_depth);
        }
        row
    }
}

fn kind_class(kind: LineKind) -> &'static str {
    const HEADINGS: [&str; 6] = [" md-h1", " md-h2", " md-h3", " md-h4", " md-h5", " md-h6"];
    match kind {
        LineKind::Text => "",
        LineKind::Heading(level) => HEADINGS[usize::from(level) - 1],
        LineKind::Underline => " md-underline",
        LineKind::CalloutTitle => " md-callout-title",
        LineKind::OpeningFence { .. } => " md-verbatim md-fence-open",
        LineKind::ClosingFence => " md-verbatim md-fence-close",
        LineKind::Code | LineKind::Math | LineKind::Html | LineKind::FrontMatter => " md-verbatim",
        LineKind::Definition => " md-definition",
        LineKind::Rule => " md-rule",
        LineKind::Table(TableRow::Header) => " md-row md-header",
        LineKind::Table(TableRow::Delimiter) => " md-row md-delimiter",
        LineKind::Table(TableRow::Body) => " md-row",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{marked, samples};

    /// What a reader sees: widgets in `⟨⟩`, and cells parted by `¦`.
    fn seen(source: &str, is_live: bool) -> String {
        let (document, selection) = marked::parse(source);
        let presentation =
            Presentation { document: &document, is_live, selection: Some(selection) };
        let piece = |piece: &Piece| match piece {
            Piece::Text { class, .. } if class == HIDDEN => String::new(),
            Piece::Text { text, .. } => text.clone(),
            Piece::Widget { markdown, .. } => format!("⟨{markdown}⟩"),
        };
        let row = |index| {
            let cells = presentation.line(index).cells;
            cells
                .iter()
                .map(|cell| cell.pieces.iter().map(piece).collect::<String>())
                .collect::<Vec<_>>()
                .join("¦")
        };
        (0..document.text().line_count()).map(row).collect::<Vec<_>>().join("\n")
    }

    #[test]
    fn markup_shows_only_where_the_caret_is() {
        assert_eq!(seen("# a\n> **b** `c` \\* ==d==\n\n‸", true), "a\nb c * d\n\n");
        assert_eq!(seen("# *a* **b**‸ [c](/d)", true), "# a **b** c");
        assert_eq!(seen("<span style=\"color:red\">a</span> <x> [](/b) ‸", true), "a <x> [](/b) ");
        assert_eq!(seen("> [!TIP]\n\n> [!note] Title\n\n‸", true), "TIP\n\nTitle\n\n");
    }

    #[test]
    fn widgets_give_way_to_their_source_but_images_stay() {
        assert_eq!(seen("$x$ [[a]] ‸", true), "⟨$x$⟩ ⟨[[a]]⟩ ");
        assert_eq!(seen("$x‸$", true), "$x$");
        assert_eq!(seen("> $$\n> x‸\n> $$", true), "$$\n> x\n$$⟨$$\nx\n$$⟩");
        assert_eq!(seen("![a](/b)‸", true), "![a](/b)⟨![a](/b)⟩");
    }

    #[test]
    fn table_rows_split_into_cells() {
        assert_eq!(seen("| a | `\\|` |\n|-|-|\n\n‸", true), "| a ¦| \\| |\n|-¦|-|\n\n");
    }

    #[test]
    fn source_mode_hides_nothing() {
        assert_eq!(
            seen("# **a** $x$\n\n|a|b|\n|-|-|\n\n‸", false),
            "# **a** $x$\n\n|a|b|\n|-|-|\n\n"
        );
    }

    #[test]
    fn absurd_nesting_costs_no_more_than_deep_nesting() {
        for (opening, closing) in
            [("*a ", " b*"), ("> ", ""), ("- ", ""), ("<sub>", "</sub>"), ("![", "](/a)")]
        {
            let document =
                Document::new(&[&opening.repeat(2000), "x", &closing.repeat(2000)].concat());
            let row = Presentation { document: &document, is_live: true, selection: None }.line(0);
            let longest = row.cells[0].pieces.iter().map(|piece| match piece {
                Piece::Text { class, .. } => class.len(),
                Piece::Widget { .. } => 0,
            });
            assert!(longest.max() < Some(300), "{opening}");
        }
    }

    #[test]
    fn every_row_spells_its_source() {
        for seed in 0..samples::seeds(300) {
            let mut random = fastrand::Rng::with_seed(seed);
            let document = Document::new(&samples::markdown(&mut random, 80));
            let text = document.text();
            let selection = Some(Selection::caret(text.clamp(random.usize(..=text.len()))));
            let presentation = Presentation { document: &document, is_live: true, selection };
            let spelled = |row: Row| -> String {
                let pieces = row.cells.into_iter().flat_map(|cell| cell.pieces);
                pieces
                    .filter_map(|piece| {
                        if let Piece::Text { text, .. } = piece { Some(text) } else { None }
                    })
                    .collect()
            };
            for index in 0..text.line_count() {
                assert_eq!(spelled(presentation.line(index)), text.line(index).text, "seed {seed}");
            }
            for fold in presentation.folds(&(0..text.line_count())) {
                assert_eq!(
                    spelled(presentation.fold(&fold)),
                    text.slice(text.span_of(&fold)),
                    "seed {seed}"
                );
            }
        }
    }
}
