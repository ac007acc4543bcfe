//! What rendering needs and does not have at once: wikilink targets, formulas and diagrams.
//!
//! The renderer is answered from what is known. What it lacked is fetched, and `changed` fires.

use std::collections::HashMap;

use knotwork_markdown::{Resolver, WikilinkTarget, render};
use knotwork_model::content::{DiagramSource, Link};
use knotwork_model::endpoint::encode_segment;
use knotwork_model::endpoints::DrawDiagram;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::browser::link_key;
use crate::live::LiveNote;
use crate::{api, lazy};

#[derive(Clone, Copy)]
pub struct Resources {
    links: ReadSignal<Vec<Link>>,
    /// `None` while a drawing is on its way, and if it could not be made.
    drawings: StoredValue<HashMap<Drawing, Option<String>>>,
    queue: StoredValue<Vec<Drawing>>,
    pub is_fetching: RwSignal<bool>,
    pub changed: Trigger,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Drawing {
    Formula { tex: String, display: bool },
    Diagram(String),
}

impl Resources {
    pub fn new(live: LiveNote) -> Self {
        let changed = Trigger::new();
        Effect::new(move || live.links.with(|_| changed.notify()));
        Self {
            links: live.links,
            drawings: StoredValue::default(),
            queue: StoredValue::default(),
            is_fetching: RwSignal::new(false),
            changed,
        }
    }

    pub fn render(self, markdown: &str) -> String {
        render(markdown, &self)
    }

    fn drawing(self, drawing: Drawing) -> Option<String> {
        if let Some(known) =
            self.drawings.try_with_value(|drawings| drawings.get(&drawing).cloned())?
        {
            return known;
        }
        self.drawings.write_value().insert(drawing.clone(), None);
        self.queue.write_value().push(drawing);
        if !self.is_fetching.get_untracked() {
            self.is_fetching.set(true);
            spawn_local(async move { self.fetch_queued().await.unwrap_or_default() });
        }
        None
    }

    /// One at a time, so that a note full of diagrams does not flood the server.
    async fn fetch_queued(self) -> Option<()> {
        while let Some(queued) =
            self.queue.try_update_value(std::mem::take).filter(|queued| !queued.is_empty())
        {
            for drawing in queued {
                let made = match drawing.clone() {
                    Drawing::Formula { tex, display } => lazy::mathml(tex, display).await,
                    Drawing::Diagram(source) => {
                        // What has been drawn so far need not wait for the server.
                        self.changed.notify();
                        let diagram = api::send(DrawDiagram, DiagramSource { source }).await.ok();
                        diagram.map(|diagram| {
                            format!("data:image/svg+xml,{}", encode_segment(&diagram.svg))
                        })
                    }
                };
                self.drawings.try_update_value(|drawings| drawings.insert(drawing, made))?;
            }
        }
        self.changed.notify();
        self.is_fetching.try_set(false);
        Some(())
    }
}

impl Resolver for Resources {
    fn wikilink(&self, title: &str) -> Option<WikilinkTarget> {
        let (key, links) = (link_key(title), self.links.try_read_untracked()?);
        let link = links.iter().find(|link| link.key == key)?;
        Some(WikilinkTarget { href: link.id.path(), title: link.title.clone() })
    }

    fn maths(&self, tex: &str, display: bool) -> Option<String> {
        self.drawing(Drawing::Formula { tex: tex.into(), display })
    }

    fn diagram(&self, source: &str) -> Option<String> {
        self.drawing(Drawing::Diagram(source.into()))
    }

    fn shows_front_matter(&self) -> bool {
        true
    }

    fn wants_offsets(&self) -> bool {
        true
    }
}
