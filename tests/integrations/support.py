"""Running programs as a user would, and git repositories to run them in."""

import os
import shutil
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CHART = ROOT / "charts-testdata/widget-operator"
BINARY = Path(os.environ.get("PERMATRIX", ROOT / "target/release/permatrix")).resolve()
HELMS = {
    major: Path(os.environ.get(f"HELM{major}", ROOT / f"target/helm{major}/bin/helm")).resolve()
    for major in (3, 4)
}
OLDEST_HELM = Path(os.environ.get("HELM_OLDEST", ROOT / "target/helm-oldest/bin/helm")).resolve()
GITOPS_BIN = Path(os.environ.get("GITOPS_BIN", ROOT / "target/gitops/bin")).resolve()
# With `expose`, the API server would reject this Service.
BAD_SERVICE = """{{- if .Values.expose }}
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  ports: [{port: "80"}]
{{- end }}
"""
# Nothing of the developer's: no permatrix on PATH, no git or Helm settings.
PLAIN = {
    "PATH": "/usr/bin:/bin",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@example.com",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@example.com",
}
WITH_CARGO = {
    **{name: value for name, value in os.environ.items() if name != "PERMATRIX"},
    "CARGO_HOME": os.environ.get("CARGO_HOME", str(Path.home() / ".cargo")),
    "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
}


def run(*command, cwd=None, env=None, status=0, stdin=""):
    """Asserts the exit status, unless that is None."""
    done = subprocess.run(
        command,
        cwd=cwd,
        env=PLAIN | (env or {}),
        input=stdin,
        capture_output=True,
        text=True,
        check=False,
    )
    assert status in (None, done.returncode), done.stdout + done.stderr
    return done


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()


class Repository:
    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--initial-branch=main")

    def git(self, *args):
        return run("git", *args, cwd=self.path).stdout.strip()

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=change")
        return self.git("rev-parse", "HEAD")

    def write(self, file, text):
        (self.path / file).parent.mkdir(parents=True, exist_ok=True)
        (self.path / file).write_text(text)

    def replace(self, file, old, new):
        text = (self.path / file).read_text()
        assert old in text
        self.write(file, text.replace(old, new, 1))

    def add_chart(self, folder):
        shutil.copytree(CHART, self.path / folder, dirs_exist_ok=True)

    def add_small_chart(self, folder):
        self.write(f"{folder}/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n")
        self.write(f"{folder}/values.yaml", "expose: false\n")
        self.write(f"{folder}/templates/service.yaml", BAD_SERVICE.replace('"80"', "80"))

    def break_service(self, chart):
        self.write(f"{chart}/templates/service.yaml", BAD_SERVICE)

    def grant(self, chart, resource, group=""):
        """Lets the operator read one more resource."""
        rule = f'  - {{apiGroups: ["{group}"], resources: [{resource}], verbs: [get]}}\n'
        self.replace(f"{chart}/templates/role.yaml", "rules:\n", f"rules:\n{rule}")

    def break_binding(self, chart):
        """Points the binding at a role that does not exist."""
        role = "  kind: {{ $kind }}\n  name: "
        self.replace(f"{chart}/templates/role.yaml", role, f"{role}old-")
