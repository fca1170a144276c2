//! The instructions that compute a small kernel's results, read from its text: to shrink the kernel, and to tell whether
//! two kernels do the same thing.
//!
//! Loads, stores, moves and the arithmetic of addresses are left out. A register stands for every value that it ever has,
//! which is exact for most of a compiler's output.

mod compare;
mod read;

use std::sync::Arc;

use read::{Statement, Statements};

#[derive(Clone, Debug)]
pub struct Dataflow {
    ptx: Arc<str>,
    whole: Arc<Statements>,
    store_line: Option<usize>,
    /// Those on which a stored value or a branch depends, in order.
    statements: Vec<Statement>,
}

impl Dataflow {
    /// With a `store_line`, only the kernel's stores on that line of the source are followed, and no call or branch.
    pub fn of(ptx: &str, store_line: Option<usize>) -> Self {
        Self::each_of(ptx, &[store_line]).swap_remove(0)
    }

    /// The same for several lines, which reads the text once.
    pub fn each_of(ptx: &str, store_lines: &[Option<usize>]) -> Vec<Self> {
        let (ptx, whole) = (Arc::from(ptx), Arc::new(Statements::of(ptx)));
        store_lines.iter().map(|&line| Self::among(&ptx, &whole, line)).collect()
    }

    fn among(ptx: &Arc<str>, whole: &Arc<Statements>, store_line: Option<usize>) -> Self {
        let all = Vec::from_iter(whole.all.iter().filter(|it| store_line.is_none() || it.line_in_kernel.is_some()));
        let is_followed = |it: &Statement| match store_line {
            Some(_) => it.stem() == "st" && it.line_in_kernel == store_line,
            None => it.is_sink(),
        };
        let mut is_needed = Vec::from_iter(all.iter().map(|it| is_followed(it)));
        let mut pending = Vec::from_iter(all.iter().filter(|it| is_followed(it)));
        while let Some(user) = pending.pop() {
            for (statement, is_needed) in all.iter().zip(&mut is_needed) {
                if !*is_needed && statement.results.iter().any(|it| user.sources.contains(it)) {
                    *is_needed = true;
                    pending.push(statement);
                }
            }
        }
        let statements = all.into_iter().zip(is_needed).filter(|(_, is_needed)| *is_needed).map(|(it, _)| it.clone());
        Self { ptx: ptx.clone(), whole: whole.clone(), store_line, statements: statements.collect() }
    }

    fn computing(&self) -> impl Iterator<Item = &Statement> {
        self.statements.iter().filter(|it| it.computes())
    }

    pub fn ptx(&self) -> &str {
        &self.ptx
    }

    /// The text of each instruction that computes.
    pub fn instructions(&self) -> Vec<String> {
        self.computing().map(|it| Vec::from_iter(self.ptx[it.span.clone()].split_whitespace()).join(" ")).collect()
    }

    /// The type that a register such as `%rd7` was declared with.
    fn type_of(&self, register: &str) -> Option<&str> {
        self.whole.types.get(register.trim_end_matches(|it: char| it.is_ascii_digit())).map(String::as_str)
    }

    /// Copies in which one instruction only passes on one of its sources. Each computes with fewer instructions.
    pub fn simpler(&self) -> Vec<Self> {
        let bypasses = |statement: &Statement| {
            let ([result], false) = (&statement.results[..], statement.is_guarded) else { return Vec::new() };
            let Some(ty) = self.type_of(result) else { return Vec::new() };
            let moved = |source| {
                let mut ptx = self.ptx.to_string();
                ptx.replace_range(statement.span.clone(), &format!("mov.{ty}  {result}, {source};"));
                Self::of(&ptx, self.store_line)
            };
            statement.sources.iter().filter(|it| self.type_of(it) == Some(ty)).map(moved).collect()
        };
        let mut all = Vec::from_iter(self.computing().flat_map(bypasses));
        all.sort_by_key(|it| it.computing().count());
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kernel(body: &str) -> Dataflow {
        Dataflow::of(
            &format!(
                ".entry k() {{ .reg .b32 %r<9>;\n.reg .b64 %rd<9>;\nld.param.u64 %rd1, [p];\nadd.s64 %rd2, %rd1, 8; // neg.s32 %r5, %r1;\n\
             ld.global.u32 %r1, [%rd2];\n{body}\nst.global.u32 [%rd2], %r5;\nret; }}"
            ),
            None,
        )
    }

    #[test]
    fn one_store_among_several_is_followed_by_its_line() {
        let ptx = ".entry k() {\n.loc 1 7 5\nnot.b32 %r2, %r1;\nst.global.u32 [%rd1], %r2;\n.loc 1 2 9, inlined_at 1 8 5\n\
                   neg.s32 %r3, %r1;\n.loc 1 8 5\nst.global.u32 [%rd2], %r3; }";
        assert_eq!(Dataflow::of(ptx, Some(8)).instructions(), ["neg.s32 %r3, %r1;"]);
    }

    #[test]
    fn spellings_of_one_link_resemble_each_other() {
        let compared = kernel("setp.ne.s32 %p1, %r1, 0;\nselp.u32 %r2, 1, 0, %p1;\nneg.f32 %r5, %r2;");
        assert!(compared.resembles(&kernel("cnot.b32 %r2, %r1;\ncvt.rzi.s32.f32 %r5, %r2;")));
        assert!(!compared.resembles(&kernel("cnot.b32 %r2, %r1;\nneg.s32 %r5, %r2;")));
        let negated = kernel("neg.s16 %r2, %r1;\ncvt.s32.s16 %r5, %r2;");
        assert!(negated.resembles(&kernel("sub.s16 %r2, 0, %r1;\ncvt.s32.s16 %r5, %r2;")));
        assert!(!negated.resembles(&kernel("sub.sat.s32 %r2, 0, %r1;\ncvt.s32.s16 %r5, %r2;")));
    }

    #[test]
    fn only_what_reaches_a_result_counts() {
        let dataflow = kernel("not.b32 %r2, %r1;\n{ .reg .u32 t; add.cc.u32 t, %r1, 5; addc.u32 %r5, %r1, 0; }");
        assert_eq!(dataflow.instructions(), ["add.cc.u32 t, %r1, 5;", "addc.u32 %r5, %r1, 0;"]);
    }

    #[test]
    fn a_kernel_contains_another_only_if_its_instructions_are_joined_alike() {
        let small = kernel("neg.s32 %r2, %r1;\nshr.u32 %r5, %r2, 3;");
        let large = kernel("not.b32 %r2, %r1;\nneg.s32 %r3, %r2;\nmov.b32 %r4, %r3;\nshr.u32 %r5, %r4, 9;");
        let (reversed, signed) =
            (kernel("shr.u32 %r2, %r1, 3;\nneg.s32 %r5, %r2;"), kernel("neg.s32 %r2, %r1;\nshr.s32 %r5, %r2, 3;"));
        assert!(
            large.contains(&small) && !small.contains(&large) && !reversed.contains(&small) && signed.contains(&small)
        );
        assert!(!small.contains(&kernel("neg.s32 %r5, %r1;")) && reversed.contains(&kernel("neg.s32 %r5, %r1;")));
        assert!(large.simpler().iter().any(|it| small.contains(it) && it.contains(&small)));
    }
}
