//! How many instructions the simulator runs in a second, counting each lane's, on one core and on all.
//!
//!     cargo bench -p clarith-ptx

use std::fmt::Write;
use std::time::Instant;

use clarith_ptx::{Argument, Launch, Module, Simulator, Step, Watcher};

const LIMBS: usize = 8;
const PRODUCTS: usize = 64;
const THREADS: u32 = 64;
const BLOCKS_PER_CORE: u32 = 1024;

/// A chain of products of 256 bits, in the instructions that libraries for fields use.
fn kernel() -> String {
    let mut text = String::from(
        ".version 8.0\n.target sm_90\n.address_size 64\n.entry k(.param .u64 p) {\n\
         .reg .u32 a<8>, t<17>, n; .reg .u64 at; .reg .pred more;\n\
         ld.param.u64 at, [p]; mov.u32 n, %ctaid.x; mov.u32 t0, %tid.x; mad.lo.u32 n, n, 64, t0; mad.wide.u32 at, n, 32, at;\n",
    );
    (0..LIMBS).for_each(|limb| _ = writeln!(text, "ld.global.u32 a{limb}, [at+{}];", 4 * limb));
    text += "mov.u32 n, 0;\nagain:\n";
    (0..=2 * LIMBS).for_each(|limb| _ = writeln!(text, "mov.u32 t{limb}, 1;"));
    for (row, (half, shift)) in (0..LIMBS).flat_map(|row| [("lo", 0), ("hi", 1)].map(|it| (row, it))) {
        for limb in 0..LIMBS {
            let (name, sum) = (if limb == 0 { "mad" } else { "madc" }, row + limb + shift);
            _ = writeln!(text, "{name}.{half}.cc.u32 t{sum}, a{row}, a{limb}, t{sum};");
        }
        _ = writeln!(text, "addc.u32 t{0}, t{0}, 0;", row + LIMBS + shift);
    }
    (0..LIMBS).for_each(|limb| _ = writeln!(text, "xor.b32 a{limb}, t{limb}, t{};", limb + LIMBS));
    _ = writeln!(text, "add.u32 n, n, 1; setp.lt.u32 more, n, {PRODUCTS}; @more bra again;");
    (0..LIMBS).for_each(|limb| _ = writeln!(text, "st.global.u32 [at+{}], a{limb};", 4 * limb));
    text + "}\n"
}

struct LaneSteps(u64);

impl Watcher for LaneSteps {
    fn see(&mut self, step: &Step) {
        self.0 += u64::from(step.present.count_ones());
    }
}

fn rate(cores: usize) -> f64 {
    let mut simulator = Simulator::new(Module::parse(&kernel()).unwrap().into());
    let blocks = BLOCKS_PER_CORE * cores as u32;
    let mut bytes = Vec::from_iter((0..blocks * THREADS * 32).map(|at| (at.wrapping_mul(0x9e37_79b9) >> 24) as u8));
    let mut arguments = [Argument::Buffer { window: 0..bytes.len(), bytes: &mut bytes }];
    let launch = |blocks| Launch::new("k", [blocks, 1, 1], [THREADS, 1, 1]);
    let mut in_one_block = LaneSteps(0);
    simulator.launch_watched(&launch(1), &mut arguments, &mut in_one_block).unwrap();

    let pool = rayon::ThreadPoolBuilder::new().num_threads(cores).build().unwrap();
    let seconds = |_| {
        let started = Instant::now();
        pool.install(|| simulator.launch(&launch(blocks), &mut arguments).unwrap());
        started.elapsed().as_secs_f64()
    };
    (in_one_block.0 * u64::from(blocks)) as f64 / (0..5).map(seconds).fold(f64::MAX, f64::min)
}

fn main() {
    // `cargo test --all-targets` runs this too.
    if std::env::args().any(|argument| argument == "--bench") {
        for cores in [1, rayon::current_num_threads()] {
            println!("{cores:3} cores: {:.2e} lane-instructions a second, the best of 5", rate(cores));
        }
    }
}
