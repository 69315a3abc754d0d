//! Reads as whom a workload runs, whether it has a token, and what its containers are started with.

use permatrix_cond::Cond;
use permatrix_objects::{Field, FieldReader, METADATA, NodeCursor, ObjectHead, ObjectScope, Word};
use permatrix_value::Origin;
use permatrix_yaml::Node;
use permatrix_yaml::Select::{self, All, Keys};

use crate::model::{TokenMount, Workload};
use crate::needs::{ConfigFile, Container, Election, KUBECTL};
use crate::pods::pod_spec;
use crate::pods::token::{AUTOMOUNT, projected_token};

type Entry = (&'static str, Select);

/// These keys of a pod's spec, wherever a workload has that, and the object's `metadata`.
macro_rules! of_pod {
    ($($entry:expr),*) => {{
        const TEMPLATE: Entry = ("template", Keys(&[("spec", Keys(&[$($entry),*]))]));
        const JOB: Entry = ("jobTemplate", Keys(&[("spec", Keys(&[TEMPLATE]))]));
        Keys(&[("metadata", METADATA), ("spec", Keys(&[$($entry,)* TEMPLATE, JOB]))])
    }};
}

const ACCOUNT: Entry = ("serviceAccountName", All);
const OLD_ACCOUNT: Entry = ("serviceAccount", All);
const CONFIG_MAP: Entry = ("configMap", Keys(&[("name", All)]));
const CONTAINER: Select = Keys(&[
    ("image", All),
    ("command", All),
    ("args", All),
    ("env", Keys(&[("name", All), ("value", All)])),
]);

const IDENTITY: Select = of_pod!(ACCOUNT, OLD_ACCOUNT, (AUTOMOUNT, All));
const VOLUMES: Select = of_pod!(("volumes", Keys(&[CONFIG_MAP, ("projected", All)])));
const CONTAINERS: Select = of_pod!(("containers", CONTAINER), ("initContainers", CONTAINER));
const DATA: Select = Keys(&[("metadata", METADATA), ("data", All)]);

/// The object, if it is of a kind that makes pods, or names an account. `noted` learns which values have to vary.
pub(super) fn workload(
    head: &ObjectHead<'_>,
    signs: &[&str],
    noted: &mut FieldReader,
) -> Option<Workload> {
    let (kind, fields) = (&*head.kind.text, &mut FieldReader::default());
    let (node, way) = (head.read(&IDENTITY), pod_spec(kind));
    let whole = NodeCursor::new(&node, head.kind.when, kind.into());
    let when = way.map_or_else(|| account(fields, kind, &whole).present(), |_| whole.context);
    let (meta, at) = head.object(fields, &node, when, ObjectScope::Namespace)?;
    let mut workload = Workload {
        service_account: account(fields, kind, &at),
        // The operator of a custom resource decides that.
        token: TokenMount { given: meta.when, withheld: Cond::FALSE, site: meta.site },
        containers: Vec::new(),
        elections: Vec::new(),
        config_maps: Field::default(),
        meta,
    };
    let Some(way) = way else { return Some(workload) };
    workload.token = token(&at.path(way), noted);
    let may_run_scripts = signs.contains(&KUBECTL) && head.may_mention(&[CONFIG_MAP.0]);
    if may_run_scripts || head.may_mention(&["serviceAccountToken"]) {
        let node = head.read(&VOLUMES);
        let volumes =
            NodeCursor::new(&node, at.context, kind.into()).path(way).get("volumes").items();
        workload.token.given |= projected_token(fields, &volumes);
        let projected = volumes.iter().flat_map(|it| it.path(&["projected", "sources"]).items());
        let names =
            volumes.iter().cloned().chain(projected).map(|it| it.path(&[CONFIG_MAP.0, "name"]));
        workload.config_maps.words = names.flat_map(|it| fields.string(&it).words).collect();
    }
    if may_run_scripts || head.may_mention(signs) {
        let containers = |node: &Node| {
            let spec = NodeCursor::new(node, at.context, kind.into()).path(way);
            let all =
                ["initContainers", "containers"].into_iter().flat_map(|key| spec.get(key).items());
            Vec::from_iter(all.map(|it| Container::read(&mut FieldReader::default(), &it)))
        };
        workload.containers = containers(&head.read(&CONTAINERS));
        if workload.containers.iter().any(Container::is_undecided) && head.may_mention(signs) {
            workload.containers = containers(&head.read_about(&CONTAINERS, signs));
        }
        workload.elections = workload.containers.iter().filter_map(Election::of).collect();
        let switches = workload.elections.iter().flat_map(|it| &it.switch.words);
        let origins = switches.flat_map(Word::origins).filter(|it: &Origin| it.is_some());
        noted.switches.extend(origins.map(|origin| (origin, "".into())));
    }
    Some(workload)
}

/// Of an account, or of a pod's spec. Only a value that withholds the token is worth varying.
pub(super) fn token(owner: &NodeCursor<'_>, noted: &mut FieldReader) -> TokenMount {
    let (fields, at) = (&mut FieldReader::default(), owner.get(AUTOMOUNT));
    let (given, withheld) = (fields.boolean(&at, true), fields.switch(&at, false));
    if !withheld.is_false() {
        noted.switches.append(&mut fields.switches);
    }
    TokenMount { given, withheld, site: at.site }
}

/// The entries of a ConfigMap that may call kubectl.
pub(super) fn scripts(head: &ObjectHead<'_>) -> Vec<ConfigFile> {
    let (fields, node) =
        (&mut FieldReader::default(), head.read_about(&DATA, &[KUBECTL, "name:", "namespace:"]));
    let Some((owner, at)) = head.object(fields, &node, head.kind.when, ObjectScope::Namespace)
    else {
        return Vec::new();
    };
    let files = at.get("data").fields().into_iter().map(|entry| ConfigFile {
        owner: owner.clone(),
        key: entry.label.as_ref().into(),
        text: fields.string(&entry),
    });
    let may_call = |word: &Word| word.is_undecided() || word.text.contains(KUBECTL);
    files.filter(|file| file.text.words.iter().any(may_call)).collect()
}

fn account(fields: &mut FieldReader, kind: &str, at: &NodeCursor) -> Field {
    let (preferred, fallback) = match pod_spec(kind).map(|path| at.path(path)) {
        Some(pod) => (pod.get(ACCOUNT.0), pod.get(OLD_ACCOUNT.0)),
        None => {
            let nested = at.path(&["spec", "template", "spec", ACCOUNT.0]);
            (at.path(&["spec", ACCOUNT.0]), nested)
        }
    };
    fields.first_string(&preferred, &fallback)
}
