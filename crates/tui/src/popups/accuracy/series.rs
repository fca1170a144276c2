//! Where a chart's samples come from: a device that measures them now, or a saved report.

use std::sync::Arc;

use clarith_arith::float::{Format, two_to};
use clarith_tests::error_chart::ErrorSample;
use clarith_tests::harness::Subject;
use clarith_tests::plan::Origin;
use clarith_tests::report::{Accuracy, CaseResult};
use clarith_text::DeviceLabel;

use crate::model::{Column, Model, NodeId};

pub struct Series {
    pub name: String,
    /// `None` for a report's.
    pub device: Option<DeviceLabel>,
    /// In the order of their ranks. `None` while the device measures.
    pub samples: Option<Result<Vec<ErrorSample>, String>>,
}

impl Series {
    pub fn samples(&self) -> &[ErrorSample] {
        self.samples.as_ref().and_then(|it| it.as_deref().ok()).unwrap_or_default()
    }

    /// A report has samples of the range that fails. Outside that it has the worst error of each binade, in ulps alone,
    /// which is drawn at the binade's least operand.
    pub fn stored(column: &Column, accuracy: &Accuracy, format: Format) -> Option<Self> {
        let near = &accuracy.error_samples;
        let is_near =
            |rank| near.first().zip(near.last()).is_some_and(|(first, last)| (first.rank..=last.rank).contains(&rank));
        let mut samples = near.clone();
        for (sign, binades) in [-1.0, 1.0].into_iter().flat_map(|sign| Some((sign, accuracy.binades.as_ref()?))) {
            let errors = if sign < 0.0 { &binades.negative } else { &binades.positive };
            for (exponent, ulps) in
                (binades.first_exponent..=i32::MAX).zip(errors).filter_map(|(at, ulps)| Some((at, f64::from((*ulps)?))))
            {
                let (rank, allowed) =
                    (format.rank(format.nearest(sign * two_to(exponent.clamp(-1074, 1023)))), accuracy.allowed_ulps);
                // A report lists wrong ranges only for a failure. If the bound varies, the report has it only at the worst operands.
                let is_right = accuracy.ranges.is_empty() || allowed.is_none_or(|allowed| ulps <= allowed);
                let (ulps, error, magnitude) = (if ulps < 1e30 { ulps } else { f64::MAX }, f64::NAN, f64::NAN);
                let sample =
                    ErrorSample { rank, ulps, allowed, is_right, error, allowed_error: None, magnitude, results: None };
                samples.extend((!is_near(rank)).then_some(sample));
            }
        }
        samples.sort_by_key(|sample| sample.rank);
        (!samples.is_empty()).then(|| Self { name: column.title(), device: None, samples: Some(Ok(samples)) })
    }
}

/// The function at `node`, if it can be measured.
pub fn subject_of(model: &Model, node: NodeId) -> Option<&Arc<Subject>> {
    let Origin::Sweep(sweep) = &model.tree.item_of(node)?.source else { return None };
    sweep.subject.charted_input().map(|_| &sweep.subject)
}

/// For each column, the result of the node's own case, or of the first case below it that has measured floats.
pub fn measured(model: &Model, node: NodeId) -> impl Iterator<Item = (&Column, &CaseResult, &Accuracy)> {
    let is_one_function = model.tree[node].is_case() || model.tree[node].item.is_some();
    model.results.columns.iter().filter(move |_| is_one_function).filter_map(move |column| {
        model.tree.cases(node).find_map(|case| {
            let result = &column.cell(case)?.record.as_ref()?.result;
            let accuracy = result.accuracy.as_deref()?;
            accuracy.worst_operands.first()?.value.ty.is_float().then_some((column, result, accuracy))
        })
    })
}
