//! Finds the functions that a file of OpenCL C or CUDA defines, by the look of its text.
//!
//! Nothing is preprocessed, so a function that a macro makes is not found. The answer fills in a form, names a buffer or
//! prompts a question, and never makes a case fail.

use std::sync::LazyLock;

use regex::Regex;

/// The types of C and CUDA that `--type` spells differently.
const OTHER_NAMES: [(&str, &str); 16] = [
    ("int8_t", "char"),
    ("uint8_t", "uchar"),
    ("int16_t", "short"),
    ("uint16_t", "ushort"),
    ("int32_t", "int"),
    ("uint32_t", "uint"),
    ("int64_t", "long"),
    ("uint64_t", "ulong"),
    ("u8", "uchar"),
    ("u16", "ushort"),
    ("u32", "uint"),
    ("u64", "ulong"),
    ("__half", "half"),
    ("__nv_bfloat16", "bf16"),
    ("__nv_fp8_e4m3", "e4m3"),
    ("__nv_fp8_e5m2", "e5m2"),
];
const OWN_NAMES: [&str; 11] =
    ["half", "float", "double", "uchar", "ushort", "uint", "ulong", "char", "short", "long", "int"];

pub struct Definition {
    pub name: String,
    /// The words before its name.
    pub result: Vec<String>,
    pub parameters: Vec<Parameter>,
}

pub struct Parameter {
    pub name: String,
    /// The words before its name.
    pub ty: Vec<String>,
    /// It is a pointer or an array.
    pub is_pointer: bool,
    pub is_reference: bool,
}

fn words(text: &str) -> Vec<String> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty()).map(String::from).collect()
}

/// The name that `--type` has for the type in these words.
pub fn scalar_type(words: &[String]) -> Option<String> {
    let has = |word: &str| words.iter().any(|it| it == word);
    let other = OTHER_NAMES.into_iter().find(|(name, _)| has(name)).map(|(_, own)| own);
    let own = other.or(OWN_NAMES.into_iter().find(|name| has(name))).or(has("unsigned").then_some("int"))?;
    Some(format!("{}{own}", if has("unsigned") { "u" } else { "" }))
}

impl Parameter {
    fn parse(text: &str) -> Option<Self> {
        let mut ty = words(text.split(['[', '=']).next()?);
        let name = ty.pop().filter(|name| name != "void")?;
        Some(Self { name, ty, is_pointer: text.contains(['*', '[']), is_reference: text.contains('&') })
    }
}

pub fn definitions(source: &str) -> Vec<Definition> {
    static NOT_CODE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)//.*|/\*[\s\S]*?\*/|"(\\.|[^"\\\n])*"|^[ \t]*#(\\\r?\n|.)*|__(attribute|launch_bounds)__\s*\(+[^;{)]*\)+"#).expect("a valid pattern")
    });
    static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"([\w\s*&:<>,]*[\s*&])(\w+)\s*\(([^();{}]*)\)[\s\w]*\{").expect("a valid pattern")
    });
    let definition = |found: regex::Captures| {
        let (result, name) = (words(&found[1]), found[2].to_owned());
        let is_statement = result.is_empty() || ["if", "for", "while", "switch", "constexpr"].contains(&&*name);
        (!is_statement).then(|| Definition {
            name,
            result,
            parameters: found[3].split(',').filter_map(Parameter::parse).collect(),
        })
    };
    DEFINITION.captures_iter(&NOT_CODE.replace_all(source, " ")).filter_map(definition).collect()
}
