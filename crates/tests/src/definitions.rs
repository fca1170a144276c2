//! Finds the functions that a file of OpenCL C or CUDA defines, by the look of its text.
//!
//! Nothing is preprocessed, so a function that a macro makes is not found. The answer only fills in a form or names a
//! buffer, where a guess does no harm.

use std::sync::LazyLock;

use regex::Regex;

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
