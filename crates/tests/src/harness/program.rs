//! The program that holds some test calls: their source, then the kernel around them.

use std::sync::Arc;

use clarith_core::backend::{Backend, BuildSettings};
use clarith_core::device::Device;
use clarith_core::kernels;
use clarith_core::preprocess::preprocess;
use clarith_core::program::Program;
use clarith_core::worker::{BuildOutput, Session};
use clarith_lang::harness::{LINE_MARKER, kernel};
use clarith_ptx::asm;

use super::{Author, KERNEL, Parameter, TestCall};

#[derive(Clone)]
pub struct Harness {
    pub test_calls: Vec<TestCall>,
    pub program: Program,
    pub(super) parameters: Vec<Parameter>,
    source: String,
}

impl Harness {
    /// The test calls must share their prelude and build options.
    pub fn new(test_calls: Vec<TestCall>, settings: &BuildSettings, device: &Device) -> Self {
        let (kernel, parameters) = kernel(&Vec::from_iter(test_calls.iter().map(TestCall::invocation)));
        Self::around(&kernel, parameters, test_calls, settings, device)
    }

    /// The same with a `kernel` of the caller's own.
    pub(super) fn around(
        kernel: &str,
        parameters: Vec<Parameter>,
        test_calls: Vec<TestCall>,
        settings: &BuildSettings,
        device: &Device,
    ) -> Self {
        let subject = &test_calls[0].subject;
        let prelude = match subject.author {
            Author::User => subject.prelude.to_string(),
            _ => kernels::inlined_with_lines(&subject.prelude, "harness"),
        };
        let source = prelude + LINE_MARKER + kernel;

        let options = test_calls[0].own_options().then(&subject.include_path.around(&settings.options));
        // The device's own operators are no part of the library.
        let backend = if subject.author == Author::Driver { Backend::Auto } else { settings.backend };
        let program = Program::from_source(source.clone(), backend.options(&options, device));
        Self { test_calls, program, parameters, source }
    }

    /// Whether a user's function may decide something together with its warp or its group. The program must have been built.
    pub fn is_collective(&self, session: &mut Session) -> bool {
        let has_any = |text: &str, words: &[&str]| words.iter().any(|word| text.contains(word));
        let in_ptx = |built: Arc<BuildOutput>| {
            built
                .ptx
                .as_ref()
                .is_some_and(|it| has_any(it, &["vote.", "redux.", "match.", "shfl.", "bar.", "barrier."]))
        };
        self.test_calls[0].subject.author == Author::User
            && (has_any(&self.source, &["sub_group_", "work_group_"]) || session.build(&self.program).is_ok_and(in_ptx))
    }

    pub fn uses_big_integers(&self, device: &Device) -> bool {
        clarith_core::backend::uses_big_integers(&self.source, self.program.options(), device)
    }

    /// Doubts about the inline PTX that the call may come to run. They are only advice, so a source that cannot be
    /// preprocessed has none.
    pub fn ptx_warnings(&self, device: &Device) -> Vec<String> {
        preprocess(&self.source, self.program.options(), device)
            .map(|text| asm::warnings(&text, KERNEL))
            .unwrap_or_default()
    }

    /// False only if the call surely runs no inline PTX.
    pub fn may_run_asm(&self, device: &Device) -> bool {
        preprocess(&self.source, self.program.options(), device).ok().is_none_or(|text| asm::is_reached(&text, KERNEL))
    }
}
