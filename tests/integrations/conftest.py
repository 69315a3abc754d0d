import os
import shutil

import pytest

from action_runner import Workflow
from chart_server import ChartServer
from github_api import GitHub
from gitops import Fleet, publish
from support import BINARY, ROOT, WITH_CARGO, Repository, run, serving


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """This project as a user would clone it, with the changes not yet committed."""
    copy = Repository(tmp_path_factory.mktemp("project") / "permatrix")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for file in listed.stdout.split("\0")[:-1]:
        if os.path.lexists(ROOT / file):
            (copy.path / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / file, copy.path / file, follow_symlinks=False)
    copy.commit()
    return copy


@pytest.fixture
def charts(tmp_path):
    """A maintainer's repository with the charts `one` and `two words`, not yet committed."""
    repository = Repository(tmp_path / "origin")
    repository.add_chart("charts/one")
    repository.add_chart("charts/two words")
    return repository


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    """The folder in the release archive."""
    folder = tmp_path_factory.mktemp("dist")
    archive = run(ROOT / "scripts/dist", BINARY, folder, env=WITH_CARGO).stdout.strip()
    run("tar", "-xzf", archive, "-C", folder)
    return folder / archive.removesuffix(".tar.gz")


@pytest.fixture
def github():
    with serving(GitHub()) as server:
        yield server


@pytest.fixture
def workflow(charts, github):
    return Workflow(charts, github)


@pytest.fixture
def gaining(charts, workflow):
    """The pull request lets the chart `one` read ConfigMaps."""
    charts.grant("charts/one", "configmaps")
    return workflow


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store") / "served"
    publish(folder)
    return folder


@pytest.fixture
def fleet(published, tmp_path):
    """An empty GitOps repository, with a cache of its own."""
    with serving(ChartServer(published)) as server:
        yield Fleet(tmp_path / "origin", server)
