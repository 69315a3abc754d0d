//! Proves, without running a template, which of its statements cannot change the keys that are read.
//!
//! Most tests in a workload choose arguments, variables or resources, which a question about other fields need not
//! vary. [`printing`] finds what may print those other fields, and [`effects`] what that rests on. As for an
//! outline, a value that is printed in the middle of a line is assumed to bring no line break.

mod effects;
mod layout;
mod leads;
mod printing;

use permatrix_value::Str;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::library::Library;
use crate::syntax::IncludeName;
use crate::syntax::ast::{Node, address};
use effects::Effects;
use layout::Pen;
use printing::Printing;

pub use layout::ReadKeys;
pub use leads::Leads;

/// Statements are known by their addresses, so a sieve lasts as long as the parsed files.
#[derive(Default)]
pub struct Sieve {
    /// With each: whether the text keeps its shape without it.
    idle: FxHashMap<usize, bool>,
    followed: FxHashSet<usize>,
}

impl Sieve {
    pub fn new<'f>(
        library: &Library,
        files: impl IntoIterator<Item = &'f Str>,
        keys: ReadKeys,
    ) -> Sieve {
        let looks_up = |node: &Node| node.pipeline().is_some_and(|it| it.calls(&["lookup"]));
        let lookups =
            keys.lookups.then(|| leads::reaching(library, looks_up, effects::all_callees));
        let mut printing = Printing::new(keys);
        for template in
            files.into_iter().flat_map(|file| library.fitting(&IncludeName::Exact(file.clone())))
        {
            printing.template(library, template, Pen::START);
        }
        printing.read.extend(lookups.into_iter().flatten());
        let (mut effects, mut idle) = (Effects::default(), FxHashMap::default());
        for (_, template) in library.in_files(|_| !printing.is_spent()) {
            if printing.has_seen(template) {
                idle.extend(effects.idle(library, template, &printing.read, &printing.buried));
            }
        }
        Sieve { idle, followed: printing.followed }
    }

    pub(crate) fn may_skip(&self, statement: &Node) -> bool {
        self.idle.get(&address(statement)) == Some(&true)
    }

    /// Whether nothing that is read depends on the statement.
    pub(crate) fn is_idle(&self, statement: &Node) -> bool {
        self.idle.contains_key(&address(statement))
    }

    /// Whether the sieve also holds for the template that this action includes.
    pub(crate) fn follows(&self, action: &Node) -> bool {
        self.followed.contains(&address(action))
    }
}
