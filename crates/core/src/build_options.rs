//! The options with which a program is compiled.
//!
//! Users write options as one line of text: in a flag, a config file or a suite. That text is parsed
//! once, where it enters, into a [`BuildOptions`]. clarith adds its own options and asks its questions
//! through that type, and `Display` makes the text that a driver is given.
//!
//! Options stay in their order, which matters to a compiler. Each also keeps the user's spelling, and an
//! option that clarith does not know is passed on as it is. So parsing never fails: it is for the
//! compiler to refuse a bad option.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{fmt, io};

use clarith_arith::float::{FastMath, Relaxation};
use clarith_lang::Language;
use regex::{Captures, Regex};
use serde::{Deserialize, Serialize, Serializer};

use crate::device::{Device, Quirk, version_number};

static FLOAT_SETTING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"--?(ftz|prec-div|prec-sqrt)[= ]+(true|false)").expect("a valid pattern"));

/// An option that takes no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
pub enum Switch {
    #[strum(serialize = "-cl-opt-disable")]
    NoOptimisation,
    #[strum(serialize = "-w")]
    NoWarnings,
    #[strum(serialize = "-cl-fast-relaxed-math")]
    FastRelaxedMath,
    #[strum(serialize = "-cl-unsafe-math-optimizations")]
    UnsafeMath,
    #[strum(serialize = "-cl-denorms-are-zero")]
    DenormsAreZero,
    #[strum(serialize = "-cl-no-signed-zeros")]
    NoSignedZeros,
    #[strum(serialize = "-cl-finite-math-only")]
    FiniteMathOnly,
    #[strum(serialize = "-cl-fp32-correctly-rounded-divide-sqrt")]
    CorrectlyRoundedDivision,
    /// This and the rest are nvcc's.
    #[strum(to_string = "-G", serialize = "--device-debug")]
    DeviceDebug,
    #[strum(to_string = "-Xptxas=-O0")]
    NoAssemblerOptimisation,
    #[strum(to_string = "-Xptxas=-O1")]
    AssemblerLevel1,
    #[strum(to_string = "-Xptxas=-O2")]
    AssemblerLevel2,
    /// The first C++ that defines a left shift of a negative number, and a narrowing to a signed type.
    #[strum(to_string = "-std=c++20")]
    Cpp20,

    #[strum(to_string = "--use_fast_math", serialize = "-use_fast_math")]
    UseFastMath,
}

impl Switch {
    pub fn no_optimisation(language: Language) -> Self {
        if language == Language::Cuda { Self::DeviceDebug } else { Self::NoOptimisation }
    }
}

#[derive(Clone, PartialEq, Eq)]
enum OptionKind {
    Switch(Switch),
    /// `-cl-std`, with the version of OpenCL C times ten, if the option names one.
    Language(Option<u32>),
    /// `-D` or `-U`.
    Macro,
    /// `-I`, or a long form of it.
    IncludeFolder(PathBuf),
    /// Any other option that names a folder or a file, such as `-isystem` or `-include`.
    Path(PathBuf),
    /// `-Werror` and its like.
    Warning,
    Other,
}

#[derive(Clone, PartialEq, Eq)]
struct BuildOption {
    kind: OptionKind,
    /// The option as it is written up to its value, with the spaces on both sides.
    flag: String,
    /// The path or macro as it is written, with any quotes.
    value: String,
}

impl BuildOption {
    fn parse(found: &Captures) -> Self {
        let (text, value) = (&found[0], found.name("path").or(found.name("macro")).map_or("", |it| it.as_str()));
        let path = || shlex::Shlex::new(value).next().unwrap_or_default().into();
        let kind = match text.trim_start() {
            _ if found.name("folder").is_some() => OptionKind::IncludeFolder(path()),
            _ if found.name("path").is_some() => OptionKind::Path(path()),
            _ if found.name("macro").is_some() => OptionKind::Macro,
            word if word.contains("-cl-std") => {
                OptionKind::Language(word.strip_prefix("-cl-std=CL").map(version_number))
            }
            word if word.starts_with("-W") => OptionKind::Warning,
            word => word.parse().map_or(OptionKind::Other, OptionKind::Switch),
        };
        Self { kind, flag: text[..text.len() - value.len()].into(), value: value.into() }
    }

    fn language(version: u32) -> Self {
        let flag = format!(" -cl-std=CL{}.{}", version / 10, version % 10);
        Self { kind: OptionKind::Language(Some(version)), flag, value: String::new() }
    }

