//! Which `rbac.create` governs which object, and where it is not obeyed.

use std::collections::BTreeSet;

use permatrix_cond::{Cond, Dimension};
use permatrix_explore::{Axis, ValuesPath};
use permatrix_objects::Meta;

use super::roles::RoleLinks;
use crate::check::context::{Context, chart_folder};
use crate::habits;
use crate::habits::{is_switch, toggle_scope};

/// An object that is rendered although its toggle is off.
pub(crate) struct Disobedience<'a> {
    pub meta: &'a Meta,
    pub toggle: &'a ValuesPath,
    pub when: Cond,
    pub excuse: Option<Excuse>,
    /// For a binding, its role if that is just as disobedient.
    pub role: Option<&'a Meta>,
}

/// Why the author may have meant an object to be rendered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Excuse {
    /// The fault is the toggle's, and not each object's.
    UnreadToggle,
    /// Its guards do test something about RBAC.
    OwnSwitch,
    /// It belongs to a test, or to a hook that can be turned off.
    OptionalHook,
    /// The toggle is off by default, so it is for some extra objects and not for those that the chart needs.
    OffByDefault,
}

struct Toggle<'a> {
    dimension: Dimension,
    path: &'a ValuesPath,
    /// The keys before `rbac`, which name a subchart or a component.
    scope: &'a [String],
    off: Cond,
}

impl<'a> Toggle<'a> {
    fn of((dimension, axis): (Dimension, &'a Axis)) -> Option<Toggle<'a>> {
        let path = axis.path().filter(|_| is_switch(axis))?;
        let off = dimension.is(axis.choices.iter().position(|choice| choice.value == false)?);
        Some(Toggle { dimension, path, scope: toggle_scope(path)?, off })
    }

    fn guards(&self, meta: &Meta) -> bool {
        !meta.when.intersects(self.off)
    }

    fn is_unread(&self, context: &Context) -> bool {
        let objects = &context.model.objects;
        let accounts = objects.service_accounts.iter().map(|it| &it.meta);
        let spelled = format!(".Values.{}", self.path);
        !rbac_objects(context)
            .chain(accounts)
            .any(|it| it.when.dimensions().contains(&self.dimension))
            && !context.model.sources.iter().any(|file| file.text.text().contains(&spelled))
    }
}

pub(super) fn disobedient<'a>(context: &Context<'a>, links: &RoleLinks) -> Vec<Disobedience<'a>> {
    let toggles: Vec<Toggle> = context.space.axes().filter_map(Toggle::of).collect();
    let (roles, bindings) = (&context.model.objects.roles, &context.model.objects.bindings);
    let unread = toggles.iter().filter(|it| it.is_unread(context)).map(|it| it.dimension);
    let unread: Vec<Dimension> = unread.collect();
    let judge = |meta: &'a Meta, partners: Vec<&Meta>| {
        if toggles.iter().any(|toggle| toggle.guards(meta)) {
            return None;
        }
        let is_partners = |toggle: &Toggle| partners.iter().any(|partner| toggle.guards(partner));
        let candidates = toggles.iter().filter(|it| is_partners(it) || governs(context, it, meta));
        let toggle = candidates.max_by_key(|toggle| (is_partners(toggle), toggle.scope.len()))?;
        let has_own_switch =
            meta.when.dimensions().contains(&toggle.dimension) || tests_rbac(context, meta);
        // Whether an object is part of a component is a guess, and its own switch speaks against it.
        if has_own_switch
            && !is_partners(toggle)
            && toggle.scope.len() > depth(chart(context, meta))
        {
            return None;
        }
        let when = meta.when & toggle.off;
        let excuse = match () {
            _ if unread.contains(&toggle.dimension) => Some(Excuse::UnreadToggle),
            _ if has_own_switch => Some(Excuse::OwnSwitch),
            // Half of a pair is never meant.
            _ if is_partners(toggle) => None,
            _ if is_optional_hook(context, meta) => Some(Excuse::OptionalHook),
            _ => toggle.off.holds(&Default::default()).then_some(Excuse::OffByDefault),
        };
        Some(Disobedience { meta, toggle: toggle.path, when, excuse, role: None })
    };
    let of_roles = roles.iter().enumerate().map(|(index, role)| {
        judge(&role.meta, links.of_role(index).map(|link| &bindings[link.binding].meta).collect())
    });
    let of_roles: Vec<Option<Disobedience>> = of_roles.collect();
    let of_bindings = bindings.iter().enumerate().filter_map(|(index, binding)| {
        let own =
            judge(&binding.meta, links.of_binding(index).map(|it| &roles[it.role].meta).collect())?;
        let mut alike = links.of_binding(index).filter_map(|link| of_roles[link.role].as_ref());
        Some(Disobedience {
            role: alike.find(|it| it.toggle == own.toggle).map(|it| it.meta),
            ..own
        })
    });
    let of_bindings: Vec<Disobedience> = of_bindings.collect();
    of_roles.into_iter().flatten().chain(of_bindings).collect()
}

