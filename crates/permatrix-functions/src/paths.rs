//! Go's `path` package. The `os` forms follow Helm on Linux, whatever the platform.

use bstr::ByteSlice;

table!(functions {
    "base" | "osBase" => base(Str);
    "dir" | "osDir" => dir(Str);
    "ext" | "osExt" => extension(Str);
    "clean" | "osClean" => clean(Str);
    "isAbs" | "osIsAbs" => is_absolute(Str);
});

/// The directory with its final slash, and the name.
fn split(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(path.rfind_byte(b'/').map_or(0, |slash| slash + 1))
}

pub(crate) fn base(path: &[u8]) -> &[u8] {
    let name = path.rsplit_str("/").find(|name| !name.is_empty());
    name.unwrap_or(if path.is_empty() { b"." } else { b"/" })
}

fn dir(path: &[u8]) -> Vec<u8> {
    clean(split(path).0)
}

fn extension(path: &[u8]) -> &[u8] {
    let name = split(path).1;
    &name[name.rfind_byte(b'.').unwrap_or(name.len())..]
}

fn is_absolute(path: &[u8]) -> bool {
    path.starts_with(b"/")
}

fn clean(path: &[u8]) -> Vec<u8> {
    let mut names: Vec<&[u8]> = Vec::new();
    for name in path.split_str("/") {
        match name {
            b"" | b"." => {}
            b".." if is_absolute(path) || names.last().is_some_and(|last| *last != b"..") => {
                names.pop();
            }
            _ => names.push(name),
        }
    }
    let root = match (is_absolute(path), names.is_empty()) {
        (true, _) => "/",
        (false, true) => ".",
        (false, false) => "",
    };
    [root.into(), bstr::join("/", names)].concat()
}
