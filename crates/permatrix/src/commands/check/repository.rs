//! `check` for the releases of a repository.

use std::path::Path;

use permatrix_analysis::check::{
    CONFIG_FILE, CheckResult, Config, Identity, Policy, ReleasePlace, Tally,
};
use permatrix_explore::Condition;
use permatrix_fetch::Base;
use permatrix_fetch::gitops::{Changes, DeclaredRelease, Repository, Tool, Unread};

use super::SubjectArgs;
use super::chart::judge;
use super::wording::Findings;
use crate::error::Result;
use crate::output::{self, counted};
use crate::policy;
use crate::repository::{Missed, ReleaseEntry, Selection, Survey, Worker, for_each, refuse_values};

/// What a repository is held to. The first policy is that of the base.
struct Rules<'r> {
    repository: &'r Repository,
    config: Config,
    policies: [Option<&'r Policy>; 2],
}

#[derive(Default)]
struct Checked {
    result: CheckResult,
    tally: Tally,
    known: usize,
    is_unread: bool,
}

/// `None` if the user named no repository of releases, or says what one program needs.
pub fn check(args: &SubjectArgs, policy: Option<(&Policy, &Path)>) -> Result<Option<Findings>> {
    let folder = &args.source.chart;
    if !folder.is_dir()
        || folder.join("Chart.yaml").exists()
        || args.evidence.is_about_one_program()
    {
        return args.repository.refuse_shard().map(|()| None);
    }
    let mut config = match &args.config {
        Some(file) => Config::load(file)?,
        None if args.source.no_config || !folder.join(CONFIG_FILE).exists() => Config::default(),
        None => Config::in_folder(folder, &args.source.helm.load_options())?,
    };
    if config.is_about_one_chart() {
        return args.repository.refuse_shard().map(|()| None);
    }
    args.evidence.enable_in(&mut config)?;
    let Some(revision) = &args.base else {
        let Some((repository, selection)) = args.repository.open(&args.source, &args.vary)? else {
            return Ok(None);
        };
        let rules =
            Rules { repository: &repository, config, policies: [None, policy.map(|it| it.0)] };
        let pairs = repository.releases.iter().map(|it| (None, it)).collect();
        return rules.check(pairs, repository.unread.iter().collect(), &selection, true).map(Some);
    };
    let base: Base = args.source.helm.base(folder, revision)?;
    let selection =
        args.repository.selection(&args.source.helm, &args.vary, args.source.release.as_deref())?;
    let Some([old, new]) = args.repository.open_sides(&base, &selection)? else { return Ok(None) };
    refuse_values(&args.source.helm)?;
    base.warning.iter().for_each(output::warning);
    let (changes, old_policy) =
        (Changes::between(&old, &new), policy.map(|it| policy::in_base(it.1, &base)));
    let policy_changes = policy
        .zip(old_policy.as_ref())
        .map(|(now, old)| now.0.changes_since(old))
        .unwrap_or_default();
    // Another policy can object to any release.
    let is_whole = !policy_changes.is_empty();
    let changed =
        changes.releases.iter().filter_map(|[was, now]| Some((was.as_ref(), now.as_ref()?)));
    let mut pairs = Vec::from_iter(
        changed.chain(changes.unchanged.iter().filter(|_| is_whole).map(|it| (Some(it), it))),
    );
    pairs.sort_by_key(|it| &it.1.id);
    let rules =
        Rules { repository: &new, config, policies: [old_policy.as_ref(), policy.map(|it| it.0)] };
    let unread = changes.unread.iter().filter_map(|[_, now]| now.as_ref()).collect();
    let mut report = rules.check(pairs, unread, &selection, false)?;
    report.known.get_or_insert(0);
    report.policy_changes = policy_changes;
    let result = std::mem::take(&mut report.result);
    Ok(Some(report.with(result)))
}

