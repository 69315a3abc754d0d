"""The hooks under the real pre-commit."""

import re
import sys

import pytest
import yaml

from gitops import helm_release
from support import BINARY, run


@pytest.fixture
def hook(project, charts, tmp_path_factory):
    """Runs a hook on what has changed since the last commit, and gives what it printed."""
    home = tmp_path_factory.getbasetemp() / "pre-commit"
    env = {"PRE_COMMIT_HOME": str(home), "PERMATRIX": str(BINARY), "HOME": str(home)}
    config = charts.path.parent / "config.yaml"

    def run_hook(name, *flags, status, args=(), more_env=None):
        hooks = [{"id": name, "args": list(args)}]
        source = {"repo": str(project.path), "rev": project.git("rev-parse", "HEAD")}
        config.write_text(yaml.safe_dump({"repos": [source | {"hooks": hooks}]}))
        charts.git("add", "--all")
        command = [sys.executable, "-m", "pre_commit", "run", "--verbose", "--config", config]
        return run(
            *command, *flags, cwd=charts.path, env=env | (more_env or {}), status=status
        ).stdout

    return run_hook


def visited(output):
    return re.findall(r"^==> (.*)$", output.replace("\\", ""), re.MULTILINE)


def test_check_runs_once_on_the_chart_that_changed(charts, hook):
    charts.commit()
    charts.break_binding("charts/two words")
    charts.write("charts/two words/notes.txt", "")
    output = hook("permatrix-check", status=1)
    assert visited(output) == ["./charts/two words"]
    assert "missing-role" in output


def test_a_failure_is_not_hidden_by_a_later_chart(charts, hook):
    charts.break_binding("charts/one")
    assert visited(hook("permatrix-check", status=1)) == ["./charts/one", "./charts/two words"]


def test_other_files_and_library_charts_run_nothing(charts, hook):
    charts.commit()
    charts.write("README.md", "")
    charts.write("charts/lib/Chart.yaml", "apiVersion: v2\nname: l\nversion: 1.0.0\ntype: library")
    assert visited(hook("permatrix-check", status=0)) == []
    assert len(visited(hook("permatrix-check", "--all-files", status=0))) == 2


def test_a_subchart_counts_as_its_parent(charts, hook):
    charts.commit()
    charts.write("charts/one/charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0")
    assert visited(hook("permatrix-check", status=0)) == ["./charts/one"]


def test_a_chart_may_be_the_whole_repository(charts, hook):
    charts.git("clean", "-fd")
    charts.add_chart(".")
    assert visited(hook("permatrix-check", status=0)) == ["."]


def test_deleting_a_file_is_a_change(charts, hook):
    before = charts.commit()
    (charts.path / "charts/one/templates/_helpers.tpl").unlink()
    assert visited(hook("permatrix-check", status=1)) == ["./charts/one"]
    pushed = ["--from-ref", before, "--to-ref", charts.commit()]
    assert visited(hook("permatrix-check", *pushed, status=1)) == ["./charts/one"]


def test_args_reach_the_command(charts, hook):
    charts.commit()
    charts.break_binding("charts/one")
    assert "missing-role" in hook("permatrix-check", args=["--fail-on=never"], status=0)
    assert "--flag=value" in hook("permatrix-check", args=["--fail-on", "never"], status=1)


def test_lint_runs_on_the_chart_that_changed(charts, hook):
    charts.add_small_chart("charts/web")
    charts.commit()
    charts.break_service("charts/web")
    output = hook("permatrix-lint", args=["--base=HEAD"], status=1)
    assert visited(output) == ["./charts/web"]
    assert "invalid-object" in output


def test_docs_fails_until_the_readme_is_updated(charts, hook):
    run(BINARY, "docs", "charts/one", cwd=charts.path)
    charts.commit()
    charts.grant("charts/one", "configmaps")
    assert "README.md is stale" in hook("permatrix-docs", status=1)
    run(BINARY, "docs", "charts/one", cwd=charts.path)
    assert "up to date" in hook("permatrix-docs", status=0)


def test_the_changed_releases_of_a_repository_are_checked(charts, fleet, hook):
    fleet.put("apps/shop.yaml", fleet.store(), helm_release("1.0.0", values={"audit": True}))
    fleet.commit()
    fleet.replace("apps/shop.yaml", "1.0.0", "2.0.0")
    output = hook("permatrix-check", status=1, args=["--fail-on=warning"], more_env=fleet.env)
    assert "read-secrets" in output
    fleet.commit()
    hook("permatrix-check", status=0, args=["--fail-on=warning"], more_env=fleet.env)
