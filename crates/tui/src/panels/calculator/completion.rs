//! Completing the name that the cursor is at the end of.

use clarith_arith::constants::constants_fitting;
use clarith_arith::expr::{Scope, Structure};
use clarith_arith::{Name, Type, ops};

use crate::ui::{Choices, Row, TextField};

pub struct Completion {
    /// The text to insert, for each name that fits.
    names: Choices<String>,
    /// How many bytes before the cursor the next name replaces.
    bytes: usize,
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || it == '_' || it == '.').len()..]
}

/// `mulmod(a, b, m)`, if the cursor is among its operands.
pub fn enclosing_call(field: &TextField, ty: Type) -> Option<String> {
    let (before, mut depth) = (field.before_cursor(), 0);
    let opening = before.rfind(|ch| {
        depth += i32::from(ch == '(') - i32::from(ch == ')');
        depth > 0
    })?;
    Some(ops::find(last_word(&before[..opening]), ty)?.usage())
}

impl Completion {
    /// `None` if no name starts that way.
    pub fn new(field: &TextField, scope: &Scope) -> Option<Self> {
        let word = last_word(field.before_cursor());
        let constants = constants_fitting(scope.ty).filter(|_| !scope.ty.is_native()).map(|(name, _)| *name);
        let values = scope
            .variables
            .keys()
            .map(String::as_str)
            .chain(scope.structure.names().iter().copied())
            .chain(constants)
            .map(|name| (name.into(), name.into()));
        let functions: Vec<_> = match scope.structure {
            Structure::None => ops::of_type(scope.ty).collect(),
            Structure::Field(_) => ops::of_type(scope.ty)
                .chain(ops::of_fields(scope.ty))
                .filter(|it| it.operands.contains(&Name::M))
                .collect(),
            Structure::Curve(curve) => ops::on_curve(curve).chain(ops::of_type(scope.ty)).collect(),
        };
        let functions = functions.into_iter().map(|it| (it.usage(), format!("{}(", it.name)));
        let fits = |(_, name): &(String, String)| name != word && name.to_lowercase().starts_with(&word.to_lowercase());
        let names = Choices::new(values.chain(functions).filter(fits).collect())?;
        (!word.is_empty()).then_some(Self { names, bytes: word.len() })
    }

    /// Puts the next name in the field. Returns whether there are others to go on to.
    pub fn advance(&mut self, field: &mut TextField) -> bool {
        let before = field.before_cursor().len() - self.bytes;
        field.replace_before_cursor(self.bytes, self.names.advance());
        self.bytes = field.before_cursor().len().saturating_sub(before);
        self.names.has_others()
    }

    pub fn row(&self, width: usize) -> Row {
        self.names.row(width)
    }
}
