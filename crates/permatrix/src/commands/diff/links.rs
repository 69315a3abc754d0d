use std::rc::Rc;

use permatrix_explore::Location;
use permatrix_fetch::{Base, Target};

/// Where the lines of a chart in a repository can be read on the web.
#[derive(Default)]
pub struct WebLinks(pub Option<(String, Rc<Base>, Target)>);

impl WebLinks {
    /// `None` for a file that is not in the commit, such as one inside a dependency's archive.
    pub fn to(&self, in_old: bool, location: &Location) -> Option<String> {
        let (site, base, target) = self.0.as_ref()?;
        let (commit, path) = base.committed(target, in_old, &location.file)?;
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/:.-_%".contains(&byte);
        let address =
            format!("{}/blob/{commit}/{}", site.trim_end_matches('/'), path.replace('%', "%25"));
        let spelled = address.bytes().map(|byte| match is_plain(byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        });
        Some(format!("{}#L{}", spelled.collect::<String>(), location.line))
    }
}
