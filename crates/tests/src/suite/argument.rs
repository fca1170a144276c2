//! Parsing the value of an `arg_in` or `arg_out` key, such as `0 buffer int[4] repeat 7`.

use std::fmt;
use std::iter::Peekable;
use std::path::Path;
use std::str::SplitWhitespace;

use clarith_arith::literal::{self, LeadingZero};
use clarith_arith::{IBig, Type, Value, float};
use clarith_core::worker::protocol::{ImageFormat, Sampler};
use clarith_lang::Language;
use clarith_text::{SourceError, counted, quoted, suggestion};

use super::array_file;
use super::data::{Data, Fill};
use super::lines::Entry;
use super::model::{Argument, MAX_BUFFER_BYTES, Output};
use super::values::{self, Fit};
use crate::compare::Tolerance;

const MAX_INDEX: u64 = 1023;
/// The words that end a list of values, or a file's name.
const AFTER_DATA: [&str; 4] = ["tolerance", "atol", "rtol", "image_type"];

/// A null buffer is set with the size of a handle, whatever its length.
const HANDLE_BYTES: usize = size_of::<usize>();

/// The names of some of OpenCL's constants, whose values count up from `first`.
pub struct Constants {
    first: u32,
    names: &'static [&'static str],
}

pub const CHANNEL_ORDERS: Constants = Constants {
    first: 0x10b0,
    names: &["R", "A", "RG", "RA", "RGB", "RGBA", "BGRA", "ARGB", "INTENSITY", "LUMINANCE", "Rx", "RGx", "RGBX"],
};

#[rustfmt::skip]
pub const CHANNEL_TYPES: Constants = Constants {
    first: 0x10d0,
    names: &[
        "SNORM_INT8", "SNORM_INT16", "UNORM_INT8", "UNORM_INT16", "UNORM_SHORT_565", "UNORM_SHORT_555",
        "UNORM_INT_101010", "SIGNED_INT8", "SIGNED_INT16", "SIGNED_INT32", "UNSIGNED_INT8", "UNSIGNED_INT16",
        "UNSIGNED_INT32", "HALF_FLOAT", "FLOAT",
    ],
};

pub const ADDRESSING_MODES: Constants =
    Constants { first: 0x1130, names: &["NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"] };

pub const FILTER_MODES: Constants = Constants { first: 0x1140, names: &["NEAREST", "LINEAR"] };

impl Constants {
    pub fn name(&self, value: u32) -> &'static str {
        self.names[(value - self.first) as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
}

/// `2` is a kernel's third parameter, and `2.0` is the first member of that struct.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Index {
    pub parameter: u32,
    pub member: Option<u32>,
}

impl fmt::Display for Index {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.parameter)?;
        self.member.iter().try_for_each(|member| write!(formatter, ".{member}"))
    }
}

/// What a test's meaning depends on, besides its own lines.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    /// Files are named relative to this.
    pub folder: &'a Path,
    pub language: Language,
}

/// A value that its type cannot hold.
pub struct OutOfRange {
    pub direction: Direction,
    pub fit: Fit,
    pub error: SourceError,
}

/// Also returns the argument's first value that does not fit.
pub fn parse(
    entry: &Entry,
    direction: Direction,
    surroundings: Surroundings,
) -> Result<(Index, Argument, Option<OutOfRange>), SourceError> {
    let mut parser = ArgumentParser {
        entry,
        direction,
        surroundings,
        out_of_range: None,
        rest: entry.value().split_whitespace().peekable(),
    };
    let index = parser.index()?;
    let kind = parser.next("a type, `buffer`, `image` or `sampler`")?;
    let argument = match (kind.to_lowercase().as_str(), direction) {
        ("buffer", _) => parser.buffer()?,
        ("image", _) => parser.image()?,
        (_, Direction::Out) => return Err(entry.error(kind, "an output must be a `buffer` or an `image`")),
        ("sampler", _) => parser.sampler()?,
        ("local", _) => parser.local(kind)?,
        _ => parser.by_value(kind)?,
    };
    match parser.rest.next() {
        Some(extra) => Err(entry.error(extra, format!("unexpected {}", quoted(extra)))),
        None => Ok((index, argument, parser.out_of_range)),
    }
}

pub fn boolean(entry: &Entry, word: &str) -> Result<bool, SourceError> {
    match word.to_lowercase().as_str() {
        "1" | "true" => Ok(true),
        "0" | "false" => Ok(false),
        _ => Err(entry.error(word, format!("expected `true` or `false`, found {}", quoted(word)))),
    }
}

