"""A change to a release of each tool, with its chart in a repository and in a registry."""

import json
import re
import subprocess

import pytest

from action_runner import Workflow
from chart_server import NAME
from gitops import application, chart_files, data, flux, helm_release, kustomization
from support import BINARY, PLAIN, Repository

SECRETS = {("secrets", "always")}
SEALED = "ENC[AES256_GCM,data:{},iv:x,tag:y,type:str]"


def with_flux(fleet, is_oci, version, values):
    fleet.put("clusters/prod/apps.yaml", kustomization("apps", "./apps"))
    if is_oci:
        source = flux(
            "OCIRepository",
            "shop",
            url=f"{fleet.server.oci}/{NAME}",
            ref={"tag": version},
            insecure=True,
        )
        release = flux(
            "HelmRelease", "shop", chartRef={"kind": "OCIRepository", "name": "shop"}, values=values
        )
    else:
        source, release = fleet.store(), helm_release(version, values=values)
    fleet.put("apps/shop.yaml", source, release)


def with_argo(fleet, is_oci, version, values):
    url = fleet.server.oci.removeprefix("oci://") if is_oci else fleet.server.url
    source = {
        "repoURL": url,
        "chart": NAME,
        "targetRevision": version,
        "helm": {"valuesObject": values},
    }
    fleet.put("apps/shop.yaml", application(source=source))


def with_helmfile(fleet, is_oci, version, values):
    url = fleet.server.oci.removeprefix("oci://") if is_oci else fleet.server.url
    release = {
        "name": "shop",
        "namespace": "apps",
        "chart": f"store/{NAME}",
        "version": version,
        "values": ["shop.yaml"],
    }
    fleet.put("shop.yaml", values)
    # The environment makes the real helmfile run.
    repositories = [{"name": "store", "url": url, "oci": is_oci}]
    fleet.put(
        "helmfile.yaml",
        {"environments": {"default": {}}},
        {"repositories": repositories, "releases": [release]},
    )


@pytest.fixture(params=[with_flux, with_argo, with_helmfile])
def tool(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["repository", "registry"])
def change(request, tool, fleet):
    """Commits a release, and leaves another version or other values in the work tree."""

    def change(old, new):
        tool(fleet, request.param, *old)
        fleet.commit()
        tool(fleet, request.param, *new)

    return change


def test_a_bump_that_gains_with_the_values_trips_the_gate(fleet, change):
    change(("1.0.0", {"audit": True}), ("2.0.0", {"audit": True}))
    assert fleet.gained("--plain-http") == SECRETS
    comment = fleet.permatrix(
        "diff", ".", "--base=HEAD", "--plain-http", "--format=markdown"
    ).stdout
    line = f"{NAME} 1.0.0 to 2.0.0, with your values: gains `list secrets` cluster-wide; "
    assert line in comment.replace("\\", "")
    assert "Checked 1 release." in comment


def test_a_bump_that_gains_only_under_other_values_passes(fleet, change):
    change(("1.0.0", {"audit": False}), ("2.0.0", {"audit": False}))
    report = fleet.diff("--plain-http", status=0)
    assert (report["changes"], report["decided"], len(report["releases"])) == ([], True, 1)
    assert fleet.gained("--plain-http", "--all-values") == {("secrets", "audit")}


def test_a_change_of_values_alone_is_seen(fleet, change):
    change(("1.0.0", {}), ("1.0.0", {"nodes": True}))
    assert fleet.gained("--plain-http") == {("nodes", "always")}


def many(fleet, count):
    releases = [
        helm_release("1.0.0", f"r{index}", values={"audit": True}) for index in range(count)
    ]
    for index, release in enumerate(releases):
        fleet.put(f"apps/r{index}.yaml", release)
    fleet.put("apps/store.yaml", fleet.store())
    fleet.commit()


def test_only_what_changed_is_fetched_and_then_the_cache_is_enough(fleet):
    many(fleet, 3)
    assert len(fleet.releases()) == 3
    fleet.write("README.md", "Hello")
    assert fleet.diff(status=0)["releases"] == []
    assert fleet.server.requests == []
    fleet.replace("apps/r1.yaml", "1.0.0", "2.x")
    assert "not in the cache" in str(fleet.diff("--offline", status=1)["notes"])
    assert fleet.gained() == SECRETS
    fleet.server.requests.clear()
    assert fleet.gained("--offline") == SECRETS
    assert fleet.server.requests == []


def test_a_damaged_cache_is_not_believed_and_runs_can_share_one(fleet):
    many(fleet, 2)
    command = [BINARY, "list", ".", "--format=json"]
    runs = [
        subprocess.Popen(command, cwd=fleet.path, env=PLAIN | fleet.env, stdout=subprocess.PIPE)
        for _ in range(3)
    ]
    [report] = {it.communicate()[0] for it in runs}
    [archive] = (fleet.path.parent / ".cache/permatrix/sha256").iterdir()
    archive.write_bytes(b"damaged")
    assert fleet.report("list", ".") == json.loads(report)
    assert json.loads(report)["unread"] == []


