//! What the simulator does around its instructions: memory, divergence, limits, fusion, and text that is not PTX.

use clarith_ptx::coverage::{Outcomes, Parameter, Probes};
use clarith_ptx::{Argument, Cause, Launch, Module, Pattern, Simulator, Stop, UnsetValue};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A kernel in which `x` starts as the thread's word of the buffer, and is stored there at the end.
fn kernel(body: &str) -> String {
    format!(
        ".version 8.0\n.target sm_90\n.address_size 64\n.entry k(.param .u64 p) {{\n\
         .reg .b32 x, y, z, lane; .reg .b64 at, wide; .reg .pred holds; .local .align 8 .b8 t[16];\n\
         ld.param.u64 at, [p]; mov.u32 lane, %tid.x; mad.wide.u32 at, lane, 4, at; ld.global.u32 x, [at];\n\
         {body}\n\
         st.global.u32 [at], x; }}\n"
    )
}

fn launch_with(
    module: Module,
    words: [u32; 32],
    run: impl FnOnce(&mut Simulator, Launch, &mut [Argument]) -> Result<(), Stop>,
) -> Result<Vec<u32>, Stop> {
    let mut bytes = words.map(u32::to_le_bytes).concat();
    let launch = Launch { step_limit: 2000, ..Launch::new("k", [1; 3], [32, 1, 1]) };
    run(&mut Simulator::new(module.into()), launch, &mut [Argument::Buffer { window: 0..128, bytes: &mut bytes }])?;
    Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}

fn launch(module: Module, words: [u32; 32]) -> Result<Vec<u32>, Stop> {
    launch_with(module, words, |simulator, launch, arguments| simulator.launch(&launch, arguments))
}

/// Each thread starts with its own number.
fn run(body: &str) -> Result<Vec<u32>, Stop> {
    launch(Module::parse(&kernel(body)).unwrap(), std::array::from_fn(|lane| lane as u32))
}

#[test]
fn a_generic_address_is_in_one_state_space() {
    let addresses = [
        ("shared", ".shared .b8 s[4]; cvta.shared.u64 wide, s;"),
        ("local", "cvta.local.u64 wide, t;"),
        ("global", "mov.u64 wide, at;"),
    ];
    for (space, address) in addresses {
        for (asked, _) in addresses {
            let answers = run(&format!("{address} isspacep.{asked} holds, wide; selp.u32 x, 1, 0, holds;")).unwrap();
            assert_eq!(answers[5], u32::from(asked == space), "{space} and {asked}");
        }
    }
}

#[test]
fn a_mistake_stops_the_launch_with_its_line_and_cause() {
    let table = [
        ("ld.global.u32 x, [at+4];", "a read of 4 bytes at offset 128 of argument 0, which has 128 bytes"),
        ("st.local.u32 [t+16], x;", "a write of 4 bytes at offset 16 of `t`, which has 16 bytes"),
        ("ld.local.u64 wide, [t+4];", "not aligned"),
        ("mov.u64 wide, 0; ld.u32 x, [wide];", "through a null pointer"),
        ("again: bra again;", "still running after 2_000 steps"),
        ("setp.eq.u32 holds, lane, 7; @holds trap;", "a trap"),
        ("frobnicate.u32 x, x;", "the simulator cannot run `frobnicate.u32`"),
    ];
    for (body, words) in table {
        let message = run(body).unwrap_err().to_string();
        assert!(message.starts_with("the PTX:7: ") && message.contains(words), "{body}: {message}");
    }
}

#[test]
fn an_instruction_that_it_lacks_matters_only_when_a_thread_gets_there() {
    assert!(run("setp.gt.u32 holds, lane, 99; @holds frobnicate.u32 x, x;").is_ok());
    assert!(matches!(run("frobnicate.u32 x, x;").unwrap_err().cause, Cause::Unsupported(_)));
}

#[test]
fn threads_that_leave_a_loop_at_different_turns_meet_again() {
    let sums =
        run("mov.u32 y, 0; again: add.u32 y, y, x; setp.ne.u32 holds, x, 0; sub.u32 x, x, 1; @holds bra again; \
                    shfl.sync.bfly.b32 x, y, 1, 31, -1; activemask.b32 z; and.b32 x, x, z;");
    assert_eq!(sums.unwrap(), Vec::from_iter((0..32).map(|lane| (lane ^ 1) * ((lane ^ 1) + 1) / 2)));
}

#[test]
fn an_unset_value_is_traced_to_its_first_use() {
    let text = kernel("st.local.u32 [t], x;\nld.local.u32 y, [t+4];\nadd.u32 x, x, y;");
    let unset = UnsetValue::find(&Module::parse(&text).unwrap(), [Pattern::Zeros, Pattern::Ones], |rubbish, trace| {
        launch_with(Module::parse(&text).unwrap(), [0; _], |simulator, launch, arguments| match trace {
            Some(trace) => simulator.launch_watched(&Launch { rubbish, ..launch }, arguments, trace),
            None => simulator.launch(&Launch { rubbish, ..launch }, arguments),
        })
    });
    assert_eq!(unset.to_string(), "the PTX:9: the result depends on a part of `t` that was never set");
}

