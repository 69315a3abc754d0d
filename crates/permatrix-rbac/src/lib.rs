//! Kubernetes permissions: what manifests grant, and what covers what.
