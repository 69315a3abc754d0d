"""action.yml under actionlint, and the examples of docs/ci.md."""

import os
import re
from xml.etree import ElementTree

import yaml

from action_runner import ACTION
from support import BINARY, ROOT, run

LINT_BIN = ROOT / os.environ.get("LINT_BIN", "target/lint/bin")
MANUAL = (ROOT / "docs/ci.md").read_text()
WORKFLOW, LINT_STEP, MATRIX, GITLAB, _ = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)


def actionlint(workflow):
    env = {"PATH": f"{LINT_BIN}:/usr/bin:/bin"}
    # By its place in the repository, actionlint finds the action that `uses: ./` means.
    name = ROOT / ".github/workflows/ci.yml"
    run("actionlint", "-stdin-filename", name, "-", cwd=ROOT, env=env, stdin=workflow)


def test_the_steps_of_the_action_pass_actionlint():
    # It reads steps only in workflows.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    outputs = {name: output["value"] for name, output in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": ACTION["runs"]["steps"]}
    actionlint(yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"job": job}}))


def test_the_documented_workflows_pass_actionlint():
    for workflow in (WORKFLOW, WORKFLOW + LINT_STEP, f"on: pull_request\n{MATRIX}"):
        actionlint(workflow.replace("OWNER/permatrix@REF", "./"))


def test_the_manual_has_every_input_and_output():
    assert [
        name for name in ACTION["inputs"] | ACTION["outputs"] if f"`{name}`" not in MANUAL
    ] == []


def test_the_documented_gitlab_script_reports_and_stops_a_risk(charts):
    charts.add_chart("charts/app")
    env = {"BASE": charts.commit(), "PATH": f"{BINARY.parent}:/usr/bin:/bin"}
    script = ["sh", "-ec", "\n".join(yaml.safe_load(GITLAB)["rbac"]["script"])]
    run(*script, cwd=charts.path, env=env)
    assert len(ElementTree.parse(charts.path / "rbac.xml").findall(".//testcase")) == 3
    charts.grant("charts/app", "secrets")
    run(*script, cwd=charts.path, env=env, status=1)
    assert "secrets" in (charts.path / "rbac.md").read_text()


def test_no_action_runs_on_node_20_and_no_runner_is_retired():
    first_on_node_24 = {
        "actions/cache": 5,
        "actions/checkout": 5,
        "actions/download-artifact": 7,
        "actions/upload-artifact": 6,
        "mamba-org/setup-micromamba": 3,
        "Swatinem/rust-cache": 2,
    }
    files = [ROOT / "action.yml", ROOT / "README.md", *ROOT.glob(".github/workflows/*")]
    text = "".join(file.read_text() for file in [*files, *ROOT.glob("docs/*.md")])
    used = re.findall(r"uses: ([\w-]+/[\w-]+)\S*@v(\d+)", text)
    assert used
    assert [(name, major) for name, major in used if int(major) < first_on_node_24[name]] == []
    assert re.findall(r"ubuntu-2[02]\.04|macos-1[34]", text) == []
