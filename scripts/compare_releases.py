#!/usr/bin/env python3
"""Holds `permatrix releases` against `flux build` and `helmfile` on a repository.

It runs the repository's helmfile templates, so name only one that you trust.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

Object = dict[str, Any]
# PyYAML alone takes a bare `=` for more than a string.
yaml.SafeLoader.add_constructor("tag:yaml.org,2002:value", lambda _, node: node.value)


def run(*command: str | Path, cwd: Path, env: dict[str, str] | None = None) -> str | None:
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True, check=False
    )
    return done.stdout if done.returncode == 0 else None


def documents(text: str) -> list[Object]:
    return [it for it in yaml.safe_load_all(text) if isinstance(it, dict)]


def is_kind(it: Object, group: str, kind: str) -> bool:
    return str(it.get("apiVersion", "")).startswith(group) and it.get("kind") == kind


def laid_over(below: Object, above: Object) -> Object:
    merged = dict(below)
    for key, value in above.items():
        both = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = laid_over(merged[key], value) if both else value
    return merged


def flux_objects(root: Path, seeds: list[Object]) -> Iterator[Object]:
    """All that `flux build` gives for some Kustomizations, and for those that they apply."""
    waiting, seen = list(seeds), set()
    while waiting:
        it = waiting.pop()
        yield it
        key = (it["metadata"].get("namespace"), it["metadata"]["name"])
        if not is_kind(it, "kustomize.toolkit", "Kustomization") or key in seen:
            continue
        seen.add(key)
        # An artifact is taken to be a copy of the folder of its name.
        source = it["spec"]["sourceRef"]
        folder = root / (source["name"] if source["kind"] == "ExternalArtifact" else "")
        with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
            yaml.safe_dump(it, file)
            flags = ["--kustomization-file", file.name, "--dry-run", "-n", key[0] or "flux-system"]
            path = folder / it["spec"].get("path", "")
            built = run("flux", "build", "kustomization", key[1], "--path", path, *flags, cwd=root)
        if built is None:
            print(f"flux cannot build {key[1]}")
        waiting += documents(built or "")


def flux_releases(root: Path, folder: str) -> Iterator[Object]:
    files = sorted((root / folder).glob("*.yaml"))
    objects = list(flux_objects(root, [it for file in files for it in documents(file.read_text())]))
    named = {
        (it["kind"], it["metadata"].get("namespace"), it["metadata"]["name"]): it for it in objects
    }
    for it in named.values():
        if not is_kind(it, "helm.toolkit", "HelmRelease"):
            continue
        spec, (name, namespace) = it["spec"], (it["metadata"]["name"], it["metadata"]["namespace"])
        if reference := spec.get("chartRef"):
            source = named[
                reference["kind"], reference.get("namespace", namespace), reference["name"]
            ]
            chart, ref = source["spec"]["url"].split("/")[-1], source["spec"].get("ref", {})
            version = ref.get("digest") or ref.get("semver") or ref.get("tag")
        else:
            chart, version = (spec["chart"]["spec"].get(key) for key in ("chart", "version"))
        values: Object = {}
        for reference in spec.get("valuesFrom", []):
            data = named.get((reference["kind"], namespace, reference["name"]), {}).get("data", {})
            text = data.get(reference.get("valuesKey", "values.yaml"), "")
            values = laid_over(values, yaml.safe_load(text) or {})
        target = spec.get("targetNamespace")
        yield {
            "name": spec.get("releaseName") or (f"{target}-{name}" if target else name),
            "namespace": target or namespace,
            "chart": chart,
            "version": version,
            "values": laid_over(values, spec.get("values") or {}),
        }


def helmfile_releases(root: Path, file: str, environment: str) -> list[Object] | None:
    """`None` if helmfile cannot list them, as version 1 or as the versions before."""
    flags = ["-f", file, "-e", environment, "--allow-no-matching-release"]
    for renders in ("false", "true"):
        env = {"HELMFILE_RENDER_YAML": renders, "GIT_ALLOW_PROTOCOL": "none"}
        if listed := run(
            "helmfile", *flags, "list", "--skip-charts", "--output", "json", cwd=root, env=env
        ):
            return [
                {"name": it["name"], "namespace": it["namespace"] or "default"}
                | {"chart": it["chart"].split("/")[-1], "version": it["version"] or None}
                for it in json.loads(listed) or []
                if it["enabled"] and it["installed"]
            ]
    return None


def shape(release: Object, keys: list[str]) -> Object:
    chart = release["chart"]
    return {
        key: (release | {"chart": chart["name"], "version": chart["version"]})[key] for key in keys
    }


def differences(title: str, expected: list[Object], found: list[Object]) -> int:
    keys = list(expected[0]) if expected else ["name"]
    ours = [shape(it, keys) for it in found]
    odd = [("only the peer", it) for it in expected if it not in ours]
    odd += [("only permatrix", it) for it in ours if it not in expected]
    for who, it in odd:
        print(f"{title}: {who} has {json.dumps(it, sort_keys=True)[:2000]}")
    return len(odd)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--permatrix", default="target/release/permatrix", type=Path)
    parser.add_argument(
        "--flux",
        action="append",
        default=[],
        metavar="FOLDER",
        help="that of a cluster's first Kustomizations",
    )
    parser.add_argument("--helmfile", nargs="*", default=[], metavar="FILE")
    parser.add_argument("--environment", default="default")
    args = parser.parse_args()
    flags = ["--allow-exec", f"--environment={args.environment}"] if args.helmfile else []
    listed = run(args.permatrix.resolve(), "releases", "--format=json", *flags, cwd=args.repository)
    report, judged, named, wrong = json.loads(listed or ""), 0, 0, 0
    with tempfile.TemporaryDirectory() as scratch:
        # flux writes into the folders that it builds.
        root = Path(shutil.copytree(args.repository, f"{scratch}/copy", ignore=lambda *_: [".git"]))
        for folder in args.flux:
            expected = list(flux_releases(root, folder))
            found = [
                it
                for it in report["releases"]
                if it["tool"] == "flux" and (len(args.flux) == 1 or it.get("cluster") == folder)
            ]
            judged, wrong = judged + len(expected), wrong + differences(folder, expected, found)
        for file in args.helmfile:
            found = [it for it in report["releases"] if it["file"] == file]
            unread = [it["what"] for it in report["unread"] if it["file"] == file]
            listing = helmfile_releases(root, file, args.environment)
            if "the helmfile" in unread:
                named += 1
                print(
                    f"{file}: unread, though helmfile lists it" if listing else "",
                    end="\n" if listing else "",
                )
                continue
            if listing is None:
                print(f"{file}: helmfile cannot list it, and it is not unread")
                wrong += 1
                continue
            read = [it for it in listing if f"the helmfile release {it['name']}" not in unread]
            # A chart of the repository goes by its own name and version.
            for it in found:
                if not str(it["chart"]["repository"]).count("://") and not str(
                    it["chart"]["repository"]
                ).startswith("@"):
                    it["chart"] = {
                        "name": Path(it["chart"]["repository"]).name,
                        "version": next(
                            (one["version"] for one in read if one["name"] == it["name"]), None
                        ),
                    }
            named += len(listing) - len(read)
            judged, wrong = judged + len(read), wrong + differences(file, read, found)
    print(f"{judged} releases judged, {wrong} differences, {named} named as unread")
    return int(wrong > 0 or judged == 0)


if __name__ == "__main__":
    sys.exit(main())
