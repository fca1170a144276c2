//! An expression as the user wrote it, with its tree.

use clarith_text::Mistake;

use super::typing::Scope;
use super::{Node, Term, parser};
use crate::ops::{Answer, Operation, Undefined};
use crate::{Name, Tuple, Type};

#[derive(Clone, Debug)]
pub struct Formula {
    pub text: String,
    pub root: Node,
    /// The type that it is read at.
    pub ty: Type,
    /// Its steps are worked out on unbounded integers.
    pub is_exact: bool,
}

impl Formula {
    pub fn parse(text: &str, scope: &Scope) -> Result<Self, Mistake> {
        let root = scope.resolve(&parser::parse(text)?, scope.ty)?;
        Ok(Self { text: text.into(), root, ty: scope.ty, is_exact: scope.is_exact })
    }

    /// An operation on its own operands.
    pub fn of(operation: Operation) -> Self {
        let text = operation.usage();
        let operand = |&name| Node { term: Term::Operand(name), ty: operation.operand_type(name), span: 0..text.len() };
        let root = Node::applying(operation, operation.operands.iter().map(operand).collect(), 0..text.len());
        Self { text, root, ty: operation.ty, is_exact: false }
    }

    /// The operation, if the formula is just that on its own operands.
    pub fn plain_operation(&self) -> Option<Operation> {
        let Term::Apply(operation, nodes) = &self.root.term else {
            return None;
        };
        let is_own = |(node, &own): (&Node, _)| matches!(node.uncast().term, Term::Operand(name) if name == own);
        nodes.iter().zip(operation.operands).all(is_own).then_some(*operation)
    }

    /// The operation's name, or else the whole text.
    pub fn name(&self) -> &str {
        self.plain_operation().map_or(&self.text, |operation| operation.name)
    }

    /// The operations in it, outermost first.
    pub fn operations(&self) -> impl Iterator<Item = (Operation, &[Node])> {
        self.root.descendants().into_iter().filter_map(|node| match &node.term {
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
        let mut operands: Vec<_> = self.root.descendants().into_iter().filter_map(operand).collect();
        operands.sort();
        operands.dedup();
        operands
    }

    /// The value of a formula without operands.
    pub fn value(&self) -> Result<Answer, Undefined> {
        self.root.answer(&Tuple::new(), false)
    }

    /// The formula with values in place of its operands, as the calculator takes it.
    pub fn with_values(&self, operands: &Tuple) -> String {
        fn write(node: &Node, operands: &Tuple) -> String {
            match &node.term {
                Term::Constant(value) => value.literal(),
                Term::Operand(name) => operands.get(name).map_or_else(
                    || name.to_string(),
                    |value| super::constant_name(value.bits()).map_or_else(|| value.literal(), Into::into),
                ),
                Term::Cast(inner) => write(inner, operands),
                Term::Apply(operation, nodes) => {
                    let arguments: Vec<_> = nodes.iter().map(|node| write(node, operands)).collect();
                    format!("{}({})", operation.name, arguments.join(", "))
                }
            }
        }
        write(&self.root, operands)
    }

    /// Its text, with a conversion around each inner node for which `conversion` names a type.
    pub fn with_conversions(&self, conversion: impl Fn(&Node) -> Option<Type>) -> String {
        let mut insertions = Vec::new();
        for node in self.root.descendants().into_iter().skip(1).filter(|it| !matches!(it.term, Term::Cast(_))) {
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
