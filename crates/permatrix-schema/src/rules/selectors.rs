//! Holds a workload's selector against the labels of its template.

use crate::fault::FaultKind;
use crate::place::Place;
use crate::report::{Quoted, Report};

pub fn selects_something(selector: &Place, report: &mut Report) {
    let labels = selector.field("matchLabels");
    if labels.entries().is_empty() && selector.field("matchExpressions").is_zero() {
        report.missing(&labels);
    }
}

pub fn selector_matches(spec: &Place, report: &mut Report) {
    if spec.field("template").is_mapping() {
        spec.below("template.metadata.labels", |labels| {
            compare(&spec.field("selector"), labels, report)
        });
    }
}

fn compare(selector: &Place, labels: &Place, report: &mut Report) {
    // Labels of a wrong type have a fault already.
    if !labels.is_mapping() && !labels.is_nil() {
        return;
    }
    let is_text = |at: &Place| at.is_nil() || at.string().is_some();
    let wanted_labels = selector.field("matchLabels");
    for entry in wanted_labels.entries() {
        let (wanted, found) = (wanted_labels.field(&entry.key), labels.field(&entry.key));
        if found.node.is_none() {
            report.add(
                FaultKind::SelectorMismatch,
                &wanted,
                Some(labels.site),
                &"is not among the template's labels",
            );
        } else if is_text(&wanted) && is_text(&found) && wanted.text() != found.text() {
            let clause = format_args!(
                "is {}, but the template's label is {}",
                Quoted(&wanted),
                Quoted(&found)
            );
            report.add(FaultKind::SelectorMismatch, &wanted, Some(found.site), &clause);
        }
    }
    for expression in selector.field("matchExpressions").items() {
        let found = labels.field(expression.field("key").text());
        let is_listed = found.node.is_some()
            && expression.field("values").items().any(|it| it.text() == found.text());
        let holds = match expression.field("operator").text() {
            b"In" => is_listed,
            b"NotIn" => !is_listed,
            b"Exists" => found.node.is_some(),
            b"DoesNotExist" => found.node.is_none(),
            _ => true,
        };
        if !holds {
            report.add(
                FaultKind::SelectorMismatch,
                &expression,
                Some(found.site),
                &"does not match the template's labels",
            );
        }
    }
}
