//! Asks permatrix and the server whether the same requests are allowed.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use indexmap::IndexSet;
use permatrix_analysis::permissions::Snapshot;
use permatrix_chart::{Release, Source};
use permatrix_explore::Renderer;
use permatrix_objects::Name;
use permatrix_rbac::{Coverage, Permission, Subject};
use rayon::prelude::*;
use serde_json::{Value as Json, json};

use crate::policies::{GROUPS, NAMES, NAMESPACES, RESOURCES, URLS, VERBS};
use crate::server::{QUIET, RBAC, Server, items};
use crate::{Result, Tally, pick};

pub const REVIEWS: &str = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
const ACCOUNT_PREFIX: &str = "system:serviceaccount:";

pub struct Examiner<'a> {
    server: &'a Server,
    /// What permatrix makes of the bindings that every cluster starts with.
    defaults: Vec<Permission>,
}

pub fn manifests(text: String) -> Source {
    Source::Manifests(vec![("objects.json".into(), text.into())])
}

pub fn manifests_of(objects: &[Json]) -> Source {
    manifests(json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string())
}

/// What `permatrix list` gives for the objects.
pub fn listed(objects: &[Json]) -> Result<Vec<Permission>> {
    let source = manifests_of(objects);
    Ok(Snapshot::of(&Renderer::new(&Release::new(&source)))?.permissions.into_keys().collect())
}

impl<'a> Examiner<'a> {
    pub fn new(server: &'a Server) -> Result<Examiner<'a>> {
        let mut bindings = Vec::new();
        for kind in ["ClusterRoleBinding", "RoleBinding"] {
            let list = server.get(&format!("{RBAC}/{}s", kind.to_lowercase()))?;
            for mut binding in items(&list).cloned() {
                binding["kind"] = kind.into();
                binding["apiVersion"] = list["apiVersion"].clone();
                bindings.push(binding);
            }
        }
        Ok(Examiner { server, defaults: listed(&bindings)? })
    }

    pub fn default_bindings(&self, rng: &mut Rng) -> Result<Tally> {
        let hints = Hints::new(&self.defaults, Vec::new());
        self.examine(&[], &[], &hints, 1000, rng)
    }

    /// Applies the objects, of which permatrix says that they grant `granted`, and removes them again.
    pub fn examine(
        &self,
        objects: &[Json],
        granted: &[Permission],
        hints: &Hints,
        count: usize,
        rng: &mut Rng,
    ) -> Result<Tally> {
        let created: Vec<String> =
            objects.iter().map(|object| self.server.create(object)).collect::<Result<_>>()?;
        let coverage: Coverage = granted.iter().chain(&self.defaults).collect();
        let mut quiet = QUIET;
        self.server.settle(quiet)?;
        let requests = hints.requests(&coverage, count, rng);

        let mut tally = self.ask(&requests, &coverage)?;
        // Nothing tells when the controller and the authorizer have caught up. All is asked again,
        // so that every answer comes from one state.
        while !tally.disagreements.is_empty() && quiet < Duration::from_secs(1) {
            quiet *= 3;
            self.server.settle(quiet)?;
            tally = self.ask(&requests, &coverage)?;
        }
        if !tally.disagreements.is_empty() {
            println!("With these objects: {}", json!(objects));
        }
        self.server.delete(&created)?;
        Ok(tally)
    }

    fn ask(&self, requests: &[Permission], coverage: &Coverage) -> Result<Tally> {
        let server = self.server;
        let answers = requests.par_iter().map(|request| {
            let answer =
                server.post(REVIEWS, &review(request)).map_err(|error| error.to_string())?;
            answer["status"]["allowed"].as_bool().ok_or_else(|| answer.to_string())
        });
        let answers: Vec<bool> = answers.collect::<std::result::Result<_, String>>()?;
        let mut tally = Tally::default();
        for (request, allowed) in requests.iter().zip(answers) {
            tally.asked += 1;
            tally.approved += usize::from(allowed);
            if predicts(coverage, request) != allowed {
                tally.disagreements.push(format!("{request}: the server says {allowed}"));
            }
        }
        Ok(tally)
    }
}

/// permatrix's answer.
fn predicts(coverage: &Coverage, request: &Permission) -> bool {
    let mut aliases = request.subject.aliases().into_iter();
    aliases.any(|subject| coverage.allowed(&Permission { subject, ..request.clone() }).is_true())
}

fn review(request: &Permission) -> Json {
    let Subject { kind, namespace, name } = &request.subject;
    let mut spec = match (&**kind, namespace) {
        ("Group", _) => json!({"user": "someone", "groups": [name]}),
        (_, None) => json!({"user": name}),
        (_, Some(namespace)) => json!({
            "user": format!("{ACCOUNT_PREFIX}{namespace}:{name}"),
            "groups": [
                "system:authenticated",
                "system:serviceaccounts",
                format!("system:serviceaccounts:{namespace}"),
            ],
        }),
    };
    match request.resource.as_deref() {
        None => {
            spec["nonResourceAttributes"] =
                json!({"verb": request.verb, "path": request.non_resource_url});
        }
        Some(resource) => {
            let (resource, subresource) = resource.split_once('/').unwrap_or((resource, ""));
            spec["resourceAttributes"] = json!({
                "verb": request.verb, "group": request.api_group, "resource": resource,
                "subresource": subresource, "name": request.resource_name,
                "namespace": request.namespace,
            });
        }
    }
    json!({"spec": spec})
}

/// Permissions near which requests are made.
pub struct Hints {
    /// By subject and built-in role, so that a big role does not take all the requests.
    claimed: Vec<Vec<Permission>>,
    /// What might have been granted too. It finds the permissions that permatrix overlooks.
    possible: Vec<Permission>,
}

impl Hints {
    pub fn new(claimed: &[Permission], possible: Vec<Permission>) -> Hints {
        let mut sets = BTreeMap::<_, Vec<Permission>>::new();
        for held in claimed.iter().filter(|held| !held.subject.is_unbound_role()) {
            sets.entry((&held.subject, &held.builtin_role)).or_default().push(held.clone());
        }
        let possible = possible.into_iter().filter(|held| !held.subject.is_unbound_role());
        Hints { claimed: sets.into_values().collect(), possible: possible.collect() }
    }

