//! The expected results are those of Helm 4.2.0 and 3.19.0, apart from permatrix's own limits.

mod dependencies;
mod loading;
mod manifests;
mod schema;
mod support;
mod values;
