//! A run may be killed after any write, or have a twin, and the cluster still goes.

use std::time::Duration;

use tagsweep_mocks::common::Sim;

use super::{Testbed, cleanly, run_destroy};

/// Kills a destroy after its first write and runs it again; then, in a new world, after its second; and so on.
///
/// `build` makes the world and names the cluster. A whole destroy must take at least `least_writes`.
pub async fn after_every_write<W: Testbed>(build: impl Fn() -> (Sim<W>, W::Cluster), least_writes: usize) {
    for writes in 1.. {
        let (sim, cluster) = build();
        let (before, metadata) = (sim.snapshot(), W::metadata(&cluster));
        sim.freeze_after_writes(writes);
        tokio::select! {
            () = sim.frozen() => sim.thaw(),
            whole = run_destroy(&sim, &metadata, "") => {
                whole.exits(0);
                assert!(writes > least_writes, "only {writes} writes");
                return;
            }
        }
        let output = run_destroy(&sim, &W::least_metadata(&cluster), "").await;
        let audit = sim.audit(&before, &[&cluster]);
        assert!(output.code == 0 && audit.is_clean(), "killed after write {writes}: {audit}\n{output}");
    }
}

/// Starts a second destroy at several moments of the first, each time in a new world. Both must end well.
pub async fn two_runs_at_once<W: Testbed>(build: impl Fn() -> (Sim<W>, W::Cluster)) {
    for milliseconds in [0, 300, 1000, 2500, 30_000, 61_000] {
        let (sim, cluster) = build();
        let metadata = W::metadata(&cluster);
        let late = async {
            tokio::time::sleep(Duration::from_millis(milliseconds)).await;
            run_destroy(&sim, &metadata, "").await
        };
        let both = async {
            let (first, second) = tokio::join!(run_destroy(&sim, &metadata, ""), late);
            first.exits(0);
            second
        };
        cleanly(&sim, &[&cluster], both).await;
    }
}
