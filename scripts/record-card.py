#!/usr/bin/env python3
"""Records what an NVIDIA card answers for every form of instruction that the simulator has, and for random programs.

Usage: scripts/record-card.py [--rows N] [--folder DIR] [--raw]

It needs ptxas on the path, and a card of compute capability 9.0. It rewrites answers.txt and operands.bin, which
crates/ptx/tests/card.rs holds the simulator to. With --raw it also writes every answer to raw.bin, and that test
then says which operands differ.
"""

import argparse
import ctypes
import hashlib
import itertools
import random
import re
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

FIXTURES = Path(__file__).resolve().parent.parent / "crates/ptx/tests/card"
HEADER = ".version 8.3\n.target sm_90\n.address_size 64\n"
BLOCK = 64
RESULT_BYTES = 32
# How many of an approximate instruction's answers are kept as they are.
APPROXIMATE_ROWS = 128

INTEGERS = ["u16", "s16", "u32", "s32", "u64", "s64"]
BITS = ["b16", "b32", "b64"]
FLOATS = ["f32", "f64", "f16", "bf16", "f16x2", "bf16x2"]
ROUNDINGS = [".rn", ".rz", ".rm", ".rp"]
# For each type, the suffix of its operands' names in kernel.ptx, and its result.
REGISTERS = {
    **{kind + bits: (bits, "x" + bits) for kind in "bus" for bits in ["16", "32", "64"]},
    **{name: ("16", "x16") for name in ["u8", "s8", "e4m3x2", "e5m2x2"]},
    **{name: ("32", "x32") for name in ["u16x2", "s16x2", "tf32"]},
    "f32": ("f", "x32"),
    "f64": ("d", "x64"),
    "f16": ("h16", "x16"),
    "bf16": ("b16", "x16"),
    "f16x2": ("h", "x32"),
    "bf16x2": ("b", "x32"),
}
# PTX does not say which payload a double's NaN has.
ANY_NAN = " testp.notanumber.f64 v, x64; @v mov.b64 x64, 0;"


def joined(*choices: list[str] | str) -> list[str]:
    """Every way to join one string from each list. A lone string that starts with ? is optional."""
    lists = [(["", it[1:]] if it.startswith("?") else [it]) if isinstance(it, str) else it for it in choices]
    return ["".join(parts) for parts in itertools.product(*lists)]


def plain(opcodes: list[str], types: list[str], operands: str, result: str = "") -> Iterator[str]:
    """In `operands`, A, B and C stand for the operands of the type."""
    for opcode, name in itertools.product(opcodes, types):
        suffix, own = REGISTERS[name]
        written = re.sub("[ABC]", r"\g<0>" + "#", operands).replace("#", suffix).lower()
        yield f"{opcode}.{name} {result or own}, {written};" + (ANY_NAN if name == "f64" and not result else "")


