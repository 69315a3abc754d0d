use std::fs;
use std::io::Read;

use permatrix_chart::{Chart, LoadOptions, Result};
use permatrix_value::{Helm, Str};

use crate::support::{ROOT, assert_fails, load, try_load};

fn paths(files: &[(String, Str)]) -> Vec<&str> {
    files.iter().map(|(path, _)| path.as_str()).collect()
}

/// Writes names into the headers directly, since the builder refuses bad ones.
fn archive(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, content) in entries {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(content.len() as u64);
        header.set_cksum();
        builder.append(&header, *content).unwrap();
    }
    let (tar, mut packed) = (builder.into_inner().unwrap(), Vec::new());
    let mut encoder = flate2::read::GzEncoder::new(&tar[..], flate2::Compression::fast());
    encoder.read_to_end(&mut packed).unwrap();
    packed
}

fn unpack(entries: &[(&str, &[u8])]) -> Result<Chart> {
    Chart::from_archive(&archive(entries), "app.tgz", &LoadOptions::default())
}

#[test]
fn a_chart_can_be_shared_between_threads() {
    let chart = load(&[ROOT, ("values.yaml", "a: 1")]);
    assert!(std::thread::scope(|scope| scope
        .spawn(|| chart.defaults().contains("a"))
        .join()
        .unwrap()));
}

#[test]
fn metadata_takes_any_letter_case_and_reprints_numbers() {
    for (written, read) in
        [("1.10", "1.1"), ("1.0", "1"), ("010", "8"), ("1.23456789", "1.2345679"), ("yes", "true")]
    {
        let text = format!("\u{feff}NAME: a\r\nVersion: 1\r\nappversion: {written}\r\nx: [{{}}]");
        assert_eq!(load(&[("Chart.yaml", &text)]).metadata.app_version, read);
    }
    let text = "{name: a, version: 1, description: \"x\\ny\", annotations: {Key: \"x\\ny\"}}";
    let metadata = load(&[("Chart.yaml", text)]).metadata;
    assert_eq!((metadata.description.as_str(), metadata.api_version.as_str()), ("x y", "v1"));
    assert_eq!(metadata.annotations.unwrap()["Key"], "x\ny");
}

#[test]
fn bad_metadata_names_its_line() {
    for (text, message) in [
        ("version: 1", "app/Chart.yaml: name is required"),
        ("name: a\nversion: 1.2.3.4", "app/Chart.yaml:2: version \"1.2.3.4\""),
        ("name: a\nversion: 1\nkeywords: x", "app/Chart.yaml:3: keywords: invalid type"),
        ("name: a\nversion: 1\ntype: library", "cannot be installed"),
        ("name: a\nversion: 1\napiVersion: v9", "not v1 or v2"),
        ("name: a\nversion: 1\ndependencies: [{name: b, alias: c.d}]", ":3: dependencies has"),
        ("name: a\nversion: 1\ndependencies: [{name: b}, {name: b}]", "twice"),
        ("name: a\nversion: 1\ndependencies: [{name: b}]", "`helm dependency build app`"),
    ] {
        assert_fails(try_load(&[("Chart.yaml", text)], Helm::V4), message);
    }
    assert!(try_load(&[("Chart.yaml", "{name: a, version: 1, apiVersion: v9}")], Helm::V3).is_ok());
}

#[test]
fn the_kube_version_is_compared_without_its_suffix() {
    let chart = load(&[("Chart.yaml", "{name: a, version: 1, kubeVersion: '>=1.25.0'}")]);
    assert!(chart.check_kube_version("1.30.2-gke.1").is_ok());
    assert_fails(chart.check_kube_version("v1.24"), "requires kubeVersion >=1.25.0");
    assert_fails(chart.check_kube_version("1"), "not a version");
}

