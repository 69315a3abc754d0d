//! Compares permatrix with a real API server. `make verify-cluster` starts one and runs this.
//!
//!     scripts/with-api-server cargo run --example api_server -- SEED CHART...

mod access;
mod charts;
mod damage;
mod pod_security;
mod policies;
mod server;
mod steps;
mod validation;
mod workloads;

use std::path::Path;
use std::process::ExitCode;

use fastrand::Rng;

use access::Examiner;
use server::Server;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// How two sets of answers compare.
#[derive(Default)]
struct Tally {
    asked: usize,
    /// How often the server said yes.
    approved: usize,
    disagreements: Vec<String>,
}

impl Tally {
    fn add(&mut self, other: Tally) {
        self.asked += other.asked;
        self.approved += other.approved;
        self.disagreements.extend(other.disagreements);
    }

    /// A comparison in which nearly all answers are the same shows nothing, so it fails too.
    fn report(&self, what: &str, yes: &str) -> bool {
        let Tally { asked, approved, disagreements } = self;
        disagreements.iter().for_each(|disagreement| println!("{disagreement}"));
        println!("{what}: {asked} asked, {approved} {yes}, {} disagreements", disagreements.len());
        let is_balanced = *asked > 0 && (asked / 4..=asked * 3 / 4).contains(approved);
        if !is_balanced {
            println!("{what}: the answers are too one-sided");
        }
        is_balanced && disagreements.is_empty()
    }
}

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (seed, folders) = arguments.split_first().ok_or("usage: api_server SEED CHART...")?;
    let rng = &mut Rng::with_seed(seed.parse()?);
    let server = Server::connect()?;
    let examiner = Examiner::new(&server)?;

    let mut passed = examiner.default_bindings(rng)?.report("Built-in bindings", "allowed");
    passed &= policies::compare(&examiner, rng)?.report("Random policies", "allowed");
    for folder in folders {
        passed &= charts::compare(&examiner, Path::new(folder), rng)?.report(folder, "allowed");
    }
    passed &= validation::compare(&server, rng)?.report("Strict validation", "accepted");
    passed &= pod_security::compare(&server, rng)?;
    // These come last, since they leave their bindings behind.
    passed &= steps::prove(&server)?.report("Steps and near misses", "succeeded");
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
