//! The user's values on both sides of `--base`.

use std::path::Path;

use permatrix_chart::{UserValues, ValueFlags};
use permatrix_fetch::{Base, History};

use crate::args::HelmArgs;
use crate::error::{Error, Result};

/// What the `-f` files give the base and the work tree. The base reads its own copy of each that changed.
pub fn of_files(helm: &HelmArgs, base: Option<&Base>) -> Result<[UserValues; 2]> {
    let empty = UserValues::new(&ValueFlags::default(), helm.helm())?;
    let (mut old, mut new) = (None, empty);
    for file in helm.value_flags().files {
        let flags = ValueFlags { files: vec![file.clone()], ..ValueFlags::default() };
        old = match (base.map(|base| base.history(Path::new(&file))), old) {
            (Some(History::Was(content)), old) => {
                let old: &UserValues = Option::as_ref(&old).unwrap_or(&new);
                Some(old.with_file(&format!("{file} in the base"), content)?)
            }
            // Standard input can be read only once.
            (_, Some(_)) if file == "-" => {
                return Err(Error::new(
                    "with --base, pass `-f -` before values files that changed",
                ));
            }
            (_, Some(old)) => Some(old.with_flags(&flags)?),
            (_, None) => None,
        };
        new = new.with_flags(&flags)?;
    }
    Ok([old.unwrap_or_else(|| new.clone()), new])
}

/// Lays each side's own files and the `--set` flags on top.
pub fn completed(
    helm: &HelmArgs,
    sides: [UserValues; 2],
    files: [&[String]; 2],
) -> Result<[UserValues; 2]> {
    let complete = |side: usize| {
        sides[side].with_flags(&ValueFlags { files: files[side].to_vec(), ..helm.value_flags() })
    };
    let new = complete(1)?;
    // `--set-file` may read standard input too.
    let is_same = sides[0] == sides[1] && files[0] == files[1];
    Ok([if is_same { new.clone() } else { complete(0)? }, new])
}
