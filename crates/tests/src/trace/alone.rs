//! Has the device under test carry out one operation, in a kernel that holds nothing else, and judges the result.

use std::collections::HashMap;

use clarith_arith::expr::Formula;
use clarith_arith::float::{FastMath, Relaxation};
use clarith_arith::ops::Operation;
use clarith_arith::ulp::UlpMeasurement;
use clarith_arith::{Batch, Name, Spec, Tuple, Value};
use clarith_core::backend::{Backend, BuildSettings};
use clarith_core::worker::Session;
use clarith_lang::Language;
use clarith_lang::spelling::Spelling;

use crate::harness::{GROUP_SIZE, Harness, HarnessLaunch, Subject, TestCall, Variant};

/// One operation as a kernel writes it.
#[derive(Clone)]
pub struct Request {
    pub operation: Operation,
    /// In CUDA, the call. OpenCL C spells each operation in one way.
    pub call: Option<String>,
    /// In CUDA, it has the bound of a fast intrinsic.
    pub is_fast: bool,
}

#[derive(Clone)]
pub struct Answer {
    pub result: Value,
    pub measure: UlpMeasurement,
}

pub struct OperationsAlone {
    /// A worker of its own, which starts at the first request.
    session: Session,
    settings: BuildSettings,
    spelling: Spelling,
    /// By the call and its type. One that did not build is `None`.
    harnesses: HashMap<String, Option<Harness>>,
    answers: HashMap<(String, Vec<Value>), Option<Answer>>,
}

impl OperationsAlone {
    /// Operations are built with the options of the user's `subject`.
    pub fn new(like: &Session, settings: &BuildSettings, subject: &Subject) -> Self {
        let settings = BuildSettings { options: subject.options.then(&settings.options), ..settings.clone() };
        Self {
            session: like.pool().session(like.device()),
            settings,
            spelling: subject.spelling,
            harnesses: HashMap::new(),
            answers: HashMap::new(),
        }
    }

    fn build(&mut self, Request { operation, call, is_fast }: &Request) -> Option<Harness> {
        let (own, language) = (Subject::of(*operation, Backend::Auto), self.spelling.language());
        let spec = Spec::plain(Formula::of(*operation), language.error_bounds()).into();
        let call = if language == Language::Cuda { call.clone()? } else { own.call.clone() };
        let subject = Subject { spelling: self.spelling, spec, call, ..own };
        subject.language_option(&self.settings.options, self.session.device()).ok()?;
        let mut test_call =
            TestCall::new(subject.into(), Variant::SCALAR, &self.settings.options, self.session.device());
        if *is_fast && language == Language::Cuda {
            let usual = test_call.oracle.fast_math;
            test_call.oracle.fast_math = FastMath {
                relaxation: Relaxation::Bounded,
                flushes: true,
                approximates_division: true,
                approximates_roots: true,
                ..usual
            };
        }
        let harness = Harness::new(vec![test_call], &self.settings, self.session.device());
        harness.warm_up(&mut self.session).ok()?;
        self.session.offer_to_cache(&harness.program);
        Some(harness)
    }

    /// `None` if it cannot be run, or the language defines no result for these operands.
    pub fn run(&mut self, request: &Request, arguments: &[Value]) -> Option<Answer> {
        let key = (format!("{:?} {:?}", request.operation, request.call), arguments.to_vec());
        if !self.answers.contains_key(&key) {
            let answer = self.launch(request, &key.0, arguments);
            self.answers.insert(key.clone(), answer);
        }
        self.answers[&key].clone()
    }

    fn launch(&mut self, request: &Request, key: &str, arguments: &[Value]) -> Option<Answer> {
        if !self.harnesses.contains_key(key) {
            let harness = self.build(request);
            self.harnesses.insert(key.into(), harness);
        }
        let harness = self.harnesses[key].as_ref()?;
        let operands: Tuple = request.operation.operands.iter().copied().zip(arguments.iter().cloned()).collect();
        let checker = harness.test_calls[0].oracle.ulp_checker(Name::R)?;
        let row = Some(checker.row(&operands)).filter(|row| checker.admits(row))?;
        // A compiler may have another version of a built-in for a work-item that is alone.
        let (inputs, limit) = (Batch::of(vec![&operands; GROUP_SIZE]), self.session.pool().limits.launch);
        let ran = harness
            .run(&mut self.session, HarnessLaunch { test_call: 0, batches: &[&inputs], group: GROUP_SIZE, limit })
            .ok()?;
        let result = ran.results[0].outputs[Name::R].value(0);
        Some(Answer { measure: checker.measure(&row, result.word()), result })
    }
}
