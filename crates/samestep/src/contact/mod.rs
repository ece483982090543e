mod drift;
pub(crate) use drift::Drift;
