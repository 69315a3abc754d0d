//! Paths within a repository, separated by `/`. The root is the empty path.

use globset::{GlobBuilder, GlobMatcher};

pub(super) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(super) fn is_yaml(path: &str) -> bool {
    path.ends_with(".yaml") || path.ends_with(".yml")
}

/// Where `path` leads from `folder`, unless it is absolute or leaves the repository.
pub(super) fn resolved(folder: &str, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    (!path.starts_with('/')).then(|| parts.join("/"))
}

/// How many names two paths share from their start.
pub(super) fn nearness(one: &str, other: &str) -> usize {
    one.split('/').zip(other.split('/')).take_while(|(one, other)| one == other).count()
}

/// `path` as it is named from `folder`.
pub(super) fn relative(folder: &str, path: &str) -> String {
    let shared = nearness(folder, path);
    let up = folder.split('/').filter(|it| !it.is_empty()).skip(shared).map(|_| "..");
    let parts = Vec::from_iter(up.chain(path.split('/').filter(|it| !it.is_empty()).skip(shared)));
    if parts.is_empty() { ".".into() } else { parts.join("/") }
}

/// With `crosses_folders`, a single `*` matches `/` too.
pub(super) fn glob(pattern: &str, crosses_folders: bool) -> Result<GlobMatcher, String> {
    let built = GlobBuilder::new(pattern).literal_separator(!crosses_folders).build();
    built.map(|it| it.compile_matcher()).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_leaves_the_repository() {
        assert_eq!(resolved("a/b", "../c/./d/").as_deref(), Some("a/c/d"));
        assert_eq!([resolved("a", "../../b"), resolved("a", "/etc")], [None, None]);
    }

    #[test]
    fn a_relative_path_leads_back() {
        for (folder, path) in [("", "a"), ("a/b", "a/c/d"), ("a", "a"), ("a/b", ""), ("", "")] {
            assert_eq!(resolved(folder, &relative(folder, path)).as_deref(), Some(path));
        }
    }
}
