mod data;

use permatrix_analysis::{Side, explore};
use serde::Serialize;

use super::Outcome;
use crate::args::{SourceArgs, VaryArgs};
use crate::error::Result;
use crate::output::{Format, Report, Terminal, Tone, counted};
use data::Data;

/// Find every permission that any values can grant, each with its condition
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  permatrix analyze ./chart")]
pub struct Args {
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    vary: VaryArgs,
}

pub fn run(args: Args) -> Result<Outcome> {
    let (source, values) = (args.source.load()?, args.source.helm.user_values()?);
    let options = args.vary.options(args.source.settings())?;
    let exploration = explore(&[Side { source: &source, values: &values }], &options)?;
    let world = &exploration.worlds[0];
    let scope = world.permissions_scope();
    world.check_renders(&scope)?;
    args.format.print(&Data::new(&exploration.space, world, &scope, &options.settings))?;
    Ok(Outcome::Passed)
}

impl Report for Data<'_> {
    fn data(&self) -> impl Serialize {
        self
    }

    fn terminal(&self, terminal: &mut Terminal) {
        terminal.line(Tone::Plain.on(counted(self.permissions.len(), "permission")));
    }

    fn markdown(&self) -> Result<String> {
        Ok(counted(self.permissions.len(), "permission"))
    }
}
