#!/usr/bin/env python3
"""Checks that crates depend on each other in one direction, and the modules of a crate too."""

import argparse
import graphlib
import re
import sys
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

# Each crate with those directly beneath it. It may also use whatever they may use.
BENEATH = {
    "permatrix-cond": [],
    "permatrix-value": ["permatrix-cond"],
    "permatrix-yaml": ["permatrix-value"],
    "permatrix-functions": ["permatrix-yaml"],
    "permatrix-template": ["permatrix-functions"],
    "permatrix-chart": ["permatrix-template"],
    "permatrix-objects": ["permatrix-yaml"],
    "permatrix-explore": ["permatrix-chart", "permatrix-objects"],
    "permatrix-rbac": ["permatrix-objects"],
    "permatrix-schema": ["permatrix-yaml"],
    "permatrix-analysis": ["permatrix-explore", "permatrix-rbac", "permatrix-schema"],
    "permatrix-fetch": ["permatrix-chart"],
    "permatrix": ["permatrix-analysis", "permatrix-fetch"],
}

Name = tuple[str, ...]

NOT_CODE = re.compile(
    r"""//[^\n]*|\bb?r(#*)".*?"\1|'(?:\\.|[^\\'])'|"(?:\\.|[^\\"])*\"""", re.DOTALL
)
INLINE_TESTS = re.compile(r"^#\[cfg\(test\)\]\nmod \w+ \{.*?^\}", re.DOTALL | re.MULTILINE)
USE = re.compile(r"\b(pub(?:\([^)]*\))? )?use ([^;<]+);")
PATH = re.compile(r"(?<![\w:])\w+(?:::\w+)+")


@dataclass
class Module:
    file: Path
    # The paths that its code names, apart from those that it only passes on.
    paths: list[Name] = field(default_factory=list)
    imported: dict[str, Name] = field(default_factory=dict)


def allowed(crate: str) -> set[str]:
    return {lower for direct in BENEATH[crate] for lower in {direct} | allowed(direct)}


def upward_dependencies(manifest: Path) -> Iterator[str]:
    content = tomllib.loads(manifest.read_text())
    crate = content["package"]["name"]
    if crate not in BENEATH:
        yield f"{manifest}: {crate} has no place in the table of {Path(__file__).name}"
        return
    for section in [content, *content.get("target", {}).values()]:
        for kind in ("dependencies", "dev-dependencies", "build-dependencies"):
            for name, details in section.get(kind, {}).items():
                package = details.get("package", name) if isinstance(details, dict) else name
                if package.startswith("permatrix") and package not in allowed(crate):
                    yield f"{manifest}: {crate} may not depend on {package}"


def leaves(tree: str) -> Iterator[tuple[Name, str]]:
    """Each path of a `use`, with the name that it gets."""
    open_groups: list[Name] = [()]
    for text, end in re.findall(r"([^{},]*)([{},])", tree + ","):
        spelt, _, alias = text.strip().partition(" as ")
        path = open_groups[-1] + tuple(
            part for part in spelt.split("::") if part and part != "self"
        )
        if end == "{":
            open_groups.append(path)
        elif spelt:
            yield path, alias or path[-1]
        if end == "}":
            open_groups.pop()


def read_module(file: Path) -> Module:
    module = Module(file)
    code = INLINE_TESTS.sub("", NOT_CODE.sub("", file.read_text(encoding="utf-8")))
    body = USE.sub("", code)
    words = set(re.findall(r"\w+", body))
    for public, tree in USE.findall(code):
        for path, name in leaves(tree):
            module.imported[name] = path
            if not public or name in words:
                module.paths.append(path)
    module.paths += [tuple(path.split("::")) for path in PATH.findall(body)]
    return module


def read_modules(source: Path) -> dict[Name, Module]:
    modules = {}
    for file in sorted(source.rglob("*.rs")):
        name = file.relative_to(source).with_suffix("").parts
        if "tests" not in name:
            modules[name[:-1] if name[-1] == "mod" or name in [("lib",), ("main",)] else name] = (
                read_module(file)
            )
    return modules


def home(modules: dict[Name, Module], start: Name, path: Name) -> Name | None:
    """The module that defines what a path names. `None` stands for another crate."""
    at = start
    for index, part in enumerate(path):
        imported = modules[at].imported.get(part)
        if part == "crate":
            at = ()
        elif part == "super":
            at = at[:-1]
        elif (*at, part) in modules:
            at = (*at, part)
        elif imported and imported[0] != part:
            return home(modules, at, imported + path[index + 1 :])
        else:
            return at if index else None
    return at


def circles(source: Path) -> Iterator[str]:
    """Modules side by side may not need each other, whichever of their submodules asks."""
    modules = read_modules(source)
    needs: dict[Name, dict[Name, str]] = defaultdict(dict)
    for name, module in modules.items():
        for path in module.paths:
            target = home(modules, name, path)
            if name and target is not None and path[0] == "crate" and path[1:2] not in modules:
                yield f"{module.file}: {'::'.join(path)} goes through the crate's root"
            for depth, (own, other) in enumerate(zip(name, target or (), strict=False)):
                if own != other:
                    needs[name[: depth + 1]][(*name[:depth], other)] = (
                        f"{module.file} uses {'::'.join(path)}"
                    )
                    break
    while True:
        try:
            graphlib.TopologicalSorter(needs).prepare()
            return
        except graphlib.CycleError as error:
            circle: list[Name] = error.args[1][::-1]
            steps = [needs[user][used] for user, used in zip(circle, circle[1:], strict=False)]
            yield "\n  ".join(
                [f"{source}: a circle of {' -> '.join(map('::'.join, circle))}", *steps]
            )
            del needs[circle[0]][circle[1]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crates", type=Path, nargs="+", help="the folders of the crates")
    crates: list[Path] = parser.parse_args().crates
    faults = [
        fault
        for crate in crates
        for fault in [*upward_dependencies(crate / "Cargo.toml"), *circles(crate / "src")]
    ]
    for fault in dict.fromkeys(faults):
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