    /// The absolute path that the option names. A name that does not exist here is left for the
    /// compiler to look up, unless it is a folder of `-I`.
    fn path(&self) -> Option<PathBuf> {
        match &self.kind {
            OptionKind::IncludeFolder(path) => std::path::absolute(path).ok(),
            OptionKind::Path(path) => std::path::absolute(path).ok().filter(|path| path.exists()),
            _ => None,
        }
    }
}

/// A list of compiler options. Files store it as its text.
#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub struct BuildOptions(Vec<BuildOption>);

impl From<&str> for BuildOptions {
    /// Drivers split options at every space, quoted or not, and so does this. Only a path may be quoted.
    fn from(text: &str) -> Self {
        static OPTION: LazyLock<Regex> = LazyLock::new(|| {
            let folder = r"-I|--include-(?:path|directory)[=\s]";
            let other = r"-isystem|-iquote|-idirafter|-include|-imacros|@|--(?:system-|pre-)?include[=\s]";
            let flag = format!("(?:(?<folder>{folder})|{other})");
            let path = r#"(?<path>"[^"]*"|'[^']*'|(?:\\.|\S)+)"#;
            Regex::new(&format!(r"\s+{flag}\s*{path}|\s+-[DU]\s*(?<macro>\S+)|\s*\S+")).expect("a valid pattern")
        });
        Self(OPTION.captures_iter(&format!(" {}", text.trim_start())).map(|it| BuildOption::parse(&it)).collect())
    }
}

impl From<String> for BuildOptions {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl fmt::Display for BuildOptions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = String::from_iter(self.0.iter().flat_map(|option| [&*option.flag, &*option.value]));
        formatter.pad(text.trim_start())
    }
}

impl fmt::Debug for BuildOptions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}", self.to_string())
    }
}

impl Serialize for BuildOptions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Making one list from another. Whatever is added goes at the end.
impl BuildOptions {
    pub fn then(&self, later: &Self) -> Self {
        Self([&self.0[..], &later.0].concat())
    }

    pub fn with(&self, switch: Switch) -> Self {
        self.with_option(OptionKind::Switch(switch), &format!(" {switch}"), "")
    }

    /// With the options that nvcc takes from the environment, and from any file of options. It is for nvcc to complain of a
    /// file that cannot be read.
    pub(crate) fn as_nvcc_reads_them(&self) -> Self {
        static FILE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?:--options-file|-optf)[=\s]+(\S+)").expect("a valid pattern"));
        let variable = |name| std::env::var(name).unwrap_or_default();
        let text = format!("{} {self} {}", variable("NVCC_PREPEND_FLAGS"), variable("NVCC_APPEND_FLAGS"));
        let contents = |found: &Captures| {
            Vec::from_iter(found[1].split(',').filter_map(|file| std::fs::read_to_string(file).ok())).join(" ")
        };
        Self::from(&*FILE.replace_all(&text, contents))
    }

    /// The option for C++20, or none if these options choose a standard themselves.
    pub fn cpp_20_unless_chosen(&self) -> Self {
        let is_chosen = self.arguments().iter().any(|it| it.trim_start_matches('-').starts_with("std"));
        if is_chosen { Self::default() } else { Self::default().with(Switch::Cpp20) }
    }

    /// `version` is that of OpenCL C, times ten.
    pub fn with_language(&self, version: u32) -> Self {
        self.then(&Self(vec![BuildOption::language(version)]))
    }

    /// `definition` is `NAME` or `NAME=VALUE`.
    pub fn with_macro(&self, definition: &str) -> Self {
        self.with_option(OptionKind::Macro, " -D", definition)
    }

    /// The name of the `folder` must need no quotes.
    pub(crate) fn with_include_folder(&self, folder: &str) -> Self {
        self.with_option(OptionKind::IncludeFolder(folder.into()), " -I ", folder)
    }

    fn with_option(&self, kind: OptionKind, flag: &str, value: &str) -> Self {
        self.then(&Self(vec![BuildOption { kind, flag: flag.into(), value: value.into() }]))
    }

    pub fn without_language(mut self) -> Self {
        self.0.retain(|option| !matches!(option.kind, OptionKind::Language(_)));
        self
    }

    pub fn without_include_folders(mut self) -> Self {
        self.0.retain(|option| !matches!(option.kind, OptionKind::IncludeFolder(_)));
        self
    }

    /// Without any option that lets a compiler depart from IEEE 754.
    pub fn without_fast_math(&self) -> Self {
        use Switch::*;
        let mut options = Self::from(&*FLOAT_SETTING.replace_all(&self.to_string(), ""));
        let is_fast = |it| {
            matches!(it, FastRelaxedMath | UnsafeMath | DenormsAreZero | NoSignedZeros | FiniteMathOnly | UseFastMath)
        };
        options.0.retain(|option| !matches!(option.kind, OptionKind::Switch(switch) if is_fast(switch)));
        options
    }

    /// Without the macros that take parameters and have one of the names that `is_dropped`.
    pub fn without_function_macros(mut self, is_dropped: impl Fn(&str) -> bool) -> Self {
        let is_named = |value: &str| {
            value.trim_start_matches(['"', '\'']).split_once('(').is_some_and(|(name, _)| is_dropped(name))
        };
        self.0.retain(|option| option.kind != OptionKind::Macro || !is_named(&option.value));
        self
    }

    pub fn replace_language(mut self, old: u32, new: u32) -> Self {
        for option in self.0.iter_mut().filter(|option| option.kind == OptionKind::Language(Some(old))) {
            *option = BuildOption::language(new);
        }
        self
    }

    /// `rename` is given each absolute path, and returns a name for it that needs no quotes.
    pub(crate) fn replace_paths(mut self, mut rename: impl FnMut(PathBuf) -> io::Result<String>) -> io::Result<Self> {
        for option in &mut self.0 {
            if let (Some(old), OptionKind::IncludeFolder(path) | OptionKind::Path(path)) =
                (option.path(), &mut option.kind)
            {
                option.value = rename(old)?;
                *path = option.value.as_str().into();
            }
        }
        Ok(self)
    }
}

