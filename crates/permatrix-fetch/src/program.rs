//! Runs another program for its output.

use std::io::{self, ErrorKind, Seek, Write};
use std::process::Command;

/// The programs that only some inputs need, with their packages in Homebrew and in conda-forge.
const PACKAGES: [[&str; 3]; 4] = [
    ["helm", "helm", "kubernetes-helm"],
    ["kustomize", "kustomize", "kustomize"],
    ["flux", "fluxcd/tap/flux", "flux"],
    ["helmfile", "helmfile", "helmfile"],
];

/// Standard output, or else what the program said about its failure.
pub(crate) fn output(command: &mut Command) -> Result<Vec<u8>, String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|error| not_run(&program, &error))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    match String::from_utf8_lossy(&output.stderr).trim() {
        "" => Err(format!("{program} ended with {}", output.status)),
        said => Err(format!("{program} says: {said}")),
    }
}

/// As [`output`], with this on standard input.
pub(crate) fn output_for(command: &mut Command, input: &str) -> Result<Vec<u8>, String> {
    let staged = || {
        let mut file = tempfile::tempfile()?;
        file.write_all(input.as_bytes())?;
        file.rewind().map(|()| file)
    };
    output(command.stdin(staged().map_err(|error: io::Error| error.to_string())?))
}

fn not_run(program: &str, error: &io::Error) -> String {
    match PACKAGES.iter().find(|[name, ..]| *name == program) {
        Some([_, brew, conda]) if error.kind() == ErrorKind::NotFound => format!(
            "cannot run {program}: it is not on PATH; install it with `brew install {brew}` or \
             `conda install -c conda-forge {conda}`"
        ),
        _ => format!("cannot run {program}: {error}"),
    }
}
