//! Where a label selector matches a role.

use permatrix_cond::Cond;

use crate::model::{Label, Policy, Requirement, Selector};

impl Policy {
    /// Where one of this role's selectors matches the labels of `other`.
    pub fn selects(&self, other: &Policy) -> Cond {
        Cond::any(self.selectors.iter().map(|selector| selector.matches(&other.labels)))
    }
}

impl Selector {
    fn matches(&self, labels: &[Label]) -> Cond {
        let unmet = self.requirements.iter().map(|test| test.key.when - test.met_by(labels));
        self.when - Cond::any(unmet)
    }
}

impl Requirement {
    fn met_by(&self, labels: &[Label]) -> Cond {
        if self.key.is_undecided() {
            return self.key.doubt;
        }
        let (mut exists, mut listed) = (Cond::FALSE, Cond::FALSE);
        for label in labels {
            let here = label.key.is(&self.key.text);
            if !here.is_false() {
                exists |= here;
                listed |= here & label.value.equals(&self.values);
            }
        }
        Cond::any(self.operator.words.iter().map(|operator| {
            let met = match &*operator.text {
                "In" => listed,
                "NotIn" => !listed,
                "Exists" => exists,
                "DoesNotExist" => !exists,
                _ if operator.is_undecided() => operator.doubt,
                _ => Cond::FALSE,
            };
            operator.when & met
        }))
    }
}
