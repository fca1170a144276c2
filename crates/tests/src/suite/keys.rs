//! The keys of `[config]` and `[test]`.

use std::collections::{BTreeMap, BTreeSet};

use clarith_core::build_options::BuildOptions;
use clarith_core::worker::protocol::Grid;
use clarith_lang::Language;
use clarith_text::{SourceError, quoted, suggestion};
use regex::RegexBuilder;

use super::argument::{self, Direction, Index, OutOfRange, Surroundings, boolean, whole_number};
use super::lines::{Entry, Section};
use super::model::{Argument, Case, MAX_CASE_BYTES, MAX_WORK_ITEMS, work_items};
use super::requirements::Requirements;
use super::values::Fit;

const COMMON_KEYS: [&str; 9] = [
    "name",
    "kernel_name",
    "expect_test_fail",
    "dimensions",
    "global_size",
    "local_size",
    "global_offset",
    "shared_bytes",
    "simulate_blocks",
];
/// No card has this much for a block.
const MAX_SHARED_BYTES: u64 = 1 << 18;

const TEST_KEYS: [&str; 2] = ["arg_in", "arg_out"];

const CONFIG_KEYS: [&str; 12] = [
    "clc_version_min",
    "clc_version_max",
    "platform_regex",
    "device_regex",
    "require_platform_extensions",
    "require_device_extensions",
    "require_device_features",
    "need_image_support",
    "program_source_file",
    "program_binary_file",
    "build_options",
    "expect_build_fail",
];

/// What `[config]` sets and a `[test]` may override.
#[derive(Clone)]
pub struct CommonKeys {
    pub name: Option<String>,
    pub kernel: Option<String>,
    expect_fail: bool,
    grid: Grid,
    simulated_blocks: Option<Vec<usize>>,
}

impl Default for CommonKeys {
    fn default() -> Self {
        Self { name: None, kernel: None, expect_fail: false, grid: Grid::SINGLE, simulated_blocks: None }
    }
}

