use std::fmt;

use crate::broad_phase::Proxy;
use crate::def::{BodyId, BodyKind, Collider, ColliderId, Filter};

type Predicate<'a> = &'a dyn Fn(ColliderId, &Collider) -> bool;

/// Which colliders a query sees. A bare [`Filter`] converts to one.
///
/// ```
/// # use samestep::{BodyId, BodyKind, QueryFilter};
/// # let shooter = BodyId::default();
/// let targets = QueryFilter::SOLID.kinds(&[BodyKind::Dynamic]).ignore(shooter);
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct QueryFilter<'a> {
    filter: Option<Filter>,
    solids: bool,
    sensors: bool,
    /// A bit for each kind.
    kinds: u8,
    ignored: Option<BodyId>,
    predicate: Option<Predicate<'a>>,
}

impl<'a> QueryFilter<'a> {
    /// Every collider that is not a sensor. This is the default.
    pub const SOLID: Self = Self { sensors: false, ..Self::ALL };
    /// Every sensor.
    pub const SENSORS: Self = Self { solids: false, ..Self::ALL };
    /// Every collider.
    pub const ALL: Self = Self {
        filter: None,
        solids: true,
        sensors: true,
        kinds: u8::MAX,
        ignored: None,
        predicate: None,
    };

    /// Sees only what a collider with this filter would meet.
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter: Some(filter), ..self }
    }

    /// Sees only bodies of these kinds.
    pub fn kinds(self, kinds: &[BodyKind]) -> Self {
        Self { kinds: kinds.iter().fold(0, |bits, &kind| bits | bit(kind)), ..self }
    }

    /// Passes over one body, such as the one that asks. For more, use [`only`](Self::only).
    pub fn ignore(self, body: BodyId) -> Self {
        Self { ignored: Some(body), ..self }
    }

    /// Sees only the colliders that `predicate` accepts.
    ///
    /// Which colliders it is asked about, and in what order, differs between machines. So it must
    /// answer from its arguments alone, and keep no record.
    pub fn only(self, predicate: &'a dyn Fn(ColliderId, &Collider) -> bool) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    pub(super) fn accepts<'c>(
        &self,
        id: ColliderId,
        proxy: &Proxy,
        collider: impl Fn() -> &'c Collider,
    ) -> bool {
        (if proxy.sensor { self.sensors } else { self.solids })
            && self.kinds & bit(proxy.kind) != 0
            && self.ignored != Some(id.body)
            && self.filter.is_none_or(|filter| filter.meets(proxy.filter))
            && self.predicate.is_none_or(|predicate| predicate(id, collider()))
    }
}

fn bit(kind: BodyKind) -> u8 {
    1 << kind as u8
}

impl Default for QueryFilter<'_> {
    fn default() -> Self {
        Self::SOLID
    }
}

impl From<Filter> for QueryFilter<'_> {
    fn from(filter: Filter) -> Self {
        Self::SOLID.filter(filter)
    }
}

impl fmt::Debug for QueryFilter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QueryFilter")
            .field("filter", &self.filter)
            .field("solids", &self.solids)
            .field("sensors", &self.sensors)
            .field("ignored", &self.ignored)
            .finish_non_exhaustive()
    }
}
