//! The rules of an approver's policy. `check::policy` finds them, apart from all that a chart can ignore.

use super::Rule;

pub const BREACH: Rule = Rule {
    id: "policy-breach",
    summary: "A release has what the approver's policy forbids",
    explanation: "A permission, a risk, a pod's privilege or a path matches a `forbid` entry of the file \
        given with `--policy`, and no exception covers it. Nothing in a chart can waive it.",
    fix: "Turn it off in the release's values, or add an `except` entry with a reason to the policy.",
};

pub const UNDECIDED: Rule = Rule {
    id: "policy-undecided",
    summary: "A breach of the policy cannot be ruled out",
    explanation: "A line cannot be worked out, or binds a role whose rules are unknown, so it may hide \
        what the policy forbids. It is a warning if that is only so under other values.",
    fix: "Read the line, and then add an `except` entry for this rule to the policy.",
};

pub const EXCEPTION: Rule = Rule {
    id: "policy-exception",
    summary: "An exception of the policy has expired, or is not needed",
    explanation: "An `except` entry is past its `until` date, and so covers nothing any more. Or nothing \
        that was checked needs it, so that it would only let a later change through.",
    fix: "Remove the entry, or renew it.",
};
