"""The action with `lint: true`."""

import re
from importlib import import_module

import pytest

from action_runner import Workflow
from support import BINARY, ROOT, Repository, run

CRD = """apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {size: {type: integer}}}
"""
WIDGET = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\nspec: {size: big}\n"


@pytest.fixture
def charts(tmp_path):
    repository = Repository(tmp_path / "origin")
    repository.add_small_chart("web")
    return repository


def test_lint_is_off_by_default(workflow, charts, github):
    charts.break_service("web")
    assert "Lint" not in workflow().summary
    assert github.comments == []
    assert "not true or false" in workflow(status=2, lint="yes").annotations("error")[0]


def test_a_new_finding_is_reported_and_trips_the_gate(workflow, charts, github):
    charts.break_service("web")
    job = workflow(status=1, lint="true")
    [annotation] = job.annotations("error")
    assert "file=web/templates/service.yaml,line=6,title=invalid-object" in annotation
    assert "invalid-object" in job.summary
    assert job.outputs["changed"] == "false"
    github.comments.clear()
    workflow(lint="true", check_fail_on="never")
    assert "--set expose=true" in github.comments[0]["body"]


def test_a_finding_that_the_base_has_too_starts_no_comment(charts, github):
    charts.break_service("web")
    workflow = Workflow(charts, github)
    charts.write("web/README.md", "Hello")
    assert "no new findings" in workflow(lint="true").summary
    assert github.comments == []


def test_lint_gets_its_own_inputs_and_not_those_of_check(workflow, charts):
    charts.write("my crds/widget.yaml", CRD)
    charts.write("web/templates/widget.yaml", WIDGET)
    charts.break_service("web")
    job = workflow(
        status=1,
        path="web",
        lint="true",
        crds="my crds\n",
        lint_args="--pin expose",
        args="--exclude bootstrap --allow-exec --environment=prod --namespace ops",
        check_args="--enable undocumented-rule",
    )
    [annotation] = job.annotations("error")
    assert "spec.size" in annotation


def test_args_may_hold_every_flag_that_diff_and_check_share(monkeypatch):
    def flags(command):
        usage = run(BINARY, command, "--help").stdout
        return set(re.findall(r"^ {2,6}(?:-\w, )?(--[\w-]+)( <)?", usage, re.MULTILINE))

    monkeypatch.syspath_prepend(ROOT / "integrations/action")
    refused = (flags("diff") & flags("check")) - flags("lint")
    assert {flag: bool(value) for flag, value in refused} == import_module("review").NOT_FOR_LINT


def test_what_lint_cannot_read_is_not_called_clean(workflow, charts, github):
    charts.write("web/README.md", "Hello")
    job = workflow(status=2, lint="true", crds="nowhere", check_fail_on="never")
    assert "could not be linted" in github.comments[0]["body"]
    assert "no new findings" not in job.summary


def test_plain_manifests_are_skipped(workflow, charts):
    charts.write("plain/a.yaml", "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: a}\n")
    assert "Lint skips the manifests" in workflow(lint="true", path="plain").summary


def test_text_from_a_chart_stays_text(workflow, charts):
    field = r'"<b>[a](b)\n::error::x\n# y": 1'
    service = f"apiVersion: v1\nkind: Service\nmetadata: {{name: a}}\nspec: {{{field}}}\n"
    charts.write("web/templates/x\n::error::x.yaml", service)
    job = workflow(lint="true", check_fail_on="never")
    assert "invalid-object" in job.summary
    assert not re.search(r"^\s*::error::", job.log, re.MULTILINE)
    assert not re.search(r"^# y|<b>|\[a\]\(b\)", re.sub("`.*?`", "", job.summary), re.MULTILINE)
