//! The two sides, as the flags name them.

use std::env;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use permatrix_chart::{Source, UserValues};
use permatrix_fetch::{Base, Error as FetchError, Target};

use super::item::{Item, ItemKind};
use super::links::WebLinks;
use crate::args::HelmArgs;
use crate::base_values;
use crate::error::{Error, Result};

const SIDES: &str = "The two sides";

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct InputArgs {
    /// A chart's folder or .tgz, repo/name, oci://..., or plain manifests. With --base, also a folder of charts or a GitOps repository
    old: PathBuf,
    /// The same, after the change [default: OLD]
    #[arg(conflicts_with = "base")]
    new: Option<PathBuf>,
    /// Compare the work tree with the commit where it left this git revision
    #[arg(long, value_name = "REV", help_heading = SIDES)]
    #[arg(conflicts_with_all = ["old_version", "new_version", "chart_version"])]
    base: Option<String>,
    /// The old side's version, for a remote chart
    #[arg(long, value_name = "VERSION", help_heading = SIDES)]
    old_version: Option<String>,
    /// The new side's version, for a remote chart
    #[arg(long, value_name = "VERSION", help_heading = SIDES)]
    new_version: Option<String>,
    /// A values file for the old side only, read after those of -f
    #[arg(long, value_name = "FILE", help_heading = SIDES)]
    old_values: Vec<String>,
    /// A values file for the new side only, read after those of -f
    #[arg(long, value_name = "FILE", help_heading = SIDES)]
    new_values: Vec<String>,
    /// Link lines to URL/blob/COMMIT/FILE [default: the repository of a GitHub Actions run]
    #[arg(long, value_name = "URL", requires = "base", help_heading = SIDES)]
    repository_url: Option<String>,
}

impl InputArgs {
    pub fn base(&self, helm: &HelmArgs) -> Result<Option<Rc<Base>>> {
        let open = |revision| helm.base(&self.old, revision).map(Rc::new);
        self.base.as_deref().map(open).transpose()
    }

    pub fn paths(&self) -> [&Path; 2] {
        [&self.old, self.new.as_ref().unwrap_or(&self.old)]
    }

    /// Standard input can be read only once.
    pub fn reads_values_from_input(&self, helm: &HelmArgs) -> bool {
        let mut files = helm.values.iter().chain(&self.old_values).chain(&self.new_values);
        files.any(|it| it == "-") || helm.set_file.iter().any(|it| it.ends_with("=-"))
    }

    /// Those of the old side, and of the new.
    pub fn values(&self, helm: &HelmArgs, base: Option<&Base>) -> Result<[UserValues; 2]> {
        let shared = base_values::of_files(helm, base)?;
        base_values::completed(helm, shared, [&self.old_values, &self.new_values])
    }

    /// Calls `compare` for each chart and set of manifests. With `--base`, `is_left` picks them: a chart by its
    /// folder, and manifests by `None`.
    pub fn for_each(
        &self,
        helm: &HelmArgs,
        base: Option<Rc<Base>>,
        [old_values, new_values]: &[UserValues; 2],
        is_left: &dyn Fn(Option<&str>) -> bool,
        mut compare: impl FnMut(Item<'_>) -> Result<()>,
    ) -> Result<()> {
        let values_differ = old_values != new_values;
        let mut compare = |item: Item<'_>| item.each_part(helm, values_differ, &mut compare);
        let Some(base) = base else {
            let (old, new) = self.sources(helm)?;
            let sources = [Some(&old), Some(new.as_ref().unwrap_or(&old))];
            return compare(Item {
                name: None,
                part: ItemKind::Target,
                sources,
                links: WebLinks::default(),
            });
        };
        let site = self.repository_url.clone().or_else(|| {
            let [server, name] = ["GITHUB_SERVER_URL", "GITHUB_REPOSITORY"].map(env::var);
            Some(format!("{}/{}", server.ok()?, name.ok()?))
        });
        let mut compare = |target: Target, part, sources: [Option<&Source>; 2]| {
            let name = if target.path().is_empty() { "." } else { target.path() }.to_owned();
            let links = WebLinks(site.clone().map(|site| (site, base.clone(), target)));
            compare(Item { name: Some(name.clone()), part, sources, links })
                .map_err(|error| Error::new(format!("{name}: {error}")))
        };
        let targets = base.targets(values_differ)?.into_iter();
        for target in targets.filter(|it| is_left(it.is_chart().then(|| it.path()))) {
            match base.load_old(&target).and_then(|old| Ok((old, base.load_new(&target)?))) {
                Ok((old, new)) => {
                    new.iter().for_each(|it| helm.warn_of_newer_helm(it));
                    compare(target, ItemKind::Target, [old.as_ref(), new.as_ref()])?;
                }
                Err(FetchError::Absent(reason)) => {
                    compare(target, ItemKind::Unread(reason), [None; 2])?
                }
                Err(error) => return Err(error.into()),
            }
        }
        let beside = is_left(None).then(|| base.beside_charts()).transpose()?.flatten();
        let Some((target, [old, new])) = beside else { return Ok(()) };
        compare(target, ItemKind::Loose, [Some(&old), Some(&new)])
    }

    /// The new side is `None` where it is the old one under other values.
    fn sources(&self, helm: &HelmArgs) -> Result<(Source, Option<Source>)> {
        let [old, new] = [&self.old_version, &self.new_version]
            .map(|version| version.as_deref().or(helm.chart_version.as_deref()));
        let path = self.new.as_ref().or((old != new).then_some(&self.old));
        if path.is_none() && self.old_values.is_empty() && self.new_values.is_empty() {
            return Err(Error::new(
                "nothing to compare with: give NEW, --base, --old-version or --new-values",
            ));
        }
        if path == Some(&self.old) && self.old == Path::new("-") {
            return Err(Error::new("only one side can come from standard input"));
        }
        Ok((helm.source(&self.old, old)?, path.map(|path| helm.source(path, new)).transpose()?))
    }
}
