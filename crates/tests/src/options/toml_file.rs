//! The one reader of TOML, for `config.toml` and for files of checks.
//!
//! A file is read as a list of entries that remember their places, so that an error can point at a key or a value.
//! Deriving `Deserialize` would not do: keys match in any letter case and with `-` or `_`, and a number may be of any size.

use std::fmt::Display;
use std::ops::Range;

use clarith_text::{SourceError, quoted};
use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The largest file that is read.
pub const MAX_BYTES: u64 = 1 << 20;

/// A key and its value.
#[derive(Clone)]
pub struct Entry<'a> {
    /// The key in lower case, with the file's usual separator between its words.
    pub name: String,
    /// The key as it is written.
    pub key: String,
    key_span: Range<usize>,
    value: Spanned<DeValue<'a>>,
    text: &'a str,
    separator: &'static str,
}

/// The entries at the top of a file whose keys usually have `separator`, which is `-` or `_`, between their words.
pub fn parse<'a>(text: &'a str, separator: &'static str) -> Result<Vec<Entry<'a>>, SourceError> {
    let document =
        DeTable::parse(text).map_err(|error| SourceError::new(error.span().unwrap_or(0..0), error.message()))?;
    Ok(entries_of(document.get_ref(), text, separator))
}

fn entries_of<'a>(table: &DeTable<'a>, text: &'a str, separator: &'static str) -> Vec<Entry<'a>> {
    Vec::from_iter(table.iter().map(|(key, value)| Entry {
        name: key.get_ref().to_lowercase().replace(['-', '_'], separator),
        key: key.get_ref().to_string(),
        key_span: key.span(),
        value: value.clone(),
        text,
        separator,
    }))
}

impl<'a> Entry<'a> {
    /// Where the value is. For a table, this is its header.
    pub fn span(&self) -> Range<usize> {
        self.value.span()
    }

    pub fn is_table(&self) -> bool {
        self.value.get_ref().is_table()
    }

    /// The entries inside the value, if it is a table.
    pub fn children(&self) -> Option<Vec<Self>> {
        self.value.get_ref().as_table().map(|table| entries_of(table, self.text, self.separator))
    }

    /// An entry for each item of a list. Any other value counts as a list of one.
    pub fn items(&self) -> Vec<Self> {
        let values = self.value.get_ref().as_array().map_or(std::slice::from_ref(&self.value), |values| values);
        let item = |value: &Spanned<DeValue<'a>>| Self {
            name: self.name.clone(),
            key: self.key.clone(),
            key_span: self.key_span.clone(),
            value: value.clone(),
            ..*self
        };
        values.iter().map(item).collect()
    }

    /// The error is for [`Self::bad_value`].
    pub fn get<T: Deserialize<'a>>(&self) -> Result<T, String> {
        T::deserialize(self.value.clone().into_deserializer()).map_err(|error| error.message().to_owned())
    }

    /// The text of each item. A number is taken as it is written, however large.
    pub fn words(&self) -> Result<Vec<String>, SourceError> {
        let word = |item: Self| match item.value.get_ref() {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Integer(_) | DeValue::Float(_) => Ok(self.text[item.span()].into()),
            _ => Err(self.bad_value("expected text or a number")),
        };
        self.items().into_iter().map(word).collect()
    }

    pub fn bad_value(&self, why: impl Display) -> SourceError {
        SourceError::new(self.span(), format!("bad value for `{}`: {why}", self.name))
    }

    pub fn bad_key(&self, message: String) -> SourceError {
        SourceError::new(self.key_span.clone(), message)
    }

    pub fn unknown_table(&self, help: String) -> SourceError {
        self.bad_key(format!("unknown table {}", quoted(&self.key))).with_help(help)
    }
}
