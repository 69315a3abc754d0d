//! Where an account is named that the chart should have created.

use permatrix_cond::{Cond, Dimension};
use permatrix_explore::Axis;
use permatrix_objects::{Field, Meta};
use permatrix_rbac::ServiceAccount;

use super::inputs::NameInputs;
use crate::check::context::Context;
use crate::habits;
use crate::habits::{ABOUT_ACCOUNTS, ABOUT_CREATING, is_switch, mentions, sounds_cluster_scoped};

/// Every namespace has it.
const DEFAULT: &str = "default";

/// A workload's account, or a binding's subject.
pub(crate) struct AccountReference<'a> {
    pub owner: &'a Meta,
    /// The owner's index among the workloads or the bindings.
    pub index: usize,
    pub when: Cond,
    pub namespace: &'a Field,
    pub name: &'a Field,
    /// Where it names an account other than `default`.
    pub named: Cond,
    /// Where the chart renders that account.
    pub created: Cond,
    pub absences: Vec<Absence<'a>>,
}

/// Where the account is not there although this template is meant to create it.
pub(crate) struct Absence<'a> {
    pub account: &'a ServiceAccount,
    pub when: Cond,
}

impl AccountReference<'_> {
    /// Where both mean the same account.
    pub fn same(&self, other: &AccountReference) -> Cond {
        let defaults = (self.when - self.named) & (other.when - other.named);
        (self.name.equals(other.name) | defaults) & self.namespace.equals(other.namespace)
    }

    /// Where a value for the account's name has the last word, and the `create` beside it is off: the
    /// user is to bring the account. `counts` is asked about each such switch's choice.
    pub fn left_to_user(&self, context: &Context, counts: fn(usize) -> bool) -> Cond {
        let mut found = Cond::FALSE;
        for word in &self.name.words {
            let Some(value) = context.links().inputs.supplier(word) else { continue };
            let switches = value.path().map(habits::account_switches).unwrap_or_default();
            let offs = switches.iter().flat_map(|path| context.space.axes_at(path));
            let offs = offs.filter_map(|(dimension, axis)| {
                let off = axis.choices.iter().position(|choice| choice.value == false)?;
                counts(off).then(|| dimension.is(off))
            });
            let off = Cond::any(offs);
            if !off.is_false() {
                let own = context.axes(word.when).filter(|(_, axis)| axis.input == value.input);
                let own: Vec<Dimension> = own.map(|(dimension, _)| dimension).collect();
                found |= off & word.when.exists(&own);
            }
        }
        found
    }

    pub fn absent(&self) -> Cond {
        Cond::any(self.absences.iter().map(|absence| absence.when))
    }
}

pub(super) fn of_workloads<'a>(
    context: &Context<'a>,
    inputs: &NameInputs,
) -> Vec<AccountReference<'a>> {
    let workloads = context.model.objects.workloads.iter().enumerate();
    // A cluster-scoped custom resource does not tell in which namespace its account is.
    let placed = workloads.filter(|(_, workload)| !sounds_cluster_scoped(&workload.meta.kind.text));
    let reference = |(index, it): (usize, &'a permatrix_rbac::Workload)| {
        let account = (&it.meta.namespace, &it.service_account);
        resolve(context, inputs, (index, &it.meta), it.meta.when, account)
    };
    placed.map(reference).collect()
}

pub(super) fn of_subjects<'a>(
    context: &Context<'a>,
    inputs: &NameInputs,
) -> Vec<AccountReference<'a>> {
    let mut references = Vec::new();
    for (index, binding) in context.model.objects.bindings.iter().enumerate() {
        for subject in &binding.subjects {
            // Without a name or a namespace the subject is invalid, which is another rule's matter.
            let when =
                subject.namespace.present() & (subject.name.present() - subject.name.has(""));
            if !when.is_false() {
                let account = (&subject.namespace, &subject.name);
                references.push(resolve(context, inputs, (index, &binding.meta), when, account));
            }
        }
    }
    references
}

