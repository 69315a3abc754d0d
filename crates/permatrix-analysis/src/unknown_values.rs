//! Paths in flags and contracts that name none of a chart's values.

use glob::Pattern;
use permatrix_explore::{ConditionScope, FixedInputs, Options, Space, ValuesPath};
use permatrix_rbac::did_you_mean;
use permatrix_value::{Data, Map, Str};
use serde_json::Value as Json;

/// A warning for each flag whose path is neither among the values nor seen to matter.
pub(crate) fn misspelt_flags(
    fixed: &FixedInputs,
    options: &Options,
    space: &Space,
    scope: &ConditionScope,
) -> Vec<String> {
    let mut known = Vec::new();
    add_paths(&ValuesPath::default(), &fixed.values, &mut known);
    let mattering = scope.dimensions.iter().filter_map(|&at| space.axis(at)?.path());
    known.extend(mattering.map(ToString::to_string));

    let varied = options.vary.iter().map(|varied| varied.path.to_string());
    let varied = varied.filter(|path| !known.contains(path)).map(|path| ("--vary", path));
    let matches = |glob: Pattern| known.iter().any(|path| glob.matches(&path.replace('\\', "")));
    let pinned = options.pin.iter().filter(|glob| !Pattern::new(glob).is_ok_and(matches));
    let warning = |(flag, path): (&str, String)| {
        let meant = did_you_mean(&path, known.iter().map(String::as_str));
        let hint = meant.map(|meant| format!("; did you mean {meant}?")).unwrap_or_default();
        format!("{flag} {path} matches none of the chart's values{hint}")
    };
    varied.chain(pinned.map(|glob| ("--pin", glob.clone()))).map(warning).collect()
}

fn add_paths(path: &ValuesPath, value: &Json, paths: &mut Vec<String>) {
    for (key, inner) in value.as_object().into_iter().flatten() {
        let path = path.join(key);
        paths.push(path.to_string());
        add_paths(&path, inner, paths);
    }
}

/// The value at a path, or why there is none.
pub(crate) fn look_up(values: &Map, keys: &[Str]) -> Result<Data, String> {
    let mut here = Data::Map(values.clone());
    for (depth, key) in keys.iter().enumerate() {
        let siblings = if let Data::Map(map) = &here { map.to_vec() } else { Vec::new() };
        let Some((_, value)) = siblings.iter().find(|(name, _)| name == key) else {
            let names: Vec<_> = siblings.iter().map(|(name, _)| name.text()).collect();
            let parent: String = keys[..depth].iter().map(|key| key.text() + ".").collect();
            let meant = did_you_mean(&key.text(), names.iter().map(|name| &**name));
            let hint = meant.map(|meant| format!("; did you mean {parent}{meant}?"));
            let hint = hint.unwrap_or_default();
            return Err(format!("the chart's values have no {parent}{}{hint}", key.text()));
        };
        here = value.data.clone();
    }
    Ok(here)
}