    /// At most `count` different requests, of which permatrix allows about half.
    fn requests(&self, coverage: &Coverage, count: usize, rng: &mut Rng) -> Vec<Permission> {
        let all: IndexSet<Permission> = (0..count * 3).filter_map(|_| self.request(rng)).collect();
        let (mut allowed, mut denied): (Vec<Permission>, Vec<Permission>) =
            all.into_iter().partition(|request| predicts(coverage, request));
        allowed.truncate(count / 2);
        denied.truncate(allowed.len().max(count / 20));
        [allowed, denied].concat()
    }

    /// A request that a hint allows, or else one that differs from that in one respect.
    fn request(&self, rng: &mut Rng) -> Option<Permission> {
        let possible = (rng.u8(..5) == 0).then(|| rng.choice(&self.possible)).flatten();
        let claimed = rng.choice(&self.claimed).and_then(|set| rng.choice(set));
        let mut request = possible.or(claimed).or_else(|| rng.choice(&self.possible))?.clone();
        fill_wildcards(&mut request, rng);
        if rng.u8(..4) > 0 {
            self.nudge(&mut request, rng);
        }
        request.builtin_role = None;
        request.subject = requester(request.subject, rng);
        Some(request)
    }

    fn nudge(&self, request: &mut Permission, rng: &mut Rng) {
        let word = |rng: &mut Rng, words: &[&str]| Some(Name::from(pick(rng, words)));
        let other = rng.choice(&self.claimed).map(|set| set[0].subject.clone());
        match (rng.u8(..9), request.resource.clone()) {
            (0, _) => request.verb = pick(rng, VERBS).into(),
            (1, _) => request.subject = other.unwrap_or(Subject::new("User", None, "stranger")),
            (2, _) => request.subject = namesake(&request.subject, rng),
            (3..6, None) => request.non_resource_url = word(rng, URLS),
            (_, None) => {
                let url = request.non_resource_url.as_deref().unwrap_or_default();
                let near =
                    [format!("{url}/"), format!("{url}x"), url[..url.len().max(2) - 1].into()];
                request.non_resource_url = rng.choice(near).map(Name::from);
            }
            (3, _) => request.api_group = word(rng, GROUPS),
            (4, _) => request.resource = word(rng, RESOURCES),
            (5, _) => request.resource_name = word(rng, NAMES),
            (6, _) => request.namespace = word(rng, NAMESPACES).filter(|_| rng.bool()),
            (_, Some(resource)) => {
                let whole = resource.split('/').next().unwrap_or_default();
                let part = pick(rng, &["", "/status", "/scale", "/log", "/*"]);
                request.resource = Some(format!("{whole}{part}").into());
            }
        }
    }
}

/// Mostly puts something in the place of each `*`, even where Kubernetes takes it literally.
fn fill_wildcards(request: &mut Permission, rng: &mut Rng) {
    let places = [
        (Some(&mut request.verb), VERBS),
        (request.api_group.as_mut(), GROUPS),
        (request.resource.as_mut(), &["pods", "deployments", "nodes/proxy", "log"]),
        (request.resource_name.as_mut(), NAMES),
        (request.non_resource_url.as_mut(), &["/", "/ready", "/metrics", "z"]),
    ];
    for (text, words) in places {
        if let Some(text) = text.filter(|_| rng.u8(..8) > 0) {
            *text = text.replace('*', pick(rng, words)).into();
        }
    }
    if request.resource.is_some() {
        // A request without a name has the empty one.
        request.resource_name.get_or_insert_with(|| pick(rng, NAMES).into());
        let anywhere = rng.bool().then(|| pick(rng, NAMESPACES).into());
        request.namespace = request.namespace.take().or(anywhere);
    }
}

/// Someone else of the same name.
fn namesake(subject: &Subject, rng: &mut Rng) -> Subject {
    match &*subject.kind {
        "ServiceAccount" if rng.bool() => {
            Subject { namespace: Some(pick(rng, NAMESPACES).into()), ..subject.clone() }
        }
        "User" => Subject::new("Group", None, &subject.name),
        _ => Subject::new("User", None, &subject.name),
    }
}

/// Who makes a request as `subject`: a user with an account's name is that account.
fn requester(subject: Subject, rng: &mut Rng) -> Subject {
    let account = subject.name.strip_prefix(ACCOUNT_PREFIX).and_then(|rest| rest.split_once(':'));
    match (&*subject.kind, account) {
        ("User", Some((namespace, name))) => Subject::new("ServiceAccount", Some(namespace), name),
        ("Group", _) if subject.name.starts_with("system:serviceaccounts") && rng.bool() => {
            Subject::new("ServiceAccount", Some(pick(rng, NAMESPACES)), "member")
        }
        _ => subject,
    }
}
