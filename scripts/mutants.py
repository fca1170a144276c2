#!/usr/bin/env python3
"""Measures how many small faults `clarith check` finds, with its search and without.

Usage: scripts/mutants.py CLARITH [--sample N] [--only FAMILY_OR_FUNCTION] [--output FILE]

benchmarks/mutants/ holds correct functions, and a mutant is one of them with one fault. Some mutants are still
correct, so a mutant counts only if some run of clarith shows that it differs. The exit code is 1 if there was a false
alarm or an error, and 2 for bad input.
"""

import argparse
import itertools
import json
import operator
import os
import random
import shlex
import signal
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent.parent / "benchmarks/mutants"
# Each method's flags. "deep" runs only on a mutant that nothing else found, and takes another seed.
METHODS = {"search": [], "no-search": ["--effort", "0"], "deep": ["--effort", "8"]}
# The table's columns. "uniform" is read from the report of "no-search".
HEADINGS = {"search": "Search", "no-search": "Without the search", "uniform": "Uniform"}
TRIANGLES = {"i < j": operator.lt, "i <= j": operator.le}
EXIT_CODES = {"pass": 0, "fail": 1}


@dataclass(frozen=True)
class Mutant:
    site: str
    fault: str
    # None stands for every turn.
    i: int | None
    j: int | None

    def defines(self) -> list[str]:
        return [f"MUTANT_{key.upper()}={value}" for key, value in asdict(self).items() if value is not None]

    def __str__(self) -> str:
        turns = [f"{name}={turn}" for name, turn in [("i", self.i), ("j", self.j)] if turn is not None]
        return " ".join([self.site, self.fault, *turns])


@dataclass(frozen=True)
class Function:
    name: str
    family: str
    file: Path
    flags: list[str]
    defines: list[str]
    # For each fault at each site, its mutants in all turns. A group is repeated as often as its weight says.
    groups: list[list[Mutant]]

    def sample(self, size: int, seed: int) -> list[Mutant]:
        """Takes from each group in turn, so that a site in a long loop does not crowd out the others.

        A larger sample starts with the smaller one, and does not depend on which other functions run.
        """
        generator = random.Random(f"{seed} {self.name}")
        groups = [generator.sample(group, len(group)) for group in self.groups]
        generator.shuffle(groups)
        mutants = (it for row in itertools.zip_longest(*groups) for it in row if it is not None)
        return list(dict.fromkeys(mutants))[:size]


@dataclass(frozen=True)
class Run:
    """One run of clarith. Its status is "pass", "fail" or "error"."""

    status: str
    seconds: float
    command: str
    message: str = ""
    uniform_hits: int = 0


@dataclass
class Result:
    function: Function
    # None for the function as it is written.
    mutant: Mutant | None
    runs: dict[str, Run] = field(default_factory=dict)

    def found_by(self, method: str) -> bool:
        run = self.runs.get("no-search" if method == "uniform" else method)
        return run is not None and run.status == "fail" and (method != "uniform" or run.uniform_hits > 0)

    def differs(self) -> bool:
        return any(self.found_by(method) for method in self.runs)

    def with_status(self, *statuses: str) -> list[Run]:
        return [run for run in self.runs.values() if run.status in statuses]

    def __str__(self) -> str:
        return f"{self.function.name}, {self.mutant or 'unmutated'}"

    def as_json(self) -> str:
        mutant = asdict(self.mutant) if self.mutant else None
        runs = {method: asdict(run) for method, run in self.runs.items()}
        names = {"family": self.function.family, "function": self.function.name}
        return json.dumps({**names, "mutant": mutant, "differs": self.differs(), "runs": runs})


def groups_at(site: dict[str, Any]) -> Iterator[list[Mutant]]:
    def turns(name: str) -> list[int | None]:
        return list(range(site[name][0], site[name][1] + 1)) if name in site else [None]

    pairs: list[tuple[Any, Any]] = list(itertools.product(turns("i"), turns("j")))
    if "only" in site:
        pairs = [pair for pair in pairs if TRIANGLES[site["only"]](*pair)]
    for fault in site["faults"] * site.get("weight", 1):
        yield [Mutant(site["site"], fault, i, j) for i, j in pairs]