/// What the options ask for.
impl BuildOptions {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn kinds(&self) -> impl DoubleEndedIterator<Item = &OptionKind> {
        self.0.iter().map(|option| &option.kind)
    }

    pub fn has(&self, switch: Switch) -> bool {
        self.kinds().any(|kind| *kind == OptionKind::Switch(switch))
    }

    pub fn optimised(mut self) -> Self {
        self.0.retain(|it| !matches!(it.kind, OptionKind::Switch(Switch::NoOptimisation | Switch::DeviceDebug)));
        self
    }

    pub fn is_unoptimised(&self) -> bool {
        self.has(Switch::NoOptimisation) || self.has(Switch::DeviceDebug)
    }

    /// The options as a compiler's arguments, split as a shell would. A quote that is never closed is kept as it is.
    pub(crate) fn arguments(&self) -> Vec<String> {
        let text = self.to_string();
        shlex::split(&text).unwrap_or_else(|| text.split_whitespace().map(String::from).collect())
    }

    /// The last value that one of nvcc's options for floats was given, such as `-ftz=true`.
    fn float_setting(&self, name: &str) -> Option<bool> {
        let text = self.to_string();
        FLOAT_SETTING.captures_iter(&text).filter(|found| &found[1] == name).last().map(|found| &found[2] == "true")
    }

    /// The version of OpenCL C that is asked for last, times ten.
    pub fn language(&self) -> Option<u32> {
        self.kinds().rev().find_map(|kind| if let OptionKind::Language(version) = kind { *version } else { None })
    }

    /// Whether there is a `-cl-std`, even one that names no version.
    pub fn sets_language(&self) -> bool {
        self.kinds().any(|kind| matches!(kind, OptionKind::Language(_)))
    }

    pub fn sets_warnings(&self) -> bool {
        self.kinds().any(|kind| matches!(kind, OptionKind::Warning | OptionKind::Switch(Switch::NoWarnings)))
    }