impl Rules<'_> {
    /// Each release comes with what it was in the base. `is_all` says that no release or unread item is left out.
    fn check(
        &self,
        mut pairs: Vec<(Option<&DeclaredRelease>, &DeclaredRelease)>,
        unread: Vec<&Unread>,
        selection: &Selection,
        is_all: bool,
    ) -> Result<Findings> {
        pairs.retain(|it| selection.admits(it.1));
        let pairs = selection.share(pairs);
        let mut parts = for_each(
            &pairs,
            selection,
            |it| Some(it.1),
            |&(old, new), worker| self.of_release(old, new, worker),
        )?;
        let is_complete = parts.iter().all(|it| !it.is_unread);
        let entries = pairs
            .iter()
            .zip(&parts)
            .filter(|it| !it.1.is_unread)
            .map(|it| ReleaseEntry::new(it.0.1, self.repository));
        let mut report = Findings {
            survey: Some(Survey::new(entries.collect(), self.repository, selection)),
            ..Findings::default()
        };
        parts.extend(unread.into_iter().filter(|_| selection.has_rest()).map(|it| {
            let identity = Identity {
                file: self.repository.shown_path(&it.file),
                cluster: it.cluster.clone(),
                ..Identity::default()
            };
            self.of_missed(&Missed::new(it, self.repository), it.digest(), &identity)
        }));
        let known: usize = parts.iter().map(|it| it.known).sum();
        report.known = Some(known).filter(|_| !is_all);
        parts.iter_mut().for_each(|it| report.tally.absorb(std::mem::take(&mut it.tally)));
        let mut result = CheckResult::joined(parts.into_iter().map(|it| it.result));
        if let Some(policy) = self.policies[1] {
            result.findings.extend(policy.expired().into_iter().filter(|_| selection.has_rest()));
            // A release that could not be fetched may be what an exception is for.
            let unused = (is_all && is_complete && !selection.is_by_name())
                .then(|| policy.unused(&report.tally, None));
            match selection.shard {
                Some(_) => report.unused_exceptions = unused,
                None => result.findings.extend(unused.into_iter().flatten()),
            }
        }
        let idle = &self.repository.idle_charts;
        if let Some(first) = idle.first().filter(|_| is_all && selection.has_rest()) {
            let (count, first) = (counted(idle.len(), "chart"), self.repository.shown_path(first));
            result
                .notes
                .push(format!("Not checked: {count} that no release installs, such as {first}."));
        }
        Ok(report.with(result))
    }

    fn of_missed(&self, missed: &Missed, cause: &str, identity: &Identity) -> Checked {
        // What is unread may breach a policy, so then only the policy can let it pass.
        let text = || self.repository.text_of(&missed.location.file);
        let waivers = self.policies[1].is_none().then(|| (&self.config, text()));
        let mut result =
            CheckResult::of_unread(missed.location.clone(), missed.to_string(), cause, waivers);
        let tally = self.policies[1].map(|it| it.excuse(identity, &mut result)).unwrap_or_default();
        Checked { result, tally, known: 0, is_unread: true }
    }

    fn identity(&self, release: &DeclaredRelease) -> Identity {
        let (chart, is_manifests) = (release.chart(), release.tool == Tool::Manifests);
        Identity {
            chart: if is_manifests { String::new() } else { chart.name.clone() },
            repository: chart.repository.clone().unwrap_or_default(),
            release: if is_manifests { String::new() } else { release.settings.release.clone() },
            namespace: release.settings.namespace.clone(),
            cluster: release.cluster().to_owned(),
            file: self.repository.shown_path(&release.file),
            is_manifests,
        }
    }

    fn of_release(
        &self,
        old: Option<&DeclaredRelease>,
        new: &DeclaredRelease,
        worker: &mut Worker,
    ) -> Checked {
        let entry = ReleaseEntry::new(new, self.repository);
        let missed = |reason: &dyn std::fmt::Display| {
            self.of_missed(&entry.missed(reason), &entry.id, &self.identity(new))
        };
        let (mut result, mut tally, unvaried) = match self.of_side(new, self.policies[1], worker) {
            Ok(side) => side,
            Err(error) => return missed(&error),
        };
        // A base that cannot be checked must not block its own repair, so it counts as having nothing.
        let before = old
            .filter(|_| !result.findings.is_empty())
            .and_then(|it| self.of_side(it, self.policies[0], worker).ok());
        let known = before.map_or(0, |it| result.keep_new(&it.0));
        let conditions = Vec::from_iter(
            result.findings.iter().map(|it| &it.when_text).filter(|it| *it != Condition::ALWAYS),
        );
        let legend = entry.legend(|path| conditions.iter().any(|it| it.contains(path)));
        result.notes.extend(legend);
        let file_of = |name: &str| new.file_of(name).map(|it| self.repository.shown_path(&it));
        result.move_to(&ReleasePlace {
            id: &entry.id,
            declared_at: entry.location.clone(),
            file_of: &file_of,
        });
        if let Some(more) = unvaried.map(|it| missed(&it)) {
            result = CheckResult::joined([result, more.result]);
            tally.absorb(more.tally);
        }
        Checked { result, tally, known, is_unread: false }
    }

    fn of_side(
        &self,
        declared: &DeclaredRelease,
        policy: Option<&Policy>,
        worker: &mut Worker,
    ) -> Result<(CheckResult, Tally, Option<&'static str>)> {
        let loaded = worker.loader.load(declared)?;
        let (release, options) = (loaded.release(), worker.options(&[&loaded]));
        // A chart's own contract says what it needs under these values too.
        let mut config = Config::packed(release.source).unwrap_or_default();
        config.is_declared = true;
        config.ignore.extend_from_slice(&self.config.ignore);
        config.enable.extend_from_slice(&self.config.enable);
        let identity = self.identity(declared);
        let policy = policy.map(|it| (it, &identity));
        let (mut result, mut tally) = judge((&release, &options), &config, policy)?;
        if let Some(options) = worker.options_before_patches(&[&loaded]) {
            let (more, used) = judge((&loaded.unrendered(), &options), &config, policy)?;
            result.add_conditional(more);
            tally.absorb(used);
        }
        Ok((result, tally, worker.unvaried(&loaded, true)))
    }
}