def read_functions() -> Iterator[Function]:
    listing = tomllib.loads((FOLDER / "functions.toml").read_text())
    for entry in listing["function"]:
        flags = ["--limbs", f"u{entry['word']}"]
        for key, value in entry["check"].items():
            flags += [f"--{key}"] if value is True else [f"--{key}", value]
        shared = [site for name in entry.get("shares", []) for site in listing["shared"][name]]
        yield Function(
            name=entry["name"],
            family=entry["family"],
            file=FOLDER / entry["file"],
            flags=flags,
            defines=[f"WORD_BITS={entry['word']}", *entry.get("defines", [])],
            groups=[group for site in entry.get("sites", []) + shared for group in groups_at(site)],
        )


def read_verdict(process: subprocess.CompletedProcess[str]) -> tuple[str, str, int]:
    """The status, its message, and the hits of uniform operands.

    A crash or a timeout exits with 1 as a wrong result does, so the report must agree with the exit code.
    """
    try:
        (case,) = json.loads(process.stdout)["cases"]
    except (ValueError, KeyError):
        return "error", f"exit code {process.returncode}: {process.stderr.strip()}", 0
    message = case.get("message", "")
    if EXIT_CODES.get(case["status"]) != process.returncode:
        return "error", f"exit code {process.returncode}, {case['status']}: {message}", 0
    patterns = case.get("diagnosis", {}).get("patterns", [])
    return case["status"], message, sum((pattern.get("uniform") or {}).get("hits", 0) for pattern in patterns)


@dataclass(frozen=True)
class Checker:
    clarith: str
    device: str
    seed: int
    methods: list[str]
    environment: dict[str, str]

    def run(self, function: Function, mutant: Mutant | None, method: str) -> Run:
        defines = function.defines + (mutant.defines() if mutant else [])
        command = [self.clarith, "check", os.path.relpath(function.file), *function.flags, *METHODS[method]]
        command += ["--build-options=" + " ".join(f"-D{it}" for it in defines), "--shape", "scalar"]
        command += ["--device", self.device, "--seed", str(self.seed + 1 if method == "deep" else self.seed)]
        start = time.monotonic()
        process = subprocess.run(
            [*command, "--jobs", "1", "--format", "json"],
            env=self.environment,
            capture_output=True,
            text=True,
            check=False,
        )
        status, message, uniform_hits = read_verdict(process)
        return Run(status, round(time.monotonic() - start, 2), shlex.join(command), message, uniform_hits)

    def judge(self, function: Function, mutant: Mutant | None) -> Result:
        result = Result(function, mutant)
        for method in self.methods:
            if method != "deep" or (mutant and not result.differs()):
                result.runs[method] = self.run(function, mutant, method)
        return result


def environment_for(device: str, cache: str) -> dict[str, str]:
    environment = {**os.environ, "XDG_CACHE_HOME": cache}
    if device == "sim":
        # The cache's folder lists no drivers, so clarith spends no time on repeating a failure on other devices.
        environment["OCL_ICD_VENDORS"] = cache
    return environment


def print_table(title: str, rows: dict[str, list[Result]], methods: list[str]) -> None:
    columns = [it for it in HEADINGS if ("no-search" if it == "uniform" else it) in methods]
    print(f"\n| {title} | Mutants | Known to differ |" + "".join(f" {HEADINGS[it]} |" for it in columns))
    print("|---|" + "--:|" * (2 + len(columns)))
    for name, results in rows.items():
        known = [it for it in results if it.differs()]
        counts = [sum(it.found_by(method) for it in known) for method in columns]
        shares = [f"{count} ({count / len(known):.0%})" if known else "" for count in counts]
        print("| " + " | ".join([name, str(len(results)), str(len(known)), *shares]) + " |")


def print_runs(title: str, runs: Iterable[tuple[Result, Run]]) -> None:
    listed = list(runs)
    print(f"\n## {title}: {len(listed)}" + ("\n" if listed else ""))
    for result, run in listed:
        message = f": {run.message.splitlines()[0]}" if run.message else ""
        print(f"- {result}{message}\n  `{run.command}`")


