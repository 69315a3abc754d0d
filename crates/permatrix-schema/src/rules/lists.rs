//! Rules for the length and the members of a list.

use crate::place::Place;
use crate::report::{Quoted, Report};

pub fn at_most<const MOST: usize>(list: &Place, report: &mut Report) {
    if list.items().len() > MOST {
        report.bad(list, format_args!("has too many items: the most is {MOST}"));
    }
}

pub fn not_empty(at: &Place, report: &mut Report) {
    if at.is_zero() {
        report.bad(at, "is empty, and must be filled or left out");
    }
}

fn stands_alone(list: &Place, member: &str, report: &mut Report) {
    if list.items().any(|item| item.text() == member.as_bytes()) && list.items().len() > 1 {
        report.bad(list, format_args!("cannot have anything beside {member}"));
    }
}

pub fn wildcard_alone(list: &Place, report: &mut Report) {
    stands_alone(list, "*", report);
}

pub fn exclusive_access(modes: &Place, report: &mut Report) {
    if modes.items().any(|mode| mode.text() != b"ReadWriteOncePod") {
        stands_alone(modes, "ReadWriteOncePod", report);
    }
}

/// The server only notices some orders of a wildcard and what it covers.
pub fn resource_wildcards(list: &Place, report: &mut Report) {
    stands_alone(list, "*/*", report);
    let is_whole = |item: &Place| !item.text().contains(&b'/');
    if list.items().any(|item| item.text() == b"*")
        && let Some(last) = list.items().filter(is_whole).last().filter(|last| last.text() != b"*")
    {
        report.bad(&last, format_args!("is {}, which cannot stand beside *", Quoted(&last)));
    }
}

pub fn review_versions(list: &Place, report: &mut Report) {
    if !list.items().any(|item| matches!(item.text(), b"v1" | b"v1beta1")) {
        report.bad(list, "must have v1 or v1beta1");
    }
}

pub fn no_sys_admin(capabilities: &Place, report: &mut Report) {
    for capability in capabilities.items().filter(|it| it.text() == b"CAP_SYS_ADMIN") {
        report.bad(&capability, "cannot be CAP_SYS_ADMIN");
    }
}