def integer_forms() -> Iterator[str]:
    packed = [*INTEGERS, "u16x2", "s16x2"]
    yield from plain(joined(["add", "sub"], "?.sat") + joined(["min", "max"], "?.relu"), packed, "A, B")
    yield from plain(joined(["mul", "mul24"], [".lo", ".hi"]), INTEGERS, "A, B")
    yield from plain([*joined(["mad", "mad24"], [".lo", ".hi"], "?.sat"), "sad"], INTEGERS, "A, B, C")
    for sign, (narrow, wide) in itertools.product("us", [(16, 32), (32, 64)]):
        yield f"mul.wide.{sign}{narrow} x{wide}, a{narrow}, b{narrow};"
        yield f"mad.wide.{sign}{narrow} x{wide}, a{narrow}, b{narrow}, c{wide};"
    for form in plain(["div", "rem"], INTEGERS, "A, B"):
        yield f"setp.ne.b{form[5:7]} u, b{form[5:7]}, 0; @u {form}"
    yield from plain(["abs", "neg", "not", "cnot", "brev"], INTEGERS + BITS, "A")
    yield from plain(["popc", "clz", "bfind", "bfind.shiftamt"], INTEGERS + BITS, "A", "x32")
    yield from plain(["and", "or", "xor"], BITS, "A, B")
    yield from plain(["shl", "shr", "szext.clamp", "szext.wrap"], INTEGERS + BITS, "A, s")
    yield from plain(["bfe"], INTEGERS, "A, s, t")
    yield from plain(["bfi"], BITS, "A, B, s, t")
    yield from plain(["bmsk.clamp", "bmsk.wrap"], BITS, "s, t")
    yield from plain(joined("shf", [".l", ".r"], [".clamp", ".wrap"]), BITS, "A, B, s")
    yield from plain(["selp"], BITS, "A, B, p")
    yield from joined("lop3.b32 x32, a32, b32, c32, ", ["0x96;", "0xe8;", "0x1b;", "0;", "0xca;"])
    yield from joined("prmt.b32", ["", ".f4e", ".b4e", ".rc8", ".ecl", ".ecr", ".rc16"], " x32, a32, b32, c32;")
    yield "and.b32 s, s, 31; and.b32 t, t, 15; sub.s32 t, t, 8; fns.b32 x32, a32, s, t;"
    yield from joined(["dp4a", "dp2a.lo", "dp2a.hi"], [".u32", ".s32"], [".u32", ".s32"], " x32, a32, b32, c32;")
    yield from joined("slct", "?.ftz", ".b32", [".s32 x32, a32, b32, c32;", ".f32 x32, a32, b32, cf;"])
    yield from joined(["and", "or", "xor"], ".pred u, p, q; not.pred v, p;")
    yield "mov.b64 x64, {a32, b32}; mov.b32 x32, {a16, b16}; mov.b64 {y32, z32}, a64; mov.b32 {_, x16}, c32;"
    yield "mov.b64 x64, {a16, b16, c16, a16}; mov.b64 {_, _, x16, _}, a64;"
    signs, third = [".u32", ".s32"], " x32, a32, b32, c32;"
    videos = joined(["vadd", "vsub", "vavrg", "vabsdiff", "vmin", "vmax"], ["2", "4"])
    yield from joined(videos, [".u32.u32.u32", ".s32.s32.s32", ".u32.s32.u32"], ["", ".sat", ".add"], third)
    yield from joined(["vset2", "vset4"], signs, ".s32", [".lt", ".ne"], "?.add", third)
    for before in ["add.cc.u32 y32, c32, b32; ", "sub.cc.u32 y32, c32, b32; "]:
        sums = plain(joined(["add", "sub"], "?c", "?.cc"), INTEGERS[2:], "A, B")
        products = plain(joined("mad", "?c", [".lo", ".hi"], "?.cc"), INTEGERS[2:], "A, B, C")
        yield from (before + form + " addc.u32 z32, 0, 0;" for form in [*sums, *products])


def float_forms() -> Iterator[str]:
    modes = joined(["", *ROUNDINGS], "?.ftz", ["", ".sat", ".relu"])
    yield from plain(joined(["add", "sub", "mul", "div"], modes), FLOATS, "A, B")
    yield from plain(joined(["fma", "mad"], modes[6:]), FLOATS[:2], "A, B, C")
    yield from plain(joined("fma", modes[6:12]), FLOATS[2:], "A, B, C")
    yield from plain(joined(["rcp", "sqrt"], ROUNDINGS, "?.ftz") + joined(["abs", "neg"], "?.ftz"), FLOATS, "A")
    yield from plain([*joined(["min", "max"], "?.ftz", "?.NaN", "?.xorsign.abs"), "copysign"], FLOATS, "A, B")
    classes = [".finite", ".infinite", ".number", ".notanumber", ".normal", ".subnormal"]
    yield from plain(joined("testp", classes), FLOATS, "A", "u")
    functions = joined(["rcp", "sqrt", "rsqrt", "sin", "cos", "lg2", "ex2", "tanh"], ".approx", "?.ftz")
    yield from (form.removesuffix(ANY_NAN) for form in plain(functions, FLOATS[:4], "A"))
    yield from plain(joined("div", [".approx", ".full"], "?.ftz"), FLOATS, "A, B")


