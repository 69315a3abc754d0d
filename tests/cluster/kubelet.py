"""Stands in for nodes, storage and load balancers, so that whatever Helm waits for gets ready."""

import contextlib
import threading
import urllib.error


class Kubelet(threading.Thread):
    def __init__(self, plane):
        super().__init__()
        self.plane, self.is_stopped = plane, threading.Event()
        # Called with each pod before it starts.
        self.on_start = lambda pod: None

    def run(self):
        while not self.is_stopped.wait(0.15):
            # An object can vanish between the list and the patch.
            with contextlib.suppress(urllib.error.HTTPError):
                self.start_all()

    def start_all(self):
        for pod in self.listed("pods?fieldSelector=status.phase=Pending"):
            self.on_start(pod)
            runs_on = pod["spec"]["restartPolicy"] == "Always"
            ready = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
            self.report("pods", pod, ready if runs_on else {"phase": "Succeeded"})
        for service in self.listed("services?fieldSelector=spec.type=LoadBalancer"):
            if not service["status"]["loadBalancer"]:
                self.report(
                    "services", service, {"loadBalancer": {"ingress": [{"ip": "127.0.0.1"}]}}
                )
        for claim in self.listed("persistentvolumeclaims"):
            if claim["status"]["phase"] == "Pending":
                self.report("persistentvolumeclaims", claim, {"phase": "Bound"})

    def listed(self, query):
        return self.plane.request("GET", f"/api/v1/{query}")["items"]

    def report(self, resource, it, status):
        namespace, name = it["metadata"]["namespace"], it["metadata"]["name"]
        path = f"/api/v1/namespaces/{namespace}/{resource}/{name}/status"
        self.plane.request("PATCH", path, {"status": status})
