//! An installer's roles as manifests, with comments that give the reasons.

use permatrix_analysis::installer::{Installer, InstallerRole, Reason, RuleGroup, Terms};
use permatrix_chart::Settings;
use permatrix_rbac::paths::Target;
use serde::Serialize;
use serde_json::json;

use crate::error::Result;
use crate::output::{self, Caveat, Report, Terminal, briefly, harmless};

const COMMENT_WIDTH: usize = 110;

pub struct InstallerReport {
    pub installer: Installer,
    pub terms: Terms,
    pub settings: Settings,
}

impl InstallerReport {
    /// What the roles amount to, and whether they may fall short.
    pub fn warnings(&self) -> Vec<String> {
        let first = self.installer.paths.first().map(|path| {
            let steps = Vec::from_iter(path.steps.iter().map(|it| it.text.as_str()));
            let verdict = match path.target {
                Target::ClusterAdmin => "These roles amount to cluster-admin",
                _ => "These roles can read every Secret in the cluster",
            };
            format!("{verdict}: {}.", steps.join("; "))
        });
        let is_undecided = !self.installer.caveats.undecided.is_empty();
        let undecided = is_undecided
            .then(|| "Some lines are undecided, so the roles may lack something.".into());
        first.into_iter().chain(self.cost_of_escalate()).chain(undecided).collect()
    }

    fn cost_of_escalate(&self) -> Option<String> {
        let escalates =
            |it: &RuleGroup| matches!(it.reason, Reason::Escalate | Reason::AggregatedRole);
        let roles = self.installer.roles.iter().filter(|role| role.groups.iter().any(escalates));
        let places = Vec::from_iter(roles.map(|it| {
            it.namespace.as_ref().map_or("the cluster".into(), |it| format!("namespace {it}"))
        }));
        (!places.is_empty()).then(|| {
            format!(
                "With escalate, the installer can write any permission into a role and take it, so it can do anything in {}.",
                places.join(" and ")
            )
        })
    }

    fn caveats(&self) -> Vec<Caveat> {
        Caveat::worded(&self.installer.caveats, ("need", "rules"), [])
    }

    fn heading(&self) -> String {
        let Settings { release, namespace, .. } = &self.settings;
        let values = if self.terms.all_values { "any values" } else { "the values given" };
        format!(
            "With these roles, {} can install, upgrade, roll back and uninstall the release {release} in namespace {namespace}, with {values}.",
            self.terms.subject
        )
    }

    pub fn manifests(&self) -> Result<String> {
        let paragraphs = [self.heading()]
            .into_iter()
            .chain(self.warnings())
            .chain(self.installer.remarks.iter().cloned());
        let mut comments = Vec::from_iter(paragraphs.map(|it| comment(&it, "")));
        comments.extend(
            self.caveats().iter().map(|caveat| caveat.lines().map(|it| comment(&it, "")).collect()),
        );
        let mut text = comments.join("#\n");
        for role in &self.installer.roles {
            text += &self.role(role)?;
        }
        Ok(text)
    }

    fn role(&self, role: &InstallerRole) -> Result<String> {
        let namespace = role.namespace.as_deref().map(|it| harmless(it).into());
        let [mut head, binding] =
            InstallerRole { namespace, groups: Vec::new() }.objects(&self.terms);
        head.as_object_mut().map(|it| it.remove("rules"));
        let mut text = format!("---\n{}rules:\n", serde_yaml::to_string(&head)?);
        for group in &role.groups {
            let source = group.source.as_ref().map(|it| format!(" See {it}.")).unwrap_or_default();
            text += &comment(&format!("{}{source}", group.reason.words()), "  ");
            if group.is_conditional() {
                let (when, is_abridged) = briefly(&group.when_text);
                text += &comment(
                    &format!("When {when}{}", if is_abridged { " (abridged)" } else { "" }),
                    "  ",
                );
            }
            text.extend(
                group
                    .rule_lines()
                    .map(|it| output::without_commands(format!("  - {}\n", it.join("\n    ")))),
            );
        }
        Ok(format!("{text}---\n{}", serde_yaml::to_string(&binding)?))
    }
}

fn comment(text: &str, margin: &str) -> String {
    let lines = output::prose(&harmless(text), COMMENT_WIDTH, 0);
    lines.into_iter().map(|line| format!("{margin}# {line}\n")).collect()
}

impl Report for InstallerReport {
    /// It is also a `List`, which kubectl applies.
    fn data(&self) -> impl Serialize {
        let Installer { roles, paths, remarks, caveats } = &self.installer;
        json!({
            "apiVersion": "v1",
            "kind": "List",
            "items": Vec::from_iter(roles.iter().flat_map(|it| it.objects(&self.terms))),
            "roles": roles,
            "reaches": Vec::from_iter(paths.iter().map(|it| it.target)),
            "warnings": self.warnings(),
            "remarks": remarks,
            "openInputs": caveats.open_inputs,
            "undecided": caveats.undecided,
        })
    }

    fn terminal(&self, terminal: &mut Terminal) {
        self.manifests().iter().for_each(|it| terminal.verbatim(it));
    }

    fn markdown(&self) -> Result<String> {
        let template = concat!(
            include_str!("../../../templates/caveats.md.jinja"),
            include_str!("../../../templates/installer.md.jinja")
        );
        let group = |it: &RuleGroup| {
            let rules = Vec::from_iter(it.rule_lines().map(|it| it.join(", ")));
            json!({"reason": it.reason.words(), "when": briefly(&it.when_text).0, "rules": rules})
        };
        let role = |it: &InstallerRole| json!({"namespace": it.namespace, "groups": Vec::from_iter(it.groups.iter().map(group))});
        let context = json!({
            "heading": self.heading(),
            "warnings": self.warnings(),
            "remarks": self.installer.remarks,
            "roles": Vec::from_iter(self.installer.roles.iter().map(role)),
            "caveats": self.caveats(),
        });
        output::markdown(template, context)
    }
}