fn rbac_objects<'a>(context: &Context<'a>) -> impl Iterator<Item = &'a Meta> + use<'a> {
    let objects = &context.model.objects;
    objects.roles.iter().map(|it| &it.meta).chain(objects.bindings.iter().map(|it| &it.meta))
}

fn is_optional_hook(context: &Context, meta: &Meta) -> bool {
    if !meta.when.intersects(meta.hook) {
        return false;
    }
    let lasting = rbac_objects(context).filter(|other| !other.when.intersects(other.hook));
    let shared: BTreeSet<Dimension> = lasting.flat_map(|other| other.when.dimensions()).collect();
    let source = context.model.sources.get(meta.site.file);
    context.axes(meta.when).any(|(dimension, axis)| is_switch(axis) && !shared.contains(&dimension))
        || habits::holds_tests(&source.path, &source.text.text())
}

/// Whether an object is in the toggle's chart, and in its component if it has one.
fn governs(context: &Context, toggle: &Toggle, meta: &Meta) -> bool {
    let (own, depth) = (chart(context, meta), depth(chart(context, meta)));
    let roles = context.model.objects.roles.iter();
    let mut guarded = roles.map(|role| &role.meta).filter(|it| toggle.guards(it));
    let is_in_chart = guarded.any(|other| chart(context, other) == own);

    let Some(component) = toggle.scope.get(depth..).and_then(<[String]>::last) else {
        return is_in_chart || depth == 0;
    };
    let is_within = |axis: &Axis| {
        axis.path()
            .is_some_and(|it| it.keys().split_last().is_some_and(|(_, keys)| keys == toggle.scope))
    };
    let is_folder = |folder: &str| folder.replace('-', "").eq_ignore_ascii_case(component);
    is_in_chart
        && (context.axes(meta.when).any(|(_, axis)| is_within(axis))
            || file(context, meta)[own.len()..].split('/').any(is_folder))
}

fn file<'a>(context: &Context<'a>, meta: &Meta) -> &'a str {
    &context.model.sources.get(context.model.outermost(meta.site).file).path
}

/// The folder of the subchart that an object is in.
fn chart<'a>(context: &Context<'a>, meta: &Meta) -> &'a str {
    chart_folder(file(context, meta))
}

fn depth(chart: &str) -> usize {
    chart.split('/').filter(|folder| *folder == "charts").count()
}

fn tests_rbac(context: &Context, meta: &Meta) -> bool {
    let guards = context.model.record.guards(meta.kind.site.trail);
    let mut tests = guards.filter(|guard| guard.kind != permatrix_template::GuardKind::Include);
    // `if namespaced, Role, else ClusterRole` chooses a kind, and is no switch.
    tests.any(|guard| {
        meta.site.line > guard.site.line && habits::tests_rbac(&context.model.line(guard.site))
    })
}
