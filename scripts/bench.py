#!/usr/bin/env python3
"""Times permatrix beside `helm template`, as whole processes in one run and prints Markdown tables.

CHARTS holds chart folders or .tgz files. NAME.base.yaml beside a chart is passed to it as values.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

RBAC = "apiVersion: rbac.authorization.k8s.io/v1\n"
SWITCHES = 10
SCENARIOS = 1 << SWITCHES
HELM_SAMPLE = 10
ANALYSES = ("analyze", "check", "lint", "diff")
PARTS = ("render", *ANALYSES, "matrix", "scaling")

# A child's peak memory starts at that of its parent, so a fresh, small process launches it.
PRINT_PEAK = """
import os, sys
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
print(os.wait4(child, 0)[2].ru_maxrss)
"""


@dataclass(frozen=True)
class Bench:
    permatrix: str
    helm: str
    repeats: int

    def mebibytes(self, *command: str | Path) -> float:
        """The highest peak of resident memory."""
        launch = [sys.executable, "-S", "-c", PRINT_PEAK, *command]
        return max(int(subprocess.check_output(launch)) for _ in range(self.repeats)) / 1024

    def output(self, *arguments: str | Path) -> bytes | None:
        result = subprocess.run([self.permatrix, *arguments], capture_output=True, check=False)
        return None if result.returncode else result.stdout

    def compare(self, *commands: tuple[str | Path, ...]) -> list[float]:
        """Median times. The commands take turns, so that a slow spell meets all of them."""
        rounds = [[seconds(command) for command in commands] for _ in range(self.repeats)]
        return [statistics.median(times) for times in zip(*rounds, strict=True)]


def seconds(command: tuple[str | Path, ...], *, may_fail: bool = False) -> float:
    start = time.perf_counter()
    status = subprocess.call(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    elapsed = time.perf_counter() - start
    has_findings = status == 1 and command[1] in ("check", "lint")
    if status != 0 and not may_fail and not has_findings:
        sys.exit(f"exit status {status}: {' '.join(map(str, command))}")
    return elapsed


def charts(folder: Path, scratch: Path) -> Iterator[tuple[str, Path, list[str]]]:
    for path in sorted(folder.iterdir()):
        name, chart = path.name.removesuffix(".tgz"), path
        if path.suffix == ".tgz":
            with tarfile.open(path) as archive:
                archive.extractall(scratch / name, filter="data")
            chart = next((scratch / name).iterdir())
        if (chart / "Chart.yaml").exists():
            base = folder / f"{name}.base.yaml"
            yield name, chart, ["-f", str(base)] if base.exists() else []


def row(*cells: object) -> None:
    print(
        "|",
        " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def head(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def with_one_more_role(chart: Path, copy: Path) -> Path:
    """`diff` has nothing to do on equal charts."""
    shutil.copytree(chart, copy)
    role = f"{RBAC}kind: ClusterRole\nmetadata:\n  name: added\nrules:\n{rule(0)}"
    (copy / "templates").mkdir(exist_ok=True)
    (copy / "templates/added-role.yaml").write_text(role)
    return copy


def switches(bench: Bench, chart: Path, values: list[str]) -> list[str]:
    """Booleans that bear on permissions and render when flipped, and then unused ones."""
    report = json.loads(bench.output("analyze", chart, *values, "--format", "json") or "{}")
    found: list[str] = []
    for dimension in report.get("dimensions", []):
        name, choices = dimension["name"], dimension["choices"]
        edit = choices[-1].get("edit", {})
        is_switch = len(choices) == 2 and isinstance(edit.get("value"), bool)
        flip = f"{name}={json.dumps(edit.get('value'))}"
        if is_switch and bench.output("render", chart, *values, "--set", flip):
            found.append(name)
    return [*found, *(f"global.unused{index}" for index in range(SWITCHES))][:SWITCHES]


def matrix_speed_up(bench: Bench, chart: Path, values: list[str]) -> float:
    """Helm renders a sample of the scenarios, half before `matrix` and half after."""
    names, rng = switches(bench, chart, values), random.Random(0)

    def helm_seconds() -> float:
        flags = [f"--set={name}={rng.choice(['true', 'false'])}" for name in names]
        return seconds((bench.helm, "template", chart, *values, *flags), may_fail=True)

    before = [helm_seconds() for _ in range(HELM_SAMPLE // 2)]
    varied = [f"--vary={name}=true,false" for name in names]
    ours = seconds((bench.permatrix, "matrix", chart, *values, *varied))
    after = [helm_seconds() for _ in range(HELM_SAMPLE // 2)]
    return statistics.mean(before + after) * SCENARIOS / ours


def measure(
    bench: Bench, chart: Path, values: list[str], copy: Path, parts: Collection[str]
) -> dict[str, float]:
    """One chart's figures, by the heads of their columns."""
    runs: dict[str, tuple[str | Path, ...]] = {}
    for name in ("render", *ANALYSES):
        if name in parts:
            changed = [with_one_more_role(chart, copy)] if name == "diff" else []
            runs[name] = (bench.permatrix, name, chart, *changed, *values)
    helm, *times = bench.compare((bench.helm, "template", chart, *values), *runs.values())
    spent = dict(zip(runs, times, strict=True))
    figures = {"Helm ms": helm * 1000}
    if "render" in parts:
        figures["Helm / render"] = helm / spent["render"]
    if analyses := [name for name in ANALYSES if name in parts]:
        figures |= {f"{name} / Helm": spent[name] / helm for name in analyses}
        figures["most MiB"] = max(bench.mebibytes(*runs[name]) for name in analyses)
    if "matrix" in parts:
        figures["Helm / matrix"] = matrix_speed_up(bench, chart, values)
    return figures


