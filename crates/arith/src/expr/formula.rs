//! A formula: the text that the user wrote, with a typed tree for each of its results.

use std::collections::BTreeMap;
use std::sync::Arc;

use clarith_text::SourceError;

use super::{Callable, Node, Scope, Structure, Term, parser};
use crate::constants::constant_name;
use crate::ops::{Answer, Operation, Undefined};
use crate::{Name, Tuple, Type};

#[derive(Clone, Debug)]
pub struct Formula {
    pub text: String,
    /// The tree of `r`.
    pub root: Node,
    /// The trees of `s`, `t` and `u`.
    pub further: Vec<(Name, Node)>,
    /// The results that are only true or false.
    pub boolean_results: Vec<Name>,
    /// The types of the results that were given one. An exact formula is converted to them only after any reduction.
    pub result_types: BTreeMap<Name, Type>,
    /// The type of its operands and literals, unless their place needs another.
    pub ty: Type,
    /// Its steps are worked out on unbounded integers.
    pub is_exact: bool,
    pub structure: Structure,
}

/// A result's tree, converted to the type that the user gave it.
fn stored_as(root: Node, name: Name, ty: Type) -> Result<Node, SourceError> {
    match root.as_float() {
        _ if root.ty == ty || root.ty == Type::Unbounded => Ok(root),
        Some(float) if float.ty == ty => Ok(float),
        Some(float) => {
            let why = format!("this is a {} or its bits in a {}, and `{name}` is a {ty}", float.ty, root.ty);
            Err(SourceError::new(root.span, why).with_help(format!("give `{name}` one of those two types")))
        }
        None => Ok(root.cast(ty)),
    }
}

impl Formula {
    pub fn parse(text: &str, scope: &Scope) -> Result<Self, SourceError> {
        let results =
            if scope.has_operands { parser::parse_results(text)? } else { vec![(None, parser::parse(text)?)] };
        let (mut further, mut boolean_results) = (Vec::new(), Vec::new());
        for (position, (written, syntax)) in results.iter().enumerate() {
            let is_next =
                |name: &&Name| written.as_ref().map_or(results.len() == 1, |it| it.text.parse() == Ok(**name));
            let Some(&name) = Name::RESULTS.get(position).filter(is_next) else {
                let place = written.as_ref().map_or(&syntax.span, |token| &token.span).clone();
                return Err(SourceError::new(place, "results are written `r = …; s = …; t = …; u = …`, in that order"));
            };
            let given = scope.types.get(&name).copied();
            let root =
                if scope.promotes() { scope.promoted_result(syntax, given) } else { scope.resolve(syntax, scope.ty) }?;
            // An exact formula is reduced before it is converted, even one that is only an operand.
            let is_mixed_operand = scope.is_exact
                && !scope.types.is_empty()
                && !root.ty.is_float()
                && matches!(root.term, Term::Operand(_));
            let root = if is_mixed_operand { root.cast(Type::Unbounded) } else { root };
            let root = match given {
                Some(ty) => stored_as(root, name, ty)?,
                None => root,
            };
            boolean_results.extend((scope.is_truth(syntax) && !root.ty.is_float()).then_some(name));
            further.push((name, root));
        }
        let (_, root) = further.remove(0);
        Self {
            text: text.into(),
            root,
            further,
            boolean_results,
            result_types: scope.types.clone().split_off(&Name::R),
            ty: scope.ty,
            is_exact: scope.is_exact,
            structure: scope.structure.clone(),
        }
        .with_one_type_each()
    }

    /// An operand takes the type of its place, such as an `int` in `ldexp(a, b)`. Two places must not disagree.
    fn with_one_type_each(self) -> Result<Self, SourceError> {
        let operands = self.operands();
        let Some(&[(name, first), (_, second)]) = operands.windows(2).find(|pair| pair[0].0 == pair[1].0) else {
            return Ok(self);
        };
        Err(SourceError::new(
            0..self.text.len(),
            format!("`{name}` is used both as {first} and as {second}; convert it"),
        ))
    }

    /// The tree of each result.
    pub fn roots(&self) -> impl Iterator<Item = (Name, &Node)> {
        [(Name::R, &self.root)].into_iter().chain(self.further.iter().map(|(name, root)| (*name, root)))
    }

