//! Parses a module's directives, declarations and function bodies.

use std::borrow::Cow;

use super::lexer::{Lexer, is_name};
use super::{
    BlockLimit, Declaration, FunctionText, InstructionText, MAX_NESTING, MAX_TEXT_BYTES, ModuleText, Operand,
    ParseError, Position, Section, StateSpace, Statement,
};

fn state_space(token: &str) -> Option<StateSpace> {
    Some(match token {
        ".reg" => StateSpace::Register,
        ".param" => StateSpace::Parameter,
        ".local" => StateSpace::Local,
        ".shared" => StateSpace::Shared,
        ".global" => StateSpace::Global,
        ".const" => StateSpace::Constant,
        _ => return None,
    })
}

pub fn parse(text: &str) -> Result<ModuleText<'_>, ParseError> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(ParseError { line: 1, message: format!("it has more than {} MiB", MAX_TEXT_BYTES >> 20) });
    }
    let (mut lexer, mut module, mut is_extern) = (Lexer::new(text), ModuleText::default(), false);
    while !lexer.peek().is_empty() {
        let follows_extern = std::mem::take(&mut is_extern);
        match lexer.peek() {
            ".extern" | ".visible" | ".weak" | ".common" | ";" => is_extern = lexer.take() == ".extern",
            ".version" | ".target" | ".address_size" | ".file" => lexer.line_directive(&mut module)?,
            ".pragma" | ".alias" => lexer.skip_past(";")?,
            ".entry" | ".func" => module.functions.push(lexer.function()?),
            ".section" => {
                lexer.take();
                module.sections.insert(lexer.take(), lexer.section()?);
            }
            _ => {
                let declared = lexer.declarations()?.into_iter();
                module.variables.extend(declared.map(|it| Declaration { is_extern: follows_extern, ..it }));
            }
        }
    }
    Ok(module)
}

/// A string's text. A compiler writes the bytes of a path that are not ASCII in octal.
fn unquoted(token: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), token.trim_matches('"'));
    while let Some((plain, escape)) = rest.split_once('\\') {
        let octal = escape.get(..3).and_then(|digits| u8::from_str_radix(digits, 8).ok());
        let is_doubled = escape.starts_with('\\');
        bytes.extend(plain.bytes().chain(octal).chain(is_doubled.then_some(b'\\')));
        rest = &escape[if octal.is_some() { 3 } else { usize::from(is_doubled) }..];
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into()
}

impl<'a> Lexer<'a> {
    fn line_directive(&mut self, module: &mut ModuleText<'a>) -> Result<(), ParseError> {
        let (line, start, directive) = (self.line, self.offset(), self.take());
        let words = Vec::from_iter(std::iter::from_fn(|| self.is_on_same_line().then(|| self.take())));
        module.header.extend((directive != ".file").then(|| self.text_since(start)));
        match (directive, &words[..]) {
            (".target", _) => {
                module.is_debug = words.contains(&"debug");
                module.is_for_one_architecture = words.first().is_some_and(|it| it.ends_with('a'));
            }
            (".address_size", ["32"]) => {
                return Err(ParseError { line, message: "the simulator has only 64-bit addresses".into() });
            }
            // clang may give the folder as a string of its own.
            (".file", [number, rest @ ..]) => {
                let parts = rest.iter().filter(|word| word.starts_with('"')).map(|word| unquoted(word));
                let path = std::path::PathBuf::from_iter(parts).display().to_string();
                module.files.extend(number.parse().ok().map(|number| (number, path)));
            }
            _ => {}
        }
        Ok(())
    }

