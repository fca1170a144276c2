//! Types the calculator's expressions in a field or on a curve, where `a * b` means a modular product or a multiple of
//! a point.

use std::ops::Range;

use clarith_text::{SourceError, counted};

use super::parser::{Syntax, SyntaxKind};
use super::{Node, Scope, Structure};
use crate::curves::{Coordinates, Curve};
use crate::number::residue;
use crate::ops::{self, Operation};
use crate::{IBig, Name, Prime, Type, Value};

/// What an operator or a short name means in a field.
const IN_FIELD: [(&str, &str); 9] = [
    ("add", "addmod"),
    ("sub", "submod"),
    ("mul", "mulmod"),
    ("pow", "powmod"),
    ("neg", "negmod"),
    ("eq", "eqmod"),
    ("sqr", "sqrmod"),
    ("inv", "invmod"),
    ("sqrt", "sqrtmod"),
];

impl Scope {
    /// `None` if the expression means the same without the structure.
    pub(super) fn in_structure(&self, syntax: &Syntax) -> Result<Option<Node>, SourceError> {
        match &self.structure {
            Structure::None => Ok(None),
            Structure::Field(modulus) => self.in_field(syntax, modulus).map(Some),
            Structure::Curve(curve) => self.on_curve(syntax, curve),
        }
    }

    fn plain(&self, modulus: &IBig) -> Self {
        let mut plain = Self { structure: Structure::None, ..self.clone() };
        plain.variables.insert("m".into(), Value::new(self.ty, modulus.clone()));
        plain
    }

    fn in_field(&self, syntax: &Syntax, modulus: &IBig) -> Result<Node, SourceError> {
        let (plain, span) = (self.plain(modulus), syntax.span.clone());
        let constant = |number: IBig| Node::constant(Value::new(self.ty, number), span.clone());
        let SyntaxKind::Call { name, name_span, arguments, .. } = &syntax.kind else {
            return Ok(constant(residue(&plain.resolve(syntax, self.ty)?.exact_value(self.ty)?.number(), modulus)));
        };
        let find = |name: &str| {
            let name = IN_FIELD.iter().find(|(short, _)| *short == name).map_or(name, |(_, full)| full);
            let modular = ops::find(name, self.ty).filter(|it| it.operands.contains(&Name::M));
            modular.or_else(|| ops::of_fields(self.ty).find(|it| it.name == name))
        };
        let applying = |operation, mut nodes: Vec<Node>| {
            nodes.push(constant(modulus.clone()));
            Node::applying(operation, nodes, span.clone())
        };
        if let ("div", [dividend, divisor], Some(mul), Some(inv)) = (&**name, &arguments[..], find("mul"), find("inv"))
        {
            let inverse = applying(inv, vec![self.in_field(divisor, modulus)?]);
            return Ok(applying(mul, vec![self.in_field(dividend, modulus)?, inverse]));
        }
        let error = |message: String| SourceError::new(name_span.clone(), message);
        let operation = find(name).ok_or_else(|| {
            let known = "it has + - * / ^ ==, inv, sqrt, and the operations that take `m`";
            error(format!("a field has no operation `{name}`")).with_help(known.to_owned())
        })?;
        if operation.needs_prime && Prime::new(modulus).is_none() {
            return Err(error(format!("`{name}` needs a prime modulus")));
        }
        let arguments = match arguments.split_last() {
            Some((Syntax { kind: SyntaxKind::Name(last), .. }, rest))
                if last == "m" && arguments.len() == operation.operands.len() =>
            {
                rest
            }
            _ => arguments,
        };
        if arguments.len() + 1 != operation.operands.len() {
            return Err(error(format!(
                "in a field, `{name}` takes {}",
                counted(operation.operands.len() - 1, "operand")
            )));
        }
        let (mut nodes, mut inverts) = (Vec::new(), false);
        for (position, argument) in arguments.iter().enumerate() {
            let is_count = matches!(operation.strategy, ops::Strategy::Power | ops::Strategy::Shift)
                && position + 1 == arguments.len();
            if is_count {
                let (is_negative, size) = plain.resolve(argument, self.ty)?.sign_and_magnitude()?;
                inverts = is_negative;
                nodes.push(size);
            } else {
                nodes.push(self.in_field(argument, modulus)?);
            }
        }
        let node = applying(operation, nodes);
        Ok(match find("inv").filter(|_| inverts) {
            Some(inv) => applying(inv, vec![node]),
            None => node,
        })
    }

