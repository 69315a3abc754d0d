"""What `check` infers from a call of kubectl is what the real kubectl asks, by the audit log."""

import json
import re
import subprocess

import pytest
import yaml

from control_plane import NUMBERS, findings, logged_requests, role_and_binding, run

NEW = "kubectl create configmap {} --from-literal a=c --dry-run=client -o yaml"
HERE = (
    "cat <<END | kubectl {} -f -\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: new}}\nEND\n"
)
CALLS = [
    "kubectl get configmaps",
    "kubectl get cm one -o name",
    "kubectl get cm/one deployments.apps/web",
    "kubectl get cm,po -A",
    "kubectl -n default get sa",
    "kubectl get nodes",
    "kubectl get namespace default",
    "kubectl get cm --field-selector metadata.name=one",
    "kubectl get cm one -w",
    "kubectl get deploy web --subresource scale",
    "kubectl describe pod web",
    "kubectl describe pod -l app=web",
    "kubectl label cm one a=b",
    "kubectl label cm -l app=web a=b --overwrite",
    "kubectl annotate cm/one a=b c-",
    'kubectl patch cm one -p \'{"data": {"c": "d"}}\'',
    "kubectl taint node node a=b:NoSchedule --overwrite",
    "kubectl set image deploy/web main=example.invalid/other",
    "kubectl set env deploy/web A=b",
    "kubectl rollout restart deploy web",
    "kubectl rollout pause deploy web",
    "kubectl rollout resume deploy paused",
    "kubectl rollout status deploy web",
    "kubectl wait --for=condition=Never deploy/web",
    "kubectl wait --for=delete cm -l app=web",
    "kubectl wait --for=create cm/one",
    "kubectl scale deploy web --replicas 0",
    "kubectl cordon node",
    "kubectl uncordon cordoned",
    "kubectl logs web",
    "kubectl logs -l app=web",
    "kubectl exec web -c main -- ls",
    "kubectl delete cm one",
    "kubectl delete configmaps -l app=web",
    "kubectl delete cm --all --wait=false",
    "kubectl run new --image example.invalid/new",
    "kubectl create token default",
    "kubectl create secret generic new --from-literal a=b",
    "kubectl create job new --from=cronjob/nightly",
    f"{NEW.format('new')} | kubectl apply -f -; {NEW.format('one')} | kubectl apply -f -",
    f"{NEW.format('one')} | kubectl apply --server-side --force-conflicts -f -",
    f"{NEW.format('one')} | kubectl replace -f -",
    HERE.format("create"),
]
# kubectl goes on when these are refused.
OPTIONAL = {
    "apply": {("get", "", "namespaces")},
    "describe": {("list", "", "events")},
    "delete": {(verb, "", "configmaps") for verb in ("get", "list", "watch")},
    "replace": {("get", "", "configmaps")},
    "exec": {("get", "", "pods/exec")},
}


def furnish(plane, namespace):
    labelled = {"name": "web", "labels": {"app": "web"}}
    spec = {"containers": [{"name": "main", "image": "example.invalid/web"}]}
    web = {"replicas": 0, "selector": {"matchLabels": {"app": "other"}}}
    web["template"] = {"metadata": {"labels": {"app": "other"}}, "spec": spec}
    job = {"spec": {"template": {"spec": spec | {"restartPolicy": "Never"}}}}
    account, _ = plane.new_account(namespace)
    for group, resource, metadata, rest in [
        ("api", "configmaps", labelled | {"name": "one"}, {}),
        ("api", "pods", labelled, {"spec": spec | {"serviceAccountName": account["name"]}}),
        ("apis/apps", "deployments", labelled, {"spec": web | {"replicas": 1}}),
        ("apis/apps", "deployments", {"name": "paused"}, {"spec": web | {"paused": True}}),
        (
            "apis/batch",
            "cronjobs",
            {"name": "nightly"},
            {"spec": {"schedule": "0 0 1 1 *", "jobTemplate": job}},
        ),
    ]:
        path = f"/{group}/v1/namespaces/{namespace}/{resource}"
        plane.request("POST", path, {"metadata": metadata} | rest)


@pytest.fixture(scope="module")
def _nodes(plane):
    for name in ("node", "cordoned"):
        spec = {"unschedulable": name == "cordoned"}
        plane.request("POST", "/api/v1/nodes", {"metadata": {"name": name}, "spec": spec})
    yield
    plane.request("DELETE", "/api/v1/nodes")


def suggested(call, namespace, folder):
    """The rules that `check` asks for, each with its namespace."""
    container = {"name": "main", "image": "example.invalid/tools", "command": ["sh", "-c", call]}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "caller"}}
    (folder / "pod.json").write_text(json.dumps(pod | {"spec": {"containers": [container]}}))
    for finding in findings(folder / "pod.json", "missing-permission", "-n", namespace):
        named = re.search(r" in namespace (\S+),", finding["message"])
        place = None if "cluster-wide" in finding["message"] else named[1] if named else namespace
        for rule in yaml.safe_load(re.sub(r"(?m)^\+", "", finding["diff"])):
            yield place, rule


@pytest.mark.usefixtures("_nodes")
@pytest.mark.parametrize("call", CALLS)
def test_the_suggested_rules_are_what_kubectl_asks_for(plane, tmp_path, call):
    namespace = plane.new_namespace()
    furnish(plane, namespace)
    account, token = plane.new_account(namespace)
    inferred = set()
    for place, rule in suggested(call, namespace, tmp_path):
        plane.grant(role_and_binding(f"rule-{next(NUMBERS)}", [rule], account, place))
        inferred |= {(v, rule["apiGroups"][0], r) for v in rule["verbs"] for r in rule["resources"]}
    config = yaml.safe_load(run("kubectl", "config", "view", "--flatten").stdout)
    config["users"][0]["user"] = {"token": token}
    config["contexts"][0]["context"]["namespace"] = namespace
    (tmp_path / "config").write_text(json.dumps(config))

    command = ["timeout", "20", "env", f"KUBECONFIG={tmp_path}/config", "sh", "-c", call]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as kubectl:
        # A call that watches does not end by itself.
        while kubectl.poll() is None:
            if any(verb == "watch" for (verb, _, _), _ in logged_requests(account)):
                kubectl.terminate()
    logged = logged_requests(account)
    assert inferred
    assert {request for request, is_allowed in logged if is_allowed} == inferred
    refused = {request for request, is_allowed in logged if not is_allowed}
    assert refused <= set().union(
        *(it for word, it in OPTIONAL.items() if f"kubectl {word} " in call)
    )
    assert not refused or kubectl.returncode == 0 or "exec" in call
