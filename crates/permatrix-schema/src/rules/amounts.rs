//! Rules for quantities.

use crate::fault::FaultKind;
use crate::format;
use crate::place::Place;
use crate::report::{Quoted, Report};

fn amount(at: &Place) -> Option<f64> {
    at.number().or_else(|| format::quantity(at.string()?))
}

/// For a quantity or a map of them.
pub fn not_negative(at: &Place, report: &mut Report) {
    if amount(at).is_some_and(|amount| amount < 0.0) {
        report.must_be(at, "at least 0");
    }
    at.entries().iter().for_each(|entry| not_negative(&at.field(&entry.key), report));
}

pub fn positive(at: &Place, report: &mut Report) {
    if amount(at).is_some_and(|amount| amount <= 0.0) {
        report.must_be(at, "more than 0");
    }
}

fn needs_storage(storage: &Place, report: &mut Report) {
    if storage.is_nil() { report.missing(storage) } else { positive(storage, report) }
}

pub fn storage_request(claim: &Place, report: &mut Report) {
    claim.below("resources.requests.storage", |storage| needs_storage(storage, report));
}

pub fn only_storage(capacity: &Place, report: &mut Report) {
    needs_storage(&capacity.field("storage"), report);
    for other in capacity.entries().iter().filter(|entry| entry.key != "storage") {
        report.bad(&capacity.entry(other), "cannot be set, since storage is the only capacity");
    }
}

/// The server rounds up to thousandths.
fn thousandths(at: &Place) -> Option<f64> {
    let exact = if at.is_nil() { 0.0 } else { amount(at)? * 1000.0 };
    Some((exact * (1.0 - 1e-12)).ceil())
}

pub fn requests_within_limits(resources: &Place, report: &mut Report) {
    let (requests, limits) = (resources.field("requests"), resources.field("limits"));
    for entry in requests.entries() {
        let (request, limit) = (requests.field(&entry.key), limits.field(&entry.key));
        let is_exact =
            format::is_extended_resource(&entry.key) || entry.key.starts_with(b"hugepages-");
        if limit.node.is_none() {
            if is_exact {
                report.missing_because(&limit, " when there is such a request");
            }
        } else if let Some((asked, allowed)) = thousandths(&request).zip(thousandths(&limit))
            && (asked > allowed || (is_exact && asked < allowed))
        {
            let relation = if is_exact { "equal to" } else { "at most" };
            let clause = format_args!(
                "is {}, and must be {relation} its limit, which is {}",
                Quoted(&request),
                Quoted(&limit)
            );
            report.add(FaultKind::BadValue, &request, Some(limit.site), &clause);
        }
    }
    for entry in limits.entries().iter().filter(|entry| format::is_extended_resource(&entry.key)) {
        let limit = limits.field(&entry.key);
        if thousandths(&limit).is_some_and(|amount| amount < 1e9 && amount % 1000.0 != 0.0) {
            report.must_be(&limit, "a whole number");
        }
    }
}

pub fn divisor(selector: &Place, report: &mut Report) {
    let divisor = selector.field("divisor");
    let Some(size) = amount(&divisor).filter(|size| *size != 0.0) else { return };
    let is_near = |unit: f64| (size / unit - 1.0).abs() < 1e-9;
    if selector.field("resource").text().ends_with(b".cpu") {
        if !is_near(1.0) && !is_near(0.001) {
            report.must_be(&divisor, "1 or 1m");
        }
    } else if !(0..=6).any(|power| is_near(1000_f64.powi(power)) || is_near(1024_f64.powi(power))) {
        report.must_be(&divisor, "1 or one unit, such as 1Mi");
    }
}
