"""Runs the steps of action.yml as GitHub's runner does, for the little syntax that they use."""

import json
import re
import sys
import tempfile
from pathlib import Path

import yaml

from support import ROOT, run

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


class Job:
    """One finished use of the action. `cache` holds the keys that have been saved."""

    def __init__(self, workspace, event, inputs, env, token, cache):
        assert inputs.keys() <= ACTION["inputs"].keys()
        self.workspace, self.cache = workspace, cache
        self.temp = Path(tempfile.mkdtemp(dir=workspace.parent))
        self.log, self.status, self.steps = "", 0, []
        self.context = {"github.token": token}
        for name, declared in ACTION["inputs"].items():
            self.context[f"inputs.{name}"] = inputs.get(name, self.expand(declared["default"]))
        (self.temp / "event").write_text(json.dumps(event))
        (self.temp / "summary").touch()
        self.env = {
            "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_EVENT_PATH": str(self.temp / "event"),
            "GITHUB_OUTPUT": str(self.temp / "output"),
            "GITHUB_REPOSITORY": "acme/charts",
            "GITHUB_RUN_ID": "99",
            "GITHUB_SERVER_URL": "https://github.example",
            "GITHUB_STEP_SUMMARY": str(self.temp / "summary"),
            "RUNNER_ARCH": "X64",
            "RUNNER_OS": "Linux",
            "RUNNER_TEMP": str(self.temp),
        } | env
        for step in ACTION["runs"]["steps"]:
            if self.status == 0 and self.holds(step.get("if")):
                self.steps.append(step["name"])
                outputs = self.use_cache(step) if "uses" in step else self.run_script(step)
                for name, value in outputs.items():
                    self.context[f"steps.{step.get('id')}.outputs.{name}"] = value
        self.summary = (self.temp / "summary").read_text()
        self.outputs = {name: self.expand(it["value"]) for name, it in ACTION["outputs"].items()}

    def expand(self, text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: self.context.get(found[1], ""), text)

    def holds(self, condition):
        tests = condition.split(" && ") if condition else []
        sides = [re.fullmatch(r"(\S+) != '(.*)'", test).groups() for test in tests]
        return all(self.context.get(name, "") != literal for name, literal in sides)

    def use_cache(self, step):
        key = self.expand(step["with"]["key"])
        if step["uses"].startswith("actions/cache/save@"):
            assert Path(self.expand(step["with"]["path"])).is_file()
            self.cache.add(key)
        return {"cache-hit": json.dumps(key in self.cache)}

    def run_script(self, step):
        assert step["shell"] == "bash"
        assert "${{" not in step["run"], "an expression in a script would let an input run as code"
        env = self.env | {name: self.expand(value) for name, value in step.get("env", {}).items()}
        (self.temp / "output").write_text("")
        shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        done = run(*shell, cwd=self.workspace, env=env, status=None)
        self.log += done.stdout + done.stderr
        self.status = done.returncode
        return dict(line.split("=", 1) for line in (self.temp / "output").read_text().splitlines())

    def annotations(self, level):
        return [line for line in self.log.splitlines() if line.lstrip().startswith(f"::{level}")]