def print_report(results: list[Result], methods: list[str]) -> bool:
    """Returns whether there was no false alarm and no error."""
    alarms = [(it, it.with_status("fail", "error")[0]) for it in results if is_false_alarm(it)]
    # If a function itself does not pass, its mutants' failures show nothing.
    unsound = {result.function.name for result, _ in alarms}
    mutants = [it for it in results if it.mutant and it.function.name not in unsound]

    families: dict[str, list[Result]] = {}
    for result in mutants:
        families.setdefault(result.function.family, []).append(result)
    for family, members in families.items():
        names = dict.fromkeys(it.function.name for it in members)
        rows = {name: [it for it in members if it.function.name == name] for name in names}
        print_table(family.capitalize(), {**rows, "All": members}, methods)
    print_table("Family", {**families, "All": mutants}, methods)

    if "search" in methods:
        missed = [it for it in mutants if it.differs() and not it.found_by("search")]
        print_runs("Known to differ, but missed by the search", ((it, it.runs["search"]) for it in missed))
    print_runs("Found by nothing", ((it, it.runs[methods[0]]) for it in mutants if not it.differs()))
    errors = [(it, run) for it in mutants for run in it.with_status("error")]
    print_runs("Errors, which do not count as found", errors)
    print_runs("False alarms, whose functions are left out above", alarms)
    return not alarms and not errors


def is_false_alarm(result: Result) -> bool:
    return result.mutant is None and bool(result.with_status("fail", "error"))


def parse_arguments(functions: list[Function]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clarith", help="the binary to measure")
    parser.add_argument("--jobs", type=int, default=1, help="checks to run at once (default: 1)")
    parser.add_argument("--seed", type=int, default=1, help="of the sample and the operands (default: 1)")
    parser.add_argument("--device", default="sim", help="one device, as clarith takes it (default: sim)")
    parser.add_argument("--sample", type=int, default=25, help="mutants of each function, or 0 for none (default: 25)")
    parser.add_argument("--only", action="append", metavar="NAME", help="a family or a function; repeatable")
    parser.add_argument("--methods", default=",".join(METHODS), help="the methods to run (default: %(default)s)")
    parser.add_argument("--output", default=os.devnull, metavar="FILE", help="add a line of JSON for each result")
    arguments = parser.parse_args()

    names = [*dict.fromkeys(it.family for it in functions), *(it.name for it in functions)]
    for name in arguments.only or []:
        if name not in names:
            parser.error(f"--only takes one of {', '.join(names)}, not '{name}'")
    chosen = set(arguments.methods.split(","))
    if not chosen <= METHODS.keys() or chosen == {"deep"}:
        parser.error("--methods takes search, no-search or both, and perhaps deep")
    arguments.methods = [it for it in METHODS if it in chosen]
    if arguments.jobs < 1 or arguments.sample < 0 or arguments.seed < 0:
        parser.error("--jobs must be positive, and --sample and --seed must not be negative")
    try:
        usage = subprocess.run([arguments.clarith, "check", "--help"], capture_output=True, text=True, check=True)
        Path(arguments.output).open("a").close()
    except (OSError, subprocess.CalledProcessError) as error:
        parser.error(str(error))
    if chosen != {"search"} and "--effort" not in usage.stdout:
        parser.error(f"{arguments.clarith} has no --effort, so it can run only --methods search")
    return arguments


def main() -> int:
    functions = list(read_functions())
    arguments = parse_arguments(functions)
    # So that a terminated run also removes its cache.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    work = [
        (function, mutant)
        for function in functions
        if not arguments.only or {function.name, function.family} & set(arguments.only)
        for mutant in [None, *function.sample(arguments.sample, arguments.seed)]
    ]
    with (
        tempfile.TemporaryDirectory(prefix="clarith-mutants-") as cache,
        open(arguments.output, "a") as output,
        ThreadPoolExecutor(arguments.jobs) as pool,
    ):
        environment = environment_for(arguments.device, cache)
        checker = Checker(arguments.clarith, arguments.device, arguments.seed, arguments.methods, environment)
        futures = [pool.submit(checker.judge, function, mutant) for function, mutant in work]
        try:
            for count, future in enumerate(as_completed(futures), 1):
                result = future.result()
                print(result.as_json(), file=output, flush=True)
                runs = ", ".join(f"{method} {run.status} in {run.seconds} s" for method, run in result.runs.items())
                print(f"{count}/{len(work)} {result}: {runs}", file=sys.stderr)
        except KeyboardInterrupt:
            return 130
        finally:
            pool.shutdown(cancel_futures=True)
    return 0 if print_report([future.result() for future in futures], arguments.methods) else 1


if __name__ == "__main__":
    sys.exit(main())
