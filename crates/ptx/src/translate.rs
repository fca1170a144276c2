//! Turns the PTX of each `asm` statement in a function into OpenCL C.
//!
//! In the text made here, `$` stands for the prefix that keeps our names apart from the user's.

use clarith_text::quoted;

use super::Remark;
use super::arguments::{Arguments, Effects, Fit};
use super::functions::Function;
use super::registers::Registers;
use super::semantics::{self, Meaning};
use super::statement::{Statement, is_asm};
use super::template::{self, Argument, Instruction, Item};
use super::tokens::Tokens;
use super::types::Type;

/// In a whole program. A driver would take many minutes to compile so many.
const MAX_INSTRUCTIONS: usize = 200_000;

pub struct Translated<'a> {
    pub statement: Statement<'a>,
    pub code: String,
    /// Of each instruction, in order.
    pub effects: Vec<Effects>,
}

impl Translated<'_> {
    pub fn sets_carry(&self) -> bool {
        self.effects.iter().any(|effects| effects.sets_carry)
    }

    /// Whether it reads the carry before an instruction that `sets` it.
    pub fn reads_carry_before(&self, sets: impl Fn(&Effects) -> bool) -> bool {
        let first = self.effects.iter().find(|effects| effects.reads_carry || sets(effects));
        first.is_some_and(|effects| effects.reads_carry)
    }

    /// Whether it reads a carry that it cannot have set itself.
    pub fn takes_carry(&self) -> bool {
        self.reads_carry_before(|effects| effects.sets_carry)
    }
}

#[derive(Default)]
pub struct Body<'a> {
    pub statements: Vec<Translated<'a>>,
    /// Why the other statements were not translated.
    pub refusals: Vec<Remark>,
    pub registers: Registers,
}

/// One for each function, in order.
pub fn bodies<'a>(tokens: &Tokens<'a>, functions: &[Function]) -> Vec<Body<'a>> {
    let mut instructions = 0;
    functions.iter().map(|function| body(tokens, function, &mut instructions)).collect()
}

fn body<'a>(tokens: &Tokens<'a>, function: &Function, instructions: &mut usize) -> Body<'a> {
    let mut body = Body::default();
    for keyword in function.body.clone().filter(|&index| is_asm(tokens.get(index))) {
        match Statement::parse(tokens, keyword).and_then(|parsed| statement(parsed, &mut body.registers, instructions))
        {
            Ok(translated) => body.statements.push(translated),
            Err(refusal) => body.refusals.push(refusal),
        }
    }
    if let Some(token) = body.registers.unclosed().filter(|_| body.refusals.is_empty()) {
        body.refusals.push(Remark::new(token, "this PTX scope is not closed in the same function"));
    }
    body
}

fn statement<'a>(
    statement: Statement<'a>,
    registers: &mut Registers,
    instructions: &mut usize,
) -> Result<Translated<'a>, Remark> {
    let (mut code, mut effects) = (String::new(), Vec::new());
    for (offset, item) in template::items(&statement.template) {
        let token = statement.token_at(offset);
        let translated = item.and_then(|item| match item {
            Item::OpenScope => registers.open_scope(token),
            Item::CloseScope => registers.close_scope(),
            Item::Registers { type_name, names } => {
                names.iter().try_for_each(|name| registers.declare(type_name, name))
            }
            Item::Instruction(_) if *instructions == MAX_INSTRUCTIONS => {
                Err(format!("the program has more than {MAX_INSTRUCTIONS} PTX instructions"))
            }
            Item::Instruction(parsed) => {
                *instructions += 1;
                let mut arguments = Arguments { operands: &statement.operands, registers, effects: Effects::default() };
                code += &instruction(&parsed, &mut arguments)?;
                effects.push(arguments.effects);
                Ok(())
            }
        });
        translated.map_err(|message| Remark { token, message })?;
    }
    Ok(Translated { statement, code, effects })
}

fn instruction(instruction: &Instruction, arguments: &mut Arguments) -> Result<String, String> {
    let opcode = quoted(instruction.opcode);
    let meaning = semantics::meaning(instruction.opcode);
    let meaning = meaning.ok_or_else(|| format!("{opcode} is outside the subset of PTX that clarith emulates"))?;
    let (wanted, given) = (meaning.sources.len() + 1, instruction.arguments.len());
    if given != wanted {
        return Err(format!("{opcode} takes {wanted} arguments, not {given}"));
    }
    let (reads_carry, sets_carry, is_guarded) = (meaning.reads_carry, meaning.sets_carry, instruction.guard.is_some());
    arguments.effects = Effects { reads_carry, sets_carry, is_guarded, ..Effects::default() };
    let mut guarded = || {
        let code = operation(instruction, &meaning, arguments)?;
        let Some(guard) = &instruction.guard else { return Ok(code) };
        Ok(format!("if ({}) {{ {code}}} ", arguments.read(guard, Type::PREDICATE, Fit::Exact)?))
    };
    guarded().map_err(|fault: String| format!("in {opcode}, {fault}"))
}

/// Every source is read before anything is written, since a result may replace one.
fn operation(instruction: &Instruction, meaning: &Meaning, arguments: &mut Arguments) -> Result<String, String> {
    let fit = if instruction.opcode.starts_with("cvt.") { Fit::OrWider } else { Fit::Exact };
    let vector = |words, ty| if instruction.opcode.starts_with("mov.b") { elements(words, ty) } else { None };
    let mut code = String::new();
    for ((words, &ty), variable) in
        instruction.arguments[1..].iter().zip(&meaning.sources).zip(["$a", "$b", "$c", "$d"])
    {
        let value = match vector(words, ty) {
            Some((elements, part)) => {
                let placed = elements.iter().zip(0..).map(|(element, place): (_, u32)| {
                    Ok(format!("{} << {}", arguments.read(element, part, fit)?, place * part.bits))
                });
                placed.collect::<Result<Vec<_>, String>>()?.join(" | ")
            }
            None => arguments.read(words, ty, fit)?,
        };
        code += &format!("{variable} = {value}; ");
    }
    code += &meaning.steps;

    let (result, ty, value) = (instruction.arguments[0].as_slice(), meaning.result, &meaning.value);
    match (vector(result, ty), result, &meaning.second_value) {
        (Some((elements, part)), ..) => {
            for (element, place) in elements.iter().zip(0..) {
                code += &arguments.write(element, part, fit, &format!("{value} >> {}", place * part.bits))?;
            }
        }
        (None, &[first, "|", second], Some(second_value)) => {
            code += &arguments.write(&[first], ty, fit, value)?;
            code += &arguments.write(&[second], ty, fit, second_value)?;
        }
        _ => code += &arguments.write(result, ty, fit, value)?,
    }
    Ok(code)
}

/// The parts of a `whole` that is written `{low, high}`, and their type.
fn elements<'a>(words: &[&'a str], whole: Type) -> Option<(Vec<Argument<'a>>, Type)> {
    let ["{", inside @ .., "}"] = words else { return None };
    let elements = template::arguments(inside);
    let count = [2, 4].into_iter().find(|&count| count as usize == elements.len() && whole.bits >= 8 * count)?;
    Some((elements, whole.with_bits(whole.bits / count)))
}
