//! The controls that the restricted level adds. Each gives a word for whatever breaks it, or is missing.

use permatrix_cond::Cond;
use permatrix_objects::Word;

use super::baseline::{self, unless};
use super::interest::RESTRICTED_SOURCES;
use super::spec::{PodSpec, refused};

pub(super) fn privilege_escalation(pod: &mut PodSpec) -> Vec<Word> {
    const KEY: &str = "allowPrivilegeEscalation";
    let found = pod.contexts.clone().into_iter().map(|it| {
        Word::new(
            it.context - pod.boolean(&it, KEY, false),
            "allowPrivilegeEscalation is not false",
            it.get(KEY).site,
        )
    });
    unless(found.collect(), pod.is_for_windows())
}

pub(super) fn capabilities(pod: &mut PodSpec) -> Vec<Word> {
    let mut found = Vec::new();
    for context in pod.contexts.clone() {
        let dropped = pod.strings(&context, &["capabilities", "drop"]);
        found.push(Word::new(
            context.context - dropped.has("ALL"),
            "ALL is not dropped",
            dropped.site,
        ));
        found.extend(refused(pod.strings(&context, &["capabilities", "add"]), |it| {
            it == "NET_BIND_SERVICE"
        }));
    }
    unless(found, pod.is_for_windows())
}

pub(super) fn volumes(pod: &mut PodSpec) -> Vec<Word> {
    let mut found = Vec::new();
    for volume in &pod.volumes {
        let is_restricted = |key: &str| key == "hostPath" || RESTRICTED_SOURCES.contains(&key);
        let sources = volume.fields().into_iter().filter(|it| is_restricted(&it.label));
        found.extend(
            sources.map(|it| Word::new(it.wherever(|node| !node.is_null()), &*it.label, it.site)),
        );
        found.extend(pod.fields.unknowns(volume));
    }
    found
}

pub(super) fn run_as_non_root(pod: &mut PodSpec) -> Vec<Word> {
    const KEY: &str = "runAsNonRoot";
    let inherited = pod.boolean(&pod.context.clone(), KEY, true);
    let mut found = Vec::new();
    for context in pod.all_contexts() {
        found.push(Word::new(
            pod.boolean(&context, KEY, false),
            "runAsNonRoot is not true",
            context.get(KEY).site,
        ));
    }
    for context in pod.contexts.clone() {
        let unset = context.context - pod.boolean(&context, KEY, true) - inherited;
        found.push(Word::new(unset, "runAsNonRoot is not true", context.get(KEY).site));
    }
    unless(found, pod.has_own_users())
}

pub(super) fn run_as_user(pod: &mut PodSpec) -> Vec<Word> {
    let users = pod.all_contexts().into_iter().map(|it| pod.scalar(&it, &["runAsUser"]));
    let found = Vec::from_iter(users.flat_map(|it| refused(it, |it| it != "0")));
    let excused = if found.is_empty() { Cond::FALSE } else { pod.has_own_users() };
    unless(found, excused)
}

pub(super) fn seccomp(pod: &mut PodSpec) -> Vec<Word> {
    const WAY: [&str; 2] = ["seccompProfile", "type"];
    let mut found = baseline::seccomp(pod);
    let inherited = pod.scalar(&pod.context.clone(), &WAY).present();
    for context in pod.contexts.clone() {
        let own = pod.scalar(&context, &WAY);
        found.push(Word::new(
            context.context - own.present() - inherited,
            "no seccompProfile",
            own.site,
        ));
    }
    unless(found, pod.is_for_windows())
}