    /// The nodes of every result, outermost first.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.roots().flat_map(|(_, root)| root.descendants())
    }

    /// An operation on its own operands.
    pub fn of(operation: Operation) -> Self {
        let text = operation.usage();
        let operand = |&name| Node { term: Term::Operand(name), ty: operation.operand_type(name), span: 0..text.len() };
        let node = |part| Node::applying(part, operation.operands.iter().map(operand).collect(), 0..text.len());
        let (root, further) =
            (node(operation), Name::RESULTS[1..].iter().copied().zip(operation.further().map(node)).collect());
        Self {
            text,
            root,
            further,
            boolean_results: Vec::new(),
            result_types: BTreeMap::new(),
            ty: operation.ty,
            is_exact: false,
            structure: Structure::None,
        }
    }

    /// A call of a function that has no formula. The first of the `results` is `r`.
    pub fn of_call(text: &str, ty: Type, operands: &[(Name, Type)], results: &[(Name, Type)]) -> Self {
        let node = |term, ty| Node { term, ty, span: 0..text.len() };
        let operands = Vec::from_iter(operands.iter().map(|&(name, ty)| node(Term::Operand(name), ty)));
        let mut further = Vec::from_iter(
            results.iter().map(|&(name, ty)| (name, node(Term::Call(None, name, operands.clone()), ty))),
        );
        Self {
            text: text.into(),
            root: further.remove(0).1,
            further,
            boolean_results: Vec::new(),
            result_types: BTreeMap::new(),
            ty,
            is_exact: false,
            structure: Structure::None,
        }
    }

    pub fn is_call(&self) -> bool {
        matches!(self.root.term, Term::Call(..))
    }

    /// Gives a formula [of a call](Self::of_call) its function, or takes that away.
    pub(crate) fn calling(mut self, function: Option<&Arc<dyn Callable>>) -> Self {
        for root in self.further.iter_mut().map(|(_, root)| root).chain([&mut self.root]) {
            if let Term::Call(own, ..) = &mut root.term {
                *own = function.cloned();
            }
        }
        self
    }

    /// The operation, if the formula is just that on its own operands.
    pub fn plain_operation(&self) -> Option<Operation> {
        let Term::Apply(operation, nodes) = &self.root.term else {
            return None;
        };
        let is_own = |(node, &own): (&Node, _)| matches!(node.uncast().term, Term::Operand(name) if name == own);
        let has_own_results = self.further.is_empty()
            || self.further.iter().map(|(_, it)| it.operation()).eq(operation.further().map(Some));
        (has_own_results && nodes.iter().zip(operation.operands).all(is_own)).then_some(*operation)
    }

    /// The operation's name, or else the whole text.
    pub fn name(&self) -> &str {
        self.plain_operation().map_or(&self.text, |operation| operation.name)
    }

    /// The operations in it, outermost first.
    pub fn operations(&self) -> impl Iterator<Item = (Operation, &[Node])> {
        self.nodes().filter_map(|node| match &node.term {
            Term::Apply(operation, nodes) => Some((*operation, nodes.as_slice())),
            _ => None,
        })
    }

    /// The operands that it reads, in order.
    pub fn operands(&self) -> Vec<(Name, Type)> {
        let operand = |node: &Node| match node.term {
            Term::Operand(name) => Some((name, node.ty)),
            _ => None,
        };
        let mut operands: Vec<_> = self.nodes().filter_map(operand).collect();
        operands.sort();
        operands.dedup();
        operands
    }

    /// The value of a formula without operands.
    pub fn value(&self) -> Result<Answer, Undefined> {
        self.root.answer(&Tuple::new(), false)
    }

    /// One result's formula with values in place of its operands, as the calculator takes it.
    pub fn with_values(&self, result: Name, operands: &Tuple) -> String {
        fn write(node: &Node, operands: &Tuple) -> String {
            match &node.term {
                Term::Constant(value) => value.literal(),
                Term::Operand(name) => operands.get(name).map_or_else(
                    || name.to_string(),
                    |value| constant_name(&value.number()).map_or_else(|| value.literal(), Into::into),
                ),
                // The calculator promotes nothing from one step to the next.
                Term::Cast(inner) if node.ty.is_native() && inner.ty.is_native() => {
                    format!("convert_{}({})", node.ty, write(inner, operands))
                }
                Term::Cast(inner) => write(inner, operands),
                Term::Call(_, _, nodes) => Vec::from_iter(nodes.iter().map(|node| write(node, operands))).join(", "),
                Term::Apply(operation, nodes) => {
                    let arguments: Vec<_> = nodes.iter().map(|node| write(node, operands)).collect();
                    format!("{}({})", operation.name, arguments.join(", "))
                }
                Term::Choice(parts) => {
                    let [condition, then, otherwise] = parts.each_ref().map(|part| write(part, operands));
                    format!("({condition} ? {then} : {otherwise})")
                }
            }
        }
        self.roots().filter(|(name, _)| *name == result).map(|(_, root)| write(root, operands)).collect()
    }

    /// Its text, with a conversion around each inner node for which `conversion` names a type.
    pub fn with_conversions(&self, conversion: impl Fn(&Node) -> Option<Type>) -> String {
        let mut insertions = Vec::new();
        for node in self
            .roots()
            .flat_map(|(_, root)| root.descendants().into_iter().skip(1))
            .filter(|it| !matches!(it.term, Term::Cast(_)))
        {
            if let Some(ty) = conversion(node) {
                insertions.extend([(node.span.start, format!("convert_{ty}(")), (node.span.end, ")".into())]);
            }
        }
        insertions.sort_by_key(|(at, _)| *at);
        let mut text = self.text.clone();
        insertions.iter().rev().for_each(|(at, inserted)| text.insert_str(*at, inserted));
        text
    }
}
