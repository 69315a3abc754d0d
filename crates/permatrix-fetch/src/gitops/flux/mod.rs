//! Flux's Kustomizations and HelmReleases.

mod kustomization;
mod release;
mod sources;
mod substitute;

pub(super) use kustomization::follow as follow_kustomization;
pub(super) use release::follow as follow_release;
