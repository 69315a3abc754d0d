"""What the runner gives a step, and what it takes back."""

import json
import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Event = dict[str, Any]


class UsageError(Exception):
    """The workflow that calls the action has to be changed."""


@dataclass(frozen=True)
class Inputs:
    binary: str
    path: str
    base: str
    values: list[str]
    args: list[str]
    check_args: list[str]
    lint: bool
    lint_args: list[str]
    crds: list[str]
    policy: str
    diff_fail_on: str
    check_fail_on: str
    comment: bool
    token: str


def read_inputs() -> Inputs:
    def given(name: str) -> str:
        return os.environ[f"INPUT_{name}"].strip()

    def switch(name: str) -> bool:
        if given(name) not in ("true", "false"):
            raise UsageError(f"the input {name.lower()} is {given(name)!r}, not true or false")
        return given(name) == "true"

    def lines(name: str) -> list[str]:
        return [line.strip() for line in given(name).splitlines() if line.strip()]

    try:
        args, check_args = (shlex.split(given(name)) for name in ("ARGS", "CHECK_ARGS"))
    except ValueError as error:
        raise UsageError(f"the input args or check-args cannot be read: {error}") from error
    try:
        lint_args = shlex.split(given("LINT_ARGS"))
    except ValueError as error:
        raise UsageError(f"the input lint-args cannot be read: {error}") from error
    return Inputs(
        binary=given("BINARY"),
        path=given("PATH") or ".",
        base=given("BASE"),
        values=lines("VALUES"),
        args=args,
        check_args=check_args,
        lint=switch("LINT"),
        lint_args=lint_args,
        crds=lines("CRDS"),
        policy=given("POLICY"),
        diff_fail_on=given("DIFF_FAIL_ON"),
        check_fail_on=given("CHECK_FAIL_ON") or "error",
        comment=switch("COMMENT"),
        token=given("TOKEN"),
    )


def read_event() -> Event:
    event: Event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    return event


def annotate(level: str, message: str) -> None:
    data = message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    print(f"::{level} title=permatrix::{data}")


def set_output(name: str, value: str) -> None:
    _append("GITHUB_OUTPUT", f"{name}={value}\n")


def add_to_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown)


def _append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        file.write(text)