pub fn whole_number(entry: &Entry, word: &str, what: &str, limit: u64) -> Result<u64, SourceError> {
    let number = literal::integer(word, LeadingZero::Octal).ok().map(|it| it.number).filter(|it| *it >= IBig::ZERO);
    let number = number.ok_or_else(|| entry.error(word, format!("expected {what}, found {}", quoted(word))))?;
    let within = u64::try_from(number).ok().filter(|number| *number <= limit);
    within.ok_or_else(|| entry.error(word, format!("this is over the limit of {limit} for {what}")))
}

struct ArgumentParser<'a> {
    entry: &'a Entry,
    direction: Direction,
    surroundings: Surroundings<'a>,
    out_of_range: Option<OutOfRange>,
    rest: Peekable<SplitWhitespace<'a>>,
}

impl<'a> ArgumentParser<'a> {
    fn next(&mut self, wanted: &str) -> Result<&'a str, SourceError> {
        let value = self.entry.value();
        self.rest.next().ok_or_else(|| self.entry.error(&value[value.len()..], format!("expected {wanted}")))
    }

    fn take_if(&mut self, keyword: &str) -> Option<&'a str> {
        self.rest.next_if(|word| word.eq_ignore_ascii_case(keyword))
    }

    fn take_unless_keyword(&mut self) -> Option<&'a str> {
        self.rest.next_if(|word| !AFTER_DATA.iter().any(|it| it.eq_ignore_ascii_case(word)))
    }

    fn index(&mut self) -> Result<Index, SourceError> {
        let word = self.next("an argument's index")?;
        let number = |word| whole_number(self.entry, word, "an argument's index", MAX_INDEX).map(|it| it as u32);
        Ok(match word.split_once('.') {
            Some((parameter, member)) => Index { parameter: number(parameter)?, member: Some(number(member)?) },
            None => Index { parameter: number(word)?, member: None },
        })
    }

    /// The word after `name`.
    fn field(&mut self, name: &str) -> Result<&'a str, SourceError> {
        let word = self.next(&format!("`{name}`"))?;
        if !word.eq_ignore_ascii_case(name) {
            return Err(self.entry.error(word, format!("expected `{name}`, found {}", quoted(word))));
        }
        self.next(&format!("a value for `{name}`"))
    }

    fn constant(&mut self, name: &str, constants: &Constants) -> Result<u32, SourceError> {
        let word = self.field(name)?;
        let position = constants.names.iter().position(|known| known.eq_ignore_ascii_case(word));
        position.map(|at| constants.first + at as u32).ok_or_else(|| {
            let help = format!("the choices are {}", constants.names.join(", "));
            self.entry.error(word, format!("unknown {name} {}", quoted(word))).with_help(help)
        })
    }

    /// A type and its width, with no values yet.
    fn element(&self, word: &str) -> Result<Data, SourceError> {
        let lower = word.to_lowercase();
        let types = Type::INTEGERS.into_iter().chain([
            Type::Half,
            Type::Float,
            Type::Double,
            Type::U256,
            Type::Bf16,
            Type::E4m3,
            Type::E5m2,
        ]);
        let found = types.clone().find_map(|ty| match lower.strip_prefix(&ty.to_string())? {
            "" => Some((ty, 1)),
            width @ ("2" | "3" | "4" | "8" | "16") if ty.is_native() => Some((ty, width.parse().ok()?)),
            _ => None,
        });
        let (ty, width) = found.ok_or_else(|| {
            let names = Vec::from_iter(types.map(String::from));
            let help = suggestion(word, names.iter().map(String::as_str).chain(["buffer", "image", "sampler"]));
            self.entry.error(word, format!("unknown type {}", quoted(word))).with_help(help)
        })?;
        Ok(Data { ty, width, elements: 1, fill: Fill::Random })
    }

    fn by_value(&mut self, type_word: &'a str) -> Result<Argument, SourceError> {
        let data = self.element(type_word)?;
        if self.take_if("null").is_some() {
            return Ok(Argument::Null(data.size()));
        }
        let (fill, repeats) = self.fill(data.ty)?;
        self.checked(Data { fill, ..data }, repeats, type_word).map(Argument::Value)
    }

    /// A type and a length, with no values yet, and the word that gave them.
    fn array(&mut self) -> Result<(Data, &'a str), SourceError> {
        let word = self.next("a type and a length, such as `int[4]`")?;
        let (element, length) = (word.strip_suffix(']').and_then(|word| word.split_once('['))).ok_or_else(|| {
            self.entry.error(word, format!("expected a type and a length, such as `int[4]`, found {}", quoted(word)))
        })?;
        let elements = whole_number(self.entry, length, "a length", u64::MAX)? as usize;
        Ok((Data { elements, ..self.element(element)? }, word))
    }

    fn local(&mut self, keyword: &str) -> Result<Argument, SourceError> {
        if self.surroundings.language == Language::Cuda {
            return Err(self.entry.error(keyword, "`local` is for OpenCL C. CUDA takes the key `shared_bytes`"));
        }
        let (data, word) = self.array()?;
        Ok(Argument::Null(self.checked(data, true, word)?.size()))
    }

    fn buffer(&mut self) -> Result<Argument, SourceError> {
        let (data, word) = self.array()?;
        if self.direction == Direction::In && self.take_if("null").is_some() {
            return Ok(Argument::Null(HANDLE_BYTES));
        }
        let data = self.checked(data, true, word)?;
        if self.take_if("file").is_some() {
            let array = self.file(&data)?;
            return self.memory(Data { fill: Fill::Listed(array.bytes), ..data }, None, array.columns);
        }
        if let Some(word) = self.take_if("simulated") {
            return match self.direction {
                Direction::In => Err(self.entry.error(word, "only an output can be `simulated`")),
                Direction::Out => self.memory(Data { fill: Fill::Simulated, ..data }, None, None),
            };
        }
        let (fill, repeats) = self.fill(data.ty)?;
        let data = self.checked(Data { fill, ..data }, repeats, word)?;
        self.memory(data, None, None)
    }

    /// The name may have spaces, with or without quotes.
    fn file(&mut self, data: &Data) -> Result<array_file::Array, SourceError> {
        let first = self.next("a file's name")?;
        let last = std::iter::from_fn(|| self.take_unless_keyword()).last().unwrap_or(first);
        let name = self.entry.between(first, last);
        let path = self.surroundings.folder.join(name.trim_matches(['"', '\'']));
        array_file::read(&path, data).map_err(|why| self.entry.error(name, why))
    }

    fn image(&mut self) -> Result<Argument, SourceError> {
        let word = self.next("a pixel's type")?;
        let data = self.element(word)?;
        let (fill, repeats) = self.fill(data.ty)?;
        let dimensions = self.field("image_type")?;
        if !dimensions.eq_ignore_ascii_case("2d") {
            return Err(self.entry.error(dimensions, "only `2d` images are supported"));
        }
        let mut side =
            |name| whole_number(self.entry, self.field(name)?, "an image's side", 1 << 16).map(|it| it as usize);
        let (width, height) = (side("image_width")?, side("image_height")?);
        let order = self.constant("image_channel_order", &CHANNEL_ORDERS)?;
        let channel = self.constant("image_channel_data_type", &CHANNEL_TYPES)?;
        let data = self.checked(Data { fill, elements: width * height, ..data }, repeats, word)?;
        self.memory(data, Some(ImageFormat { width, height, order, channel }), None)
    }

    fn sampler(&mut self) -> Result<Argument, SourceError> {
        Ok(Argument::Sampler(Sampler {
            normalized: boolean(self.entry, self.field("normalized_coords")?)?,
            addressing: self.constant("addressing_mode", &ADDRESSING_MODES)?,
            filter: self.constant("filter_mode", &FILTER_MODES)?,
        }))
    }

    fn memory(
        &mut self,
        data: Data,
        image: Option<ImageFormat>,
        columns: Option<usize>,
    ) -> Result<Argument, SourceError> {
        Ok(match self.direction {
            Direction::In => Argument::Memory { input: Some(data), output: None, image },
            Direction::Out => {
                let tolerance = self.tolerance(data.ty)?;
                Argument::Memory { input: None, output: Some(Output { data, tolerance, columns }), image }
            }
        })
    }

    /// The values up to the next keyword, and whether they may repeat.
    fn fill(&mut self, ty: Type) -> Result<(Fill, bool), SourceError> {
        if let Some(word) = self.take_if("random") {
            return match self.direction {
                Direction::In => Ok((self.random(ty)?, true)),
                Direction::Out => Err(self.entry.error(word, "an output cannot be `random`")),
            };
        }
        let repeats = self.take_if("repeat").is_some();

        let mut bytes = Vec::new();
        while let Some(word) = self.take_unless_keyword() {
            let fit = values::append(word, ty, &mut bytes).map_err(|message| {
                let help =
                    word.contains(',').then(|| "values are separated by spaces, and a fraction follows a `.`".into());
                self.entry
                    .error(word, message)
                    .with_help(help.or(suggestion(word, ["repeat", "random", "file", "simulated", "tolerance"])))
            })?;
            if fit != Fit::Fits && self.out_of_range.is_none() {
                self.note_out_of_range(word, ty, fit)?;
            }
        }
        Ok((Fill::Listed(bytes), repeats))
    }

    /// What follows `random`: nothing, or the least and the greatest value.
    fn random(&mut self, ty: Type) -> Result<Fill, SourceError> {
        let Some(first) = self.take_unless_keyword() else { return Ok(Fill::Random) };
        let second = self.next("the greatest value, after the least")?;
        let bound = |word: &str| {
            let mut bytes = Vec::new();
            match values::append(word, ty, &mut bytes) {
                Ok(Fit::Fits) => Ok(Value::from_bytes(ty, &bytes)),
                other => Err(self.entry.error(word, other.err().unwrap_or_else(|| values::does_not_fit(word, ty)))),
            }
        };
        let bounds = [bound(first)?, bound(second)?];
        let is_range = match ty.is_float() {
            true => (0.0..f64::INFINITY)
                .contains(&(float::widen(ty, bounds[1].word()) / 2.0 - float::widen(ty, bounds[0].word()) / 2.0)),
            false => ty.is_native() && bounds[0].number() <= bounds[1].number(),
        };
        match is_range {
            true => Ok(Fill::Between(bounds.into())),
            false => Err(self.entry.error(first, "a range is two finite numbers of at most 64 bits, the least first")),
        }
    }

    fn note_out_of_range(&mut self, word: &str, ty: Type, fit: Fit) -> Result<(), SourceError> {
        let error = self.entry.error(word, values::does_not_fit(word, ty));
        if self.direction == Direction::In && !values::input_may_be_too_large(ty) {
            return Err(error);
        }
        let help = match fit {
            Fit::Overflowed => "no kernel can give it; expect `inf`, or use a wider type",
            _ => "no kernel can give it; expect the value that it wraps to, or its bits in hex, or use a wider type",
        };
        self.out_of_range =
            Some(OutOfRange { direction: self.direction, fit, error: error.with_help(help.to_owned()) });
        Ok(())
    }

    fn checked(&self, data: Data, repeats: bool, type_word: &str) -> Result<Data, SourceError> {
        let error = |message: String| Err(self.entry.error(type_word, message));
        if data.elements == 0 {
            return error("OpenCL has no empty buffers or images".into());
        }
        if data.size() > MAX_BUFFER_BYTES {
            return error(format!("this is over the limit of {} MiB for one argument", MAX_BUFFER_BYTES >> 20));
        }
        match &data.fill {
            Fill::Listed(bytes)
                if bytes.is_empty() || (!repeats && bytes.len() != data.components() * data.ty.bytes()) =>
            {
                error(format!(
                    "this takes {}, not {}",
                    counted(data.components(), "value"),
                    bytes.len() / data.ty.bytes()
                ))
            }
            _ => Ok(data),
        }
    }

    /// NumPy's `atol` and `rtol`, in either order. Without either, values must be equal.
    fn closeness(&mut self, ty: Type) -> Result<Tolerance, SourceError> {
        let mut bounds = [None; 2];
        while let Some((at, key)) =
            (0..2).filter(|&at| bounds[at].is_none()).find_map(|at| Some((at, self.take_if(["atol", "rtol"][at])?)))
        {
            if !ty.is_float() {
                return Err(self
                    .entry
                    .error(key, format!("{} is for floats; an integer takes `tolerance N`", quoted(key))));
            }
            let word = self.next("a tolerance")?;
            let bound = word.parse().ok().filter(|bound| (0.0..f64::INFINITY).contains(bound));
            bounds[at] = Some(bound.ok_or_else(|| {
                self.entry.error(word, format!("expected a tolerance of 0 or more, found {}", quoted(word)))
            })?);
        }
        let [atol, rtol] = bounds.map(Option::unwrap_or_default);
        Ok(if bounds == [None; 2] { Tolerance::Steps(0) } else { Tolerance::Close { atol, rtol } })
    }

    fn tolerance(&mut self, ty: Type) -> Result<Tolerance, SourceError> {
        if self.take_if("tolerance").is_none() {
            return self.closeness(ty);
        }
        let word = self.next("a tolerance")?;
        match (ty.is_float(), self.take_if("ulp")) {
            (false, Some(ulp)) => {
                Err(self.entry.error(ulp, "`ulp` is for floats; an integer's tolerance is a plain number"))
            }
            (true, None) => match literal::real(word, Type::Double).map(|real| float::widen(Type::Double, real.bits)) {
                Ok(bound @ 0.0..) => Ok(if bound == 0.0 { Tolerance::Steps(0) } else { Tolerance::Absolute(bound) }),
                _ => Err(self.entry.error(word, format!("expected a tolerance of 0 or more, found {}", quoted(word)))),
            },
            _ => whole_number(self.entry, word, "a whole tolerance of 0 or more", u64::MAX).map(Tolerance::Steps),
        }
    }
}
