//! A tuple of operands as plain bytes, and the limbs in it that a search may change one at a time.

use std::ops::RangeInclusive;

use clarith_arith::float::Format;
use clarith_arith::number::low_word;
use clarith_arith::operands::Random;
use clarith_arith::{Batch, Column, IBig, Input, Name, Signature, Tuple, Type, Value};

/// The bytes of each input in turn.
pub type Row = Box<[u8]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Encoding {
    Unsigned,
    Signed,
    /// A float is read as its rank among all floats, so that neighbours differ by 1.
    Float,
}

/// One word of an operand. A scalar operand is one limb.
#[derive(Clone, Debug)]
pub struct Limb {
    pub input: Name,
    /// Which of a point's coordinates it is in, and its position there.
    pub coordinate: usize,
    pub position: usize,
    /// These hold every value that it has in a legal operand. Not every combination of them is legal.
    pub least: i128,
    pub greatest: i128,
    offset: usize,
    bytes: usize,
    encoding: Encoding,
}

impl Limb {
    fn sign_bit(&self) -> u64 {
        1 << (8 * self.bytes - 1)
    }

    /// The value that the limb's low bits of a word stand for.
    pub fn decode(&self, word: u64) -> i128 {
        let (magnitude, is_negative) = (i128::from(word & (self.sign_bit() - 1)), word & self.sign_bit() != 0);
        match self.encoding {
            _ if !is_negative => magnitude,
            Encoding::Unsigned => magnitude + i128::from(self.sign_bit()),
            Encoding::Signed => magnitude - i128::from(self.sign_bit()),
            Encoding::Float => -magnitude,
        }
    }

    pub fn get(&self, row: &[u8]) -> i128 {
        self.decode(row[self.offset..][..self.bytes].iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)))
    }

    /// Brings the value into the limb's range first.
    pub fn set(&self, row: &mut [u8], value: i128) {
        let value = value.clamp(self.least, self.greatest);
        let word =
            if self.encoding == Encoding::Float && value < 0 { -value as u64 | self.sign_bit() } else { value as u64 };
        row[self.offset..][..self.bytes].copy_from_slice(&word.to_le_bytes()[..self.bytes]);
    }

    pub fn with(&self, row: &[u8], value: i128) -> Row {
        let mut row = Row::from(row);
        self.set(&mut row, value);
        row
    }

    pub fn any_value(&self, random: &mut Random) -> i128 {
        self.least + ((u128::from(random.word()) * (self.greatest - self.least + 1) as u128) >> 64) as i128
    }
}

pub struct Space {
    /// Each input, and where its bytes start.
    inputs: Vec<(Input, usize)>,
    /// The limbs at the user's own width. Then the same bytes in words of the other width, where limbs are full.
    pub limbs: [Vec<Limb>; 2],
}

/// The limbs of one input whose bytes start at `offset`. Full limbs are taken to have `full_bits`.
fn limbs_of(input: &Input, offset: usize, full_bits: usize) -> Vec<Limb> {
    let (least, greatest) = (input.least(), input.bound().map(|bound| bound - 1_u8));
    let small = |number: IBig| i128::try_from(number).unwrap_or(i128::MAX);
    let limb = |coordinate, position, start, bytes, encoding, (least, greatest)| Limb {
        input: input.name,
        coordinate,
        position,
        least,
        greatest,
        offset: offset + start,
        bytes,
        encoding,
    };
    // The range of the bits from `start` on, of a number that is not negative.
    let field = |start: usize, width: usize| {
        (0, greatest.as_ref().map_or(i128::MAX, |it| small(it >> start)).min((1 << width) - 1))
    };
    let whole_words = |coordinate: usize, bits: usize| {
        let word = |(position, start): (usize, usize)| {
            let width = full_bits.min(bits - start);
            limb(
                coordinate,
                position,
                (coordinate * bits + start) / 8,
                width / 8,
                Encoding::Unsigned,
                field(start, width),
            )
        };
        Vec::from_iter((0..bits).step_by(full_bits).enumerate().map(word))
    };
    let encoding = if input.ty.is_signed() { Encoding::Signed } else { Encoding::Unsigned };
    match input.ty {
        ty if ty.is_float() => {
            let infinity = i128::from(Format::of(ty).infinity());
            vec![limb(0, 0, 0, ty.bytes(), Encoding::Float, (-infinity, infinity))]
        }
        ty if ty.is_native() && (ty.bits() <= full_bits || ty.is_signed()) => {
            let range = greatest.map_or((ty.least(), ty.greatest()), |it| (small(least), small(it).min(ty.greatest())));
            vec![limb(0, 0, 0, ty.bytes(), encoding, range)]
        }
        Type::Limbs(layout) if layout.span() < input.ty.bits() / usize::from(layout.numbers) || layout.is_signed => {
            let (count, word) = (usize::from(layout.limbs), layout.word());
            let range = |at: usize| match (&input.slack, layout.radix.start(at)) {
                (Some(limits), _) => limits[at],
                (_, start) if at == count - 1 => (
                    small(&least >> start),
                    greatest.as_ref().map_or(i128::MAX, |it| small(it >> start)).min(word.greatest()),
                ),
                _ if least < IBig::ZERO => (0, (1 << layout.width_of(at)) - 1),
                (_, start) => field(start, layout.width_of(at)),
            };
            let own =
                |at: usize| limb(at / count, at % count, at * word.bytes(), word.bytes(), encoding, range(at % count));
            (0..count * usize::from(layout.numbers)).map(own).collect()
        }
        Type::Limbs(layout) => (0..layout.numbers.into()).flat_map(|it| whole_words(it, layout.span())).collect(),
        ty => whole_words(0, ty.bits()),
    }
}

