//! Parses tokens by precedence climbing into a syntax tree, in which an operator is a call of its operation's name.

use std::ops::Range;

use clarith_text::{SourceError, quoted};

use super::tokens::{self, Token, TokenKind};
use crate::Type;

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
    Call {
        name: String,
        name_span: Range<usize>,
        is_operator: bool,
        arguments: Vec<Syntax>,
    },
    /// `condition ? then : otherwise`.
    Choice(Box<[Syntax; 3]>),
}

impl Syntax {
    /// Its arguments, if it is a call of this function.
    pub fn arguments_of(&self, function: &str) -> Option<&[Self]> {
        match &self.kind {
            SyntaxKind::Call { name, arguments, .. } if name.eq_ignore_ascii_case(function) => Some(arguments),
            _ => None,
        }
    }
}

const SIGN_PRECEDENCE: u8 = 11;

/// An operator's operation and precedence. The precedences are C's, and a power binds more tightly than a sign.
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
        "^" | "**" => ("pow", SIGN_PRECEDENCE + 1),
        _ => return None,
    })
}

pub fn parse(text: &str) -> Result<Syntax, SourceError> {
    let mut parser = Parser::new(text)?;
    let syntax = parser.expression(0)?;
    parser.end().map(|()| syntax)
}

/// `r = …; s = …`, each with the token of its name. One expression needs no name.
pub fn parse_results(text: &str) -> Result<Vec<(Option<Token>, Syntax)>, SourceError> {
    let (mut parser, mut results) = (Parser::new(text)?, Vec::new());
    loop {
        let is_named = parser.tokens.get(parser.next + 1).is_some_and(|next| next.text == "=");
        let name = is_named.then(|| (parser.take(), parser.take()).0);
        results.push((name, parser.expression(0)?));
        if parser.take_if(";").is_none() || parser.peek().kind == TokenKind::End {
            return parser.end().map(|()| results);
        }
    }
}

struct Parser {
    tokens: Vec<Token>,
    next: usize,
    nesting: usize,
}

fn too_deep(span: Range<usize>) -> SourceError {
    SourceError::new(span, format!("the expression is nested past the limit of {MAX_DEPTH} levels"))
}

fn depth_above(parts: &[Syntax], place: &Range<usize>) -> Result<usize, SourceError> {
    let depth = 1 + parts.iter().map(|part| part.depth).max().unwrap_or(0);
    if depth > MAX_DEPTH { Err(too_deep(place.clone())) } else { Ok(depth) }
}

/// `token` is the function's name, or the operator that stands for `name`.
fn call(name: &str, token: Token, arguments: Vec<Syntax>, span: Range<usize>) -> Result<Syntax, SourceError> {
    let (depth, is_operator) = (depth_above(&arguments, &token.span)?, token.kind == TokenKind::Symbol);
    let kind = SyntaxKind::Call { name: name.to_lowercase(), name_span: token.span, is_operator, arguments };
    Ok(Syntax { kind, span, depth })
}

impl Parser {
    fn new(text: &str) -> Result<Self, SourceError> {
        if text.len() > MAX_LENGTH {
            return Err(SourceError::new(0..1, format!("the expression is over the limit of {MAX_LENGTH} bytes")));
        }
        Ok(Self { tokens: tokens::split(text)?, next: 0, nesting: 0 })
    }

    fn end(&self) -> Result<(), SourceError> {
        if self.peek().kind == TokenKind::End { Ok(()) } else { Err(self.unexpected("an operator")) }
    }

    fn peek(&self) -> &Token {
        &self.tokens[self.next]
    }

    fn take(&mut self) -> Token {
        let token = self.peek().clone();
        self.next += usize::from(token.kind != TokenKind::End);
        token
    }

    fn take_if(&mut self, symbol: &str) -> Option<Token> {
        (self.peek().text == symbol).then(|| self.take())
    }

