//! Workloads whose accounts may have permissions that no role of the chart shows.

use std::collections::BTreeMap;

use permatrix_cond::Cond;
use permatrix_explore::{MADE_UP, Space};
use permatrix_rbac::{BuiltinBinding, Subject};
use serde::Serialize;

use super::grounded::{Grounded, explained};

/// The accounts that a workload may borrow, under each of their names.
pub(super) type Loans = BTreeMap<(Borrowing, Subject), Grounded>;

/// The gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Borrowing {
    /// Kubernetes itself binds roles to the account.
    BuiltIn,
    OtherNamespace,
    NotCreated,
}

/// One workload's accounts that are borrowed for one reason.
#[derive(Clone, Debug)]
pub struct Borrowed {
    pub reason: Borrowing,
    /// The one that takes the fewest changes to the values.
    pub account: Subject,
    /// Whether other values give it another name.
    pub has_other_names: bool,
    pub grounds: Grounded,
}

impl Borrowing {
    pub fn words(self) -> &'static str {
        match self {
            Borrowing::BuiltIn => "one of Kubernetes' own accounts",
            Borrowing::OtherNamespace => "outside the release's namespace",
            Borrowing::NotCreated => "not created by the chart",
        }
    }
}

/// A namespace that users name is the release's own by another way, and so is no other.
pub(super) fn borrowings(
    accounts: &BTreeMap<Subject, Grounded>,
    loans: &Loans,
    space: &Space,
    care: Cond,
) -> Vec<Borrowed> {
    let is_chosen =
        |account: &Subject| account.namespace.as_ref().is_some_and(|it| it.contains(MADE_UP));
    let mut groups = BTreeMap::<_, Vec<(&Subject, &Grounded)>>::new();
    for entry in accounts.iter().filter(|it| is_built_in(it.0)) {
        groups.insert((Borrowing::BuiltIn, Some(entry.0)), vec![entry]);
    }
    for ((reason, account), grounds) in loans {
        if !(is_built_in(account) || *reason == Borrowing::OtherNamespace && is_chosen(account)) {
            groups.entry((*reason, None)).or_default().push((account, grounds));
        }
    }
    let borrowed = groups.into_iter().filter_map(|((reason, _), names)| {
        let grounds = Grounded::union(names.iter().map(|it| it.1));
        let simplest = space.simplest(grounds.when & care).unwrap_or_default();
        let (usual, own) =
            names.iter().find(|it| it.1.when.possibly().holds(&simplest)).or(names.first())?;
        let shown = |text: &str| explained(space, own.when, text);
        let account = Subject::new(
            &usual.kind,
            usual.namespace.as_deref().map(shown).as_deref(),
            &shown(&usual.name),
        );
        Some(Borrowed { reason, account, has_other_names: names.len() > 1, grounds })
    });
    borrowed.collect()
}

pub(crate) fn is_built_in(account: &Subject) -> bool {
    account.namespace.as_deref() == Some("kube-system")
        && BuiltinBinding::all().iter().any(|it| it.subject == *account)
}