def commands(
    bench: Bench, found: list[tuple[str, Path, list[str]]], scratch: Path, parts: Collection[str]
) -> None:
    rows: list[list[float]] = []
    for name, chart, values in found:
        figures = measure(bench, chart, values, scratch / "changed" / name, parts)
        if not rows:
            head("chart", *figures)
        rows.append(list(figures.values()))
        row(name, *rows[-1])
    columns = list(zip(*rows, strict=True))
    row("**lowest**", *map(min, columns))
    row("**median**", *map(statistics.median, columns))
    row("**highest**", *map(max, columns))


def write_chart(folder: Path, values: str, rules: str, dependencies: str = "") -> None:
    (folder / "templates").mkdir(parents=True)
    (folder / "Chart.yaml").write_text(
        f"apiVersion: v2\nname: {folder.name}\nversion: 1.0.0\n{dependencies}"
    )
    (folder / "values.yaml").write_text(values)
    role = f"{RBAC}kind: ClusterRole\nmetadata:\n  name: {folder.name}\nrules:\n{rules}"
    binding = (
        f"{RBAC}kind: ClusterRoleBinding\nmetadata:\n  name: {folder.name}\n"
        f"roleRef: {{kind: ClusterRole, name: {folder.name}}}\n"
        f"subjects:\n- {{kind: ServiceAccount, name: {folder.name}, namespace: apps}}\n"
    )
    (folder / "templates/rbac.yaml").write_text(f"{role}---\n{binding}")


def rule(index: int) -> str:
    return f"- apiGroups: [example.com]\n  resources: [things{index}]\n  verbs: [get, list]\n"


def with_toggles(folder: Path, count: int) -> None:
    rules = "".join(
        f"{{{{- if .Values.t{index} }}}}\n{rule(index)}{{{{- end }}}}\n" for index in range(count)
    )
    write_chart(folder, "".join(f"t{index}: false\n" for index in range(count)), rules)


def with_rules(folder: Path, count: int) -> None:
    write_chart(
        folder,
        "t: true\n",
        f"{{{{- if .Values.t }}}}\n{''.join(map(rule, range(count)))}{{{{- end }}}}\n",
    )


def with_subcharts(folder: Path, count: int) -> None:
    entries = "".join(
        f"- {{name: s{index}, version: 1.0.0, condition: s{index}.enabled}}\n"
        for index in range(count)
    )
    write_chart(folder, "", rule(0), f"dependencies:\n{entries}")
    for index in range(count):
        write_chart(
            folder / f"charts/s{index}",
            "enabled: true\nt: true\n",
            f"{{{{- if .Values.t }}}}\n{rule(index)}{{{{- end }}}}\n",
        )


def scaling(bench: Bench, scratch: Path) -> None:
    head("analyze with", "from", "to", "time ratio", "memory ratio")
    kinds: list[tuple[str, Callable[[Path, int], None], int]] = [
        ("toggles", with_toggles, 100),
        ("rules", with_rules, 500),
        ("subcharts", with_subcharts, 20),
    ]
    for name, write, count in kinds:
        runs = []
        for size in (count, count * 10):
            write(scratch / f"{name}{size}", size)
            runs.append((bench.permatrix, "analyze", scratch / f"{name}{size}"))
        quick, slow = bench.compare(*runs)
        small, large = (bench.mebibytes(*command) for command in runs)
        row(name, count, count * 10, slow / quick, large / small)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("charts", type=Path, metavar="CHARTS")
    parser.add_argument("--permatrix", default="target/release/permatrix")
    parser.add_argument("--helm", default="helm")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument(
        "--only",
        action="append",
        choices=PARTS,
        help="time just this beside Helm; may be repeated (default: all)",
    )
    options = parser.parse_args()
    parts = options.only or PARTS
    bench = Bench(options.permatrix, options.helm, options.repeats)
    with tempfile.TemporaryDirectory() as scratch:
        found = list(charts(options.charts, Path(scratch)))
        if not found:
            sys.exit(f"no charts in {options.charts}")
        if set(parts) != {"scaling"}:
            commands(bench, found, Path(scratch), parts)
        if "scaling" in parts:
            scaling(bench, Path(scratch))


if __name__ == "__main__":
    main()