def test_a_release_that_cannot_be_fetched_is_named_and_stops_no_other(fleet):
    many(fleet, 2)
    fleet.replace("apps/r0.yaml", "1.0.0", "9.0.0")
    assert "cannot fetch" in fleet.diff(status=1)["notes"][0]["message"]
    fleet.replace("apps/r1.yaml", "1.0.0", "2.0.0")
    assert [it["release"] for it in fleet.diff(status=1)["changes"]] == ["apps/r1"]
    findings = fleet.report("check", ".", status=1)["findings"]
    assert [(it["rule"], it["file"]) for it in findings] == [
        ("unread", "apps/r0.yaml"),
        ("read-secrets", "apps/r1.yaml"),
    ]
    listed = fleet.report("list", ".", "--verb=list", "--resource=secrets")
    assert [it["subject"]["name"] for it in listed["permissions"]] == ["r1"]
    assert [it["what"] for it in listed["unread"]] == ["the release apps/r0"]


@pytest.mark.parametrize(
    "command", [["diff", "--base=HEAD"], ["check"], ["list"], ["analyze"], ["paths"]]
)
def test_the_shards_merge_into_the_whole(fleet, command):
    many(fleet, 5)
    for index in range(4):
        fleet.replace(f"apps/r{index}.yaml", "1.0.0", "2.0.0")
    whole, files = fleet.report(*command, "."), []
    for index in (1, 2, 3):
        files.append(fleet.path.parent / f"{index}.json")
        files[-1].write_text(json.dumps(fleet.report(*command, ".", f"--shard={index}/3")))
    merged = fleet.report("merge", *files)

    def entries(report, key):
        def resolved(entry):
            node = report["conditions"][entry["when"]] if "when" in entry else None
            return json.dumps(entry | {"when": node}, sort_keys=True)

        return sorted(map(resolved, report.get(key, [])))

    for key in ("releases", "changes", "findings", "permissions", "paths"):
        assert entries(merged, key) == entries(whole, key)
    assert any(whole.get(key) for key in ("changes", "findings", "permissions", "paths"))
    assert "2/3 is missing" in fleet.permatrix("merge", files[0], files[2], status=2).stderr


def test_what_is_open_varies_and_is_named(fleet):
    variables = {"substituteFrom": [{"kind": "Secret", "name": "cluster"}]}
    fleet.put("clusters/prod/apps.yaml", kustomization("apps", "./apps", postBuild=variables))
    fleet.put("apps/shop.yaml", fleet.store(), helm_release("1.0.0", values={"audit": "${AUDIT}"}))
    fleet.commit()
    fleet.replace("apps/shop.yaml", "1.0.0", "2.0.0")
    assert fleet.gained() == {("secrets", "audit")}
    assert (
        "audit comes from the variable AUDIT" in fleet.permatrix("diff", ".", "--base=HEAD").stdout
    )


@pytest.mark.parametrize(("target", "status"), [("password", 0), ("nodes", 1)])
def test_a_new_encrypted_value_trips_the_gate_only_where_it_can_matter(fleet, target, status):
    for secret in ("old", "new"):
        fleet.commit()
        sealed = data("Secret", "shop", {"it": SEALED.format(secret)}, sops={"mac": "x"})
        reference = {"kind": "Secret", "name": "shop", "valuesKey": "it", "targetPath": target}
        fleet.put("shop.yaml", fleet.store(), sealed, helm_release("1.0.0", valuesFrom=[reference]))
    assert fleet.diff(status=status)["decided"] == (status == 0)


def test_no_report_has_a_secret(fleet):
    secret = data(
        "Secret", "shop", {"values.yaml": "audit: true\npassword: hunter2\nnodes: hunter2"}
    )
    store = flux("HelmRepository", "store", url=fleet.server.url.replace("//", "//me:hunter2@"))
    fleet.commit()
    fleet.put(
        "shop.yaml",
        store,
        secret,
        helm_release("2.0.0", valuesFrom=[{"kind": "Secret", "name": "shop"}]),
    )
    fleet.put("other.yaml", helm_release("7.0.0", "other"))
    assert fleet.releases()["apps/shop"]["values"] == dict.fromkeys(
        ["audit", "password", "nodes"], "***"
    )
    assert ("secrets", "always") in {
        (it["resource"], it["whenText"]) for it in fleet.diff(status=1)["changes"]
    }
    for command in (
        ["releases"],
        ["diff", "--base=HEAD", "--show-manifests"],
        ["check"],
        ["list"],
        ["analyze"],
        ["paths"],
    ):
        for form in ("json", "table"):
            done = fleet.permatrix(*command, ".", f"--format={form}", status=None)
            assert done.stdout
            assert "hunter2" not in done.stdout + done.stderr


