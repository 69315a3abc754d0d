//! `--vary` and `--pin` flags that name nothing.

use glob::Pattern;
use permatrix_explore::ValuesPath;
use permatrix_rbac::did_you_mean;
use serde_json::Value as Json;

use crate::condition::Fixed;
use crate::explore::Options;
use crate::space::Space;
use crate::world::Scope;

impl Fixed {
    /// A warning for each flag whose path is neither among the values nor seen to matter.
    pub fn misspelt_flags(&self, options: &Options, space: &Space, scope: &Scope) -> Vec<String> {
        let mut known = Vec::new();
        add_paths(&ValuesPath::default(), &self.values, &mut known);
        let mattering = scope.dimensions.iter().filter_map(|&at| space.axis(at)?.path());
        known.extend(mattering.map(ToString::to_string));

        let varied = options.vary.iter().map(|varied| varied.path.to_string());
        let varied = varied.filter(|path| !known.contains(path)).map(|path| ("--vary", path));
        let matches =
            |glob: Pattern| known.iter().any(|path| glob.matches(&path.replace('\\', "")));
        let pinned = options.pin.iter().filter(|glob| !Pattern::new(glob).is_ok_and(matches));
        let warning = |(flag, path): (&str, String)| {
            let meant = did_you_mean(&path, known.iter().map(String::as_str));
            let hint = meant.map(|meant| format!("; did you mean {meant}?")).unwrap_or_default();
            format!("{flag} {path} matches none of the chart's values{hint}")
        };
        varied.chain(pinned.map(|glob| ("--pin", glob.clone()))).map(warning).collect()
    }
}

fn add_paths(path: &ValuesPath, value: &Json, paths: &mut Vec<String>) {
    for (key, inner) in value.as_object().into_iter().flatten() {
        let path = path.join(key);
        paths.push(path.to_string());
        add_paths(&path, inner, paths);
    }
}