    fn section(&mut self) -> Result<Section<'a>, ParseError> {
        let (mut section, mut width) = (Section::default(), 0);
        self.expect("{")?;
        while !self.accept("}") {
            let (is_label, token) = (is_name(self.peek()) && self.peek_second() == ":", self.peek());
            match token {
                "" => return Err(self.unexpected("`}`")),
                ".b8" | ".b16" | ".b32" | ".b64" => width = self.take()[2..].parse::<usize>().unwrap_or(8) / 8,
                "," | ":" => _ = self.take(),
                _ if is_label => _ = self.take(),
                _ if is_name(token) || token.starts_with('.') => {
                    // Only the addresses of variables matter. Those of code and of other sections are written as 0.
                    section.symbols.push(self.take());
                    let value = if width == 8 { section.symbols.len() as u64 } else { 0 };
                    section.bytes.extend(&value.to_le_bytes()[..width]);
                    while self.is_on_same_line() && !matches!(self.peek(), "," | "}") {
                        self.take();
                    }
                }
                _ => section.bytes.extend(&self.integer()?.to_le_bytes()[..width]),
            }
        }
        Ok(section)
    }

    /// A state space and what follows it, up to the name.
    fn declaration_head(&mut self) -> Result<Declaration<'a>, ParseError> {
        let space = state_space(self.peek()).ok_or_else(|| self.unexpected("a declaration"))?;
        let (line, _) = (self.line, self.take());
        let mut head = Declaration {
            space,
            ty: "",
            name: "",
            alignment: None,
            count: None,
            elements: 1,
            is_extern: false,
            initial: None,
            line,
            text: "",
        };
        // What follows `.ptr` describes the memory that a parameter points to.
        let mut is_pointer = false;
        while self.peek().starts_with('.') {
            match self.take() {
                ".align" => head.alignment = Some(self.integer()?).filter(|_| !is_pointer).or(head.alignment),
                ".attribute" => self.skip_past(")")?,
                ".ptr" => is_pointer = true,
                ".v2" => head.elements = 2,
                ".v4" => head.elements = 4,
                word if !is_pointer => head.ty = &word[1..],
                _ => {}
            }
        }
        Ok(head)
    }

    fn declarator(&mut self, head: &Declaration<'a>) -> Result<Declaration<'a>, ParseError> {
        let mut declaration = Declaration { name: self.name()?, ..head.clone() };
        if self.accept("<") {
            declaration.count = Some(self.integer()?);
            self.expect(">")?;
        }
        while self.accept("[") {
            let length = if self.peek() == "]" { 0 } else { self.integer()? };
            declaration.elements = declaration.elements.saturating_mul(length);
            self.expect("]")?;
        }
        if self.accept("=") {
            let values = match self.operand()? {
                Operand::List(values) => values,
                value => vec![value],
            };
            declaration.elements = declaration.elements.max(values.len() as u64);
            declaration.initial = Some(values);
        }
        Ok(declaration)
    }

    fn declarations(&mut self) -> Result<Vec<Declaration<'a>>, ParseError> {
        let (start, head) = (self.offset(), self.declaration_head()?);
        let mut declared = vec![self.declarator(&head)?];
        while self.accept(",") {
            declared.push(self.declarator(&head)?);
        }
        self.expect(";")?;
        Ok(declared.into_iter().map(|it| Declaration { text: self.text_since(start), ..it }).collect())
    }

    fn parameters(&mut self) -> Result<Vec<Declaration<'a>>, ParseError> {
        let mut parameters = Vec::new();
        if self.accept("(") {
            while !self.accept(")") {
                let (start, head) = (self.offset(), self.declaration_head()?);
                let parameter = self.declarator(&head)?;
                parameters.push(Declaration { text: self.text_since(start), ..parameter });
                self.accept(",");
            }
        }
        Ok(parameters)
    }

    fn function(&mut self) -> Result<FunctionText<'a>, ParseError> {
        let (start, is_kernel) = (self.offset(), self.take() == ".entry");
        let (results, name, parameters) = (self.parameters()?, self.name()?, self.parameters()?);
        let mut block_limit = None;
        while !matches!(self.peek(), "{" | ";" | "") {
            match self.take() {
                ".maxntid" => {
                    block_limit = Some(BlockLimit::AtMost(self.block_size()?.into_iter().fold(1, u64::saturating_mul)))
                }
                ".reqntid" => block_limit = Some(BlockLimit::Exactly(self.block_size()?)),
                _ => {}
            }
        }
        let body = if self.accept(";") { None } else { Some(self.body()?) };
        Ok(FunctionText { name, is_kernel, block_limit, text: self.text_since(start), results, parameters, body })
    }

    fn block_size(&mut self) -> Result<[u64; 3], ParseError> {
        let mut sizes = [self.integer()?, 1, 1];
        for size in &mut sizes[1..] {
            if self.accept(",") {
                *size = self.integer()?;
            }
        }
        Ok(sizes)
    }

    fn body(&mut self) -> Result<Vec<Statement<'a>>, ParseError> {
        let (mut statements, mut depth) = (Vec::new(), 0);
        self.expect("{")?;
        loop {
            match self.peek() {
                "}" if depth == 0 => return self.expect("}").map(|()| statements),
                "{" if depth == MAX_NESTING => {
                    return Err(self.error(format!("scopes are nested more than {MAX_NESTING} deep")));
                }
                "{" | "}" => {
                    let opens = self.take() == "{";
                    depth = if opens { depth + 1 } else { depth - 1 };
                    statements.push(if opens { Statement::OpenScope } else { Statement::CloseScope });
                }
                ";" => _ = self.take(),
                ".pragma" | ".callprototype" | ".calltargets" => {
                    let start = self.offset();
                    self.skip_past(";")?;
                    statements.push(Statement::Directive(self.text_since(start)));
                }
                ".loc" => statements.push(self.location()?),
                token if token.starts_with('.') => {
                    statements.extend(self.declarations()?.into_iter().map(Statement::Declaration));
                }
                token if is_name(token) && self.peek_second() == ":" => statements.push(self.label()?),
                _ => statements.push(Statement::Instruction(self.instruction()?)),
            }
        }
    }

    fn position(&mut self) -> Result<Position, ParseError> {
        Ok([self.integer()?, self.integer()?, self.integer()?])
    }

    fn location(&mut self) -> Result<Statement<'a>, ParseError> {
        self.take();
        let (position, mut inlined_at) = (self.position()?, None);
        while self.is_on_same_line() {
            if self.take() == "inlined_at" {
                inlined_at = Some(self.position()?);
            }
        }
        Ok(Statement::Location { position, inlined_at })
    }

    fn label(&mut self) -> Result<Statement<'a>, ParseError> {
        let (name, _colon) = (self.take(), self.take());
        if !self.accept(".branchtargets") {
            return Ok(Statement::Label(name));
        }
        let mut targets = vec![self.name()?];
        while self.accept(",") {
            targets.push(self.name()?);
        }
        Ok(Statement::BranchTargets(name, targets))
    }

    fn instruction(&mut self) -> Result<InstructionText<'a>, ParseError> {
        let (line, start) = (self.line, self.offset());
        let guard = match self.accept("@") {
            true if self.accept("!") => Some(Operand::Negated(self.name()?)),
            true => Some(Operand::Name(self.name()?, 0)),
            false => None,
        };
        if !is_name(self.peek()) {
            return Err(self.unexpected("an instruction"));
        }
        let mut opcode = Cow::from(self.take());
        // Inline assembly sometimes has spaces between the modifiers.
        while self.peek().starts_with('.') {
            opcode += self.take();
        }
        Ok(InstructionText { guard, opcode, operands: self.list(";", 0)?, line, text: self.text_since(start) })
    }
}
