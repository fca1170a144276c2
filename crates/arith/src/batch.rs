//! Many tuples of values at once. Each parameter has a column of bytes in the device's own layout, so a batch goes to a
//! kernel and comes back without conversion.

use std::collections::BTreeMap;

use dashu_int::{IBig, UBig};

use crate::{Name, Type, Value, number};

/// One row of a batch.
pub type Tuple = BTreeMap<Name, Value>;

/// As in `a = 1.5, b = -2`.
pub fn in_words(tuple: &Tuple) -> String {
    Vec::from_iter(tuple.iter().map(|(name, value)| format!("{name} = {}", value.literal()))).join(", ")
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    pub name: Name,
    pub ty: Type,
    /// Little-endian, with no padding.
    pub bytes: Vec<u8>,
}

/// Runs `$body` with `$size` as a constant, so that each element is one load or store.
macro_rules! with_native_size {
    ($ty:expr, $size:ident => $body:expr) => {
        with_native_size!($ty, $size => $body, 1 2 4 8)
    };
    ($ty:expr, $size:ident => $body:expr, $($bytes:literal)*) => {
        match $ty.bytes() {
            $($bytes => {
                const $size: usize = $bytes;
                $body
            })*
            _ => unreachable!("{} is not one of OpenCL C's types", $ty),
        }
    };
}

fn word_of<const SIZE: usize>(bytes: &[u8; SIZE]) -> u64 {
    let mut word = [0; 8];
    word[..SIZE].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}

impl Column {
    pub fn empty(name: Name, ty: Type) -> Self {
        Self { name, ty, bytes: Vec::new() }
    }

    /// A column of a native type, from the low bits of each word.
    pub fn of_words(name: Name, ty: Type, words: impl ExactSizeIterator<Item = u64>) -> Self {
        let mut bytes = vec![0; words.len() * ty.bytes()];
        with_native_size!(ty, SIZE => for (element, word) in bytes.as_chunks_mut::<SIZE>().0.iter_mut().zip(words) {
            element.copy_from_slice(&word.to_le_bytes()[..SIZE]);
        });
        Self { name, ty, bytes }
    }

    /// A column of bit patterns, each wrapped to the type.
    pub(crate) fn of_bits(name: Name, ty: Type, patterns: impl IntoIterator<Item = IBig>) -> Self {
        let mut column = Self::empty(name, ty);
        patterns.into_iter().for_each(|bits| column.push(bits));
        column
    }

    /// Maps the bits of each element. The column must be of a native type.
    pub fn map_words<T>(&self, map: impl Fn(u64) -> T) -> Vec<T> {
        with_native_size!(self.ty, SIZE => self.bytes.as_chunks::<SIZE>().0.iter().map(|it| map(word_of(it))).collect())
    }

    /// Each element's bit pattern.
    pub fn patterns(&self) -> impl Iterator<Item = IBig> {
        self.bytes.chunks_exact(self.ty.bytes()).map(|bytes| UBig::from_le_bytes(bytes).into())
    }

    /// Wraps `number` to the type.
    pub fn push(&mut self, number: IBig) {
        match self.ty.is_native() {
            true => self.bytes.extend_from_slice(&number::low_word(&number).to_le_bytes()[..self.ty.bytes()]),
            false => Value::new(self.ty, number).append_bytes(&mut self.bytes),
        }
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.bytes.chunks_exact(self.ty.bytes()).map(|bytes| Value::from_bytes(self.ty, bytes))
    }

    pub fn rows(&self) -> usize {
        self.bytes.len() / self.ty.bytes()
    }

    pub fn element(&self, row: usize) -> &[u8] {
        &self.bytes[row * self.ty.bytes()..][..self.ty.bytes()]
    }

    pub fn value(&self, row: usize) -> Value {
        Value::from_bytes(self.ty, self.element(row))
    }

