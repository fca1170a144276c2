#!/usr/bin/env python3
"""Writes the PTX carry chains in kernels/clarith/u256/ptx, or checks that they are current.

The assembler fuses a `mad.lo.cc` and the `madc.hi.cc` after it into one wide multiply-add, but
only when the two limbs are an aligned pair of registers. So products go into two accumulators:
`e` for those that start at an even limb, and `o` for those that start at an odd one. The two are
added once, at the end.

Nothing promises the carry flag between asm statements, so each function is a single statement.
"""

import argparse
import re
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "kernels/clarith/u256/ptx"
LIMBS = 8
U256 = "clarith_u256"


def limbs(number: str) -> list[str]:
    """The C expressions for a number's limbs, in braces until they become asm operands."""
    return [f"{{{number}.limb[{i}]}}" for i in range(LIMBS)]


def opcode(name: str, carry_in: bool, carry_out: bool) -> str:
    """`mad.lo` becomes `madc.lo.cc.u32` in the middle of a chain."""
    stem, dot, half = name.partition(".")
    return f"{stem}{'c' * carry_in}{dot}{half}{'.cc' * carry_out}.u32"


class Statement:
    """An asm statement in the making. A limb of an accumulator is zero until it is written."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.accumulators: tuple[dict[int, str], dict[int, str]] = ({}, {})

    def note(self, text: str) -> None:
        self.lines.append(f"// {text}")

    def chain(self, name: str, steps: Sequence[Sequence[str]], carry_in: bool = False) -> None:
        """One `add` or `sub` for each (result, x, y), with the carry passed along."""
        for i, operands in enumerate(steps):
            code = opcode(name, carry_in or i > 0, i < len(steps) - 1)
            self.lines.append(f"{code} {', '.join(operands)};")

    def update(self, parity: int, place: int) -> tuple[str, str]:
        """The register that a limb of an accumulator moves to, and its value until now."""
        before = self.accumulators[parity].get(place, "0")
        after = self.accumulators[parity][place] = f"{'eo'[parity]}{place}"
        return after, before

    def products(self, factors: dict[int, tuple[str, str]], width: int, carry_in: bool = False) -> None:
        """Adds x y at each place, which are two apart, dropping limbs from `width` up."""
        places = [place for place in factors if place < width]
        if not places:
            return
        parity, end = places[0] % 2, places[-1] + 2
        written = self.accumulators[parity]
        fresh = not carry_in and not any(place in written for place in places)
        spills = end < width and places[-1] in written
        for place in places:
            x, y = factors[place]
            halves = list(((place, "lo"), (place + 1, "hi"))[: width - place])
            if fresh and len(halves) == 2:
                # As mul.lo and mul.hi, the assembler would not always fuse them.
                low, high = (self.update(parity, limb)[0] for limb, _ in halves)
                self.lines.append(f"mul.wide.u32 w, {x}, {y}; mov.b64 {{{low}, {high}}}, w;")
                continue
            steps = []
            for limb, half in halves:
                after, before = self.update(parity, limb)
                more = spills or limb < min(end, width) - 1
                carried = carry_in or (limb > places[0] and not fresh)
                code = opcode(f"mad.{half}", carried, more)
                steps.append(f"{code} {after}, {x}, {y}, {before};")
            self.lines.append(" ".join(steps))
        if spills:
            # This is the top limb of the whole sum so far, so it cannot overflow in turn.
            after, before = self.update(1 - parity, end)
            self.chain("add", [(after, before, "0")], carry_in=True)

    def row(self, place: int, xs: Sequence[str], y: str, width: int) -> None:
        """Adds xs y at `place`. The chain with the top limb goes first, to take the other's carry."""
        for first in ((len(xs) - 1) % 2, len(xs) % 2):
            self.products({place + j: (xs[j], y) for j in range(first, len(xs), 2)}, width)

    def merge(self, results: Sequence[str], start: int = 0) -> None:
        """Writes e + o, from the limb `start` up."""
        self.note("e + o")
        even, odd = self.accumulators
        steps = [(result, even.get(place, "0"), odd.get(place, "0")) for place, result in enumerate(results, start)]
        while "0" in steps[0]:
            result, x, y = steps.pop(0)
            self.lines.append(f"mov.u32 {result}, {y if x == '0' else x};")
        self.chain("add", steps)

    def render(self, outputs: Sequence[str]) -> str:
        text = "\n".join(self.lines)
        inputs = sorted(set(re.findall(r"\{[^ ]+\}", text)) - set(outputs))
        for number, operand in enumerate([*outputs, *inputs]):
            text = text.replace(operand, f"%{number}")
        code = "\n".join(line for line in text.splitlines() if line[0] != "/")
        registers = sorted(set(re.findall(r"\b[eoqt]\d*\b", code)), key=lambda r: (r[0], len(r), r))
        lines = text.splitlines()
        if registers:
            declared = textwrap.wrap(", ".join(registers), 72)
            scope = [f".reg .u32 {names.rstrip(',')};" for names in declared]
            scope += [".reg .u64 w;"] * ("mul.wide" in code)
            lines = ["{", *scope, *lines, "}"]
        body = [line if line[0] == "/" else f'"{line}\\n"' for line in lines]
        for constraint, operands in (("=&r", outputs), ("r", inputs)):
            listed = ",".join(f'"{constraint}"({name[1:-1]})' for name in operands)
            wrapped = textwrap.wrap(listed.replace(",", ", "), 88)
            body += [f": {wrapped[0]}", *(f"  {line}" for line in wrapped[1:])]
        return "    __asm__(\n" + textwrap.indent("\n".join(body), " " * 8) + ");\n"


