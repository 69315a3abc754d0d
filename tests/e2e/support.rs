//! Running the binary, and charts to run it on.

use std::fs;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

/// What a run of the binary left behind.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The binary with an empty environment, in the repository's root: `charts-testdata/NAME` is a chart.
pub fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_permatrix"));
    command.args(args).env_clear().current_dir(repository());
    command
}

pub fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

pub fn permatrix(args: &[&str]) -> Run {
    Run::of(&mut command(args))
}

pub fn permatrix_with_stdin(args: &[&str], input: &str) -> Run {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    file.rewind().unwrap();
    Run::of(command(args).stdin(file))
}

/// The commands that `--help` lists.
pub fn commands() -> Vec<String> {
    let help = permatrix(&["--help"]).success();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names: Vec<String> = (listed.take_while(|line| !line.is_empty()))
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !matches!(*name, "" | "help"))
        .map(str::to_owned)
        .collect();
    assert!(names.iter().any(|name| name == "render"));
    names
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        Run {
            status: output.status.code().expect("a signal ended the binary"),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// Standard output, after exit status 0.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }

    /// Standard error, after exit status 2 and no report.
    #[track_caller]
    pub fn refusal(self) -> String {
        assert_eq!((self.status, self.stdout.as_str()), (2, ""), "{}", self.stderr);
        self.stderr
    }
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

/// A chart named `demo` in a temporary folder whose name has a space.
pub struct TempChart(TempDir);

impl TempChart {
    /// Takes paths and contents. There is a `Chart.yaml` even if none is given.
    pub fn new(files: &[(&str, &str)]) -> TempChart {
        let chart = TempChart(TempDir::with_prefix("my chart").unwrap());
        chart.write("Chart.yaml", "apiVersion: v2\nname: demo\nversion: 0.1.0\n");
        for (path, content) in files {
            chart.write(path, content);
        }
        chart
    }

    pub fn path(&self) -> &str {
        self.0.path().to_str().unwrap()
    }

    /// Adds or replaces a file, and gives its full path.
    pub fn write(&self, path: &str, content: &str) -> String {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path.to_str().unwrap().to_owned()
    }
}
