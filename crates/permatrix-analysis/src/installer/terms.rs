//! Who is to install a release, and how.

use permatrix_explore::{Error, Result};
use permatrix_rbac::Subject;

#[derive(Clone, Debug)]
pub struct Terms {
    pub subject: Subject,
    /// Of the roles and bindings.
    pub name: String,
    /// It gets `escalate` and `bind`, in place of what the chart grants.
    pub escalates: bool,
    pub all_values: bool,
    pub with_tests: bool,
}

/// `User/NAME`, `Group/NAME` or `ServiceAccount/NAMESPACE/NAME`. An account without a namespace is in `home`.
pub fn parse_subject(typed: &str, home: &str) -> Result<Subject> {
    let (kind, name) = typed.split_once('/').unwrap_or_default();
    let is_label = |it: &str| {
        !it.is_empty()
            && it
                .chars()
                .all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || "-.".contains(it))
    };
    let (namespace, account) = name.split_once(['/', ':']).unwrap_or((home, name));
    match &*kind.to_lowercase() {
        "user" if !name.is_empty() => Ok(Subject::new("User", None, name)),
        "group" if !name.is_empty() => Ok(Subject::new("Group", None, name)),
        "serviceaccount" | "sa" if is_label(namespace) && is_label(account) => {
            Ok(Subject::new("ServiceAccount", Some(namespace), account))
        }
        _ => Err(Error::invalid(format!(
            "--subject {typed:?} is no subject; write User/NAME, Group/NAME, ServiceAccount/NAME or ServiceAccount/NAMESPACE/NAME"
        ))),
    }
}
