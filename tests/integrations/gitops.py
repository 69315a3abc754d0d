"""A GitOps repository that installs from a chart repository and a registry on loopback."""

import json
import tarfile
from io import BytesIO

import yaml

from chart_server import NAME
from support import BINARY, GITOPS_BIN, HELMS, PLAIN, Repository, run

ROLE = """
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: {{ .Release.Name }}}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get]}
  {{- if .Values.nodes }}
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
  {{- end }}
  {{- if and .Values.audit (semverCompare ">=2" .Chart.Version) }}
  - {apiGroups: [""], resources: [secrets], verbs: [list]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: {{ .Release.Name }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ .Release.Name }}}
subjects: [{kind: ServiceAccount, name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ .Release.Name }}}
""".replace("}}}", "}} }")
FLUX = "toolkit.fluxcd.io"
OWN_URL = "https://git.example/fleet.git"


def chart_files(version):
    """From version 2 on, `audit` lets it list secrets."""
    return {
        "Chart.yaml": yaml.safe_dump({"apiVersion": "v2", "name": NAME, "version": version}),
        "values.yaml": "audit: false\nnodes: false\npassword: ''\n",
        "values-audit.yaml": "audit: true\n",
        "templates/role.yaml": ROLE,
    }


def publish(folder):
    folder.mkdir()
    for version in ("1.0.0", "2.0.0"):
        with tarfile.open(folder / f"{NAME}-{version}.tgz", "w:gz") as archive:
            for path, text in chart_files(version).items():
                member = tarfile.TarInfo(f"{NAME}/{path}")
                member.size = len(text.encode())
                archive.addfile(member, BytesIO(text.encode()))
    run(HELMS[4], "repo", "index", folder)


def flux(kind, name, namespace="apps", **spec):
    group = {"HelmRelease": "helm", "Kustomization": "kustomize"}.get(kind, "source")
    metadata = {"name": name, "namespace": namespace}
    version = "v2" if kind == "HelmRelease" else "v1"
    return {
        "apiVersion": f"{group}.{FLUX}/{version}",
        "kind": kind,
        "metadata": metadata,
        "spec": spec,
    }


def kustomization(name, path, **spec):
    source = {"kind": "GitRepository", "name": "flux-system"}
    return flux("Kustomization", name, "flux-system", path=path, sourceRef=source, **spec)


def helm_release(version, name="shop", **spec):
    chart = {
        "chart": NAME,
        "version": version,
        "sourceRef": {"kind": "HelmRepository", "name": "store"},
    }
    return flux("HelmRelease", name, chart={"spec": chart}, **spec)


def application(name="shop", kind="Application", **spec):
    destination = {"server": "https://kubernetes.default.svc", "namespace": "apps"}
    spec = spec if kind != "Application" else {"destination": destination} | spec
    return {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": kind,
        "metadata": {"name": name},
        "spec": spec,
    }


def data(kind, name, entries, namespace="apps", **more):
    key = "stringData" if kind == "Secret" else "data"
    return {
        "apiVersion": "v1",
        "kind": kind,
        "metadata": {"name": name, "namespace": namespace},
        key: entries,
    } | more


class Fleet(Repository):
    def __init__(self, path, server):
        super().__init__(path)
        self.server = server
        self.env = {
            "HOME": str(path.parent),
            "HELM_BIN": str(HELMS[4]),
            "PATH": f"{GITOPS_BIN}:{PLAIN['PATH']}",
        }

    def put(self, file, *documents):
        self.write(file, yaml.safe_dump_all(documents))

    def store(self, namespace="apps"):
        return flux("HelmRepository", "store", namespace, url=self.server.url)

    def permatrix(self, *args, status=0, env=None):
        return run(BINARY, *args, env=self.env | (env or {}), cwd=self.path, status=status)

    def report(self, *args, **options):
        return json.loads(self.permatrix(*args, "--format=json", **options).stdout)

    def releases(self, *args, **options):
        """By their ids. Nothing is to be unread."""
        report = self.report("releases", ".", *args, **options)
        assert report["unread"] == []
        return {it["id"]: it for it in report["releases"]}

    def unread(self, *args, **options):
        return [it["reason"] for it in self.report("releases", ".", *args, **options)["unread"]]

    def diff(self, *args, status):
        return self.report("diff", ".", "--base=HEAD", "--fail-on=gained", *args, status=status)

    def gained(self, *args):
        """The gate is to trip."""
        report = self.diff(*args, status=1)
        assert report["decided"], report["notes"]
        return {
            (it["resource"], it["whenText"])
            for it in report["changes"]
            if it["direction"] == "gained"
        }
