//! A function's frame: the local memory that holds its parameters, its variables and the arguments of its calls.

use clarith_text::quoted;

use crate::instruction::{Extent, Space};
use crate::module::Object;
use crate::syntax::{Declaration, ParseError, StateSpace};

/// A card gives each thread at most this much local memory.
pub(crate) const MAX_LOCAL_BYTES: usize = 512 << 10;

#[derive(Default)]
pub(super) struct Frame {
    pub objects: Vec<Object>,
    /// How much is in use in the present scope, and the most that ever was.
    pub used: usize,
    pub size: usize,
}

impl Frame {
    pub fn reserve(&mut self, declaration: &Declaration) -> Result<Extent, ParseError> {
        let extent = declaration.placed(self.used, MAX_LOCAL_BYTES)?;
        (self.used, self.size) = (extent.end(), self.size.max(extent.end()));
        Ok(extent)
    }

    pub fn add_object(&mut self, declaration: &Declaration, extent: Extent) -> u32 {
        let is_depot = declaration.name.starts_with("__local_depot");
        let name = if is_depot { "the function's local variables".into() } else { quoted(declaration.name) };
        self.push(name, extent, declaration.space == StateSpace::Parameter)
    }

    fn push(&mut self, name: String, extent: Extent, starts_set: bool) -> u32 {
        self.objects.push(Object { name, space: Space::Local, extent, starts_set });
        self.objects.len() as u32 - 1
    }

    /// Adds an object for each variable in the `depot`.
    ///
    /// `taken` are the offsets in the depot whose addresses the code takes. One that is in no described variable starts
    /// a temporary, which may reach as far as the next variable. Returns the object for each of those offsets.
    pub fn split(&mut self, depot: Extent, variables: &[(String, Extent)], taken: &[usize]) -> Vec<(usize, u32)> {
        let mut parts = Vec::from_iter(variables.iter().filter(|(_, it)| it.end() <= depot.size).cloned());
        parts.sort_by_key(|(_, extent)| (extent.start, std::cmp::Reverse(extent.size)));
        parts.dedup_by(|(_, later), (_, earlier)| later.start < earlier.end());
        let mut add = |name, part: Extent| self.push(name, Extent { start: depot.start + part.start, ..part }, false);
        let named = Vec::from_iter(parts.iter().map(|(name, part)| add(quoted(name), *part)));

        let object_at = |&offset: &usize| {
            let next = parts.partition_point(|(_, part)| part.end() <= offset);
            match parts.get(next).map_or(depot.size, |(_, part)| part.start) {
                start if start <= offset => (offset, named[next]),
                end => (offset, add("a temporary".into(), Extent { start: offset, size: end - offset })),
            }
        };
        taken.iter().filter(|&&offset| offset < depot.size).map(object_at).collect()
    }
}