def comparison_forms() -> Iterator[str]:
    relations = joined([".eq", ".ne", ".lt", ".le", ".gt", ".ge"], "?u") + joined(
        [".lo", ".ls", ".hi", ".hs", ".num", ".nan"]
    )
    for result in ["u", "u|v"]:
        yield from plain(joined("setp", relations, "?.ftz"), INTEGERS + BITS + FLOATS, "A, B", result)
    yield from plain(joined("setp.lt", [".and", ".or", ".xor"]), ["s32", "f32", "f16x2"], "A, B, !p", "u|v")
    for name in ["u16", "u32", "s32", "f32", "f16", "bf16", "f16x2", "bf16x2"]:
        yield from plain([f"set.le.{name}"], ["s32", "u64", *FLOATS], "A, B", REGISTERS[name][1])
        yield from plain([f"set.gt.or.{name}"], ["s32", "f32"], "A, B, p", REGISTERS[name][1])


def conversion_forms() -> Iterator[str]:
    types = ["u8", "s8", *INTEGERS, *FLOATS, "tf32", "e4m3x2", "e5m2x2"]
    roundings = ["", ".rna", *joined(ROUNDINGS, "?i")]
    modes = joined(roundings, ["", ".ftz", ".sat", ".ftz.sat", ".relu", ".satfinite", ".satfinite.relu"])
    for to, source, mode in itertools.product(types, types, modes):
        suffix, result = REGISTERS[source][0], REGISTERS[to][1]
        second = f", b{suffix}" if to.endswith("x2") and not source.endswith("x2") else ""
        has_integer = to[0] in "us" or source[0] in "us"
        # These modes change nothing where a float is made of an integer, and an integer saturates by itself.
        if not (has_integer and "f" in to + source and ("sat" in mode or ("ftz" in mode and source[0] in "us"))):
            yield f"cvt{mode}.{to}.{source} {result}, a{suffix}{second};" + (ANY_NAN if to == "f64" else "")
    yield from joined("cvt", "?.sat", [".s8", ".u8", ".s16"], [".s32 x32, a32;", ".s8 x64, a64;"])
    yield from joined("cvt.pack.sat", [".u16.s32 x32, a32, s;", ".s16.s32 x32, a32, b32;"])
    yield from joined("cvt.pack.sat", [".u8", ".s8"], ".s32.b32 x32, a32, s, c32;")


def warp_forms() -> Iterator[str]:
    controls = ["31", "0", "0x181f", "0x1800", "0x100f", "c32"]
    yield from joined("shfl.sync", [".up", ".down", ".bfly", ".idx"], ".b32 x32|u, a32, s, ", controls, ", -1;")
    yield from joined("vote.sync", [".all.pred u", ".any.pred u", ".uni.pred u", ".ballot.b32 x32"], ", !q, -1;")
    halves = "and.b32 j, i, 16; shl.b32 j, 0xffff, j; "
    yield from joined(halves, ["vote.sync.ballot.b32 x32, p, j;", "shfl.sync.bfly.b32 x32, a32, 3, 31, j;"])
    yield from joined("and.b32 s, s, 3; match", [".any.sync.b32 x32", ".all.sync.b32 x32|u"], ", s, -1;")
    yield from joined("selp.b32 j, 1, 2, q; match.all.sync.b32 x32|u, j, -1;")
    reductions = [*joined([".add", ".min", ".max"], [".u32", ".s32"]), *joined([".and", ".or", ".xor"], ".b32")]
    yield from joined("redux.sync", reductions, " x32, a32, -1;")
    yield from joined("bar.red", [".popc.u32 x32", ".and.pred u", ".or.pred u"], ", 0, q;")
    yield "@p bra L; shfl.sync.bfly.b32 x32, a32, 1, 31, -1; bra E; L: shfl.sync.bfly.b32 x32, b32, 2, 31, -1; E:"
    yield from joined("mov.u32 x32, %lane", ["id;", "mask_eq;", "mask_lt;", "mask_le;", "mask_gt;", "mask_ge;"])
    yield "movmatrix.sync.aligned.m8n8.trans.b16 x32, a32;"
    row, four = "mov.u32 j, %tid.x; mov.u32 t, tile; mad.lo.u32 j, j, 16, t; ", "{x32, y32, z32, w32}"
    for transposes in ["", ".trans"]:
        shape = f".sync.aligned.m8n8.x4{transposes}.shared.b16"
        yield f"{row}st.shared.v4.b32 [j], {{a32, b32, c32, af}}; bar.sync 0; ldmatrix{shape} {four}, [j];"
        yield f"{row}stmatrix{shape} [j], {{a32, b32, c32, af}}; bar.sync 0; ld.shared.v4.b32 {four}, [j];"
    for shape, operands in [("k16", "{a32, b32}, {af}"), ("k32", "{a32, b32, ah, ab}, {af, bf}")]:
        ending = f".s32 {four}, {operands}, {{c32, cf, ch, cb}};"
        types = [".s32.u8.u8", ".s32.s8.u8", ".s32.s8.s8"]
        yield from joined(f"mma.sync.aligned.m16n8{shape}.row.col", "?.satfinite", types, ending)


