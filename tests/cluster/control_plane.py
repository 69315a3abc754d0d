"""The throwaway control plane of ./run, and the programs that talk to it."""

import itertools
import json
import os
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("PERMATRIX", ROOT / "target/release/permatrix")).resolve()
HELMS = {major: ROOT / f"target/helm{major}/bin/helm" for major in (4, 3)}
KUBE_VERSION = "1.34.3"
RBAC = "rbac.authorization.k8s.io"
NUMBERS = itertools.count()


def run(*command, stdin="", check=True):
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    assert not check or done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done


def findings(source, rule, *flags):
    report = run(BINARY, "check", source, "--format", "json", "--fail-on", "never", *flags)
    return [it for it in json.loads(report.stdout)["findings"] if it["rule"] == rule]


def role_and_binding(name, rules, subject, namespace=None):
    kind = "Role" if namespace else "ClusterRole"
    head = {"apiVersion": f"{RBAC}/v1", "metadata": {"name": name, "namespace": namespace}}
    reference = {"apiGroup": RBAC, "kind": kind, "name": name}
    return [
        head | {"kind": kind, "rules": rules},
        head | {"kind": f"{kind}Binding", "roleRef": reference, "subjects": [subject]},
    ]


class ControlPlane:
    """Its administrator's view, through `kubectl proxy`."""

    def __init__(self, address):
        self.address = address

    def request(self, method, path, body=None):
        kind = "merge-patch+json" if method == "PATCH" else "json"
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": f"application/{kind}"}
        request = urllib.request.Request(self.address + path, data, headers, method=method)
        with urllib.request.urlopen(request, timeout=30) as response:
            return json.load(response)

    def new_namespace(self):
        name = f"trial-{next(NUMBERS)}"
        self.request("POST", "/api/v1/namespaces", {"metadata": {"name": name}})
        return name

    def new_account(self, namespace):
        """The subject, and its token."""
        name, path = f"account-{next(NUMBERS)}", f"/api/v1/namespaces/{namespace}/serviceaccounts"
        self.request("POST", path, {"metadata": {"name": name}})
        token = self.request("POST", f"{path}/{name}/token", {"spec": {}})["status"]["token"]
        return {"kind": "ServiceAccount", "namespace": namespace, "name": name}, token

    def grant(self, objects):
        for it in objects:
            namespace = it["metadata"].get("namespace")
            place = f"namespaces/{namespace}/" if namespace else ""
            self.request("POST", f"/apis/{RBAC}/v1/{place}{it['kind'].lower()}s", it)
        # The authorizer hears of them a moment later.
        time.sleep(0.05)

    def allows(self, subject, **attributes):
        spec = {"user": user_name(subject), "resourceAttributes": attributes}
        path = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
        return self.request("POST", path, {"spec": spec})["status"]["allowed"]


def user_name(account):
    return f"system:serviceaccount:{account['namespace']}:{account['name']}"


def logged_requests(account):
    """Each request of an account as its verb, group and resource, and whether it was allowed."""
    # The server writes an event after it has answered.
    time.sleep(0.05)
    user, found = json.dumps(user_name(account)), set()
    for line in Path(os.environ["AUDIT_LOG"]).read_text().split("\n")[:-1]:
        if user in line:
            event = json.loads(line)
            target = event["objectRef"]
            resource = "/".join(filter(None, [target["resource"], target.get("subresource")]))
            decision = event["annotations"]["authorization.k8s.io/decision"]
            found.add(((event["verb"], target.get("apiGroup", ""), resource), decision == "allow"))
    return found
