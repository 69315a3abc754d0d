"""Remote charts, fetched by the real Helm from a chart repository on loopback."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support import BINARY, HELMS, run


@pytest.fixture(params=HELMS)
def shop(request, charts, tmp_path):
    """A repository named `shop`, whose version 2.0.0 also reads nodes: its URL and environment."""
    helm, served = HELMS[request.param], tmp_path / "served"
    env = {"HOME": str(tmp_path), "HELM_BIN": str(helm)}
    package = partial(run, helm, "package", charts.path / "charts/one", "-d", served, env=env)
    package("--version=1.0.0")
    charts.grant("charts/one", "nodes")
    package("--version=2.0.0")
    run(helm, "repo", "index", served, env=env)
    handler = partial(SimpleHTTPRequestHandler, directory=served)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            url = f"http://127.0.0.1:{server.server_port}"
            run(helm, "repo", "add", "shop", url, env=env)
            yield url, env
        finally:
            server.shutdown()


def changed(*args, env, cwd=None):
    report = json.loads(run(BINARY, "diff", *args, "--format=json", env=env, cwd=cwd).stdout)
    return {(change["direction"], change["resource"]) for change in report["changes"]}


def test_two_versions_are_compared_and_then_cached(shop, tmp_path):
    _, env = shop
    versions = ["shop/widget-operator", "--old-version=1.0.0", "--new-version=2.0.0"]
    assert changed(*versions, env=env) == {("gained", "nodes")}
    assert "nodes" in run(BINARY, "list", "shop/widget-operator", env=env).stdout
    for archive in (tmp_path / "served").glob("*.tgz"):
        archive.unlink()
    assert changed(*versions, env=env) == {("gained", "nodes")}
    missing = run(BINARY, "list", "shop/widget-operator", "--version=3.0.0", env=env, status=2)
    assert "cannot fetch shop/widget-operator" in missing.stderr


def test_dependencies_of_both_sides_are_fetched(shop, charts):
    url, env = shop
    needs = f"dependencies: [{{name: widget-operator, version: 1.0.0, repository: '{url}'}}]"
    charts.write("app/Chart.yaml", f"apiVersion: v2\nname: app\nversion: 0.1.0\n{needs}\n")
    charts.commit()
    charts.replace("app/Chart.yaml", "1.0.0", "2.0.0")
    assert changed("app", "--base=main", env=env, cwd=charts.path) == {("gained", "nodes")}