    /// The macros that are defined or undefined, as they are written.
    pub(crate) fn macros(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|option| option.kind == OptionKind::Macro).map(|option| &*option.value)
    }

    /// The folders and files that are named and that exist, in order and as absolute paths.
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        self.named_paths().filter(|path| path.exists()).collect()
    }

    /// The same, with any folder of headers that is missing. nvcc also takes a list of paths, with commas between them.
    pub(crate) fn named_paths(&self) -> impl Iterator<Item = PathBuf> {
        let lists = self.kinds().filter_map(|kind| match kind {
            OptionKind::IncludeFolder(path) | OptionKind::Path(path) => path.to_str().filter(|it| it.contains(',')),
            _ => None,
        });
        let listed = lists.flat_map(|list| list.split(',')).filter_map(|path| std::path::absolute(path).ok());
        self.0.iter().filter_map(BuildOption::path).chain(listed)
    }

    /// Whether a compiler may read a file that the source does not ask for. To be safe, this also looks
    /// inside options that pass others on, as `-Wp,-include,a.h` does.
    pub fn may_read_files(&self) -> bool {
        static READING: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(^|[\s,"'])(@|-include|-imacros)|--(pre-)?include"#).expect("a valid pattern")
        });
        READING.is_match(&self.to_string())
    }

    /// What the compiler and `device` may do with floats under these options.
    pub fn fast_math(&self, device: &Device) -> FastMath {
        match device.language() {
            Language::Cuda => self.as_nvcc_reads_them().own_fast_math(device),
            Language::OpenCl => self.own_fast_math(device),
        }
    }

    fn own_fast_math(&self, device: &Device) -> FastMath {
        let is_unsafe = self.has(Switch::FastRelaxedMath) || self.has(Switch::UnsafeMath);
        let flushes = is_unsafe || self.has(Switch::DenormsAreZero);
        let is_fast = self.has(Switch::UseFastMath);
        FastMath {
            flushes: flushes || self.float_setting("ftz").unwrap_or(is_fast) || !device.float.denormals,
            flushes_halves: flushes || device.is(Quirk::FlushesHalves),
            flushes_doubles: flushes,
            ignores_zero_sign: is_unsafe || self.has(Switch::NoSignedZeros),
            // Unsafe math may assume that operands and results are valid.
            assumes_finite: is_unsafe || self.has(Switch::FiniteMathOnly) || device.is(Quirk::NoInfinities),
            relaxation: match (is_unsafe, device.api_version()) {
                _ if is_fast => Relaxation::Bounded,
                (false, _) => Relaxation::None,
                (true, 20..) => Relaxation::Bounded,
                (true, _) => Relaxation::Unbounded,
            },
            computes_halves_in_float: false,
            is_embedded: device.is(Quirk::Embedded),
            rounds_division: self.has(Switch::CorrectlyRoundedDivision),
            approximates_division: !self.float_setting("prec-div").unwrap_or(!is_fast),
            approximates_roots: !self.float_setting("prec-sqrt").unwrap_or(!is_fast),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_found_however_it_is_quoted() {
        let options = BuildOptions::from(r#"-I/a -DX=1 -I "/b c" -I '/d e' -I /f\ g -include absent.h"#);
        let marked = options.clone().replace_paths(|path| Ok(format!("<{}>", path.display()))).unwrap();
        assert_eq!(marked.to_string(), "-I</a> -DX=1 -I </b c> -I </d e> -I </f g> -include absent.h");
        assert_eq!(options.without_include_folders().to_string(), "-DX=1 -include absent.h");
    }

    #[test]
    fn nvccs_long_options_and_lists_name_paths_too() {
        let options = BuildOptions::from("--include-path=/a --include-path /b,/c --system-include=/ -DX");
        assert_eq!(Vec::from_iter(options.named_paths()), ["/a", "/b,/c", "/", "/b", "/c"].map(PathBuf::from));
        assert!(BuildOptions::from("--pre-include a.h").may_read_files());
    }

    #[test]
    fn only_some_options_read_files() {
        let reads = |text| BuildOptions::from(text).may_read_files();
        assert!(reads("-O2 -includea.h") && reads("-Wp,-include,a.h") && !reads("-I /usr/my-include"));
    }

    #[test]
    fn our_options_mean_what_their_text_means() {
        let ours = BuildOptions::default().with(Switch::NoWarnings).with_language(20).with_macro("A=1");
        let all = ours.with_include_folder("/a").then(&"-D B  -cl-std=CL1.2".into());
        assert_eq!(all.to_string(), "-w -cl-std=CL2.0 -DA=1 -I /a -D B  -cl-std=CL1.2");
        assert_eq!(all, all.to_string().into());
        assert_eq!((all.language(), Vec::from_iter(all.macros())), (Some(12), vec!["A=1", "B"]));
    }

    proptest::proptest! {
        #[test]
        fn a_users_text_reaches_the_driver_as_it_is(text in r#"(-I|-D|-include|-cl-std=CL|[ \t\n"'\\@aé1.])*"#) {
            proptest::prop_assert_eq!(BuildOptions::from(&*text).to_string().trim_end().to_owned(), text.trim());
        }
    }
}
