"""`hook-order` fires exactly where a hook of the real Helm lacks its account or permission."""

import json
import random

import pytest

from control_plane import HELMS, findings, role_and_binding, run

PHASES = [
    f"{it}-{step}"
    for step in ("install", "upgrade", "rollback", "delete")
    for it in ("pre", "post")
]


def annotations(rng, phase):
    """Mostly of a hook in the pod's phase, or else in another, or of no hook."""
    if rng.random() < 0.3:
        return {"helm.sh/resource-policy": rng.choice(["keep", "", ""])}
    return {
        "helm.sh/hook": ",".join(
            {rng.choice([phase, phase, phase, "pre-install"]), rng.choice([phase, "pre-install"])}
        ),
        "helm.sh/hook-weight": rng.choice(["-1", "-1", "-1", "0", "x", "1"]),
        "helm.sh/hook-delete-policy": rng.choice(["", "hook-succeeded,"]) + "before-hook-creation",
    }


def random_chart(rng, phase, namespace, folder):
    account = {"kind": "ServiceAccount", "name": rng.choice("amz"), "namespace": namespace}
    rule = {"apiGroups": [""], "resources": ["configmaps"], "verbs": ["get"]}
    objects = role_and_binding(rng.choice("amz"), [rule], account, namespace)
    objects.append(
        {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": account["name"]}}
    )
    for it in objects:
        it["metadata"] = it["metadata"] | {"annotations": annotations(rng, phase)}
    spec = {"serviceAccountName": account["name"], "restartPolicy": "Never"}
    spec["containers"] = [{"name": "main", "image": "example.invalid/hook"}]
    metadata = {"name": "m", "annotations": {"helm.sh/hook": phase}}
    objects.append({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
    (folder / "templates").mkdir()
    (folder / "Chart.yaml").write_text("apiVersion: v2\nname: hooks\nversion: 0.1.0\n")
    (folder / "templates/all.yaml").write_text("\n---\n".join(map(json.dumps, objects)))
    return account


@pytest.mark.parametrize("seed", range(32))
def test_a_finding_means_that_the_hook_is_refused(plane, kubelet, tmp_path, seed):
    phase, helm = PHASES[seed % len(PHASES)], HELMS[3 + seed // len(PHASES) % 2]
    namespace, answers = plane.new_namespace(), []
    account = random_chart(random.Random(seed), phase, namespace, tmp_path)

    def ask(pod):
        if pod["metadata"]["namespace"] == namespace:
            answers.append(
                plane.allows(account, verb="get", resource="configmaps", namespace=namespace)
            )

    kubelet.on_start = ask
    steps = [["install", "r", tmp_path], ["upgrade", "r", tmp_path], ["rollback", "r"]]
    steps = (
        steps[: seed % len(PHASES) // 2 + 1]
        if "delete" not in phase
        else [steps[0], ["uninstall", "r"]]
    )
    *_, last = (
        run(helm, *step, "-n", namespace, "--timeout", "30s", check=False) for step in steps
    )
    assert last.returncode == 0 or "error looking up service account" in last.stderr
    is_refused = last.returncode != 0 or not answers[0]
    assert bool(findings(tmp_path, "hook-order", "-n", namespace)) == is_refused
