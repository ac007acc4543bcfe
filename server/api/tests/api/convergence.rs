//! Seeded random editing by several replicas over a network that delays, reorders and drops.

use std::collections::{HashSet, VecDeque};

use bytes::Bytes;
use fastrand::Rng;

use crate::support::*;

on_both_engines!(replicas_converge_and_lose_nothing);

/// Frames keep their order on one link, as on a socket. Links overtake each other freely.
struct Replica {
    tab: Tab,
    up: VecDeque<Vec<u8>>,
    down: VecDeque<Bytes>,
}

async fn replicas_converge_and_lose_nothing(site: Site) {
    for seed in 0..8 {
        site.advance(MINUTE);
        let (mut rng, note) =
            (Rng::with_seed(seed), site.admin.create("/api/notes", json!({})).await);
        let mut replicas = Vec::new();
        for _ in 0..4 {
            replicas.push(Replica {
                tab: Tab::open(&site, &site.admin, &note).await,
                up: VecDeque::new(),
                down: VecDeque::new(),
            });
        }
        // Every character is typed once, so a loss or a doubling shows.
        let mut unused = ('一'..).zip('😀'..).flat_map(<[char; 2]>::from);
        let mut alive = HashSet::new();

        for _ in 0..600 {
            let Replica { tab, up, down } = &mut replicas[rng.usize(..4)];
            let text = tab.text();
            let at = text.floor_char_boundary(rng.usize(..=text.len()));
            match rng.u8(..100) {
                0..30 => {
                    let typed: String = unused.by_ref().take(rng.usize(1..4)).collect();
                    alive.extend(typed.chars());
                    tab.edit(at..at, &typed);
                }
                30..40 => {
                    let end = text.floor_char_boundary(at + rng.usize(..12));
                    text[at..end].chars().for_each(|deleted| _ = alive.remove(&deleted));
                    tab.edit(at..end, "");
                }
                40..65 => {
                    for frame in up.drain(..rng.usize(..=up.len())) {
                        tab.connection.receive(&frame).await.unwrap();
                    }
                }
                65..94 => down.drain(..rng.usize(..=down.len())).for_each(|frame| tab.hear(&frame)),
                94..96 => tab.connection.flush().await,
                96 => knotwork_core::live::tend(&site.core)
                    .await
                    .map(|()| site.advance(2 * SECOND))
                    .unwrap(),
                _ => {
                    (*up, *down) = Default::default();
                    tab.reconnect(&site).await;
                }
            }
            up.extend(tab.client.take_outgoing());
            down.extend(tab.connection.outbox().take().unwrap());
        }

        for Replica { tab, up, down } in &mut replicas {
            for frame in up.drain(..) {
                tab.connection.receive(&frame).await.unwrap();
            }
            down.drain(..).for_each(|frame| tab.hear(&frame));
            tab.sync().await;
        }
        let restarted = site.restarted(None).await;
        let stored = restarted.admin.markdown(&note).await;
        restarted.core.close(SECOND).await.unwrap();
        assert_eq!(
            (stored.chars().count(), stored.chars().collect()),
            (alive.len(), alive),
            "seed {seed}"
        );
        for Replica { tab, .. } in &mut replicas {
            tab.sync().await;
            assert!(tab.client.is_saved() && tab.text() == stored, "seed {seed}");
        }
    }
}
