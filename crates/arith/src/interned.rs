//! Keeps the curves and extensions that users define for the rest of the process.
//!
//! An operation is a small value that is copied freely, so it refers to its curve as it does to its entry in the table.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

pub(crate) struct Interned<T: 'static>(Mutex<BTreeMap<&'static str, &'static T>>);

impl<T> Interned<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    /// The one value that has this `definition`. It is made at the first request.
    pub fn get(
        &self,
        definition: String,
        make: impl FnOnce(&'static str) -> Result<T, String>,
    ) -> Result<&'static T, String> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = known.get(definition.as_str()) {
            return Ok(value);
        }
        let definition = definition.leak();
        let value = Box::leak(Box::new(make(definition)?));
        Ok(known.entry(definition).or_insert(value))
    }
}
