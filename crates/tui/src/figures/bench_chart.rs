//! One operation's rates as bars, on a scale of its own for each workload.

use clarith_arith::constants::constant_name;
use clarith_core::backend::Backend;
use clarith_tests::bench::{Measurement, Rate, Workload};
use clarith_text::DeviceLabel;
use strum::VariantArray;

use crate::ui::Role::{Accent, Bad, Faint, Good, Plain, Strong, Warning};
use crate::ui::{Page, fitted, width_of};

const LABEL_WIDTH: usize = 22;
pub const SPEED_WIDTH: usize = 10;
const REMARK_WIDTH: usize = 14;

pub struct Bar {
    pub device: DeviceLabel,
    pub measurement: Measurement,
    pub rate: Result<Rate, String>,
}

pub fn write(name: &str, all: &[&Bar], page: &mut Page) {
    for &workload in Workload::VARIANTS {
        let bars = all.iter().filter(|bar| bar.measurement.workload == workload);
        let fastest = bars.clone().flat_map(|bar| &bar.rate).map(|rate| rate.ops_per_second).fold(0.0, f64::max);
        let mut bars: Vec<_> = bars.map(|bar| ((&bar.device, bar.measurement.modulus.as_ref()), bar)).collect();
        bars.sort_by_key(|(group, _)| *group);
        if !bars.is_empty() {
            let how = match workload {
                Workload::Chained => "chained in registers",
                Workload::Streaming => "streaming through memory",
            };
            page.heading(&format!("{name}, {how}"));
        }
        for group in bars.chunk_by(|left, right| left.0 == right.0) {
            let (device, modulus) = group[0].0;
            let modulus = modulus.and_then(constant_name).map(|name| format!("modulo {name} on "));
            page.line_ending_in(Vec::from_iter(modulus.map(|it| Faint.of(it))), Faint.of(device));
            group.iter().for_each(|(_, bar)| write_bar(bar, fastest, page));
        }
    }
}

fn write_bar(bar: &Bar, fastest: f64, page: &mut Page) {
    let Measurement { backend, function, .. } = bar.measurement;
    let label = function.map_or_else(|| backend.to_string(), |function| format!("{backend}, {function}"));
    let mut row = fitted(&[Plain.of(format!("  {label}"))], LABEL_WIDTH.min(page.width / 3).max(label.len() + 3));
    let rate = match &bar.rate {
        Ok(rate) => rate,
        Err(problem) => {
            return page.hanging(row, vec![Bad.of(format!("✗ {}", problem.lines().next().unwrap_or_default()))]);
        }
    };
    let remark = match rate.verified {
        true => Faint.of(format!(" {:3.0}% of peak", 100.0 * rate.share_of_peak)),
        false => Bad.of(" wrong results"),
    };
    let room = page.width.saturating_sub(width_of(&row) + SPEED_WIDTH + REMARK_WIDTH);
    // This block is less than a line high, so that neighbouring bars do not touch.
    let blocks = "▆".repeat((room as f64 * rate.ops_per_second / fastest).round().max(1.0) as usize);
    let role = match backend {
        _ if !rate.verified => Bad,
        Backend::Ptx => Good,
        Backend::Lanes | Backend::Tensor => Warning,
        _ => Accent,
    };
    row.extend(fitted(&[role.of(blocks)], room));
    row.extend([Strong.of(format!("{:>SPEED_WIDTH$}", rate.speed())), remark]);
    page.line(row);
}
