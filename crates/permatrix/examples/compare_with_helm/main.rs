//! Renders random templates with permatrix and with Helm, and shows those on which they differ.
//!
//!     compare_with_helm PERMATRIX HELM SEED COUNT

mod generate;

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::{Command, ExitCode};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
/// For each seed, the quoted output of its template, or the error.
type Outputs = BTreeMap<u64, std::result::Result<String, String>>;

/// The templates in one chart. Starting Helm costs more than rendering that many.
const BATCH: u64 = 50;

fn main() -> Result<ExitCode> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [permatrix, helm, seed, count] = &args[..] else {
        return Err("usage: compare_with_helm PERMATRIX HELM SEED COUNT".into());
    };
    let (first, count) = (seed.parse::<u64>()? * 1_000_000, count.parse::<u64>()?);
    let (mut differing, mut failing) = (0, 0);
    for start in (first..first + count).step_by(BATCH as usize) {
        let seeds = start..(start + BATCH).min(first + count);
        let ours = render([permatrix, "render"], seeds.clone())?;
        for (seed, expected) in render([helm, "template"], seeds)? {
            failing += usize::from(expected.is_err());
            if expected.as_ref().ok() != ours[&seed].as_ref().ok() {
                differing += 1;
                println!("template {seed}: {}", generate::template(seed));
                println!("  Helm:      {expected:?}\n  permatrix: {:?}", ours[&seed]);
            }
        }
    }
    println!("{count} templates, of which Helm refuses {failing}; {differing} differ");
    Ok(if differing == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A failing template stops the whole chart, so it is taken out and the rest are rendered again.
fn render([program, subcommand]: [&str; 2], seeds: Range<u64>) -> Result<Outputs> {
    let folder = tempfile::tempdir()?;
    let file = |seed: u64| folder.path().join(format!("templates/case-{seed}.yaml"));
    write_chart(folder.path())?;
    for seed in seeds.clone() {
        let definition =
            format!("{{{{ define `{seed}` }}}}{}{{{{ end }}}}", generate::template(seed));
        let call = format!("{{{{ include `{seed}` (deepCopy .Values.case) | printf `%+q` }}}}");
        fs::write(file(seed), format!("{definition}kind: Case\n#= {seed} {call}\n"))?;
    }
    let mut outputs = Outputs::new();
    loop {
        let run = Command::new(program).arg(subcommand).arg(folder.path()).output()?;
        if run.status.success() {
            for line in String::from_utf8(run.stdout)?.lines() {
                if let Some((seed, text)) = line.strip_prefix("#= ").and_then(|l| l.split_once(' '))
                {
                    outputs.insert(seed.parse()?, Ok(text.to_owned()));
                }
            }
            let is_complete = outputs.keys().copied().eq(seeds);
            return if is_complete {
                Ok(outputs)
            } else {
                Err(format!("{program} lost a file").into())
            };
        }
        let error = String::from_utf8_lossy(&run.stderr).into_owned();
        let named = seeds.clone().find(|seed| error.contains(&format!("case-{seed}.yaml")));
        let seed = named.ok_or_else(|| format!("{program}: {error}"))?;
        fs::remove_file(file(seed))?;
        outputs.insert(seed, Err(error));
    }
}

fn write_chart(folder: &Path) -> Result<()> {
    fs::create_dir(folder.join("templates"))?;
    fs::write(folder.join("Chart.yaml"), "{apiVersion: v2, name: random, version: 1.0.0}")?;
    fs::write(folder.join("values.yaml"), format!("case: {}", generate::VALUES))?;
    Ok(fs::write(folder.join("templates/_helpers.tpl"), generate::HELPERS)?)
}
