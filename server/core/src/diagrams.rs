//! Mermaid diagrams as pictures.

use std::cell::Cell;
use std::collections::HashMap;
use std::time::Duration;

use base64::prelude::*;
use knotwork_model::content::Diagram;
use knotwork_model::error::Code;
use merman::svg::SvgPipeline;
use merman::{OperationControl, Renderer};
use parking_lot::Mutex;

use crate::error::ensure;
use crate::rates::Budget;
use crate::workers::Workers;
use crate::{Actor, Core, Result, secret};

const TIME_LIMIT: Duration = Duration::from_secs(5);
/// After this, a page shows the source of the diagrams that are still to draw.
const PAGE_TIME: Duration = Duration::from_secs(5);
/// And after this much, since a short note can repeat one large picture many times.
const PAGE_BYTES: usize = 8 << 20;
const MAX_SOURCE_BYTES: usize = 20_000;
const MAX_CACHE_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(crate) struct Diagrams {
    /// By the hash of their source. Failures are kept too, since they cost as much.
    outcomes: Mutex<HashMap<String, Result<String, String>>>,
    /// A pool of their own, so that a page of slow diagrams never delays opening a note.
    workers: Workers,
}

pub async fn render(core: &Core, actor: &Actor, source: String) -> Result<Diagram> {
    core.spend(Budget::Diagram, actor.id())?;
    Ok(Diagram { svg: cached(core, source).await? })
}

/// The diagrams of one page, as `data:` addresses by their source.
pub(crate) struct Pictures {
    drawn: HashMap<String, String>,
    bytes_left: Cell<usize>,
}

impl Pictures {
    pub async fn draw(core: &Core, text: &str) -> Result<Self> {
        let (mut drawn, mut bytes) = (HashMap::new(), 0);
        if text.contains("mermaid") {
            let (text, started) = (text.to_owned(), tokio::time::Instant::now());
            for source in
                core.compute(text.len(), move || knotwork_markdown::diagrams(&text)).await?
            {
                if started.elapsed() < PAGE_TIME
                    && bytes < PAGE_BYTES
                    && !drawn.contains_key(&source)
                    && let Ok(svg) = cached(core, source.clone()).await
                {
                    bytes += svg.len();
                    drawn.insert(
                        source,
                        format!("data:image/svg+xml;base64,{}", BASE64_STANDARD.encode(svg)),
                    );
                }
            }
        }
        Ok(Self { drawn, bytes_left: Cell::new(PAGE_BYTES) })
    }

    pub fn take(&self, source: &str) -> Option<String> {
        let picture = self.drawn.get(source)?;
        self.bytes_left.set(self.bytes_left.get().checked_sub(picture.len())?);
        Some(picture.clone())
    }
}

async fn cached(core: &Core, source: String) -> Result<String> {
    let too_large =
        Code::ContentTooLarge.because("A diagram's source can be 20,000 bytes at most.");
    ensure(source.len() <= MAX_SOURCE_BYTES, too_large)?;
    let key = secret::hash(&source);
    let known = core.diagrams.outcomes.lock().get(&key).cloned();
    let outcome = match known {
        Some(outcome) => outcome,
        None => {
            let outcome = core.compute_in(&core.diagrams.workers, move || draw(&source)).await?;
            let mut cache = core.diagrams.outcomes.lock();
            let size = |(Ok(text) | Err(text)): &Result<String, String>| text.len() + 1024;
            if cache.values().map(size).sum::<usize>() > MAX_CACHE_BYTES {
                cache.clear();
            }
            cache.entry(key).or_insert(outcome).clone()
        }
    };
    Ok(outcome.map_err(|message| Code::InvalidDiagram.because(message))?)
}

/// Draws a flowchart, or a sequence, class, state, entity, Gantt or pie diagram, as SVG to be
/// shown in an `<img>`. The error is a message for the diagram's author.
fn draw(source: &str) -> Result<String, String> {
    // This pipeline yields plain SVG: no HTML labels, scripts or outside resources.
    let renderer = Renderer::builder().with_svg_pipeline(SvgPipeline::resvg_safe()).build();
    let renderer = renderer.map_err(|error| error.to_string())?;
    let control = OperationControl::new().with_deadline(TIME_LIMIT);
    let drawn = renderer.render_svg_with(source, renderer.default_svg_request(), control);
    let drawn = drawn.map_err(|error| error.to_string())?;
    with_natural_width(drawn.svg()).ok_or_else(|| "The diagram is empty.".to_owned())
}

/// Mermaid sizes a diagram to its container, which would leave an `<img>` with no size of its own.
fn with_natural_width(svg: &str) -> Option<String> {
    let (_, view_box) = svg.split_once("viewBox=\"")?;
    let width = view_box.split(' ').nth(2)?;
    Some(svg.replacen("width=\"100%\"", &format!("width=\"{width}\""), 1))
}

#[cfg(test)]
mod tests {
    use super::draw;

    #[test]
    fn draws_each_kind_with_its_labels_and_a_width() {
        for source in [
            "flowchart LR\n Draft --> Review",
            "sequenceDiagram\n Draft->>Review: send",
            "classDiagram\n Draft <|-- Review",
            "stateDiagram-v2\n Draft --> Review",
            "erDiagram\n Draft ||--o{ Review : gets",
            "gantt\n dateFormat YYYY-MM-DD\n Review :2026-01-01, 3d",
            "pie\n \"Draft\" : 3\n \"Review\" : 5",
        ] {
            let svg = draw(source).unwrap();
            let root = &svg[..svg.find('>').unwrap()];
            assert!(root.starts_with("<svg") && !root.contains("100%"), "{root}");
            assert!(svg.contains("Review"), "{source}");
        }
    }

    #[test]
    fn labels_and_clicks_carry_no_script() {
        let svg = draw(
            "graph TD\n A[\"<img src=x onerror=alert(1)><script>x</script>\"] --> B\n \
             click A \"javascript:alert(1)\"",
        )
        .unwrap();
        for active in ["<script", "onerror", "javascript:", "<foreignObject"] {
            assert!(!svg.contains(active), "{active}");
        }
    }

    #[test]
    fn says_what_is_wrong() {
        assert!(draw("flowchart LR\n A -->").unwrap_err().contains("expected node"));
    }
}