#[test]
fn a_product_is_fused_only_where_the_assembler_may_fuse_it() {
    // (1 + 2^-23)^2 - (1 + 2^-22) is 2^-46, and the rounded square leaves nothing.
    let (fused, negated) = (2_f32.powi(-46).to_bits(), (-(2_f32.powi(-46))).to_bits());
    let table = [
        ("mul.f32 y, x, x; sub.f32 x, y, 0f3f800002;", fused),
        ("mul.f32 y, x, x; sub.f32 x, 0f3f800002, y;", negated),
        ("mul.f32 y, x, x; mov.u32 z, 0xbf800002; add.f32 x, z, y;", fused),
        ("mul.rn.f32 y, x, x; sub.f32 x, y, 0f3f800002;", 0),
        ("mul.f32 y, x, x; sub.rn.f32 x, y, 0f3f800002;", 0),
        ("mul.f32 y, x, x; mov.u32 x, 0x3f800002; sub.f32 x, y, x;", 0),
        ("mul.f32 y, x, x; add.f32 z, y, x; sub.f32 x, y, 0f3f800002;", fused),
        ("mul.f32 y, x, x; mov.b32 z, y; sub.f32 x, y, 0f3f800002;", 0),
    ];
    for (body, expected) in table {
        let results = [Module::parse_and_fuse, Module::parse]
            .map(|parse| launch(parse(&kernel(body)).unwrap(), [0x3f80_0001; _]));
        assert_eq!(results.map(|it| it.unwrap()[0]), [expected, 0], "{body}");
    }
}

/// Whether each probe that is an addition may wrap, when the operand is at most `greatest`.
fn may_wrap(body: &str, greatest: u64) -> Vec<bool> {
    let operand = [Parameter::Operand(Box::new(move |_, _| 0..=greatest))];
    let probes = Probes::find(&Module::parse(&kernel(body)).unwrap(), "k", &operand).unwrap();
    let additions =
        probes.list.iter().filter(|probe| probe.kind.goals().first().is_some_and(|it| it.subject == "addition"));
    additions.map(|probe| probe.possible.meets(Outcomes::ZERO | Outcomes::POSITIVE)).collect()
}

#[test]
fn the_analysis_follows_short_loops_turn_by_turn_and_widens_long_ones() {
    let doubling = |turns: u32| {
        format!(
            "mov.u32 y, 0; again: add.u32 x, x, x; add.u32 y, y, 1; setp.lt.u32 holds, y, {turns}; @holds bra again;"
        )
    };
    // The counter is no probe, since no operand reaches it.
    assert_eq!(may_wrap(&doubling(4), (1 << 30) - 1), [false, false, true, true]);
    assert_eq!(may_wrap(&doubling(100_000), 1), [false, false, true]);
    let through_memory =
        "st.local.u32 [t+8], x; ld.local.u16 y, [t+10]; add.u32 z, y, 0xffff0000; add.u32 x, y, 0xffff0001;";
    assert_eq!(may_wrap(through_memory, u32::MAX.into()), [false, true]);
    let stored_anywhere = "st.local.u32 [t], 0; mov.u64 wide, t; and.b32 y, x, 12; mad.wide.u32 wide, y, 1, wide; \
                           st.local.u32 [wide], x; ld.local.u32 z, [t]; add.u32 x, z, z;";
    assert_eq!(may_wrap(stored_anywhere, u32::MAX.into()), [false, true]);
}

const SAMPLE: &str = "setp.lt.and.u32 holds|_, x, 5, !holds; @!holds bra past; { .reg .b32 inner<2>; mov.b64 {inner0, inner1}, at; } \
    again: ld.local.v2.u32 {y, z}, [t+(1<<3)]; madc.hi.cc.u32 x, y, z, -1; cvt.rn.f32.s32 y, x; mul.f32 z, y, 0f3f800000; \
    sub.f32 y, z, y; st.local.u8 [t+3], y; vote.sync.any.pred holds, holds, -1; @holds bra again; past: bar.sync 0;";

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// Words are swapped for others of the text, or for hostile ones.
    #[test]
    fn damaged_text_is_refused_or_run_and_never_panics(edits in prop::collection::vec(any::<(u16, u16)>(), 1..4)) {
        const HOSTILE: [&str; 12] =
            ["", "{", "}", "(", "[", "\"", "/*", "é", "0xffffffffffffffff", "-9223372036854775808", "4294967296", "0"];
        let text = kernel(SAMPLE);
        let is_edge = |it: char| !it.is_alphanumeric() && it != '_';
        let pieces = text.split_inclusive(is_edge).flat_map(|it| <[&str; 2]>::from(it.split_at(it.len() - 1)));
        let mut words = Vec::from_iter(pieces.filter(|it| !it.is_empty()));
        let all = [&words[..], &HOSTILE.repeat(8)].concat();
        for (at, word) in edits {
            let at = usize::from(at) % words.len();
            words[at] = all[usize::from(word) % all.len()];
        }
        match Module::parse_and_fuse(&words.concat()) {
            Ok(module) => {
                _ = Probes::find(&module, "k", &[Parameter::Operand(Box::new(|_, _| 0..=255))]);
                _ = launch(module, [1; _]);
            }
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
    }
}

#[test]
fn the_sample_that_is_damaged_is_itself_sound() {
    assert!(!matches!(run(SAMPLE), Err(Stop { cause: Cause::Unsupported(_), .. })));
}
