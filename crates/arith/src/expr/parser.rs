//! From tokens to a syntax tree, in which every operator is a call by its operation's name.

use std::ops::Range;

use clarith_text::{Mistake, quoted};

use super::tokens::{self, Kind, Token};

/// The most bytes in an expression.
pub const MAX_LENGTH: usize = 16 << 10;

/// The most operations or brackets inside one another. A sum of n terms is n deep.
pub const MAX_DEPTH: usize = 256;

#[derive(Clone, Debug)]
pub struct Syntax {
    pub kind: SyntaxKind,
    pub span: Range<usize>,
    depth: usize,
}

#[derive(Clone, Debug)]
pub enum SyntaxKind {
    Number(String),
    Name(String),
    Call { name: String, name_span: Range<usize>, arguments: Vec<Syntax> },
}

const SIGN_STRENGTH: u8 = 11;

/// Strengths are C's, with power above a sign.
fn infix(symbol: &str) -> Option<(&'static str, u8)> {
    Some(match symbol {
        "||" => ("lor", 1),
        "&&" => ("land", 2),
        "|" => ("or", 3),
        "&" => ("and", 5),
        "==" => ("eq", 6),
        "!=" => ("ne", 6),
        "<" => ("lt", 7),
        "<=" => ("le", 7),
        ">" => ("gt", 7),
        ">=" => ("ge", 7),
        "<<" => ("shl", 8),
        ">>" => ("shr", 8),
        "+" => ("add", 9),
        "-" => ("sub", 9),
        "*" => ("mul", 10),
        "/" => ("div", 10),
        "%" => ("mod", 10),
        "^" | "**" => ("pow", SIGN_STRENGTH + 1),
        _ => return None,
    })
}

pub fn parse(text: &str) -> Result<Syntax, Mistake> {
    if text.len() > MAX_LENGTH {
        let message = format!("the expression is over the limit of {MAX_LENGTH} bytes");
        return Err(Mistake::new(0..1, message));
    }
    let mut parser = Parser { tokens: tokens::split(text)?, next: 0, nesting: 0 };
    let syntax = parser.expression(0)?;
    match parser.peek().kind {
        Kind::End => Ok(syntax),
        _ => Err(parser.unexpected("an operator")),
    }
}

struct Parser {
    tokens: Vec<Token>,
    next: usize,
    nesting: usize,
}

fn too_deep(span: Range<usize>) -> Mistake {
    Mistake::new(span, format!("the expression is nested past the limit of {MAX_DEPTH} levels"))
}

fn call(name: &str, name_span: Range<usize>, arguments: Vec<Syntax>, span: Range<usize>) -> Result<Syntax, Mistake> {
    let depth = 1 + arguments.iter().map(|argument| argument.depth).max().unwrap_or(0);
    if depth > MAX_DEPTH {
        return Err(too_deep(name_span));
    }
    let kind = SyntaxKind::Call { name: name.to_lowercase(), name_span, arguments };
    Ok(Syntax { kind, span, depth })
}

impl Parser {
    fn peek(&self) -> &Token {
        &self.tokens[self.next]
    }

    fn take(&mut self) -> Token {
        let token = self.peek().clone();
        self.next += usize::from(token.kind != Kind::End);
        token
    }

    fn take_if(&mut self, symbol: &str) -> Option<Token> {
        (self.peek().text == symbol).then(|| self.take())
    }

    fn unexpected(&self, wanted: &str) -> Mistake {
        let token = self.peek();
        let found = match token.kind {
            Kind::End => "the end".into(),
            _ => quoted(&token.text),
        };
        Mistake::new(token.span.clone(), format!("expected {wanted}, found {found}"))
    }

    /// Takes operators that bind at least as tightly as `weakest`.
    fn expression(&mut self, weakest: u8) -> Result<Syntax, Mistake> {
        if self.nesting > MAX_DEPTH {
            return Err(too_deep(self.peek().span.clone()));
        }
        self.nesting += 1;
        let mut left = self.operand()?;
        while let Some((name, strength)) = infix(&self.peek().text).filter(|(_, it)| *it >= weakest) {
            let symbol = self.take();
            let right = self.expression(if name == "pow" { strength } else { strength + 1 })?;
            let span = left.span.start..right.span.end;
            left = call(name, symbol.span, vec![left, right], span)?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Syntax, Mistake> {
        let starts_operand = matches!(self.peek().kind, Kind::Number | Kind::Name)
            || matches!(self.peek().text.as_str(), "(" | "+" | "-" | "~" | "!");
        if !starts_operand {
            return Err(self.unexpected("a number, a name or `(`"));
        }
        let Token { kind, text, span } = self.take();
        let leaf = |kind| Ok(Syntax { kind, span: span.clone(), depth: 0 });
        let name = match (kind, text.as_str()) {
            (Kind::Number, _) => return leaf(SyntaxKind::Number(text)),
            (Kind::Name, _) if self.take_if("(").is_some() => return self.arguments(&text, span),
            (Kind::Name, _) => return leaf(SyntaxKind::Name(text)),
            (_, "(") => {
                let inner = self.expression(0)?;
                let close = self.take_if(")").ok_or_else(|| self.unexpected("an operator or `)`"))?;
                return Ok(Syntax { span: span.start..close.span.end, ..inner });
            }
            (_, "+") => return self.expression(SIGN_STRENGTH),
            (_, "-") => "neg",
            (_, "~") => "not",
            _ => "lnot",
        };
        let operand = self.expression(SIGN_STRENGTH)?;
        let whole = span.start..operand.span.end;
        call(name, span, vec![operand], whole)
    }

    fn arguments(&mut self, name: &str, name_span: Range<usize>) -> Result<Syntax, Mistake> {
        let mut arguments = vec![self.expression(0)?];
        while self.take_if(",").is_some() {
            arguments.push(self.expression(0)?);
        }
        let close = self.take_if(")").ok_or_else(|| self.unexpected("an operator, `,` or `)`"))?;
        let whole = name_span.start..close.span.end;
        call(name, name_span, arguments, whole)
    }
}
