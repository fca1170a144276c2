//! Finds the local variables of an unoptimised build in its DWARF.
//!
//! A compiler puts all of a function's variables in one array, `__local_depot`. Only the debugging information says
//! where each one ends, and what the source calls it.

use std::collections::HashMap;

use gimli::{
    Abbreviations, AttributeValue, DebugAbbrev, DebugInfo, DebuggingInformationEntry, EndianSlice, LittleEndian,
    Operation, UnitHeader, constants as dwarf,
};

use crate::instruction::Extent;
use crate::syntax::Section;

/// A chain of typedefs or of arrays that is longer than this is taken for a cycle.
const MAX_TYPE_DEPTH: usize = 64;

type Bytes<'a> = EndianSlice<'a, LittleEndian>;
type Entry<'unit, 'a> = DebuggingInformationEntry<'unit, 'unit, Bytes<'a>>;

/// For each array that holds variables, their names and their places in it.
pub(super) type LocalVariables<'a> = HashMap<&'a str, Vec<(String, Extent)>>;

/// `None` if there is no such information that can be read.
pub(super) fn local_variables<'a>(sections: &HashMap<&str, Section<'a>>) -> Option<LocalVariables<'a>> {
    let (info, mut found) = (sections.get(".debug_info")?, LocalVariables::new());
    let all_abbreviations = DebugAbbrev::new(&sections.get(".debug_abbrev")?.bytes, LittleEndian);
    let mut headers = DebugInfo::new(&info.bytes, LittleEndian).units();
    while let Some(header) = headers.next().ok()? {
        let unit = Unit { abbreviations: header.abbreviations(&all_abbreviations).ok()?, header };
        let mut entries = unit.header.entries(&unit.abbreviations);
        while let Some((_, entry)) = entries.next_dfs().ok()? {
            if let Some((symbol, name, extent)) = unit.variable(entry) {
                found.entry(info.symbols.get(symbol.wrapping_sub(1))?).or_default().push((name, extent));
            }
        }
    }
    Some(found)
}

struct Unit<'a> {
    header: UnitHeader<Bytes<'a>>,
    abbreviations: Abbreviations,
}

fn number(entry: &Entry, attribute: dwarf::DwAt) -> Option<u64> {
    entry.attr_value(attribute).ok()??.udata_value()
}

impl<'a> Unit<'a> {
    fn follow(&self, entry: &Entry, attribute: dwarf::DwAt) -> Option<Entry<'_, 'a>> {
        let offset = match entry.attr_value(attribute).ok()?? {
            AttributeValue::UnitRef(offset) => offset,
            AttributeValue::DebugInfoRef(offset) => offset.to_unit_offset(&self.header)?,
            _ => return None,
        };
        self.header.entry(&self.abbreviations, offset).ok()
    }

    /// The number of the symbol that a variable lies in, its name and its place.
    fn variable(&self, entry: &Entry) -> Option<(usize, String, Extent)> {
        let expression = entry.attr_value(dwarf::DW_AT_location).ok()??.exprloc_value()?;
        let mut operations = expression.operations(self.header.encoding());
        let mut next = || operations.next().ok().flatten();
        let (Some(Operation::Address { address }), Some(Operation::PlusConstant { value: start }), None) =
            (next(), next(), next())
        else {
            return None;
        };
        // A variable of an inlined function is described where that function is.
        let origin = self.follow(entry, dwarf::DW_AT_abstract_origin);
        let described = origin.as_ref().unwrap_or(entry);
        let AttributeValue::String(name) = described.attr_value(dwarf::DW_AT_name).ok()?? else {
            return None;
        };
        let size = self.size_of(&self.follow(described, dwarf::DW_AT_type)?, MAX_TYPE_DEPTH)?;
        let extent = Extent { start: u32::try_from(start).ok()? as usize, size: u32::try_from(size).ok()? as usize };
        (size > 0).then(|| (address as usize, String::from_utf8_lossy(name.slice()).into(), extent))
    }

    fn size_of(&self, ty: &Entry, depth: usize) -> Option<u64> {
        let inner_size = || self.size_of(&self.follow(ty, dwarf::DW_AT_type)?, depth.checked_sub(1)?);
        number(ty, dwarf::DW_AT_byte_size).or_else(|| match ty.tag() {
            dwarf::DW_TAG_pointer_type | dwarf::DW_TAG_reference_type | dwarf::DW_TAG_rvalue_reference_type => Some(8),
            dwarf::DW_TAG_typedef | dwarf::DW_TAG_const_type | dwarf::DW_TAG_volatile_type => inner_size(),
            dwarf::DW_TAG_array_type => {
                let mut tree = self.header.entries_tree(&self.abbreviations, Some(ty.offset())).ok()?;
                let (mut dimensions, mut size) = (tree.root().ok()?.children(), inner_size()?);
                while let Some(dimension) = dimensions.next().ok()? {
                    let from_bound = || number(dimension.entry(), dwarf::DW_AT_upper_bound)?.checked_add(1);
                    size = size.checked_mul(number(dimension.entry(), dwarf::DW_AT_count).or_else(from_bound)?)?;
                }
                Some(size)
            }
            _ => None,
        })
    }
}
