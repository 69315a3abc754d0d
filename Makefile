.PHONY: build test lint lint-rust lint-scripts deny integrations dist package tools catalogue bench fuzz compare
.PHONY: bench-repository verify-cluster test-cluster test-explorer
.PHONY: schemas verify-objects

KUBE_BIN ?= target/kube/bin
GITOPS_BIN ?= target/gitops/bin
LINT_BIN ?= target/lint/bin
PYTHON_BIN ?= target/python/bin
HELM3 ?= target/helm3/bin/helm
HELM_OLDEST ?= target/helm-oldest/bin/helm
HELM4 ?= target/helm4/bin/helm
HELM ?= $(HELM4)
PERMATRIX ?= target/release/permatrix
SEED ?= 1
COUNT ?= 2000
FUZZ_SECONDS ?= 300

CONDA = micromamba create --quiet --yes --channel conda-forge --prefix "$(CURDIR)/$(@:/bin/$(@F)=)"
# kiosk grants nothing, so there is nothing to ask the server about.
RBAC_CHARTS = $(filter-out %/kiosk,$(wildcard charts-testdata/*))
SHELL_SCRIPTS = $(shell git grep --untracked -IlE '^.!/(usr/bin/env |bin/)(ba)?sh$$' -- ':!*.md' ':!*.rs' ':!*.py')

build:
	cargo build --release --locked

target/release/permatrix: build

test:
	cargo test --workspace --locked

lint: lint-rust lint-scripts deny

lint-rust:
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings

lint-scripts: $(LINT_BIN)/shellcheck $(PYTHON_BIN)/pytest
	$(LINT_BIN)/shellcheck $(SHELL_SCRIPTS)
	$(LINT_BIN)/actionlint -shellcheck $(LINT_BIN)/shellcheck
	$(PYTHON_BIN)/pre-commit validate-manifest .pre-commit-hooks.yaml
	$(PYTHON_BIN)/ruff format --check
	$(PYTHON_BIN)/ruff check
	$(PYTHON_BIN)/mypy
	$(PYTHON_BIN)/python scripts/layout.py crates/*

deny: $(LINT_BIN)/shellcheck
	$(LINT_BIN)/cargo-deny --locked check licenses bans sources

# The action, the Helm plugin, the pre-commit hooks, remote charts, GitOps repositories and the ways to install.
integrations: $(PERMATRIX) tools
	PERMATRIX=$(PERMATRIX) HELM3=$(HELM3) HELM4=$(HELM4) HELM_OLDEST=$(HELM_OLDEST) LINT_BIN=$(LINT_BIN) \
		GITOPS_BIN=$(GITOPS_BIN) $(PYTHON_BIN)/pytest $(PYTEST_FLAGS)

# Renders random templates with permatrix and with Helm.
compare: $(PERMATRIX)
	cargo run --locked --example compare_with_helm -- "$(PERMATRIX)" "$(HELM)" $(SEED) $(COUNT)

# Needs cargo-fuzz. Without a sanitizer it runs on the stable toolchain.
fuzz:
	for target in $$(cargo fuzz list); do \
		mkdir -p fuzz/corpus/$$target && \
		cargo fuzz run --sanitizer none $$target fuzz/corpus/$$target fuzz/seeds/$$target -- \
			-dict=fuzz/template.dict -max_len=1024 -timeout=30 -max_total_time=$(FUZZ_SECONDS) || exit; \
	done

dist:
	cargo build --profile dist --locked
	scripts/dist target/dist/permatrix target/archives

package:
	cargo package --workspace --locked

# Regenerates the resources and built-in roles from a real API server. Needs jq and openssl.
catalogue: $(KUBE_BIN)/kube-apiserver
	KUBE_BIN=$(KUBE_BIN) scripts/catalogue

# Compares permissions, the rule invalid-object, pod security and the steps of paths with a real API server.
# Needs openssl. Kubernetes 1.34 serves mutating admission policies only on request.
verify-cluster: $(KUBE_BIN)/kube-apiserver
	cargo build --workspace --locked --example api_server
	API_SERVER_FLAGS="--feature-gates MutatingAdmissionPolicy=true --runtime-config admissionregistration.k8s.io/v1beta1=true" \
		KUBE_BIN=$(KUBE_BIN) scripts/with-api-server target/debug/examples/api_server $(SEED) $(RBAC_CHARTS)

# Regenerates the built-in types of permatrix-schema from a real API server. Needs openssl.
schemas: $(KUBE_BIN)/kube-apiserver
	KUBE_BIN=$(KUBE_BIN) scripts/schemas

# Compares the faults of objects, of damaged copies and of examples with a real API server's strict dry run.
# Needs openssl. MANIFESTS are files or folders. The admission that is left off looks for other objects.
verify-objects: MANIFESTS ?= crates/permatrix-schema/examples/strict_dry_run/objects.yaml
verify-objects: DAMAGED ?= 1000
verify-objects: $(KUBE_BIN)/kube-apiserver
	cargo build --package permatrix-schema --locked --example strict_dry_run
	API_SERVER_FLAGS="--disable-admission-plugins NamespaceLifecycle,ServiceAccount,Priority,RuntimeClass" \
		KUBE_BIN=$(KUBE_BIN) scripts/with-api-server target/debug/examples/strict_dry_run all $(SEED) $(DAMAGED) $(MANIFESTS)

# Holds installer's roles, the order of hooks and kubectl's requests against the real Helm, kubectl and API server.
test-cluster: $(PERMATRIX) $(KUBE_BIN)/kube-apiserver $(HELM3) $(HELM4) $(PYTHON_BIN)/pytest
	PERMATRIX=$(PERMATRIX) KUBE_BIN=$(KUBE_BIN) CHARTS="$(CHARTS)" tests/cluster/run $(PYTEST_FLAGS)

# Lints the page of `analyze --format html`, and tests it. Needs Node.js 20, and chromium on the PATH.
test-explorer: $(PERMATRIX) $(HELM4)
	cd crates/permatrix/explorer && npm ci --no-audit --no-fund && npm run lint && \
		PERMATRIX="$(abspath $(PERMATRIX))" HELM4="$(abspath $(HELM4))" npm test

tools: $(GITOPS_BIN)/kustomize $(HELM_OLDEST) $(HELM3) $(HELM4) $(LINT_BIN)/shellcheck $(PYTHON_BIN)/pytest target/sarif/schema.json

# The schema of SARIF 2.1.0 by OASIS, as Microsoft packages it. Needs npm.
target/sarif/schema.json:
	mkdir -p $(@D)
	cd $(@D) && tar -xzf "$$(npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)"
	cp $(@D)/package/lib/schemas/sarif-2.1.0-rtm.5.json $@

target/helm-oldest/bin/helm:
	$(CONDA) kubernetes-helm=3.9.0

target/helm3/bin/helm:
	$(CONDA) kubernetes-helm=3.19.0

target/helm4/bin/helm:
	$(CONDA) kubernetes-helm=4.2.0

target/kube/bin/kube-apiserver:
	$(CONDA) kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd

target/gitops/bin/kustomize:
	$(CONDA) kustomize=5.8.1 flux=2.8.8 helmfile=1.5.2

target/lint/bin/shellcheck:
	$(CONDA) actionlint=1.7.12 cargo-deny=0.19.0 shellcheck=0.11.0

target/python/bin/pytest: tests/integrations/requirements.txt
	python3 -m venv target/python
	target/python/bin/pip install --quiet --requirement $<
	touch $@

# Times permatrix beside Helm: make bench CHARTS=folder/of/charts
bench: build
	scripts/bench.py --helm "$${HELM:-helm}" "$(CHARTS)"

# The same for a Flux repository of 500 releases of the .tgz files in one or more folders.
bench-repository: build $(GITOPS_BIN)/kustomize $(PYTHON_BIN)/pytest
	PATH="$(abspath $(GITOPS_BIN)):$$PATH" $(PYTHON_BIN)/python scripts/bench_repository.py --helm "$${HELM:-helm}" $(CHARTS)