#[test]
fn helmignore_matches_base_names_paths_and_folders() {
    let rules = (".helmignore", "# note\r\n *.bak \r\n/top\r\ndocs/*.md\r\nbuild/\r\n[^a-z]x\r\n");
    let ignored = ["a/b.bak", "top", "docs/a.md", "a/build/b", "1x", "templates/.hidden"];
    let kept = ["a/top", "ax", "build", "docs/a/b.md", "templates/a/.hidden"];
    let files: Vec<_> = ignored.iter().chain(&kept).map(|path| (*path, "")).collect();
    let chart = load(&[&files[..], &[ROOT, rules]].concat());
    assert_eq!([&paths(&chart.files)[1..], &paths(&chart.templates)].concat(), kept);

    assert_fails(try_load(&[ROOT, (".helmignore", "a\n**/b")], Helm::V4), ".helmignore:2:");
    assert_fails(try_load(&[ROOT, (".helmignore", "!a.txt")], Helm::V4), "Chart.yaml is missing");
}

#[test]
fn the_charts_folder_holds_only_charts() {
    let inner = archive(&[("any/Chart.yaml", b"{name: inner, version: 1}")]);
    let mut entries = vec![
        ("x/Chart.yaml", ROOT.1.as_bytes()),
        ("x\\charts\\a.tgz", &inner[..]),
        ("x/charts/a.tgz.prov", b""),
        ("x/charts/_old/notes", b""),
    ];
    let chart = unpack(&entries).unwrap();
    assert_eq!(chart.subcharts[0].metadata.name, "inner");
    assert_eq!(paths(&chart.files), ["charts/a.tgz.prov"]);
    entries.push(("x/charts/README.md", b""));
    assert_fails(unpack(&entries), "app.tgz/charts/README.md");
}

#[test]
fn archives_are_confined_and_bounded() {
    assert_fails(unpack(&[("x/a/../../b", b"")]), "leaves the chart");
    assert_fails(unpack(&[("x//etc/b", b"")]), "absolute path");
    assert_fails(unpack(&[("Chart.yaml", b"")]), "outside the chart's folder");
    assert_fails(unpack(&[("x/big", &vec![0; 6 << 20])]), "limit of 5 MiB");
    let garbage = Chart::from_archive(b"not gzip at all", "app.tgz", &LoadOptions::default());
    assert_fails(garbage, "not a chart archive");
}

#[test]
fn nested_archives_share_one_budget() {
    let inner = archive(&[("x/Chart.yaml", ROOT.1.as_bytes()), ("x/zeros", &vec![0; 5 << 20])]);
    let subcharts = (0..21).map(|index| (format!("charts/{index}.tgz"), inner.clone().into()));
    let files = subcharts.chain([(ROOT.0.to_owned(), ROOT.1.into())]).collect();
    assert_fails(Chart::from_files(files, "app", &LoadOptions::default()), "limit of 100 MiB");
}

#[cfg(unix)]
#[test]
fn symbolic_links_stay_within_the_repository() {
    let outer = tempfile::tempdir().unwrap();
    let folder = outer.path().join("app");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join(ROOT.0), ROOT.1).unwrap();
    fs::write(outer.path().join("shared"), "text").unwrap();
    let load_linked = |target: &str, follow_external_symlinks| {
        std::os::unix::fs::symlink(target, folder.join("link")).unwrap();
        let chart = Chart::load(&folder, &LoadOptions { follow_external_symlinks, helm: Helm::V4 });
        fs::remove_file(folder.join("link")).unwrap();
        chart
    };
    assert_fails(load_linked("../shared", false), "--follow-external-symlinks");
    assert_eq!(load_linked("../shared", true).unwrap().files[0].1, "text");
    assert_fails(load_linked(".", false), "loop");
    assert_fails(load_linked("gone", false), "cannot follow");

    fs::create_dir(outer.path().join(".git")).unwrap();
    assert_eq!(load_linked("../shared", false).unwrap().files[0].1, "text");
    assert_fails(load_linked("../.git", false), "into .git");
}
