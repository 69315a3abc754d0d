.PHONY: build test lint catalogue

KUBE_BIN ?= target/kube/bin

build:
	cargo build --release --locked

test:
	cargo test --workspace --locked

lint:
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings

# Regenerates the resources and built-in roles from a real API server. Needs jq and openssl.
catalogue: $(KUBE_BIN)/kube-apiserver
	KUBE_BIN=$(KUBE_BIN) scripts/catalogue

target/kube/bin/kube-apiserver:
	micromamba create -y -p "$(CURDIR)/target/kube" -c conda-forge kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd
