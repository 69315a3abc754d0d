//! The rules that only `lint` has. They are listed here so that ignores and `--explain` know them.

use super::Rule;

pub const DANGLING_REFERENCE: Rule = Rule {
    id: "dangling-reference",
    summary: "An object names something that the chart does not render",
    explanation: "Under some values an object names a Secret, ConfigMap, key, Service, port, claim, account \
        or scale target that the chart renders under other values or under nearly that name, and not here; \
        or a Service selects no pod. What the user is to bring, such as an existing Secret, is no finding. \
        It is a warning where a value had to be turned off to get there, or no pod is kept from starting.",
    fix: "Use one helper for both names, and one condition for both objects.",
};

pub const DEAD_VALUE: Rule = Rule {
    id: "dead-value",
    summary: "A value that the chart offers cannot change its output",
    explanation: "No template reads this value of values.yaml or the schema, under any condition, or a \
        template reads a near miss of it. Values for subcharts, globals, anchors and text for tpl count \
        as read. It is an error where a template reads a likely twin in its place.",
    fix: "Read the value where it belongs, or remove it.",
};

pub const INEFFECTIVE_VALUE: Rule = Rule {
    id: "ineffective-value",
    summary: "A key of a values file given with -f has no effect",
    explanation: "The output is the same without this key, although it differs from the default. It is \
        an error if the key is misspelt, and a warning if another value switches it off or no template \
        reads it.",
    fix: "Correct the key, turn on what it belongs to, or remove it.",
};
