//! A few PTX instructions with their meaning on the host, and the suite that compares the two.

use std::fmt::Write;

/// A register's width, and how its bits are read.
#[derive(Clone, Copy)]
pub enum Kind {
    Unsigned(u32),
    Signed(u32),
    /// 32 bits that count other bits.
    Count,
    /// 32 bits that are 0 or 1.
    Flag,
}

impl Kind {
    /// From a PTX type such as `s32`.
    pub fn of(name: &str) -> Self {
        let bits = name[1..].parse().unwrap();
        if name.starts_with('s') { Self::Signed(bits) } else { Self::Unsigned(bits) }
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Unsigned(bits) | Self::Signed(bits) => bits,
            Self::Count | Self::Flag => 32,
        }
    }

    pub fn unsigned(self, number: i128) -> i128 {
        number.rem_euclid(1 << self.bits())
    }

    pub fn wrapped(self, number: i128) -> i128 {
        let half = if matches!(self, Self::Signed(_)) { 1 << (self.bits() - 1) } else { 0 };
        self.unsigned(number.wrapping_add(half)) - half
    }

    /// The constraint letter and the OpenCL C type.
    fn register(self) -> (char, &'static str) {
        match self.bits() {
            16 => ('h', "ushort"),
            32 => ('r', "uint"),
            _ => ('l', "ulong"),
        }
    }

    /// The most telling first.
    fn values(self) -> [i128; 13] {
        let (top, half) = (1 << (self.bits() - 1), 1 << (self.bits() / 2));
        let (pi, e, nibbles) = (0x243f_6a88_85a3_08d3, 0xb7e1_5162_8aed_2a6a, 0x0123_4567_fedc_7954);
        match self {
            Self::Count => [0, 1, 32, 33, 255, 31, 7, 16, 63, 64, 65, 15, 200],
            Self::Flag => std::array::from_fn(|index| index as i128 % 2),
            _ => [0, -1, pi, e, top, 1, nibbles, top - 1, half, half - 1, -2, 2, -half].map(|it| self.wrapped(it)),
        }
    }
}

type Meaning = Box<dyn Fn([i128; 4]) -> (i128, i128)>;

/// In `ptx`, `%0` is the result, `%1` is 32 more bits that start as 0, and the sources are `%2` on.
/// The registers `t`, `p` and `q` are declared.
pub struct Probe {
    ptx: String,
    result: Kind,
    sources: Vec<Kind>,
    meaning: Meaning,
}

#[derive(Default)]
pub struct Probes(Vec<Probe>);

/// How many values each source takes. No two have a common factor, so the first three meet in every way.
const PERIODS: [usize; 4] = [11, 13, 7, 4];
const ROWS: usize = PERIODS[0] * PERIODS[1] * PERIODS[2];

impl Probes {
    /// One instruction, which takes the sources in order.
    pub fn plain(
        &mut self,
        opcode: &str,
        result: Kind,
        sources: &[Kind],
        meaning: impl Fn([i128; 4]) -> i128 + 'static,
    ) {
        let arguments = String::from_iter((0..sources.len()).map(|index| format!(", %{}", index + 2)));
        self.add(&format!("{opcode} %0{arguments};"), result, sources, move |values| (meaning(values), 0));
    }

    pub fn add(
        &mut self,
        ptx: &str,
        result: Kind,
        sources: &[Kind],
        meaning: impl Fn([i128; 4]) -> (i128, i128) + 'static,
    ) {
        self.0.push(Probe { ptx: ptx.into(), result, sources: sources.into(), meaning: Box::new(meaning) });
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// One kernel, since compiling is the cost, and a case for each probe.
    pub fn suite(&self) -> String {
        let cases = String::from_iter(self.0.iter().enumerate().map(|(index, probe)| probe.case(index)));
        let branches = String::from_iter(self.0.iter().enumerate().map(|(index, probe)| probe.branch(index)));
        format!(
            "/*!\n[config]\nkernel_name: probe\nglobal_size: {ROWS} 0 0\n{cases}!*/
kernel void probe(global ulong *result, global uint *more, int which,
                  global ulong *s0, global ulong *s1, global ulong *s2, global ulong *s3) {{
    size_t i = get_global_id(0);
    uint extra = 0;
    switch (which) {{\n{branches}    }}
    more[i] = extra;
}}\n"
        )
    }
}

impl Probe {
    fn case(&self, index: usize) -> String {
        let listed = |numbers: Vec<i128>| String::from_iter(numbers.iter().map(|number| format!(" {number:#x}")));
        let kinds: [Kind; 4] = std::array::from_fn(|source| *self.sources.get(source).unwrap_or(&Kind::Flag));
        let values = kinds.map(Kind::values);
        let rows = (0..ROWS).map(|row| std::array::from_fn(|source| values[source][row % PERIODS[source]]));
        let answers =
            rows.map(&self.meaning).map(|(result, more)| (self.result.unsigned(result), Kind::Flag.unsigned(more)));
        let (results, more) = answers.unzip();

        let mut case = format!("\n[test]\nname: {}\narg_in: 2 int {index}\n", self.ptx.replace([',', '%'], ""));
        for (source, kind) in kinds.iter().enumerate() {
            let period = listed(values[source][..PERIODS[source]].iter().map(|&value| kind.unsigned(value)).collect());
            writeln!(case, "arg_in: {} buffer ulong[{ROWS}] repeat{period}", source + 3).unwrap();
        }
        writeln!(case, "arg_out: 0 buffer ulong[{ROWS}]{}", listed(results)).unwrap();
        writeln!(case, "arg_out: 1 buffer uint[{ROWS}]{}", listed(more)).unwrap();
        case
    }

    fn branch(&self, index: usize) -> String {
        let inputs = self.sources.iter().map(|kind| kind.register()).enumerate();
        let inputs =
            Vec::from_iter(inputs.map(|(source, (letter, ty))| format!("\"{letter}\"(({ty})s{source}[i])"))).join(", ");
        let ((letter, ty), ptx) = (self.result.register(), &self.ptx);
        format!(
            r#"    case {index}: {{
        {ty} r;
        __asm__("{{ .reg .b32 t; .reg .pred p, q; {ptx} }}" : "=&{letter}"(r), "+&r"(extra) : {inputs});
        result[i] = r;
        break;
    }}
"#
        )
    }
}