impl Space {
    pub fn new(signature: &Signature, limb_bits: usize) -> Self {
        let ends = signature.inputs.iter().scan(0, |end, input| Some(std::mem::replace(end, *end + input.ty.bytes())));
        let inputs = Vec::from_iter(signature.inputs.iter().cloned().zip(ends));
        let limbs = [limb_bits, 96 - limb_bits].map(|bits| {
            let free = inputs.iter().filter(|(input, _)| input.fixed().is_none());
            let all = free.flat_map(|(input, offset)| limbs_of(input, *offset, bits));
            all.filter(|limb| limb.least < limb.greatest).collect()
        });
        Self { inputs, limbs }
    }

    /// What so many bytes at an offset in a legal operand can hold.
    pub fn range_of(&self, name: Name, offset: usize, bytes: usize) -> RangeInclusive<u64> {
        let all = u64::MAX >> (64 - 8 * bytes);
        let Some((input, start)) = self.inputs.iter().find(|(input, _)| input.name == name) else { return 0..=all };
        let offset = offset % input.ty.bytes();
        if let Some(bits) = input.fixed().filter(|_| offset + bytes <= input.ty.bytes()) {
            let word = low_word(&(bits >> (8 * offset))) & all;
            return word..=word;
        }
        let is_it = |it: &Limb| (it.offset, it.bytes) == (start + offset, bytes) && it.least >= 0;
        let mut limbs = [32, 64].into_iter().flat_map(|bits| limbs_of(input, *start, bits));
        limbs.find(is_it).map_or(0..=all, |limb| limb.least as u64..=limb.greatest as u64)
    }

    pub fn with_each_bit_flipped<'a>(&'a self, row: &'a [u8]) -> impl Iterator<Item = Row> {
        let free = self.inputs.iter().filter(|(input, _)| input.fixed().is_none());
        free.flat_map(|(input, offset)| 8 * offset..8 * (offset + input.ty.bytes())).map(move |bit| {
            let mut flipped = Row::from(row);
            flipped[bit / 8] ^= 1 << (bit % 8);
            flipped
        })
    }

    pub fn batch(&self, rows: &[Row]) -> Batch {
        let column = |(input, offset): &(Input, usize)| {
            let mut column = Column::empty(input.name, input.ty);
            rows.iter().for_each(|row| column.bytes.extend_from_slice(&row[*offset..][..input.ty.bytes()]));
            column
        };
        Batch::new(self.inputs.iter().map(column).collect())
    }

    pub fn row(&self, batch: &Batch, row: usize) -> Row {
        Vec::from_iter(self.inputs.iter().map(|(input, _)| batch[input.name].element(row))).concat().into()
    }

    pub fn tuple(&self, row: &[u8]) -> Tuple {
        self.inputs.iter().map(|(input, offset)| (input.name, Value::from_bytes(input.ty, &row[*offset..]))).collect()
    }

    pub fn row_of(&self, tuple: &Tuple) -> Row {
        self.row(&Batch::of([tuple]), 0)
    }
}
