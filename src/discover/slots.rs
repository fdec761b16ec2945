//! A map whose values are made on first use, and can be held while the map is not.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

/// Everybody who asks for a key gets the same value.
pub struct Slots<K, V>(Mutex<HashMap<K, Arc<V>>>);

impl<K: Hash + Eq, V: Default> Slots<K, V> {
    pub fn new() -> Self {
        Slots(Mutex::default())
    }

    pub fn get(&self, key: K) -> Arc<V> {
        self.0.lock().expect("no holder panics").entry(key).or_default().clone()
    }
}