def memory_forms() -> Iterator[str]:
    loads = [".s8 x32", ".u8 x16", ".s16 x64", ".u16 x32", ".s32 x64", ".u32 x64"]
    yield from joined("st.local.v2.b64 [own], {a64, b64}; ld.local", loads, ", [own+4];")
    yield "st.local.b64 [own], a64; st.local.b8 [own+1], b32; st.local.b16 [own+6], b64; ld.local.b64 x64, [own];"
    operations = [".and", ".or", ".xor", ".add", ".add.noftz", ".inc", ".dec", ".min", ".max", ".exch", ".cas"]
    own_tile = "mov.u32 j, %tid.x; mov.u32 t, tile; mad.lo.u32 j, j, 8, t; "
    for operation, name in itertools.product(operations, BITS + INTEGERS + FLOATS):
        suffix, result = REGISTERS[name]
        values = f"b{suffix}, c{suffix}" if operation == ".cas" else f"b{suffix}"
        for space, address, before in [("global", "[out]", ""), ("shared", "[j]", own_tile)]:
            access = f"{space}.b{result[1:]}"
            yield (
                f"{before}st.{access} {address}, a{suffix}; atom.{space}{operation}.{name} {result}, {address}, "
                f"{values}; ld.{access} {result}, {address};" + (ANY_NAN if name == "f64" else "")
            )


def random_program(forms: list[str], rng: random.Random, depth: int = 0) -> str:
    """Integer instructions whose results feed later ones, under guards, in divergent branches and in loops."""
    parts = []
    for _ in range(rng.randint(2, 5)):
        condition = f"setp.lt.{rng.choice('us')}32 p, {rng.choice('abc')}32, {rng.choice('abc')}32; "
        kind = rng.randrange(6 if depth < 2 else 3)
        if kind < 3:
            form = rng.choice(forms)
            bits = re.findall(r" x(\d\d)", form)[0]
            mixed = rng.choice("abc") + bits
            # ptxas 13.0 drops the guard of this form at every level of optimisation, so the card is no reference for it.
            keeps_guard = not form.startswith("vadd4.u32.u32.u32.add")
            guard = "@p " if kind == 0 and form.count(";") == 1 and keeps_guard else ""
            parts.append(f"{guard}{form} xor.b{bits} {mixed}, {mixed}, x{bits};")
        elif kind < 5:
            first, second = (random_program(forms, rng, depth + 1) for _ in range(2))
            parts.append(f"{{ {condition}@p bra L; {first} bra E; L: {second} E: }}")
        else:
            body = random_program(forms, rng, depth + 1)
            parts.append(
                f"{{ .reg .b32 n; and.b32 n, {rng.choice('abc')}32, 3; L: {body} {condition}@p bra E; "
                "sub.s32 n, n, 1; setp.ge.s32 u, n, 0; @u bra L; E: }"
            )
    if depth == 0:
        parts.append("shfl.sync.bfly.b32 y32, a32, 1, 31, -1; xor.b32 z32, b32, c32; xor.b64 x64, a64, b64;")
    return " ".join(parts)