fn resolve<'a>(
    context: &Context<'a>,
    inputs: &NameInputs,
    (index, owner): (usize, &'a Meta),
    when: Cond,
    (namespace, name): (&'a Field, &'a Field),
) -> AccountReference<'a> {
    let named = (when & name.present()) - name.has(DEFAULT);
    let accounts = context.model.objects.service_accounts.iter();
    let mut namesakes: Vec<_> =
        accounts.map(|it| (it, named & name.equals(&it.meta.name))).collect();
    namesakes.retain(|(_, alike)| !alike.is_false());
    let near = |account: &ServiceAccount| namespace.equals(&account.meta.namespace);
    let created = Cond::any(namesakes.iter().map(|(account, alike)| *alike & near(account)));

    // The blame goes to the account that it names most readily.
    namesakes.sort_by_cached_key(|(account, alike)| {
        let changes = |cond| context.space.simplest(cond).map_or(usize::MAX, |at| at.len());
        (changes(*alike & near(account)), changes(*alike))
    });
    namesakes.retain(|(_, alike)| context.space.is_ordinary(*alike));
    let (mut missing, mut absences) = (named - created, Vec::new());
    for (account, alike) in namesakes {
        if missing.is_false() {
            break;
        }
        let when = missing & promised(context, inputs, name, account, alike);
        absences.extend((!when.is_false()).then_some(Absence { account, when }));
        missing -= when;
    }
    AccountReference { owner, index, when, namespace, name, named, created, absences }
}

/// Where the user has asked the chart for this account: with the switches for accounts left as they
/// are, other values would make the names agree. Elsewhere the user is meant to bring it.
fn promised(
    context: &Context,
    inputs: &NameInputs,
    name: &Field,
    account: &ServiceAccount,
    alike: Cond,
) -> Cond {
    let guards: Vec<&Axis> = context.axes(account.meta.when).map(|(_, axis)| axis).collect();
    let is_own =
        |axis: &Axis| mentions(axis, ABOUT_ACCOUNTS) && (is_switch(axis) || guards.contains(&axis));
    let is_any = |axis: &Axis| is_own(axis) || is_switch(axis) && mentions(axis, ABOUT_CREATING);
    let own: Vec<&&Axis> = guards.iter().filter(|axis| is_own(axis) && is_switch(axis)).collect();
    let as_asked = match own.is_empty() {
        true => {
            let asked = asks_for_account(context, name) & context.possible_with(alike, is_own);
            context.possible_with(alike, is_any) | asked
        }
        false => context.possible_with(alike, is_own),
    };
    // `serviceAccount.name` is for the account that `serviceAccount.create` makes.
    let parent = |axis: &Axis| axis.path().and_then(|it| Some(it.keys().split_last()?.1.to_vec()));
    let is_for_it = |value: &Axis| {
        habits::is_own_name(value) && own.iter().any(|switch| parent(switch) == parent(value))
    };
    is_wanted(context, account)
        & Cond::any(name.words.iter().map(|word| match inputs.supplier(word) {
            None => word.when & as_asked,
            Some(value) if is_for_it(value) => word.when & context.possible_with(alike, is_any),
            Some(_) => word.when & context.possible_with(alike & word.when, is_any),
        }))
}

/// Where a `serviceAccount.create` is on that bears on this name, or on nothing, and guards no account.
fn asks_for_account(context: &Context, name: &Field) -> Cond {
    let accounts = &context.model.objects.service_accounts;
    let switches = context
        .space
        .axes()
        .filter(|(_, axis)| is_switch(axis) && mentions(axis, habits::CREATES_AN_ACCOUNT));
    Cond::any(switches.filter_map(|(dimension, axis)| {
        let bears_on = |when: Cond| when.dimensions().contains(&dimension);
        let is_its = name.words.iter().any(|word| bears_on(word.when))
            || accounts.len() == 1 && axis.path().is_some_and(|path| path.keys().len() <= 2);
        let on = axis.choices.iter().position(|choice| choice.value == true)?;
        (is_its && !accounts.iter().any(|it| bears_on(it.meta.when))).then(|| dimension.is(on))
    }))
}

/// Where the account's `create` is not off. A feature may force the account into being even then,
/// but that is no promise to someone who brings their own.
fn is_wanted(context: &Context, account: &ServiceAccount) -> Cond {
    let creates = |axis: &Axis| mentions(axis, habits::CREATES_AN_ACCOUNT);
    let switches = context.axes(account.meta.when).filter(|(_, axis)| creates(axis));
    let offs = switches.filter_map(|(dimension, axis)| {
        Some(dimension.is(axis.choices.iter().position(|choice| choice.value == false)?))
    });
    // Some accounts are only there in place of another, whose switch is off.
    let offs: Vec<Cond> = offs.collect();
    if offs.is_empty() { Cond::TRUE } else { !Cond::all(offs) }
}
