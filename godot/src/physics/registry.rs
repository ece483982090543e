//! The things that RIDs name.

use std::sync::atomic::{AtomicU32, Ordering};

use godot::prelude::Rid;

use super::{Error, Result};

/// A RID is a serial number over an index. All registries share the count, so a RID that was freed, or
/// is of another kind, finds nothing.
static SERIAL: AtomicU32 = AtomicU32::new(1);

pub struct Registry<T> {
    rows: Vec<Option<(Rid, T)>>,
    free: Vec<u32>,
    noun: &'static str,
}

fn index(rid: Rid) -> usize {
    rid.to_u64() as u32 as usize
}

impl<T> Registry<T> {
    pub const fn new(noun: &'static str) -> Self {
        Self { rows: Vec::new(), free: Vec::new(), noun }
    }

    pub fn insert(&mut self, value: T) -> Rid {
        let index = self.free.pop().unwrap_or_else(|| {
            self.rows.push(None);
            self.rows.len() as u32 - 1
        });
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed).max(1);
        let rid = Rid::new(u64::from(serial) << 32 | u64::from(index));
        self.rows[index as usize] = Some((rid, value));
        rid
    }

    pub fn get(&self, rid: Rid) -> Result<&T> {
        match self.rows.get(index(rid)) {
            Some(Some((owner, value))) if *owner == rid => Ok(value),
            _ => Err(Error::NoSuch { rid, noun: self.noun }),
        }
    }

    pub fn get_mut(&mut self, rid: Rid) -> Result<&mut T> {
        match self.rows.get_mut(index(rid)) {
            Some(Some((owner, value))) if *owner == rid => Ok(value),
            _ => Err(Error::NoSuch { rid, noun: self.noun }),
        }
    }

    pub fn contains(&self, rid: Rid) -> bool {
        self.get(rid).is_ok()
    }

    pub fn remove(&mut self, rid: Rid) -> Option<T> {
        self.get(rid).ok()?;
        self.free.push(index(rid) as u32);
        self.rows[index(rid)].take().map(|(_, value)| value)
    }

    /// In an order that depends on history, so no result may follow it.
    pub fn iter(&self) -> impl Iterator<Item = (Rid, &T)> {
        self.rows.iter().flatten().map(|(rid, value)| (*rid, value))
    }
}