def hard_integer(bits: int, rng: random.Random) -> int:
    power = 1 << rng.randrange(bits)
    edges = [0, 1, 2, -1, -2, 1 << (bits - 1), (1 << (bits - 1)) - 1, power, power - 1, -power, power + 1]
    bytewise = int.from_bytes(bytes(rng.choices([0, 1, 0x7F, 0x80, 0xFF], k=8)), "little")
    tie = (rng.getrandbits(bits) | 1 | power) << rng.randrange(bits)
    return rng.choice([rng.choice(edges), rng.choice(edges), bytewise, tie, rng.getrandbits(bits)]) % (1 << bits)


def hard_floats(exponent_bits: int, fraction_bits: int, rng: random.Random) -> list[int]:
    """Three floats, which often cancel, tie, overflow or underflow together."""
    top, bias = (1 << exponent_bits) - 1, (1 << (exponent_bits - 1)) - 1
    limits = [7, 8, 15, 16, 31, 32, 63, 64, 127, 128, -6, -9, -14, -24, -126, -127, -149]

    def exponent() -> int:
        near = [0, 0, 1, top - 1, top, bias, bias, bias + rng.randint(-3, 25), bias + rng.choice(limits)]
        return min(top, max(0, rng.choice([*near, rng.randint(0, top), bias + rng.randint(-3, 3)])))

    first, second = exponent(), exponent()
    second = rng.choice([second, first, first - fraction_bits - 1, bias + 1 - first, bias - first, bias - 1]) % (
        top + 1
    )
    third = rng.choice([exponent(), first + second - bias]) % (top + 1)
    fractions = [rng.choice([0, hard_integer(fraction_bits, rng), hard_integer(fraction_bits, rng)]) for _ in range(3)]
    fields = zip([first, second, third], fractions, strict=True)
    return [(rng.getrandbits(1) << exponent_bits | field) << fraction_bits | fraction for field, fraction in fields]


