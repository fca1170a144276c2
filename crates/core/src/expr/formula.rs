//! A typed expression, and its value on the host.

use std::ops::Range;

use clarith_text::Mistake;

use super::parser;
use super::typing::Scope;
use crate::ops::{Answer, Operands, Operation, Slot, Undefined};
use crate::value::{Bits, Type, Value};

#[derive(Clone, Debug)]
pub struct Node {
    pub term: Term,
    /// Its bytes in the expression's text.
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub enum Term {
    Constant(Value),
    Operand(Slot, Type),
    Apply(Operation, Vec<Node>),
}

impl Node {
    pub fn ty(&self) -> Type {
        match &self.term {
            Term::Constant(value) => value.ty,
            Term::Operand(_, ty) => *ty,
            Term::Apply(operation, _) => operation.result_type(),
        }
    }

    /// This node and all below it, outermost first.
    pub fn descendants(&self) -> Vec<&Node> {
        let mut nodes = vec![self];
        let mut next = 0;
        while let Some(&node) = nodes.get(next) {
            if let Term::Apply(_, arguments) = &node.term {
                nodes.extend(arguments);
            }
            next += 1;
        }
        nodes
    }

    pub fn evaluate(&self, operands: &Operands, in_vector: bool) -> Result<Answer, Undefined> {
        let value = match &self.term {
            Term::Constant(value) => *value,
            Term::Operand(slot, ty) => Value::of(*ty, operands[*slot]),
            Term::Apply(operation, nodes) => {
                let (mut arguments, mut wrapped) = ([Bits::ZERO; 3], false);
                for ((argument, node), &slot) in arguments.iter_mut().zip(nodes).zip(operation.slots) {
                    *argument = match node.term {
                        Term::Operand(slot, _) => operands[slot],
                        _ => {
                            let answer = node.evaluate(operands, in_vector)?;
                            wrapped |= answer.wrapped;
                            answer.value.cast(operation.operand_type(slot)).low()
                        }
                    };
                }
                let answer = operation.evaluate_in_bulk(arguments, in_vector)?;
                return Ok(Answer { wrapped: wrapped || answer.wrapped, ..answer });
            }
        };
        Ok(Answer { value, wrapped: false })
    }
}

#[derive(Clone, Debug)]
pub struct Formula {
    pub text: String,
    pub root: Node,
}

impl Formula {
    pub fn parse(text: &str, scope: &Scope) -> Result<Self, Mistake> {
        let root = scope.resolve(&parser::parse(text)?, scope.ty)?;
        Ok(Self { text: text.into(), root })
    }

    /// An operation on its own operands.
    pub fn of(operation: Operation) -> Self {
        let text = operation.signature();
        let node = |term| Node { term, span: 0..text.len() };
        let operand = |&slot| node(Term::Operand(slot, operation.operand_type(slot)));
        let root = node(Term::Apply(operation, operation.slots.iter().map(operand).collect()));
        Self { text, root }
    }

    /// The operation, if the formula is just that on its own operands.
    pub fn plain_operation(&self) -> Option<Operation> {
        let Term::Apply(operation, nodes) = &self.root.term else {
            return None;
        };
        let is_own = |(node, &own): (&Node, _)| matches!(node.term, Term::Operand(slot, _) if slot == own);
        nodes.iter().zip(operation.slots).all(is_own).then_some(*operation)
    }

    /// The operations in it, outermost first.
    pub fn operations(&self) -> impl Iterator<Item = (Operation, &[Node])> {
        self.root.descendants().into_iter().filter_map(|node| match &node.term {
            Term::Apply(operation, nodes) => Some((*operation, nodes.as_slice())),
            _ => None,
        })
    }

    /// The operands that it reads, in order.
    pub fn operands(&self) -> Vec<(Slot, Type)> {
        let operand = |node: &Node| match node.term {
            Term::Operand(slot, ty) => Some((slot, ty)),
            _ => None,
        };
        let mut operands: Vec<_> = self.root.descendants().into_iter().filter_map(operand).collect();
        operands.sort();
        operands.dedup();
        operands
    }

    pub fn evaluate(&self, operands: &Operands, in_vector: bool) -> Result<Answer, Undefined> {
        self.root.evaluate(operands, in_vector)
    }

    /// The formula with values in place of its operands, as the calculator takes it.
    pub fn with_values(&self, operands: &Operands) -> String {
        fn write(node: &Node, operands: &Operands) -> String {
            match &node.term {
                Term::Constant(value) => value.literal(),
                Term::Operand(slot, ty) => match super::constant_name(operands[*slot]) {
                    Some(name) => name.into(),
                    None => Value::of(*ty, operands[*slot]).literal(),
                },
                Term::Apply(operation, nodes) => {
                    let arguments: Vec<_> = nodes.iter().map(|node| write(node, operands)).collect();
                    format!("{}({})", operation.name, arguments.join(", "))
                }
            }
        }
        write(&self.root, operands)
    }
}
