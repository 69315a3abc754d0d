"""With only the roles of `permatrix installer`, the real Helm takes a release through its life.

CHARTS names further charts, as folders or archives. A NAME.base.yaml beside one holds its values.
"""

import copy
import json
import os
import re
import time
from pathlib import Path

import pytest
import yaml

from control_plane import BINARY, HELMS, KUBE_VERSION, ROOT, logged_requests, run

OWN = sorted(it.parent for it in ROOT.glob("charts-testdata/*/Chart.yaml"))
FURTHER = [Path(it) for it in os.environ.get("CHARTS", "").split()]
# Its hook runs as an account that has to exist.
SETTINGS = {"node-agent": ["--set", "register.account=default"]}
# Helm goes on when these are refused.
OPTIONAL = {("get", "", "namespaces"), ("list", "", "pods")}


class Trial:
    """One release, in a namespace of its own, and an account without permissions to install it."""

    def __init__(self, plane, chart):
        self.chart, self.namespace = chart, plane.new_namespace()
        self.account, self.token = plane.new_account("default")
        values = chart.with_suffix(".base.yaml")
        self.values = ["-f", values] if values.exists() else SETTINGS.get(chart.name, [])

    def roles(self, *flags):
        subject = f"ServiceAccount/default/{self.account['name']}"
        release = [
            "--release",
            self.namespace,
            "-n",
            self.namespace,
            "--kube-version",
            KUBE_VERSION,
        ]
        return run(
            BINARY, "installer", self.chart, "--subject", subject, *release, *self.values, *flags
        ).stdout

    def first_failure(self, helm, timeout):
        """What the first step that fails says."""
        name, chart = self.namespace, [self.chart, *self.values]
        for step in (
            ["install", name, *chart],
            ["upgrade", name, *chart],
            ["rollback", name],
            ["uninstall", name],
        ):
            flags = [
                "-n",
                self.namespace,
                "--kube-token",
                self.token,
                "--wait",
                "--timeout",
                f"{timeout}s",
            ]
            done = run(helm, *step, *flags, check=False)
            if done.returncode:
                return f"{step[0]}: {done.stderr}"
        return None

    def refused(self):
        return {it for it, is_allowed in logged_requests(self.account) if not is_allowed} - OPTIONAL

    def __enter__(self):
        return self

    def __exit__(self, *_):
        """Removes what would be in the way of the next release: CRDs, hooks and kept objects."""
        flags = ["-n", self.namespace, "--include-crds", "--kube-version", KUBE_VERSION]
        printed = run(HELMS[4], "template", self.namespace, self.chart, *self.values, *flags).stdout
        run(
            "kubectl",
            "delete",
            "--ignore-not-found",
            "--timeout=30s",
            "-f",
            "-",
            stdin=printed,
            check=False,
        )


def apply(manifests):
    for namespace in set(re.findall(r"(?m)^  namespace: (\S+)$", manifests)):
        run("kubectl", "create", "namespace", namespace, check=False)
    run("kubectl", "apply", "-f", "-", stdin=manifests)
    time.sleep(0.05)


def succeeds(plane, chart, helm, *flags):
    with Trial(plane, chart) as trial:
        apply(trial.roles(*flags))
        failure = trial.first_failure(helm, 60)
        assert not trial.refused(), failure
        assert failure is None


@pytest.mark.usefixtures("kubelet")
@pytest.mark.parametrize("major", HELMS)
@pytest.mark.parametrize("chart", OWN + FURTHER, ids=lambda it: it.stem)
def test_the_roles_are_enough(plane, chart, major):
    succeeds(plane, chart, HELMS[major])


@pytest.mark.usefixtures("kubelet")
@pytest.mark.parametrize(
    ("major", "flags"),
    [
        (3, ["--escalate", "--format=json"]),
        (4, ["--escalate", "--format=yaml"]),
        (4, ["--all-values"]),
    ],
)
@pytest.mark.parametrize(
    "chart", [ROOT / "charts-testdata/ledger", *FURTHER], ids=lambda it: it.stem
)
def test_the_other_modes_are_enough(plane, chart, major, flags):
    succeeds(plane, chart, HELMS[major], *flags)


def without_each_rule(manifests):
    objects = list(yaml.safe_load_all(manifests))
    for index, role in enumerate(objects):
        for position in range(len(role.get("rules", []))):
            fewer = copy.deepcopy(objects)
            yield fewer[index]["rules"].pop(position), "\n---\n".join(map(json.dumps, fewer))


@pytest.mark.usefixtures("kubelet")
@pytest.mark.parametrize("chart", OWN, ids=lambda it: it.name)
def test_no_rule_can_be_spared(plane, chart):
    def is_needed(position, helm):
        with Trial(plane, chart) as trial:
            rule, fewer = list(without_each_rule(trial.roles()))[position]
            apply(fewer)
            failure = trial.first_failure(helm, 4) or ""
            was_refused = any(not is_allowed for _, is_allowed in logged_requests(trial.account))
            return rule, bool(failure) and (was_refused or "not currently held" in failure)

    for position, _ in enumerate(without_each_rule(Trial(plane, chart).roles())):
        rule, is_for_newer = is_needed(position, HELMS[4])
        assert is_for_newer or is_needed(position, HELMS[3])[1], rule
