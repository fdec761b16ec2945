//! Runs a check for many seeds, on every core, each under a paused clock of its own.
//!
//! `SEEDS=FROM..TO` chooses others than the usual ones, and `FAIL_FAST=1` stops at the first that fails.

use std::cell::Cell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::panic::{RefUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

const USUAL_SEEDS: Range<u64> = 0..240;

thread_local! {
    static IS_SEEDED: Cell<bool> = const { Cell::new(false) };
}

/// Fixes the random pauses between a provider's retries. They decide the order of calls, and so which call a fault hits.
pub fn seed_pauses(seed: u64) {
    fastrand::seed(seed);
    IS_SEEDED.set(true);
}

/// Does so from the test's name, unless it has been done. Seeding again would repeat the IDs of earlier requests.
pub fn seed_pauses_once() {
    if !IS_SEEDED.get() {
        seed_pauses(BuildHasherDefault::<DefaultHasher>::new().hash_one(std::thread::current().name()));
    }
}

/// Takes the seeds that are multiples of `step`, and fails with the list of those that failed.
pub fn for_each_seed(step: u64, check: impl AsyncFn(u64) + Sync + RefUnwindSafe) {
    let seeds = chosen_seeds();
    let fails_fast = std::env::var_os("FAIL_FAST").is_some();
    let next = AtomicU64::new(seeds.start.next_multiple_of(step));
    let failed = Mutex::new(Vec::new());

    let take_seed = || {
        let seed = next.fetch_add(step, Ordering::Relaxed);
        let has_stopped = fails_fast && !failed.lock().unwrap().is_empty();
        (seed < seeds.end && !has_stopped).then_some(seed)
    };
    let work = || {
        while let Some(seed) = take_seed() {
            seed_pauses(seed);
            if catch_unwind(|| paused_runtime().block_on(check(seed))).is_err() {
                eprintln!("seed {seed} failed; to repeat it: make soak SEEDS={seed}..{}", seed + 1);
                failed.lock().unwrap().push(seed);
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(work);
        }
    });
    assert_eq!(*failed.lock().unwrap(), [0_u64; 0], "the seeds that failed");
}

fn chosen_seeds() -> Range<u64> {
    let Ok(text) = std::env::var("SEEDS") else { return USUAL_SEEDS };
    let (from, to) = text.split_once("..").unwrap_or(("0", &text));
    from.parse().unwrap()..to.parse().unwrap()
}

fn paused_runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap()
}
