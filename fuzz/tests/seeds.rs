//! A target whose seeds are turned away at the door would fuzz nothing.

#[test]
fn every_target_accepts_its_seeds() {
    for target in knotwork_fuzz::TARGETS {
        for (index, seed) in (target.seeds)().unwrap().iter().enumerate() {
            assert!((target.check)(seed).unwrap(), "seed {index} of {}", target.name);
        }
    }
}
