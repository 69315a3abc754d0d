"""Runs diff, check and lint, and joins what they say into one report."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from workflow import Inputs, annotate

GATE_TRIPPED = 1
BAD_INPUT = 2
# The flags that diff and check share and lint refuses, and whether each takes a value.
NOT_FOR_LINT = {
    "--all-values": False,
    "--allow-exec": False,
    "--cluster-secrets": True,
    "--environment": True,
    "--exclude": True,
    "--policy": True,
    "--shard": True,
}


class CommandError(Exception):
    """permatrix gave no report."""


@dataclass
class Review:
    sections: list[str] = field(default_factory=list)
    # For a section that permatrix can shorten: its text within a number of bytes.
    shorter: dict[str, Callable[[int], str]] = field(default_factory=dict)
    status: int = 0
    changed: bool = False
    # Pod privileges, paths or the policy change, or a release does. `changed` counts none of them.
    has_other_news: bool = False
    has_findings: bool = False

    @property
    def markdown(self) -> str:
        return "\n".join(self.sections)

    @property
    def is_news(self) -> bool:
        return self.changed or self.has_other_news or self.has_findings or self.status != 0

    def within(self, limit: int, where: str) -> str:
        """Whole lines, within `limit` bytes. `where` says where the rest is."""
        if len(self.markdown.encode()) <= limit:
            return self.markdown
        # The notice comes first: a cut may leave a block open.
        sections = [f"**This report is cut short.** {where}\n", *self.sections]
        excess = len("\n".join(sections).encode()) - limit
        for whole, shortened in self.shorter.items():
            room = max(len(whole.encode()) - excess, limit // 2)
            with suppress(CommandError):
                sections[sections.index(whole)] = shortened(room)
        kept = "\n".join(sections).encode()[:limit]
        return kept[: kept.rindex(b"\n") + 1].decode()


class Permatrix:
    def __init__(self, inputs: Inputs, base: str) -> None:
        self._binary = inputs.binary
        self._flags = [f"--base={base}", *(f"--values={it}" for it in inputs.values), *inputs.args]
        self._flags += [f"--policy={inputs.policy}"] if inputs.policy else []

    def run(
        self, command: str, path: str, *flags: str, max_size: int = sys.maxsize
    ) -> subprocess.CompletedProcess[str]:
        shared = _for_lint(self._flags) if command == "lint" else self._flags
        line = [self._binary, command, *shared, *flags, "--", path]
        # Not the flag, which an older binary on PATH would refuse.
        env = os.environ | {"PERMATRIX_MAX_SIZE": str(max_size)}
        done = subprocess.run(
            line, env=env, capture_output=True, encoding="utf-8", errors="replace", check=False
        )
        if done.returncode not in (0, GATE_TRIPPED):
            raise CommandError(done.stderr.strip() or f"permatrix ended with {done.returncode}")
        return done


def _for_lint(flags: list[str]) -> list[str]:
    kept, words = [], iter(flags)
    for word in words:
        if word.partition("=")[0] not in NOT_FOR_LINT:
            kept.append(word)
        elif NOT_FOR_LINT.get(word):
            next(words, None)
    return kept


def review(inputs: Inputs, base: str) -> Review:
    permatrix, result = Permatrix(inputs, base), Review()
    if inputs.values:
        result.sections.append(f"With {', '.join(map(_code, inputs.values))}:\n")
    try:
        charts = _diff(permatrix, inputs, result)
    except CommandError as error:
        charts, result.changed = [], True
        _record(error, f"{_code(inputs.path)} could not be compared", result)
    for chart in charts:
        try:
            _check(permatrix, chart, inputs, result)
        except CommandError as error:
            _record(error, f"{_code(chart)} could not be checked", result)
    for chart in charts if inputs.lint else []:
        try:
            _lint(permatrix, chart, inputs, result)
        except CommandError as error:
            _record(error, f"{_code(chart)} could not be linted", result)
    return result


def _diff(permatrix: Permatrix, inputs: Inputs, result: Review) -> list[str]:
    """What is to be checked: a repository of releases, and the changed charts that still exist."""
    data = permatrix.run("diff", inputs.path, "--format=json", "--fail-on=any")
    gate = [f"--fail-on={inputs.diff_fail_on}"] if inputs.diff_fail_on else []
    page = permatrix.run("diff", inputs.path, "--format=markdown", *gate)
    result.changed = data.returncode == GATE_TRIPPED
    result.status = page.returncode
    result.sections.append(page.stdout)
    result.shorter[page.stdout] = lambda size: (
        permatrix.run("diff", inputs.path, "--format=markdown", max_size=size).stdout
    )
    print(page.stderr, end="")
    if page.returncode == GATE_TRIPPED:
        annotate("error", f"This change trips diff-fail-on: {inputs.diff_fail_on}.")
    report = json.loads(data.stdout)
    # An older binary on PATH has none of these fields.
    news = ("privileges", "paths", "policyChanges", "releases")
    result.has_other_news = any(report.get(field) for field in news)
    repository = [inputs.path] if "releases" in report else []
    return repository + [
        chart["path"] for chart in report["charts"] if chart["status"] != "deleted"
    ]


def _check(permatrix: Permatrix, chart: str, inputs: Inputs, result: Review) -> None:
    flags = [f"--fail-on={inputs.check_fail_on}", *inputs.check_args]
    annotations = permatrix.run("check", chart, "--format=github", *flags)
    print(annotations.stderr + annotations.stdout, end="")
    result.status = max(result.status, annotations.returncode)
    if annotations.stdout.startswith("::"):
        page = permatrix.run("check", chart, "--format=markdown", *flags)
        result.sections.append(f"## Findings in {_code(chart)}\n\n{page.stdout}")
        result.has_findings = True


def _lint(permatrix: Permatrix, chart: str, inputs: Inputs, result: Review) -> None:
    if not (Path(chart, "Chart.yaml").exists() or chart.endswith(".tgz")):
        result.sections.append(f"Lint skips the manifests and releases in {_code(chart)}.\n")
        return
    crds = [f"--crds={it}" for it in inputs.crds]
    flags = [f"--fail-on={inputs.check_fail_on}", *crds, *inputs.lint_args]
    annotations = permatrix.run("lint", chart, "--format=github", *flags)
    print(annotations.stderr + annotations.stdout, end="")
    result.status = max(result.status, annotations.returncode)
    if not annotations.stdout.startswith("::"):
        result.sections.append(f"Lint has no new findings in {_code(chart)}.\n")
        return
    page = permatrix.run("lint", chart, "--format=markdown", *flags)
    result.sections.append(f"## Lint of {_code(chart)}\n\n{page.stdout}")
    # A note on what was not examined names no file. It would start a comment on every change.
    result.has_findings |= re.search(r"^::\w+ file=", annotations.stdout, re.MULTILINE) is not None


def _record(error: CommandError, title: str, result: Review) -> None:
    annotate("error", str(error))
    fence = _fence(str(error), 3)
    result.sections.append(f"**{title}.**\n\n{fence}\n{error}\n{fence}\n")
    result.status = BAD_INPUT


def _code(text: str) -> str:
    fence = _fence(text, 1)
    return f"{fence} {' '.join(text.splitlines())} {fence}"


def _fence(text: str, least: int) -> str:
    """More backticks than any run of them in `text`."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