    fn select(&self, rows: &[usize]) -> Self {
        let bytes = match self.ty.is_native() {
            true => with_native_size!(self.ty, SIZE => {
                let elements = self.bytes.as_chunks::<SIZE>().0;
                Vec::from_iter(rows.iter().map(|&row| elements[row])).into_flattened()
            }),
            false => Vec::from_iter(rows.iter().map(|&row| self.element(row))).concat(),
        };
        Self { bytes, ..*self }
    }
}

/// Columns of equal length, with different names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Batch {
    pub columns: Vec<Column>,
}

impl Batch {
    pub fn new(columns: Vec<Column>) -> Self {
        Self { columns }
    }

    /// The tuples must have the same names and types.
    pub fn of<'a>(tuples: impl IntoIterator<Item = &'a Tuple>) -> Self {
        let mut batch = Self::default();
        for tuple in tuples {
            if batch.columns.is_empty() {
                batch.columns.extend(tuple.iter().map(|(&name, value)| Column::empty(name, value.ty)));
            }
            batch.columns.iter_mut().for_each(|column| tuple[&column.name].append_bytes(&mut column.bytes));
        }
        batch
    }

    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, Column::rows)
    }

    pub fn get(&self, name: Name) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// Puts `column` in the place of the one with its name.
    pub fn replace(&mut self, column: Column) {
        let old = self.columns.iter_mut().find(|old| old.name == column.name);
        *old.expect("a batch has a column for each name of its signature") = column;
    }

    pub fn tuple(&self, row: usize) -> Tuple {
        self.columns.iter().map(|column| (column.name, column.value(row))).collect()
    }

    /// These rows, in this order.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self::new(self.columns.iter().map(|column| column.select(rows)).collect())
    }

    /// Overwrites these rows with the rows of `part`, which has the same columns in the same order.
    pub fn overwrite(&mut self, rows: &[usize], part: &Self) {
        for (column, new) in self.columns.iter_mut().zip(&part.columns) {
            let size = column.ty.bytes();
            rows.iter()
                .enumerate()
                .for_each(|(at, row)| column.bytes[row * size..][..size].copy_from_slice(new.element(at)));
        }
    }

    /// Keeps the rows before `row`, and returns the rest.
    pub fn split_off(&mut self, row: usize) -> Self {
        let rest = |column: &mut Column| Column { bytes: column.bytes.split_off(row * column.ty.bytes()), ..*column };
        Self::new(self.columns.iter_mut().map(rest).collect())
    }

    /// `rest` must have the same columns in the same order.
    pub fn append(&mut self, rest: Self) {
        self.columns.iter_mut().zip(rest.columns).for_each(|(column, rest)| column.bytes.extend(rest.bytes));
    }

    /// A hash of each row, for counting distinct tuples. It does not depend on the order of the columns, and rows of 64
    /// bits or fewer never collide.
    pub fn fingerprints(&self) -> Vec<u64> {
        let mut columns = Vec::from_iter(&self.columns);
        columns.sort_by_key(|column| column.name);
        let is_short = columns.iter().map(|column| column.ty.bits()).sum::<usize>() <= 64;
        let mut hashes = vec![0_u64; self.rows()];
        for column in columns {
            if is_short {
                let (words, bits) = (column.map_words(|word| word), column.ty.bits() as u32);
                hashes.iter_mut().zip(words).for_each(|(hash, word)| *hash = hash.rotate_left(bits) | word);
                continue;
            }
            for (hash, element) in hashes.iter_mut().zip(column.bytes.chunks_exact(column.ty.bytes())) {
                let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
                *hash = element.chunks(8).fold(*hash, |hash, bytes| scrambled(hash) ^ word(bytes));
            }
        }
        hashes.iter_mut().for_each(|hash| *hash = scrambled(*hash));
        hashes
    }
}

impl std::ops::Index<Name> for Batch {
    type Output = Column;

    fn index(&self, name: Name) -> &Column {
        self.get(name).expect("a batch has a column for each name of its signature")
    }
}

/// One step of Steele, Lea and Flood's SplitMix64, which is one to one.
fn scrambled(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}