def operand_row(row: int, rng: random.Random) -> bytes:
    def pairs(exponent_bits: int) -> list[int]:
        low, high = (hard_floats(exponent_bits, 15 - exponent_bits, rng) for _ in range(2))
        return [one | other << 16 for one, other in zip(low, high, strict=True)]

    integers = {bits: [hard_integer(bits, rng) for _ in range(3)] for bits in (16, 32, 64)}
    counts = [rng.choice([rng.randrange(34), rng.randrange(66), rng.choice([0, 32, 64, 255, 256, 259])]) for _ in "st"]
    # The second predicate is the same throughout some warps.
    predicates = [rng.getrandbits(1), [0, 1, 1, rng.getrandbits(1)][row // 32 % 4]]
    words = [*integers[32], *hard_floats(8, 23, rng), *pairs(5), *pairs(8)]
    return struct.pack(
        "<6Q12I3H2x4I8x", *integers[64], *hard_floats(11, 52, rng), *words, *integers[16], *counts, *predicates
    )


def module(programs: list[str]) -> str:
    """Has one line for each program's kernel."""
    lines = [line for line in (FIXTURES / "kernel.ptx").read_text().splitlines() if not line.startswith("//")]

    def kernel(number: int, program: str) -> str:
        names = set(re.findall(r"\w+", program)) | {"j"}
        kept = (line for line in lines if not line.startswith("ld.global") or line.split()[1].rstrip(",") in names)
        return " ".join(kept).replace("NAME", f"k{number}").replace("PROGRAM", program)

    return HEADER + "\n".join(kernel(number, program) for number, program in enumerate(programs))


def assemble(programs: list[str]) -> tuple[list[str], bytes]:
    """Leaves out the programs that ptxas refuses, since the lists above try modifiers that not every type has."""
    with tempfile.TemporaryDirectory() as folder:
        source, cubin = Path(folder, "all.ptx"), Path(folder, "all.cubin")
        while True:
            source.write_text(module(programs))
            run = subprocess.run(
                ["ptxas", "-O0", "-arch=sm_90", source, "-o", cubin], capture_output=True, text=True, check=False
            )
            if run.returncode == 0:
                return programs, cubin.read_bytes()
            refused = {
                int(line) - 1 - HEADER.count("\n") for line in re.findall(r"line (\d+); (?:error|fatal)", run.stderr)
            }
            if not refused:
                raise SystemExit(run.stderr)
            programs = [program for number, program in enumerate(programs) if number not in refused]


def run_on_card(cubin: bytes, count: int, operands: bytes, rows: int) -> Iterator[bytes]:
    driver = ctypes.CDLL("libcuda.so.1")

    def call(name: str, *arguments: object) -> None:
        if code := getattr(driver, name)(*arguments):
            raise SystemExit(f"{name} failed with code {code}")

    context, loaded, kernel, inputs, outputs = (ctypes.c_void_p() for _ in range(5))
    results = ctypes.create_string_buffer(RESULT_BYTES * rows)
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
    call("cuCtxSetCurrent", context)
    call("cuModuleLoadData", ctypes.byref(loaded), cubin)
    call("cuMemAlloc_v2", ctypes.byref(inputs), ctypes.c_size_t(len(operands)))
    call("cuMemAlloc_v2", ctypes.byref(outputs), ctypes.c_size_t(len(results)))
    call("cuMemcpyHtoD_v2", inputs, operands, ctypes.c_size_t(len(operands)))
    parameters = (ctypes.c_void_p * 2)(ctypes.addressof(inputs), ctypes.addressof(outputs))
    for number in range(count):
        call("cuModuleGetFunction", ctypes.byref(kernel), loaded, f"k{number}".encode())
        call("cuLaunchKernel", kernel, rows // BLOCK, 1, 1, BLOCK, 1, 1, 0, None, parameters, None)
        call("cuMemcpyDtoH_v2", results, outputs, ctypes.c_size_t(len(results)))
        yield results.raw


def summary(program: str, results: bytes) -> str:
    """A digest of all the results, or for an approximate instruction the first results themselves."""
    if not re.search(r"\.(approx|full)", program):
        return hashlib.sha1(results).hexdigest()[:12]
    rows = itertools.islice(struct.iter_unpack("<QI12xH6x", results), APPROXIMATE_ROWS)
    return ",".join(f"{sum(row):x}" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1024, help="a multiple of 128")
    parser.add_argument("--folder", type=Path, default=FIXTURES)
    parser.add_argument("--raw", action="store_true")
    options = parser.parse_args()

    rng = random.Random(1)
    integers = [form for form in assemble(list(integer_forms()))[0] if " x" in form and "fns" not in form]
    families = [integer_forms(), float_forms(), comparison_forms(), conversion_forms(), warp_forms(), memory_forms()]
    programs, cubin = assemble([*itertools.chain(*families), *(random_program(integers, rng) for _ in range(60))])
    operands = b"".join(operand_row(row, rng) for row in range(options.rows))
    answers = list(run_on_card(cubin, len(programs), operands, options.rows))

    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    card = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()[0]
    version = re.findall(
        r"V[\d.]+", subprocess.run(["ptxas", "--version"], capture_output=True, text=True, check=True).stdout
    )[0]
    lines = (f"{summary(program, results)} {program}\n" for program, results in zip(programs, answers, strict=True))
    options.folder.mkdir(exist_ok=True)
    (options.folder / "answers.txt").write_text(
        f"# {card}, ptxas {version} -O0, by scripts/record-card.py\n" + "".join(lines)
    )
    (options.folder / "operands.bin").write_bytes(operands)
    if options.raw:
        (options.folder / "raw.bin").write_bytes(b"".join(answers))


if __name__ == "__main__":
    main()