    fn on_curve(&self, syntax: &Syntax, curve: &'static Curve) -> Result<Option<Node>, SourceError> {
        let constant = |value| Ok(Some(Node::constant(value, syntax.span.clone())));
        match &syntax.kind {
            SyntaxKind::Name(name) => match (self.variables.get(name), name.as_str()) {
                (Some(value), _) if value.ty == curve.affine_type() => constant(value.clone()),
                (None, "G") => constant(curve.affine(&curve.generator)),
                (None, "O") => constant(curve.affine(&curve.identity())),
                (None, "n") => constant(Value::new(curve.scalar_type(), curve.order.clone())),
                _ => Ok(None),
            },
            SyntaxKind::Call { name, arguments, .. } if name == "point" => {
                let ty = curve.coordinate_type();
                let plain = Self { ty, structure: Structure::None, ..self.clone() };
                let coordinate = |it| Ok(plain.resolve(it, ty)?.exact_value(ty)?.number());
                let coordinates = arguments.iter().map(coordinate).collect::<Result<Vec<_>, SourceError>>()?;
                let off_curve = || {
                    SourceError::new(
                        syntax.span.clone(),
                        format!("this is not the x and y of a point of {}", curve.name),
                    )
                };
                constant(curve.affine(&curve.point_in(Coordinates::Affine, &coordinates).ok_or_else(off_curve)?))
            }
            SyntaxKind::Call { name, name_span, arguments, .. } if self.concerns_points(syntax) => {
                let parts = arguments.iter().map(|it| self.resolve(it, self.ty)?.sign_and_magnitude());
                let (signs, nodes): (Vec<_>, _) = parts.collect::<Result<_, _>>()?;
                let of_points = |name, nodes| {
                    of_points(name, nodes, curve, &syntax.span).map_err(|why| SourceError::new(name_span.clone(), why))
                };
                let node = of_points(name, nodes)?;
                Ok(Some(if signs.contains(&true) { of_points("neg", vec![node])? } else { node }))
            }
            _ => Ok(None),
        }
    }

    fn concerns_points(&self, syntax: &Syntax) -> bool {
        match &syntax.kind {
            SyntaxKind::Name(name) => match self.variables.get(name) {
                Some(value) => matches!(value.ty, Type::Limbs(_)),
                None => name == "G" || name == "O",
            },
            SyntaxKind::Call { name, arguments, .. } => {
                name.starts_with("point") || arguments.iter().any(|it| self.concerns_points(it))
            }
            SyntaxKind::Number(_) | SyntaxKind::Choice(_) => false,
        }
    }
}

/// `name` may lack the prefix `point_`, as the names of operators do.
fn of_points(name: &str, mut nodes: Vec<Node>, curve: &'static Curve, span: &Range<usize>) -> Result<Node, String> {
    let find = |name: &str| ops::on_curve(curve).find(|it| it.name.strip_prefix("point_") == Some(name));
    let name = name.strip_prefix("point_").unwrap_or(name);
    let known = || Vec::from_iter(ops::on_curve(curve).map(|it| it.name)).join(", ");
    let operation = match (name, find("neg"), nodes.len()) {
        ("sub", Some(neg), 2) => {
            nodes[1] = applying(neg, vec![nodes[1].clone()], span)?;
            find("add")
        }
        _ => find(name),
    };
    if name == "mul" && nodes.first().is_some_and(|first| first.ty == curve.scalar_type()) {
        nodes.reverse();
    }
    applying(
        operation.ok_or_else(|| format!("points have no operation `{name}`; they have + - * == and {}", known()))?,
        nodes,
        span,
    )
}

fn applying(operation: Operation, nodes: Vec<Node>, span: &Range<usize>) -> Result<Node, String> {
    let wanted = Vec::from_iter(operation.operands.iter().map(|&name| operation.operand_type(name)));
    if nodes.iter().map(|node| node.ty).eq(wanted.iter().copied()) {
        return Ok(Node::applying(operation, nodes, span.clone()));
    }
    let kinds = wanted.into_iter().map(|ty| if matches!(ty, Type::Limbs(_)) { "a point" } else { "a scalar" });
    Err(format!("`{}` takes {}", operation.name, Vec::from_iter(kinds).join(" and ")))
}