def test_a_post_renderer_is_applied(fleet):
    fleet.put("shop.yaml", fleet.store(), helm_release("1.0.0"))
    fleet.commit()
    rule = {"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"]}
    patch = {
        "target": {"kind": "ClusterRole"},
        "patch": json.dumps([{"op": "add", "path": "/rules/-", "value": rule}]),
    }
    fleet.put(
        "shop.yaml",
        fleet.store(),
        helm_release("1.0.0", postRenderers=[{"kustomize": {"patches": [patch]}}]),
    )
    assert fleet.gained() == SECRETS


def test_a_chart_in_another_git_repository_is_fetched_with_its_values_file(fleet):
    upstream = Repository(fleet.path.parent / "upstream")
    for version in ("1.0.0", "2.0.0"):
        for path, text in chart_files(version).items():
            upstream.write(f"deploy/chart/{path}", text)
        upstream.git("tag", f"v{version}", upstream.commit())
        fleet.commit()
        source = flux(
            "GitRepository", "up", url=f"file://{upstream.path}", ref={"tag": f"v{version}"}
        )
        chart = {
            "chart": "./deploy/chart",
            "sourceRef": {"kind": "GitRepository", "name": "up"},
            "valuesFiles": ["deploy/chart/values-audit.yaml"],
        }
        fleet.put("shop.yaml", source, flux("HelmRelease", "shop", chart={"spec": chart}))
    assert fleet.gained() == SECRETS


@pytest.mark.parametrize("is_locked", [False, True])
def test_an_umbrella_chart_is_a_release_with_its_own_values(fleet, is_locked):
    for version in ("1.0.0", "2.0.0"):
        fleet.commit()
        need = {"name": NAME, "version": version, "repository": fleet.server.url}
        declared = need | {"version": "*"} if is_locked else need
        fleet.put(
            "shop/Chart.yaml",
            {"apiVersion": "v2", "name": "shop", "version": "0.1.0", "dependencies": [declared]},
        )
        if is_locked:
            fleet.put("shop/Chart.lock", {"dependencies": [need]})
    assert list(fleet.releases()) == ["default/shop"]
    assert fleet.diff(status=0)["changes"] == []
    fleet.put("shop/values.yaml", {NAME: {"audit": True}})
    assert fleet.gained() == SECRETS


def test_the_action_needs_no_more_than_for_a_chart(fleet, github):
    with_flux(fleet, False, "1.0.0", {"audit": True})
    fleet.write("policy.yaml", "version: 1\nforbid: [{risk: read-secrets}]\n")
    workflow = Workflow(fleet, github)
    with_flux(fleet, False, "2.0.0", {"audit": True})
    job = workflow(status=1, env=fleet.env, diff_fail_on="gained")
    assert "gains `list secrets` cluster-wide" in github.comments[0]["body"]
    assert job.outputs["changed"] == "true"
    job = workflow(status=1, env=fleet.env, policy="policy.yaml")
    assert re.search(r"::error file=apps/shop.yaml,line=\d+,title=policy-breach", job.log)
    fleet.write("policy.yaml", "version: 1\n")
    workflow(env=fleet.env, policy="policy.yaml")
    assert "no longer forbids" in github.comments[0]["body"]


def test_a_post_renderer_hides_nothing_that_depends_on_the_cluster(fleet):
    rule = (
        "  {{- if .Release.IsUpgrade }}\n"
        '  - {apiGroups: [""], resources: [secrets], verbs: [list]}\n'
        "  {{- end }}\n"
    )
    for path, text in chart_files("1.0.0").items():
        fleet.write(f"chart/{path}", text)
    label = json.dumps([{"op": "add", "path": "/metadata/labels", "value": {"a": "b"}}])
    renderers = [
        {"kustomize": {"patches": [{"target": {"kind": "ServiceAccount"}, "patch": label}]}}
    ]
    chart = {"chart": "chart", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}
    fleet.put(
        "shop.yaml", flux("HelmRelease", "shop", chart={"spec": chart}, postRenderers=renderers)
    )
    fleet.commit()
    fleet.replace("chart/templates/role.yaml", "rules:\n", f"rules:\n{rule}")
    assert fleet.gained() == {("secrets", "upgrade")}
    assert [
        it["whenText"] for it in fleet.report("list", ".", "--resource=secrets")["permissions"]
    ] == ["upgrade"]
    assert "read-secrets" in [it["rule"] for it in fleet.report("check", ".")["findings"]]
    fleet.replace("shop.yaml", "kind: ServiceAccount", "kind: ClusterRole")
    assert "post-renderer" in fleet.permatrix("check", ".", status=1).stdout
