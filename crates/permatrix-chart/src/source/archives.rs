//! Archives as sources: a packed chart, packed manifests, or several of them among a folder's files.

use permatrix_functions::semver::Version;
use permatrix_value::Str;

use super::documents::parse_manifests;
use super::{CHART_FILE, Source, has_objects};
use crate::chart::Chart;
use crate::error::Result;
use crate::files;
use crate::files::Files;
use crate::load::LoadOptions;

impl Source {
    /// A packed chart, or else the manifests in an archive that shows no sign of being one.
    pub fn of_archive(packed: &[u8], name: &str, options: &LoadOptions) -> Result<Source> {
        match Chart::from_archive(packed, name, options) {
            Ok(chart) => Ok(Source::Chart(Box::new(chart))),
            Err(error) => {
                let files = packed_manifests(packed).filter(|files| files.iter().any(has_objects));
                files.map(Source::Manifests).ok_or(error)
            }
        }
    }

    /// The files of a folder that [`Source::is_wanted_path`] picks. An archive of valid manifests counts as a folder.
    pub fn of_files(files: Files) -> Source {
        let unpacked = |(name, content): (String, Str)| match Source::is_archive_path(&name)
            .then(|| {
                packed_manifests(&content)
                    .filter(|inner| parse_manifests(inner, &|_| false).is_ok())
            })
            .flatten()
        {
            Some(inner) => {
                inner.into_iter().map(|(path, it)| (format!("{name}/{path}"), it)).collect()
            }
            None => vec![(name, content)],
        };
        Source::Manifests(files.into_iter().flat_map(unpacked).collect())
    }

    /// The packed charts that load, by their paths, and the other files. `None` if there is no such chart.
    pub fn unpacked(&self, options: &LoadOptions) -> Option<(Vec<(String, Source)>, Source)> {
        let Source::Manifests(files) = self else { return None };
        let (mut charts, mut rest) = (Vec::new(), Files::new());
        for (name, content) in files {
            match Source::is_archive_path(name).then(|| Chart::from_archive(content, name, options))
            {
                Some(Ok(chart)) => charts.push((name.clone(), Source::Chart(Box::new(chart)))),
                _ => rest.push((name.clone(), content.clone())),
            }
        }
        (!charts.is_empty()).then_some((charts, Source::Manifests(rest)))
    }

    /// Of the archives among `paths`, the one that comes before `NAME-VERSION.tgz` in a chart repository.
    pub fn earlier_archive<'p>(
        path: &str,
        paths: impl Iterator<Item = &'p str>,
    ) -> Option<&'p str> {
        let (name, version) = versioned(path)?;
        let all = paths.filter_map(|other| Some((versioned(other)?, other)));
        let earlier =
            all.filter(|((its_name, its_version), _)| *its_name == name && *its_version < version);
        earlier.max().map(|(_, other)| other)
    }
}

/// The path up to the version, and the version.
pub fn versioned(archive: &str) -> Option<(&str, Version)> {
    let stem = archive.strip_suffix(".tgz")?;
    let mut dashes = stem.match_indices('-').map(|(at, _)| at);
    dashes.find_map(|at| {
        let version = Some(&stem[at + 1..])
            .filter(|it| it.split('-').next().is_some_and(|it| it.contains('.')))?;
        Some((&stem[..at], Version::parse(version).ok()?))
    })
}

/// `None` for a chart that can be installed, or a broken archive.
fn packed_manifests(packed: &[u8]) -> Option<Files> {
    let mut files = files::unpack(packed, "").ok()?;
    if files::metadata(&files, "").is_ok_and(|chart| chart.kind == "library") {
        return Some(Files::new());
    }
    let is_chart =
        files.iter().any(|(name, _)| name.ends_with(CHART_FILE) || name.starts_with("templates/"));
    files.retain(|(name, _)| Source::is_wanted_path(name));
    (!is_chart).then_some(files)
}
