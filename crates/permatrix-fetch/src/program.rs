//! Runs another program for its output.

use std::process::Command;

/// Standard output, or else what the program said about its failure.
pub(crate) fn output(command: &mut Command) -> Result<Vec<u8>, String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|error| format!("cannot run {program}: {error}"))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    match String::from_utf8_lossy(&output.stderr).trim() {
        "" => Err(format!("{program} ended with {}", output.status)),
        said => Err(format!("{program} says: {said}")),
    }
}
