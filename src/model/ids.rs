//! Typed ids, so that the index of one list cannot be used on another.

use std::borrow::Borrow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, Index, IndexMut};
use std::sync::Arc;

use serde::{Serialize, Serializer};

/// A region's name, as providers give it.
pub type Region = Arc<str>;

/// The name by which a cluster's tags know it. For a `ccoctl` set, the set's name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct InfraId(Arc<str>);

impl From<&str> for InfraId {
    fn from(id: &str) -> InfraId {
        InfraId(id.into())
    }
}

impl Deref for InfraId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for InfraId {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for InfraId {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for InfraId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A moment in the order of one run's events. Unlike times, no two that a lister hands out are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tick(pub u64);

impl Tick {
    /// Before the run's first event.
    pub const START: Tick = Tick(0);
}

/// A position in an [`IdVec`].
pub trait Position: Copy + 'static {
    fn new(position: usize) -> Self;
    fn get(self) -> usize;
}

macro_rules! positions {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        pub struct $name(usize);

        impl Position for $name {
            fn new(position: usize) -> $name {
                $name(position)
            }

            fn get(self) -> usize {
                self.0
            }
        }
    )*};
}

positions! {
    /// A step of one plan. It means nothing in the next plan.
    StepId;
    /// An entry of a run's step table. It stays the same from plan to plan.
    EntryId;
    /// One of a result's blockers. JSON shows it as an index.
    BlockerId;
    /// One of an inventory's clusters.
    ClusterIndex;
}

/// A list that only its own type of id can index. It never shrinks, so an id stays valid. It reads as a slice.
#[derive(Clone, Debug)]
pub struct IdVec<I, T>(Vec<T>, PhantomData<I>);

impl<I: Position, T> IdVec<I, T> {
    pub fn push(&mut self, item: T) -> I {
        self.0.push(item);
        I::new(self.0.len() - 1)
    }

    /// The ids that exist now. The list may be changed while they are gone through.
    pub fn ids(&self) -> impl Iterator<Item = I> + use<I, T> {
        (0..self.0.len()).map(I::new)
    }

    pub fn with_ids(&self) -> impl Iterator<Item = (I, &T)> {
        self.ids().zip(&self.0)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut()
    }

    /// Makes room for this many in all, and no more: a reap holds the lists of hundreds of clusters at once.
    pub fn fit_to(&mut self, total: usize) {
        self.0.reserve_exact(total.saturating_sub(self.0.len()));
        self.0.shrink_to(total);
    }
}

impl<I, T> Default for IdVec<I, T> {
    fn default() -> Self {
        IdVec(Vec::new(), PhantomData)
    }
}

impl<I, T> Deref for IdVec<I, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<I: Position, T> Index<I> for IdVec<I, T> {
    type Output = T;

    fn index(&self, id: I) -> &T {
        &self.0[id.get()]
    }
}

impl<I: Position, T> IndexMut<I> for IdVec<I, T> {
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.0[id.get()]
    }
}

impl<I, T> FromIterator<T> for IdVec<I, T> {
    fn from_iter<Items: IntoIterator<Item = T>>(items: Items) -> Self {
        IdVec(items.into_iter().collect(), PhantomData)
    }
}

impl<I, T: Serialize> Serialize for IdVec<I, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}