impl CommonKeys {
    /// False if the key is not one of these.
    fn set(&mut self, entry: &Entry) -> Result<bool, SourceError> {
        let value = entry.value();
        let unless_null = || (!value.eq_ignore_ascii_case("null")).then_some(entry);
        match entry.key.as_str() {
            "name" => self.name = Some(value.into()),
            "kernel_name" => self.kernel = unless_null().map(|_| value.into()),
            "expect_test_fail" => self.expect_fail = boolean(entry, value)?,
            "dimensions" => {
                self.grid.dimensions = whole_number(entry, value, "a number of dimensions", u32::MAX.into())? as u32
            }
            "global_size" => self.grid.global = three_numbers(entry)?,
            "local_size" => self.grid.local = unless_null().map(three_numbers).transpose()?,
            "global_offset" => self.grid.offset = unless_null().map(three_numbers).transpose()?,
            "shared_bytes" => {
                self.grid.dynamic_shared_bytes =
                    whole_number(entry, value, "a number of bytes", MAX_SHARED_BYTES)? as u32
            }
            "simulate_blocks" => self.simulated_blocks = Some(block_numbers(entry)?),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

fn three_numbers(entry: &Entry) -> Result<[u64; 3], SourceError> {
    let numbers = entry.value().split_whitespace().map(|word| whole_number(entry, word, "a whole number", u64::MAX));
    numbers.collect::<Result<Vec<_>, _>>()?.try_into().map_err(|_| {
        let help = "unused dimensions are 0, as in `16 0 0`".to_owned();
        entry.error(entry.value(), format!("`{}` takes three numbers", entry.key)).with_help(help)
    })
}

/// In order, and each once.
fn block_numbers(entry: &Entry) -> Result<Vec<usize>, SourceError> {
    let numbers = entry
        .value()
        .split_whitespace()
        .map(|word| whole_number(entry, word, "a block's number", MAX_WORK_ITEMS).map(|it| it as usize));
    Ok(numbers.collect::<Result<BTreeSet<_>, _>>()?.into_iter().collect())
}

fn unknown_key(entry: &Entry, own_keys: &[&str]) -> SourceError {
    let key = entry.key.as_str();
    let help = match (TEST_KEYS.contains(&key), CONFIG_KEYS.contains(&key)) {
        (true, _) => Some("it belongs in a `[test]`".into()),
        (_, true) => Some("it belongs in `[config]`".into()),
        _ => suggestion(key, own_keys.iter().copied().chain(COMMON_KEYS)),
    };
    SourceError::new(entry.key_span.clone(), format!("unknown key {}", quoted(key))).with_help(help)
}

#[derive(Default)]
pub struct Config<'a> {
    pub common: CommonKeys,
    pub requirements: Requirements,
    pub build_options: BuildOptions,
    pub expect_build_fail: bool,
    pub source_file: Option<&'a Entry>,
    pub binary_file: Option<&'a Entry>,
}

pub fn config(section: &Section) -> Result<Config<'_>, SourceError> {
    let mut config = Config::default();
    let needs = &mut config.requirements;
    for entry in &section.entries {
        let value = entry.value();
        let version = || whole_number(entry, value, "a version times ten, such as 12", 999).map(|it| it as u32);
        let names = || value.split_whitespace().map(String::from).collect();
        let regex = || {
            let regex = RegexBuilder::new(value).size_limit(1 << 20).build();
            regex.map_err(|error| entry.error(value, "this is not a regular expression").with_help(error.to_string()))
        };
        match entry.key.as_str() {
            "clc_version_min" => needs.least_version = version()?,
            "clc_version_max" => needs.greatest_version = Some(version()?).filter(|&version| version > 0),
            "platform_regex" => needs.platform = Some(regex()?),
            "device_regex" => needs.device = Some(regex()?),
            "require_platform_extensions" => needs.platform_extensions = names(),
            "require_device_extensions" => needs.device_extensions = names(),
            "require_device_features" => needs.features = names(),
            "need_image_support" => needs.images = boolean(entry, value)?,
            "program_source_file" => config.source_file = Some(entry),
            "program_binary_file" => config.binary_file = Some(entry),
            "build_options" => config.build_options = value.into(),
            "expect_build_fail" => config.expect_build_fail = boolean(entry, value)?,
            _ if config.common.set(entry)? => {}
            _ => return Err(unknown_key(entry, &CONFIG_KEYS)),
        }
    }
    match needs.greatest_version.is_some_and(|greatest| greatest < needs.least_version) {
        true => Err(SourceError::new(section.header.clone(), "`clc_version_max` is below `clc_version_min`")),
        false => Ok(config),
    }
}

/// `position` counts from 1, and names a test that has no name. Also returns any value that the
/// test expects and no kernel can give.
pub fn test(
    section: &Section,
    defaults: &CommonKeys,
    position: usize,
    surroundings: Surroundings,
) -> Result<(Case, Option<SourceError>), SourceError> {
    let mut common = CommonKeys { name: None, ..defaults.clone() };
    let (mut arguments, mut out_of_range_values) = (BTreeMap::new(), Vec::new());
    for entry in &section.entries {
        let (index, argument, out_of_range) = match entry.key.as_str() {
            "arg_in" => argument::parse(entry, Direction::In, surroundings)?,
            "arg_out" => argument::parse(entry, Direction::Out, surroundings)?,
            _ if common.set(entry)? => continue,
            _ => return Err(unknown_key(entry, &TEST_KEYS)),
        };
        let argument = match arguments.remove(&index) {
            Some(earlier) => {
                join(earlier, argument).map_err(|why| entry.error(entry.value(), format!("argument {index} {why}")))?
            }
            None => argument,
        };
        arguments.insert(index, argument);
        out_of_range_values.extend(out_of_range);
    }
    let error = |message: String| SourceError::new(section.header.clone(), message);
    if arguments.values().map(Argument::size).sum::<usize>() > MAX_CASE_BYTES {
        return Err(error(format!("this test's arguments are over the limit of {} MiB", MAX_CASE_BYTES >> 20)));
    }
    // The device itself limits a single work-group, and piglit tests that such a case is skipped.
    let Grid { global, local, .. } = common.grid;
    if local != Some(global) && work_items(global) > MAX_WORK_ITEMS {
        return Err(error(format!("this test's `global_size` is over the limit of {MAX_WORK_ITEMS} work-items")));
    }
    check_members(&arguments, surroundings.language).map_err(error)?;
    if surroundings.language == Language::Cuda {
        arguments.values_mut().for_each(Argument::remove_padding);
    } else if common.grid.dynamic_shared_bytes > 0 {
        return Err(error(
            "`shared_bytes` is for CUDA. OpenCL C takes an argument such as `2 local float[256]`".into(),
        ));
    }
    let blocks = common
        .grid
        .without_offset()
        .blocks_and_threads()
        .map_or(u64::MAX, |[blocks, _]| work_items(blocks.map(u64::from)));
    if let Some(block) = common.simulated_blocks.iter().flatten().find(|&&block| block as u64 >= blocks) {
        return Err(error(format!("`simulate_blocks` names block {block}, and this test's are 0 to {}", blocks - 1)));
    }
    let mut case = Case {
        simulated_blocks: common.simulated_blocks.filter(|chosen| (chosen.len() as u64) < blocks),
        name: common.name.unwrap_or_else(|| format!("test {position}")),
        kernel: common.kernel.ok_or_else(|| error("this test has no `kernel_name`".into()))?,
        expect_fail: common.expect_fail,
        grid: common.grid,
        arguments: arguments.into_iter().map(|(index, argument)| (index.parameter, argument)).collect(),
    };
    // A driver that chose its own groups would not be running the launch that is simulated.
    if let (true, None, Ok([_, threads])) =
        (case.has_simulated_output(), local, case.grid.without_offset().blocks_and_threads())
    {
        case.grid.local = Some(threads.map(u64::from));
    }
    Ok((case, impossible_value(out_of_range_values)))
}

fn check_members(arguments: &BTreeMap<Index, Argument>, language: Language) -> Result<(), String> {
    for (&index, argument) in arguments {
        let Some(member) = index.member else { continue };
        let sibling = |member| Index { member, ..index };
        return Err(match argument {
            _ if arguments.contains_key(&sibling(None)) => {
                format!("argument {} is given both whole and by its members", index.parameter)
            }
            _ if member > 0 && !arguments.contains_key(&sibling(Some(member - 1))) => {
                format!("argument {} is not given", sibling(Some(member - 1)))
            }
            Argument::Value(data) if data.ty.is_native() => continue,
            Argument::Value(_) => format!("argument {index} is a member of a struct, so give its limbs one by one"),
            Argument::Memory { image: None, .. } | Argument::Null(_) if language == Language::Cuda => continue,
            _ => format!("argument {index} is a member of a struct, which only in CUDA can hold a pointer"),
        });
    }
    Ok(())
}

/// Piglit's suite fills a buffer with a `half` that is too large, and expects it back where nothing
/// is stored. Infinity is then sent, and infinity is rightly expected.
fn impossible_value(out_of_range_values: Vec<OutOfRange>) -> Option<SourceError> {
    let sends_infinity =
        out_of_range_values.iter().any(|it| (it.direction, it.fit) == (Direction::In, Fit::Overflowed));
    let is_impossible =
        |it: &OutOfRange| it.direction == Direction::Out && !(sends_infinity && it.fit == Fit::Overflowed);
    out_of_range_values.into_iter().find(is_impossible).map(|it| it.error)
}

/// An index that is named in both directions is one buffer, filled and then checked.
fn join(earlier: Argument, later: Argument) -> Result<Argument, String> {
    let (given, checked) = if later.output().is_some() { (earlier, later) } else { (later, earlier) };
    match (given, checked) {
        (Argument::Null(_), checked @ Argument::Memory { input: None, .. }) => Ok(checked),
        (
            Argument::Memory { input: Some(input), output: None, image: None },
            Argument::Memory { input: None, output: Some(output), image: None },
        ) => match (input.size(), output.data.size()) {
            (before, after) if before == after => {
                Ok(Argument::Memory { input: Some(input), output: Some(output), image: None })
            }
            (before, after) => Err(format!("has {before} bytes as an input and {after} as an output")),
        },
        _ => Err("is given twice; only a buffer can be, as one input and one output".into()),
    }
}
