//! How [`Evidence`] is stored in JSON. Its fields lie flat among those of its case, whatever the kind of
//! finding, so the kind is inferred from which of them are present.

use clarith_arith::{Type, Value};
use clarith_text::CaseId;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::counterexample::{Carry, Counterexample, Operand, OtherResult, PointName};
use super::diagnosis::{Diagnosis, Reproducer};
use super::evidence::{
    Analysis, Evidence, Excerpt, Finding, Overrun, ProgramNode, WrongBuffer, WrongMemory, WrongProgram, WrongResults,
};
use super::fault_map::FaultMap;
use super::whole_kernel::KernelMistake;

impl Serialize for Evidence {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredEvidence::from(self.clone()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Evidence {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StoredEvidence::deserialize(deserializer).map(Self::from)
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredEvidence {
    #[serde(skip_serializing_if = "Option::is_none")]
    program: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    like: Option<CaseId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    operation: Option<String>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    ty: Option<Type>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    flags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shape: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    limb_bits: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    operands: Vec<Operand>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_results: Vec<OtherResult>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    points: Vec<PointName>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    nodes: Vec<ProgramNode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expression: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    actual: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    carry: Option<Carry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failed: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    buffers: Vec<WrongBuffer>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    overruns: Vec<Overrun>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    mistakes: Vec<KernelMistake>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    strict_only: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    diagnosis: Option<Diagnosis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    map: Option<FaultMap>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reproducer: Option<Reproducer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<Excerpt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    build_log: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
}

impl StoredEvidence {
    fn with_example(self, example: Option<Counterexample>) -> Self {
        let Some(Counterexample { operands, expected, actual, carry, shape, result, limb_bits, other_results, points }) =
            example
        else {
            return self;
        };
        Self {
            operands,
            expected: Some(expected),
            actual,
            carry,
            shape,
            result,
            limb_bits,
            other_results,
            points,
            ..self
        }
    }

    fn with_analysis(self, analysis: Option<Analysis>) -> Self {
        let Some(Analysis { operation, ty, flags, diagnosis, map }) = analysis else {
            return self;
        };
        Self { operation: Some(operation), ty: Some(ty), flags, diagnosis: Some(diagnosis), map, ..self }
    }
}

impl From<Evidence> for StoredEvidence {
    fn from(Evidence { finding, source, build_log, output }: Evidence) -> Self {
        let texts = Self { source, build_log, output, ..Self::default() };
        match finding {
            Finding::Nothing => texts,
            Finding::Results(WrongResults { failed, example, analysis }) => {
                Self { failed: Some(failed), ..texts }.with_example(Some(example)).with_analysis(Some(analysis))
            }
            Finding::Memory(WrongMemory {
                buffers,
                overruns,
                is_strict_only,
                example,
                analysis,
                mistakes,
                diagnosis,
                reproducer,
            }) => {
                let failed = buffers.iter().map(|buffer| buffer.wrong as u64).reduce(u64::saturating_add);
                let stored = Self {
                    failed,
                    buffers,
                    overruns,
                    strict_only: is_strict_only,
                    mistakes,
                    diagnosis,
                    reproducer,
                    ..texts
                };
                stored.with_example(example).with_analysis(analysis)
            }
            Finding::Program(WrongProgram { text, example, nodes, expression, diagnosis, like, reproducer }) => {
                Self { program: Some(text), nodes, expression, diagnosis: Some(diagnosis), like, reproducer, ..texts }
                    .with_example(example)
            }
        }
    }
}

impl From<StoredEvidence> for Evidence {
    fn from(stored: StoredEvidence) -> Self {
        let StoredEvidence { operands, actual, carry, shape, result, limb_bits, flags, map, buffers, overruns, .. } =
            stored;
        let example = stored.expected.map(|expected| Counterexample {
            operands,
            expected,
            actual,
            carry,
            shape,
            result,
            limb_bits,
            other_results: stored.other_results,
            points: stored.points,
        });
        let own_diagnosis = stored.diagnosis.clone().filter(|_| stored.operation.is_none());
        let diagnosis = stored.diagnosis.unwrap_or_default();
        let texts =
            Self { source: stored.source, build_log: stored.build_log, output: stored.output, ..Self::default() };
        if let Some(text) = stored.program {
            let program = WrongProgram {
                text,
                example,
                nodes: stored.nodes,
                expression: stored.expression,
                diagnosis,
                like: stored.like,
                reproducer: stored.reproducer,
            };
            return Self { finding: Finding::Program(program), ..texts };
        }
        let known = stored.operation.zip(stored.ty);
        let analysis = known.map(|(operation, ty)| Analysis { operation, ty, flags, diagnosis, map });
        let finding = match (stored.failed, example, analysis) {
            // Only a sweep has shapes.
            (Some(failed), Some(example), Some(analysis)) if example.shape.is_some() => {
                Finding::Results(WrongResults { failed, example, analysis })
            }
            (_, example, analysis) => {
                let memory = WrongMemory {
                    buffers,
                    overruns,
                    is_strict_only: stored.strict_only,
                    example,
                    analysis,
                    mistakes: stored.mistakes,
                    diagnosis: own_diagnosis,
                    reproducer: stored.reproducer,
                };
                if memory == WrongMemory::default() { Finding::Nothing } else { Finding::Memory(memory) }
            }
        };
        Self { finding, ..texts }
    }
}
