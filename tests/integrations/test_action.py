"""The action's steps, on shallow clones and against a mock of the API."""

import shutil
from pathlib import Path

import pytest

from action_runner import Workflow
from github_api import BOT, PERSON, SERVER_ERROR, STRANGER


def test_a_gain_reaches_the_summary_the_comment_and_the_outputs(gaining, github):
    job = gaining()
    assert "configmaps" in job.summary
    assert "two words" not in job.summary
    [comment] = github.comments
    assert comment["body"].endswith(job.summary)
    assert job.outputs["changed"] == "true"
    assert Path(job.outputs["report"]).read_text() == job.summary


def test_a_gained_privilege_gets_a_comment_and_leaves_changed_alone(workflow, charts, github):
    pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {hostPID: true}\n"
    charts.write("charts/one/templates/pod.yaml", pod)
    job = workflow(status=1, diff_fail_on="privilege")
    assert "hostNamespaces" in github.comments[0]["body"]
    assert job.outputs["changed"] == "false"


def test_one_comment_is_kept_up_to_date_behind_many_others(gaining, charts, github):
    for _ in range(230):
        github.add(STRANGER, "+1")
    gaining()
    charts.grant("charts/two words", "endpoints")
    gaining()
    assert github.writes == ["POST", "PATCH"]
    assert "endpoints" in github.comments[230]["body"]


def test_no_news_starts_no_comment_but_corrects_an_old_one(workflow, charts, github):
    charts.write("charts/one/README.md", "Hello")
    assert workflow().outputs["changed"] == "false"
    assert github.comments == []
    charts.grant("charts/one", "configmaps")
    workflow()
    charts.git("restore", "--source=main", "--", ".")
    workflow()
    [comment] = github.comments
    assert "configmaps" not in comment["body"]


@pytest.mark.parametrize(("token", "author"), [("workflow-token", BOT), ("personal-token", PERSON)])
def test_someone_elses_copy_of_the_comment_is_left_alone(gaining, charts, github, token, author):
    gaining(token=token)
    github.comments[0]["user"] = STRANGER
    gaining(token=token)
    charts.grant("charts/one", "endpoints")
    gaining(token=token)
    updated = [(it["user"], "endpoints" in it["body"]) for it in github.comments]
    assert updated == [(STRANGER, False), (author, True)]


def test_a_fork_gets_the_summary(gaining, github):
    job = gaining(token="fork-token")
    assert "configmaps" in job.summary
    assert "pull-requests: write" in job.annotations("notice")[0]
    assert github.comments == []


def test_other_refusals_are_warnings_and_keep_the_gate(gaining, github):
    assert "Bad credentials" in gaining(token="expired").annotations("warning")[0]
    github.faults["GET"] = [SERVER_ERROR] * 4
    assert "502" in gaining(status=1, diff_fail_on="gained").annotations("warning")[0]


def test_a_new_fault_is_annotated_and_fails_the_step(workflow, charts, github):
    charts.break_binding("charts/two words")
    job = workflow(status=1)
    assert "file=charts/two words/templates/role.yaml,line=" in job.annotations("error")[0]
    assert "missing-role" in github.comments[0]["body"]
    assert "missing-role" in workflow(check_fail_on="never", comment="false").summary
    assert github.writes == ["POST"]


def test_a_fault_that_the_base_has_too_passes(charts, github):
    charts.break_binding("charts/one")
    workflow = Workflow(charts, github)
    charts.write("charts/one/README.md", "Hello")
    assert workflow().annotations("error") == []


def test_a_chart_that_does_not_load_replaces_the_old_report(gaining, charts, github):
    gaining()
    charts.write("charts/one/templates/x\n::error::x.yaml", "{{ if }}```\n")
    job = gaining(status=2)
    assert "could not" in github.comments[0]["body"]
    assert "configmaps" not in github.comments[0]["body"]
    assert all("title=permatrix" in line for line in job.annotations("error"))


def test_new_and_deleted_charts(workflow, charts):
    shutil.rmtree(charts.path / "charts/one")
    charts.add_chart("charts/three")
    charts.replace("charts/three/Chart.yaml", "name: ", "name: third-")
    summary = workflow().summary
    assert "charts/one" in summary
    assert "charts/three" in summary


def test_a_local_dependency_needs_no_build(charts, github):
    dependency = "{name: widget-operator, version: '*', repository: 'file://../one'}"
    metadata = f"apiVersion: v2\nname: all\nversion: 1.0.0\ndependencies: [{dependency}]\n"
    charts.write("charts/all/Chart.yaml", metadata)
    workflow = Workflow(charts, github)
    charts.break_binding("charts/one")
    assert "missing-role" in workflow(status=1, path="charts/all").summary


@pytest.mark.parametrize("ref", ["merged", "topic"])
def test_what_changed_on_the_base_branch_is_left_out(gaining, ref):
    gaining.advance_main()
    summary = gaining(ref=ref).summary
    assert "configmaps" in summary
    assert "limitranges" not in summary


def test_checking_out_the_base_is_refused_not_called_unchanged(gaining):
    assert "not this pull request" in gaining(status=2, ref="main").annotations("error")[0]


def test_a_push_is_compared_with_the_commit_before(gaining, charts, github):
    charts.commit()
    charts.commit()
    assert "configmaps" in gaining(ref="topic", event={"before": gaining.opened_on}).summary
    assert github.comments == []
    assert "set the input base" in gaining(status=2, event={"before": "0" * 40}).log


def test_each_job_of_a_matrix_has_its_own_comment(gaining, github):
    for file in ("ha", "namespaced", "ha"):
        gaining(values=f"charts/one/ci/{file}-values.yaml\n", args="--namespace 'ops'")
    first, second = (comment["body"] for comment in github.comments)
    assert "ha-values.yaml" in first
    assert "namespaced-values.yaml" in second
    assert "ops" in second


def test_a_long_report_is_shortened_for_the_comment_alone(workflow, charts, github):
    resources = [f"r{number}{'é' * 4000}" for number in range(10)]
    charts.grant("charts/one", ", ".join(resources), group="example.com")
    charts.break_binding("charts/two words")
    job = workflow(check_fail_on="never")
    assert all(resource in job.summary for resource in resources)
    assert Path(job.outputs["report"]).read_text() == job.summary
    for part in ("cut short", "Left out", "missing-role"):
        assert part in github.comments[0]["body"]


def test_the_summary_is_cut_at_its_own_limit(workflow, tmp_path):
    verbose = tmp_path / "verbose"
    verbose.write_text(
        """#!/bin/sh
        case "$*" in *=json*) echo '{"charts": []}' ;; *) seq 300000 ;; esac
        """
    )
    verbose.chmod(0o755)
    job = workflow(binary=str(verbose))
    assert "cut short" in job.summary
    assert 1_000_000 < len(job.summary) <= 1024 * 1024
    assert Path(job.outputs["report"]).read_text().endswith("\n300000\n")


def test_inputs_are_not_run_as_shell(gaining):
    text = "$(touch marked)"
    for name in ("binary", "path", "base", "values", "args", "diff_fail_on", "comment"):
        job = gaining(status=2, **{name: text})
        assert not (job.workspace / "marked").exists()


def test_check_takes_flags_of_its_own(workflow, charts):
    charts.grant("charts/one", "configmaps")
    assert "undocumented-rule" in workflow(check_args="--enable undocumented-rule").summary
