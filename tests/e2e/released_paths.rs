//! Each public item of the release 8aad9bd, by its path then. This compiles as long as all of them are there.
#![allow(unused_imports)]

mod analysis {
    use permatrix_analysis::{
        Axis, Breadth, Choice, Column, Condition, Difference, Edit, Error, Exploration, Fixed,
        Input, Location, MAX_RUNS, Matrix, Minimized, Obstacle, OpenInput, Options, Phrase,
        Renames, Renderer, Result, Scenario, ScenarioFlags, ScenarioResult, Scope, Side, Snapshot,
        Source, Space, StandIns, SyntaxError, Undecided, Usage, ValuesPath, Variation, Wishes,
        Witness, World, definitions, explore, minimize, reason_above,
    };
}

mod analysis_check {
    use permatrix_analysis::check::{
        CONFIG_FILE, Config, Doubt, Finding, Ignore, Needs, Place, Rating, Rule, Severity, Terms,
        Verdict, check, rule, rules, starting_contract,
    };
}

mod analysis_diff {
    use permatrix_analysis::diff::{
        Change, Diff, Direction, Evidence, Kind, Note, Renamed, Topic, compare, compare_with_base,
    };
}

mod chart {
    use permatrix_chart::{
        Chart, Dependency, Engine, Error, Hints, Instance, LoadOptions, Maintainer, Metadata, Mode,
        Pass, Place, Plan, Program, Rendered, RenderedFile, Result, Schema, Settings, SourceFile,
        Sources, Step, Subcharts, TemplateError, UserValues, ValueFlags, Violation, alongside,
        built_in_api_versions, capabilities, default_kube_version, is_partial, kube_version,
        release,
    };
}

mod chart_files {
    use permatrix_chart::files::{Boundary, Files, metadata, read, unpack, without_ignored};
}

mod chart_manifests {
    use permatrix_chart::manifests::{
        Options, each_file, is_dropped_hook, is_manifest_file, print, read,
    };
}

mod cond {
    use permatrix_cond::{
        Cond, Configuration, Diagram, DiagramNode, Dimension, Formula, MAX_EFFORT, MAX_NODES,
        Simplifier, Wording, coarsen, effort, is_full, reset, within_budget,
    };
}

mod fetch {
    use permatrix_fetch::{Base, Error, History, Remote, Result, Target, calling_helm};
}

mod functions {
    use permatrix_functions::{
        Env, Error, Function, Param, display, kind_name, lookup, method, rust_pattern, type_name,
    };
}

mod functions_semver {
    use permatrix_functions::semver::{Constraint, Version};
}

mod rbac {
    use permatrix_rbac::{
        Availability, Binding, BoundSubject, BuiltinRole, Catalogue, Coverage, Crd, Exposure,
        Field, Grant, Grants, Label, Link, MAX_WAYS, Meta, Name, Objects, Pattern, Permission,
        Policy, PolicyRule, RISKS, Reach, ReadOptions, Requirement, Resource, Risk, Role, Row,
        Rule, Selector, ServiceAccount, Severity, Subject, Target, UNDECIDED, UnknownResource,
        Unseen, UnseenRules, Way, Word, Workload, bears_on_permissions, did_you_mean, fold,
        label_risks, policy_rules, qualified, resolve, risks, verb_order,
    };
}

mod template {
    use permatrix_template::{
        Attention, ChangeFinder, Doubt, Failure, FailureKind, Frame, Guard, GuardKind, Library,
        MAX_NESTING, MAX_STEPS, MAX_WORK, Machine, Options, ParsedFile, Probe, Record, Shape,
        SharedChange, Spots, Step, SyntaxError, Usage,
    };
}

mod value {
    use permatrix_value::{
        Body, Choice, Cond, Data, Deferred, Entries, FileId, Helm, Lazy, List, ListKind, MAX_DEPTH,
        MAX_ITEMS, MAX_STRING, Map, MapKind, Origin, Piece, Record, Site, Str, Text, Trail,
        Undecided, Value, release,
    };
}

mod yaml {
    use permatrix_yaml::{
        Document, Entry, Error, Kind, Node, Output, Scalar, Select, SyntaxError, documents,
        format_float, parse, parse_first, parse_value, read, to_yaml, to_yaml_guarded,
        to_yaml_pretty,
    };
}
