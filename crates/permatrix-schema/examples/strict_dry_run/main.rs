//! Compares `Schemas::faults` with the strict dry run of a real API server.
//!
//!     scripts/with-api-server strict_dry_run agree PATH...
//!     scripts/with-api-server strict_dry_run damage SEED COUNT PATH...
//!     scripts/with-api-server strict_dry_run examples PATH...
//!     scripts/with-api-server strict_dry_run all SEED COUNT PATH...
//!
//! A path is a file or a folder of YAML manifests. `make verify-objects` has the server's flags.

mod comparison;
mod damage;
mod manifests;
mod places;
mod server;

use std::process::ExitCode;

use fastrand::Rng;
use permatrix_schema::Schemas;

use comparison::{Case, Comparison};
use manifests::Manifest;
use server::{Result, Server};

const USAGE: &str = "usage: strict_dry_run (agree | examples | (damage | all) SEED COUNT) PATH...";

fn main() -> ExitCode {
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}

fn run() -> Result<bool> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let (mode, seed, count, paths) = match &arguments[..] {
        [mode @ ("agree" | "examples"), paths @ ..] => (*mode, 0, 0, paths),
        [mode @ ("damage" | "all"), seed, count, paths @ ..] => {
            (*mode, seed.parse()?, count.parse()?, paths)
        }
        _ => return Err(USAGE.into()),
    };
    let manifests = manifests::read(paths)?;
    let server = Server::connect()?;
    let schemas = install_definitions(&server, &manifests)?;
    let comparison = Comparison { server: &server, schemas: &schemas };

    let as_written = |index: usize| {
        let Manifest { label, text, json, .. } = &manifests[index];
        // Helm resolves merges, and the server would call what they override a duplicate.
        let is_yaml = !text.contains("<<: ");
        Case {
            label: label.clone(),
            text: text.clone(),
            is_yaml,
            json: json.clone(),
            must_pass: false,
        }
    };
    let first = comparison.run(manifests.len(), &as_written)?;
    let accepted: Vec<&Manifest> = first.accepted.iter().map(|index| &manifests[*index]).collect();
    if accepted.is_empty() {
        return Err("the server accepts none of the objects".into());
    }
    let mut agrees = !matches!(mode, "agree" | "all") || first.print("objects");
    if matches!(mode, "damage" | "all") {
        let mut rng = Rng::with_seed(seed);
        let seeds: Vec<u64> = (0..count).map(|_| rng.u64(..)).collect();
        let damaged = |index: usize| damage::case(&accepted, &mut Rng::with_seed(seeds[index]));
        agrees &= comparison.run(count, &damaged)?.print("damaged objects");
    }
    if matches!(mode, "examples" | "all") {
        let cases = places::cases(&schemas, &accepted)?;
        agrees &= comparison.run(cases.len(), &|index| cases[index].clone())?.print("examples");
    }
    Ok(agrees)
}

/// Installs the first definition of each kind that a manifest has. Others would only cost time.
fn install_definitions(server: &Server, manifests: &[Manifest]) -> Result<Schemas> {
    let mut schemas = Schemas::new(server.minor()?);
    for Manifest { json, text, .. } in manifests {
        let spec = &json["spec"];
        let is_instance = |other: &Manifest| {
            let group = other.json["apiVersion"].as_str().and_then(|it| it.split('/').next());
            other.json["kind"] == spec["names"]["kind"] && group == spec["group"].as_str()
        };
        if json["kind"] == "CustomResourceDefinition"
            && manifests.iter().any(is_instance)
            && server.install(json)?
        {
            schemas.add_crd(&manifests::parse(text)?);
        }
    }
    Ok(schemas)
}
