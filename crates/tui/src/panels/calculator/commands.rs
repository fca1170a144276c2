//! The calculator's keys, and what they do.

use clarith_arith::expr::{Formula, Scope, Structure};
use clarith_arith::operands::{Generator, Random};
use clarith_arith::{Batch, Name, Oracle, Spec, Type, Value, ops};
use clarith_lang::opencl;

use super::answer::Answer;
use super::completion::Completion;
use super::{Calculator, Focus, assignment};
use crate::history::HistoryEntry;
use crate::message::Effect;
use crate::model::Model;
use crate::popups::forms;
use crate::view::{Command, Commands, Context, View};

impl Commands for Calculator {
    const COMMANDS: &'static [Command<Self>] = &[
        Command::<Self>::new(
            &["Esc"],
            "leave",
            "Leave the input, so that letters and digits are keys again",
            |it, _| it.focus = Focus::Answer,
        )
        .when(|it, _| it.focus != Focus::Answer),
        Command::new(&["Enter"], "keep", "Keep the answer as `ans`, or with `x = …` as a variable", Self::keep)
            .when(|it, _| it.is_typing()),
        Command::<Self>::new(&["Enter", "i"], "edit", "Back to the input", |it, _| it.focus = Focus::Input)
            .when(|it, _| !it.is_typing()),
        Command::new(&["Tab"], "complete", "Complete a function, constant or variable", Self::complete).when(
            |it, _| it.is_typing() && (it.completion.is_some() || Completion::new(&it.field, &it.scope).is_some()),
        ),
        Command::<Self>::new(&["t", "Ctrl-T"], "type", "Take the next type", |it, _| it.step_type(1)),
        Command::<Self>::new(&["m", "Ctrl-G"], "field, curve", "Take any width, a field or a curve", |it, cx| {
            cx.open(forms::numbers(&it.scope, it.field.text()))
        }),
        Command::<Self>::new(&["T"], "", "Take the previous type", |it, _| it.step_type(Type::OPERANDS.len() - 1)),
        Command::<Self>::new(
            &["x", "Ctrl-X"],
            "hard operands",
            "Fill the operation with operands made to be hard",
            |it, cx| it.fill(Generator::hard, cx.model),
        )
        .when(Self::has_no_structure),
        Command::<Self>::new(
            &["u", "Ctrl-R"],
            "random",
            "Fill the operation with uniform random operands",
            |it, cx| it.fill(Generator::uniform, cx.model),
        )
        .when(Self::has_no_structure),
        Command::<Self>::new(&["b", "Ctrl-O"], "back ends", "Ask every back end, or only the chosen one", |it, _| {
            it.asks_every_backend ^= true
        }),
        Command::<Self>::new(
            &["s", "Ctrl-S"],
            "save case",
            "Append the expression to a suite file as a case",
            |it, cx| match it.answer.as_ref().filter(|answer| answer.formula.structure == Structure::None) {
                Some(answer) => cx.open(forms::append_case(answer.formula.clone(), cx.model)),
                None => cx.model.show_error("An expression in a field or on a curve cannot be saved as a case."),
            },
        )
        .when(|it, _| it.answer.is_some()),
        Command::<Self>::new(&["y"], "copy", "Copy the host's answer in hex", |it, cx| it.copy(Value::hex, cx))
            .when(|it, _| it.answer.is_some()),
        Command::<Self>::new(&["Y"], "", "Copy the host's answer in decimal", |it, cx| it.copy(Value::decimal, cx))
            .when(|it, _| it.answer.is_some()),
        Command::<Self>::new(&["Up"], "", "Recall an earlier expression", |it, _| it.recall(-1))
            .when(|it, _| it.is_typing()),
        Command::<Self>::new(&["Down"], "", "Recall a later one", |it, _| it.recall(1)).when(|it, _| it.is_typing()),
    ];
}

impl Calculator {
    fn has_no_structure(&self, _: &Model) -> bool {
        self.scope.structure == Structure::None
    }

    fn copy(&self, to_text: fn(&Value) -> String, cx: &mut Context) {
        let value = self.answer.as_ref().and_then(Answer::value);
        cx.model.effects.extend(value.map(|value| Effect::Copy(to_text(&value))));
    }

    fn step_type(&mut self, steps: usize) {
        let now = Type::OPERANDS.iter().position(|ty| *ty == self.scope.ty).unwrap_or(0);
        self.scope.ty = Type::OPERANDS[(now + steps) % Type::OPERANDS.len()];
        self.scope.structure = Structure::None;
    }

    fn recall(&mut self, step: isize) {
        self.history.recall(step, self.entry()).inspect(|entry| self.set(entry));
    }

    fn complete(&mut self, _: &mut Context) {
        self.completion = self.completion.take().or_else(|| Completion::new(&self.field, &self.scope));
        self.completion.take_if(|completion| !completion.advance(&mut self.field));
    }

    fn keep(&mut self, cx: &mut Context) {
        let text = self.field.text().trim().to_owned();
        match &self.error {
            Some(error) if self.is_completing() => return cx.model.show_error(&error.message),
            Some(_) => return,
            None => {}
        }
        let Some(answer) = self.answer.as_ref().filter(|_| !text.is_empty()) else { return };
        for (name, value) in [Some("ans"), assignment(&text).0].into_iter().filter_map(|name| name.zip(answer.value()))
        {
            self.scope.variables.insert(name.into(), value);
        }
        let entry = HistoryEntry::new(&self.scope, &text);
        self.history.add(entry.clone(), answer.value());
        cx.effect(Effect::AppendHistory(entry));
        self.set_text("");
    }

    /// Draws values for the `a`, `b`, `c` and `m` in the input. If the input has none, draws operands for its
    /// outermost operation.
    fn fill(&mut self, draw: fn(&Generator, usize, &mut Random) -> Batch, model: &Model) {
        let (ty, text) = (self.scope.ty, self.field.text());
        // As in a vector, the calculator promotes nothing from one step to the next.
        let own = Formula::parse(text, &Scope { has_operands: true, in_vector: true, ..self.scope.clone() }).ok();
        let formula = own.filter(|formula| !formula.operands().is_empty()).or_else(|| {
            let named = ops::find(text.split('(').next().unwrap_or_default().trim(), ty);
            let last =
                self.answer.as_ref().and_then(|answer| ops::find(answer.formula.operations().next()?.0.name, ty));
            named.or(last).or(ops::find("mul", ty)).or(ops::find("fma", ty)).map(Formula::of)
        });
        let Some(formula) = formula else { return };
        let oracle = Oracle::new(Spec::plain(formula, opencl::error_bound));
        let generator = Generator::new(&oracle.spec, oracle.spec.signature.clone());
        let random = self.random.get_or_insert_with(|| Random::new(model.settings.seed, "calculator"));
        let drawn = draw(&generator, 100, random);
        if let Some(&row) = oracle.expect(&drawn).admitted_rows().first() {
            self.set_text(&oracle.spec.formula.with_values(Name::R, &drawn.tuple(row)));
        }
    }
}
