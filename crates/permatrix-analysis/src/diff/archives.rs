//! The packed charts among two folders of manifests, each paired with its other version.

use permatrix_chart::{LoadOptions, Source};

/// A chart's archive on each side that has it, by its path now or else before.
pub type PairedArchive = (String, [Option<Source>; 2]);

/// The archives, and the other files of each side. `None` if there is no archive, or a side is a chart.
/// Unless `values_differ`, an archive that both sides have is left out.
pub fn split_archives(
    sides: [Option<&Source>; 2],
    values_differ: bool,
    options: &LoadOptions,
) -> Option<(Vec<PairedArchive>, [Source; 2])> {
    let [old, new] = sides.map(|side| match side {
        Some(Source::Chart(_)) => None,
        Some(Source::Manifests(files)) => Some(&files[..]),
        None => Some(&[][..]),
    });
    let (old, new) = (old?, new?);
    let published_before = |path: &str| {
        let earlier = Source::earlier_archive(path, old.iter().map(|(name, _)| name.as_str()))?;
        let (name, packed) = old.iter().find(|(name, _)| name == earlier)?;
        Source::of_archive(packed, name, options).ok()
    };
    old.iter().chain(new).find(|(path, _)| Source::is_archive_path(path))?;
    let [(mut old, old_rest), (new, new_rest)] = [(old, new), (new, old)].map(|(own, other)| {
        let is_news = |file: &&(String, _)| {
            values_differ || !Source::is_archive_path(&file.0) || !other.contains(file)
        };
        let files = Source::Manifests(own.iter().filter(is_news).cloned().collect());
        files.unpacked(options).unwrap_or((Vec::new(), files))
    });
    let mut paired = Vec::from_iter(new.into_iter().map(|(path, it)| (path, [None, Some(it)])));
    for needs_same_path in [true, false] {
        for (path, [was, now]) in paired.iter_mut().filter(|(_, [was, _])| was.is_none()) {
            let is_same = |(other, chart): &(String, Source)| match needs_same_path {
                true => other == path,
                false => identity(other, Some(chart)) == identity(path, now.as_ref()),
            };
            *was = old.iter().position(is_same).map(|at| old.remove(at).1);
        }
    }
    for (path, [was, _]) in &mut paired {
        *was = was.take().or_else(|| published_before(path));
    }
    paired.extend(old.into_iter().map(|(path, chart)| (path, [Some(chart), None])));
    Some((paired, [old_rest, new_rest]))
}

/// The folder, and the chart's name.
fn identity<'a>(path: &'a str, source: Option<&'a Source>) -> Option<(&'a str, &'a str)> {
    let Source::Chart(chart) = source? else { return None };
    Some((path.rsplit_once('/').map_or("", |(folder, _)| folder), &chart.metadata.name))
}