def function(name: str, parameters: str, asm: Statement, outputs: Sequence[str]) -> str:
    result = "clarith_u512" if len(outputs) == 2 * LIMBS else U256
    head = f"CLARITH_IMPL_INLINE {result} clarith_impl_{name}("
    if len(head + parameters) > 96:
        head += "\n    "
    body = asm.render(outputs)
    return f"{head}{parameters}) {{\n    {result} r;\n{body}    return r;\n}}\n"


def add_or_sub(name: str, flag: str, takes_flag: bool) -> str:
    asm, out = Statement(), f"{{*{flag}}}"
    steps = [*zip(limbs("r"), limbs("a"), limbs("b")), (out, "0", "0")]
    if takes_flag:
        asm.note(f"Sets the flag unless the {flag} coming in is zero.")
        steps.insert(0, ("t", "0" if name == "sub" else "0xffffffff", "{in}"))
    asm.chain(name, steps)
    if name == "sub":
        asm.lines.append(f"and.b32 {out}, {out}, 1;")
    return function(
        f"{name}_{flag}" if takes_flag else name,
        f"{U256} a, {U256} b, {'uint in, ' * takes_flag}uint *{flag}",
        asm,
        [*limbs("r"), out],
    )


def mad_word() -> str:
    asm, outputs = Statement(), [*limbs("r"), "{*high}"]
    asm.accumulators[0].update(enumerate(limbs("c")))
    asm.row(0, limbs("a"), "{w}", len(outputs))
    asm.merge(outputs)
    return function("mad_word", f"{U256} a, uint w, {U256} c, uint *high", asm, outputs)


def mul(name: str, outputs: Sequence[str]) -> str:
    asm = Statement()
    for i, y in enumerate(limbs("b")):
        asm.note(f"a b[{i}]")
        asm.row(i, limbs("a"), y, len(outputs))
    asm.merge(outputs)
    return function(name, f"{U256} a, {U256} b", asm, outputs)


def sqr(name: str, outputs: Sequence[str]) -> str:
    asm, a, width = Statement(), limbs("a"), len(outputs)
    for i in range(width // 2 - (width > LIMBS)):
        asm.note(f"a[{i}] times the limbs above it")
        asm.row(2 * i + 1, a[i + 1 :], a[i], width)
    total = [f"e{place}" for place in range(1, width)]
    asm.merge(total, start=1)
    asm.note("Each of those products occurs twice.")
    asm.chain("add", [(limb, limb, limb) for limb in total])
    asm.note("The squares of the limbs")
    for place, result in enumerate(outputs):
        code = opcode("mad.hi" if place % 2 else "mad.lo", place > 0, place < width - 1)
        x, before = a[place // 2], f"e{place}" if place else "0"
        asm.lines.append(f"{code} {result}, {x}, {x}, {before};")
    return function(name, f"{U256} a", asm, outputs)


def redc() -> str:
    asm, m = Statement(), limbs("m")
    asm.accumulators[0].update(enumerate(limbs("a")))
    for i in range(LIMBS):
        asm.note(f"Add the q m that clears limb {i}.")
        low = asm.accumulators[i % 2][i]
        if i > 0:
            # The carry out of this limb enters the chain that starts at the next.
            asm.lines.append(f"add.cc.u32 {low}, e{i}, o{i};")
        asm.lines.append(f"mul.lo.u32 q, {low}, {{neg_inv}};")
        for first in (1, 0):
            factors = {i + j: (m[j], "q") for j in range(first, LIMBS, 2)}
            asm.products(factors, 2 * LIMBS, carry_in=first == 1 and i > 0)
    asm.merge(limbs("r"), start=LIMBS)
    return function("redc", f"{U256} a, {U256} m, uint neg_inv", asm, limbs("r"))


def header(name: str, functions: Sequence[str]) -> str:
    guard = f"CLARITH_U256_PTX_{name.upper()}_H"
    opening = (
        "// Internal: carry chains of ../chains.h in PTX. Written by scripts/generate-kernels.py,\n"
        "// which explains them: edit that instead.\n"
        f'#ifndef {guard}\n#define {guard}\n\n#include "../types.h"\n'
    )
    return "\n".join([opening, *functions, "#endif\n"])


def headers() -> dict[Path, str]:
    low, wide = limbs("r"), limbs("r.lo") + limbs("r.hi")
    families = {
        "add": [
            add_or_sub(name, flag, takes_flag)
            for name, flag in (("add", "carry"), ("sub", "borrow"))
            for takes_flag in (False, True)
        ],
        "mul": [mad_word(), mul("mul", low), mul("mul_wide", wide)],
        "sqr": [sqr("sqr", low), sqr("sqr_wide", wide)],
        "redc": [redc()],
    }
    return {FOLDER / f"{name}.h": header(name, body) for name, body in families.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("--check", action="store_true", help="write nothing; fail if a file is stale")
    check = parser.parse_args().check
    stale = {path: text for path, text in headers().items() if not path.exists() or path.read_text() != text}
    for path, text in stale.items():
        if check:
            print(f"{path} is stale: run {sys.argv[0]}", file=sys.stderr)
        else:
            path.write_text(text)
    return int(check and bool(stale))


if __name__ == "__main__":
    sys.exit(main())