    fn unexpected(&self, wanted: &str) -> SourceError {
        let token = self.peek();
        let found = match token.kind {
            TokenKind::End => "the end".into(),
            _ => quoted(&token.text),
        };
        SourceError::new(token.span.clone(), format!("expected {wanted}, found {found}"))
    }

    /// Takes operators that bind at least as tightly as `weakest`.
    fn expression(&mut self, weakest: u8) -> Result<Syntax, SourceError> {
        if self.nesting > MAX_DEPTH {
            return Err(too_deep(self.peek().span.clone()));
        }
        self.nesting += 1;
        let mut left = self.operand()?;
        while let Some((name, precedence)) = infix(&self.peek().text).filter(|(_, it)| *it >= weakest) {
            let symbol = self.take();
            let right = self.expression(if name == "pow" { precedence } else { precedence + 1 })?;
            let span = left.span.start..right.span.end;
            left = call(name, symbol, vec![left, right], span)?;
        }
        if weakest == 0 && self.take_if("?").is_some() {
            left = self.choice(left)?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn choice(&mut self, condition: Syntax) -> Result<Syntax, SourceError> {
        let then = self.expression(0)?;
        self.take_if(":").ok_or_else(|| self.unexpected("an operator or `:`"))?;
        let parts = [condition, then, self.expression(0)?];
        let span = parts[0].span.start..parts[2].span.end;
        Ok(Syntax { depth: depth_above(&parts, &span)?, kind: SyntaxKind::Choice(parts.into()), span })
    }

    fn operand(&mut self) -> Result<Syntax, SourceError> {
        let starts_operand = matches!(self.peek().kind, TokenKind::Number | TokenKind::Name)
            || matches!(self.peek().text.as_str(), "(" | "+" | "-" | "~" | "!");
        if !starts_operand {
            return Err(self.unexpected("a number, a name or `(`"));
        }
        let token = self.take();
        let Token { kind, text, span } = token.clone();
        let leaf = |kind| Ok(Syntax { kind, span: span.clone(), depth: 0 });
        let name = match (kind, text.as_str()) {
            (TokenKind::Number, _) => return leaf(SyntaxKind::Number(text)),
            (TokenKind::Name, _) if self.take_if("(").is_some() => return self.arguments(token),
            (TokenKind::Name, _) => return leaf(SyntaxKind::Name(text)),
            (_, "(") if self.is_at_cast() => return self.cast(token),
            (_, "(") => {
                let inner = self.expression(0)?;
                let close = self.take_if(")").ok_or_else(|| self.unexpected("an operator or `)`"))?;
                return Ok(Syntax { span: span.start..close.span.end, ..inner });
            }
            (_, "+") => return self.expression(SIGN_PRECEDENCE),
            (_, "-") => "neg",
            (_, "~") => "not",
            _ => "lnot",
        };
        let operand = self.expression(SIGN_PRECEDENCE)?;
        let whole = span.start..operand.span.end;
        call(name, token, vec![operand], whole)
    }

    /// Whether a type's name and a closing bracket come next.
    fn is_at_cast(&self) -> bool {
        self.peek().text.parse().is_ok_and(Type::is_native) && self.tokens[self.next + 1].text == ")"
    }

    /// `(uint)a` is `convert_uint(a)`.
    fn cast(&mut self, opening: Token) -> Result<Syntax, SourceError> {
        let (ty, _) = (self.take(), self.take());
        let operand = self.expression(SIGN_PRECEDENCE)?;
        let whole = opening.span.start..operand.span.end;
        call(&format!("convert_{}", ty.text), ty, vec![operand], whole)
    }

    fn arguments(&mut self, name: Token) -> Result<Syntax, SourceError> {
        let mut arguments = vec![self.expression(0)?];
        while self.take_if(",").is_some() {
            arguments.push(self.expression(0)?);
        }
        let close = self.take_if(")").ok_or_else(|| self.unexpected("an operator, `,` or `)`"))?;
        let whole = name.span.start..close.span.end;
        call(&name.text.clone(), name, arguments, whole)
    }
}
