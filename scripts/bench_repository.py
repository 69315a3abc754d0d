#!/usr/bin/env python3
"""Times permatrix on a Flux repository of many releases, beside one `helm template` for each.

Each CHARTS folder holds .tgz files, and NAME.base.yaml beside one gives its values. The charts are
served on loopback and cached before anything is timed.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import yaml
from bench import RBAC, Bench, head, row, rule

FLUX = "toolkit.fluxcd.io"
OWN = {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}
NEXT_VERSION = "999.0.0"
QUESTIONS = ("list", "analyze", "check")


@dataclass(frozen=True)
class Chart:
    archive: Path
    name: str
    version: str
    values: Path | None


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def chart_of(archive: Path) -> Chart:
    with tarfile.open(archive) as packed:
        member = min(
            (it for it in packed if it.name.endswith("/Chart.yaml")), key=lambda it: len(it.name)
        )
        metadata = yaml.safe_load(packed.extractfile(member) or "")
    base = archive.with_suffix(".base.yaml")
    return Chart(
        archive, metadata["name"], str(metadata["version"]), base if base.exists() else None
    )


def publish(chart: Chart, served: Path, helm: str, *, with_next: bool) -> None:
    """In a repository of its own. The next version has one more role."""
    folder = served / chart.archive.stem
    folder.mkdir(parents=True)
    shutil.copy(chart.archive, folder)
    if with_next:
        with tarfile.open(chart.archive) as packed:
            packed.extractall(served / "next", filter="data")
        unpacked = next((served / "next").iterdir())
        role = f"{RBAC}kind: ClusterRole\nmetadata:\n  name: added\nrules:\n{rule(0)}"
        (unpacked / "templates/added-role.yaml").write_text(role)
        subprocess.check_output(
            [helm, "package", unpacked, "--version", NEXT_VERSION, "-d", folder]
        )
    subprocess.check_output([helm, "repo", "index", folder])


def write(file: Path, *objects: dict[str, Any]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(yaml.safe_dump_all(objects))


def kustomization(name: str, path: str, **spec: object) -> dict[str, Any]:
    return {
        "apiVersion": f"kustomize.{FLUX}/v1",
        "kind": "Kustomization",
        "metadata": {"name": name, "namespace": "flux-system"},
        "spec": {"path": path, "sourceRef": OWN, **spec},
    }


def declare(root: Path, index: int, chart: Chart, url: str) -> None:
    """A Kustomization for each release, with a patch, so that kustomize has to build each."""
    name = f"r{index}"
    patch = {
        "target": {"kind": "HelmRelease"},
        "patch": json.dumps([{"op": "add", "path": "/spec/interval", "value": "1h"}]),
    }
    write(
        root / f"clusters/main/{name}.yaml",
        kustomization(name, f"./apps/{name}", targetNamespace=name, patches=[patch]),
    )
    source = {"kind": "HelmRepository", "name": name}
    values = yaml.safe_load(chart.values.read_text()) if chart.values else {}
    write(
        root / f"apps/{name}/release.yaml",
        {
            "apiVersion": f"source.{FLUX}/v1",
            "kind": "HelmRepository",
            "metadata": {"name": name},
            "spec": {"url": f"{url}/{chart.archive.stem}"},
        },
        {
            "apiVersion": f"helm.{FLUX}/v2",
            "kind": "HelmRelease",
            "metadata": {"name": name},
            "spec": {
                "chart": {
                    "spec": {"chart": chart.name, "version": chart.version, "sourceRef": source}
                },
                "values": values,
            },
        },
    )


def seconds(*command: str | Path) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    if done.returncode > 1:
        sys.exit(done.stderr.decode())
    return time.perf_counter() - start


def measure(bench: Bench, root: Path, releases: list[Chart]) -> None:
    def helm(index: int, chart: Chart) -> float:
        values = ["-f", str(chart.values)] if chart.values else []
        return seconds(
            bench.helm, "template", f"r{index}", chart.archive, "-n", f"r{index}", *values
        )

    def turn() -> dict[str, float]:
        """The machine's speed drifts, so a command is held against Helm in the same turn."""
        took = {it: seconds(bench.permatrix, it, root, "--offline") for it in QUESTIONS}
        return took | {"helm": sum(helm(index, chart) for index, chart in enumerate(releases))}

    listed = json.loads(bench.output("list", root, "--format", "json", "--verb", "none") or "")
    covered = sum(it["tool"] == "flux" for it in listed["releases"])
    turns = [turn() for _ in range(bench.repeats)]
    one_by_one = statistics.median(it["helm"] for it in turns)
    print(
        f"{len(releases)} releases, {covered} of them analysed; helm template: {one_by_one:.1f} s"
    )
    head("command", "seconds", "of Helm's time", "in each turn", "MiB")
    for command in QUESTIONS:
        ratios = [it[command] / it["helm"] for it in turns]
        row(
            command,
            statistics.median(it[command] for it in turns),
            f"{statistics.median(ratios):.3f}",
            ", ".join(f"{it:.3f}" for it in ratios),
            round(bench.mebibytes(bench.permatrix, command, root, "--offline")),
        )
    bumped = root / "apps/r0/release.yaml"
    bumped.write_text(
        bumped.read_text().replace(f"version: {releases[0].version}", f"version: {NEXT_VERSION}", 1)
    )
    diff = ("diff", str(root), "--base", "HEAD")
    if b"gains" not in (bench.output(*diff) or b""):
        sys.exit("the bump was not seen")
    took = statistics.median(seconds(bench.permatrix, *diff, "--offline") for _ in turns)
    row(
        f"diff, one bump of {releases[0].name}",
        took,
        f"{took / one_by_one:.3f}",
        "",
        round(bench.mebibytes(bench.permatrix, *diff)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("charts", metavar="CHARTS", type=Path, nargs="+")
    parser.add_argument("--permatrix", default="target/release/permatrix")
    parser.add_argument("--helm", default="helm")
    parser.add_argument("--releases", type=int, default=500)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="build in this new folder, and leave it")
    args = parser.parse_args()
    bench = Bench(args.permatrix, args.helm, args.repeats)
    charts = [chart_of(it) for folder in args.charts for it in sorted(folder.glob("*.tgz"))]
    releases = [charts[index % len(charts)] for index in range(args.releases)]
    with tempfile.TemporaryDirectory() as temporary:
        scratch = args.keep or Path(temporary)
        root, served = scratch / "repository", scratch / "served"
        os.environ.update(PERMATRIX_CACHE=str(scratch / "cache"), HELM_BIN=args.helm)
        for chart in charts:
            publish(chart, served, args.helm, with_next=chart is charts[0])
        with ThreadingHTTPServer(
            ("127.0.0.1", 0), partial(QuietHandler, directory=served)
        ) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            for index, chart in enumerate(releases):
                declare(root, index, chart, f"http://127.0.0.1:{server.server_port}")
            write(root / "clusters/main/sync.yaml", kustomization("flux-system", "./clusters/main"))
            author = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
            for command in (["init"], ["add", "."], [*author, "commit", "-m", "All releases"]):
                subprocess.run(["git", "-C", root, *command], capture_output=True, check=True)
            measure(bench, root, releases)


if __name__ == "__main__":
    main()
