//! The requests of one call of kubectl. Whatever is not understood gives none.

use permatrix_value::FileId;
use permatrix_yaml::Node;

use super::conventions::{Ask, GET, Operands, SUBCOMMANDS, SUBTYPED, Subcommand, VARIANTS, WATCH};
use super::invocation::Invocation;
use super::request::{Place, Request, Which};
use super::shell::{UNKNOWN_TEXT, UNKNOWN_WORDS};
use crate::catalogue::{Availability, Catalogue, Resource};

/// The objects of one resource that a call is about.
#[derive(Clone)]
pub(super) struct Target<'c> {
    resource: &'c Resource,
    /// `Unnamed` if they are selected.
    which: Which,
    namespace: Option<Place>,
}

/// What a call does.
pub(super) struct Effect<'c> {
    pub subcommand: &'static str,
    pub requests: Vec<Request>,
    /// The objects that it prints, for the next command of a pipe.
    pub prints: Vec<Target<'c>>,
}

/// The text, unless a shell, `xargs` or Kubernetes fills something in.
fn known(text: &str) -> Option<&str> {
    Some(text).filter(|it| {
        !it.is_empty() && !it.contains([UNKNOWN_TEXT, UNKNOWN_WORDS, '$', '{', '%', '*'])
    })
}

fn named(text: &str) -> Which {
    known(text).map_or(Which::Unknown, |name| Which::Named(name.into()))
}

fn place(namespace: &str) -> Place {
    known(namespace).map_or(Place::Unknown, |name| Place::Namespace(name.into()))
}

/// `po`, `Deployment` or `deployments.v1.apps`, if only one resource is the likeliest.
fn resource<'c>(catalogue: &'c Catalogue, typed: &str) -> Option<&'c Resource> {
    let (name, group) =
        typed.split_once('.').map_or((typed, None), |(it, group)| (it, Some(group)));
    let is_meant = |it: &&Resource| {
        matches!(it.availability, Availability::Served | Availability::Custom)
            && group.is_none_or(|group| {
                group == it.group || group.split_once('.').is_some_and(|(_, rest)| rest == it.group)
            })
    };
    match Vec::from_iter(catalogue.spelled(name).into_iter().filter(is_meant))[..] {
        [only] => Some(only),
        [first, ..] if first.availability == Availability::Served || first.group.is_empty() => {
            Some(first)
        }
        _ => None,
    }
}

/// The objects in a here-document.
pub(super) fn written<'c>(text: &str, catalogue: &'c Catalogue) -> Vec<Target<'c>> {
    let target = |document: &Node| {
        let read = |keys: &[&str]| {
            let node =
                keys.iter().try_fold(document, |node, key| Some(node.get(key).first()?.1))?;
            Some(node.as_str()?.text().into_owned())
        };
        let (version, kind) = (read(&["apiVersion"])?, read(&["kind"])?);
        let group = version.split_once('/').map_or("", |(group, _)| group);
        Some(Target {
            resource: catalogue.of_kind(group, &kind)?,
            which: named(&read(&["metadata", "name"]).unwrap_or_default()),
            namespace: read(&["metadata", "namespace"]).as_deref().map(place),
        })
    };
    let documents = permatrix_yaml::parse(text.as_bytes(), FileId::default());
    documents.iter().flatten().filter_map(target).collect()
}

/// `input` holds the objects on its standard input.
pub(super) fn effect<'c>(
    arguments: &[String],
    input: &[Target<'c>],
    catalogue: &'c Catalogue,
) -> Option<Effect<'c>> {
    let call = Invocation::parse(arguments)?;
    let (subcommand, operands) = SUBCOMMANDS.iter().find_map(|it| {
        Some((it, call.operands.strip_prefix(&*Vec::from_iter(it.name.split(' ')))?))
    })?;
    let mut targets = match call.flag("filename") {
        Some("-") => input.to_vec(),
        Some(_) => return None,
        None => targets(subcommand.operands, operands, catalogue)?,
    };
    // An unquoted variable may hold flags as well as a name.
    let may_hide_flags = operands.iter().any(|it| it.starts_with(UNKNOWN_WORDS));
    let given = match call.flag("namespace") {
        _ if call.is_on("all-namespaces") => Some(Place::Cluster),
        Some(namespace) => Some(place(namespace)),
        None => may_hide_flags.then_some(Place::Unknown),
    };
    for target in &mut targets {
        target.namespace = target.namespace.take().or_else(|| given.clone());
    }
    let is_dry = call.flag("dry-run").is_some_and(|mode| !["none", "server"].contains(&mode));
    let sent = targets.iter().filter(|_| !is_dry);
    let mut requests =
        Vec::from_iter(sent.flat_map(|it| it.requests(subcommand, &call, may_hide_flags)));
    let copied = call.flag("from").filter(|_| subcommand.operands == Operands::New);
    for source in copied.and_then(|it| typed(&[it], catalogue)).into_iter().flatten() {
        requests.push(Target { namespace: given.clone(), ..source }.request(GET, None));
    }
    targets.retain(|_| subcommand.operands == Operands::New);
    Some(Effect { subcommand: subcommand.name, requests, prints: targets })
}

fn targets<'c>(
    kind: Operands,
    operands: &[&str],
    catalogue: &'c Catalogue,
) -> Option<Vec<Target<'c>>> {
    match (kind, operands) {
        (Operands::Typed, _) => typed(operands, catalogue),
        (Operands::Of(plural), []) => typed(&[plural], catalogue),
        (Operands::Of(plural), [name, ..]) if name.contains('/') => typed(&[name], catalogue)
            .filter(|all| all.iter().all(|it| it.resource.plural == plural)),
        (Operands::Of(plural), [name, ..]) => typed(&[plural, name], catalogue),
        (Operands::New, [kind, rest @ ..]) => {
            let has_subtype = SUBTYPED.contains(&&*resource(catalogue, kind)?.plural);
            typed(&[kind, rest.get(usize::from(has_subtype))?], catalogue)
        }
        (Operands::New | Operands::Files, _) => None,
    }
}

fn typed<'c>(operands: &[&str], catalogue: &'c Catalogue) -> Option<Vec<Target<'c>>> {
    // Labels, annotations, images and taints follow the names.
    let is_name = |it: &&&str| !it.contains('=') && !it.ends_with('-');
    let mut names = Vec::from_iter(operands.iter().take_while(is_name).copied());
    if let Some(first_unknown) = names.iter().position(|it| known(it).is_none()) {
        names.truncate(first_unknown + 1);
    }
    let target = |kind: &str, which| {
        Some(Target { resource: resource(catalogue, kind)?, which, namespace: None })
    };
    let (first, rest) = names.split_first()?;
    if first.contains('/') {
        let pairs = names.iter().filter_map(|it| it.split_once('/'));
        return Some(pairs.filter_map(|(kind, name)| target(kind, named(name))).collect());
    }
    let selected = rest.is_empty().then_some(Which::Unnamed);
    let each = Vec::from_iter(rest.iter().map(|name| named(name)).chain(selected));
    let pairs =
        first.split(',').flat_map(|kind| each.iter().map(move |which| (kind, which.clone())));
    Some(pairs.filter_map(|(kind, which)| target(kind, which)).collect())
}

impl Target<'_> {
    fn requests(
        &self,
        subcommand: &Subcommand,
        call: &Invocation<'_>,
        may_hide_flags: bool,
    ) -> Vec<Request> {
        let part = call.flag("subresource").and_then(known);
        let mut requests = Vec::new();
        let (mut found, mut each) = (self.clone(), self.clone());
        if self.which == Which::Unnamed {
            let selector = call.flag("field-selector");
            if selector.is_some_and(|it| known(it).is_none_or(|it| it.contains("metadata.name="))) {
                found.which = Which::Unknown;
            }
            requests.push(found.request(Ask { verb: "list", ..GET }, None));
            each.which = Which::Unknown;
            each.namespace =
                each.namespace.map(|it| if it == Place::Cluster { Place::Unknown } else { it });
        } else if subcommand.gets {
            let instead = (may_hide_flags && self.which == Which::Unknown).then_some("list");
            requests.push(self.request(Ask { instead, ..GET }, part));
        }
        requests.extend(
            (subcommand.name == "get" && call.is_on("watch")).then(|| found.request(WATCH, None)),
        );
        let variant =
            VARIANTS.iter().find(|it| it.0 == subcommand.name && call.flag(it.1) == Some(it.2));
        let asks = variant.map_or(subcommand.asks, |it| it.3);
        requests.extend(asks.iter().map(|ask| each.request(*ask, part)));
        requests
    }

    fn request(&self, ask: Ask, part: Option<&str>) -> Request {
        let Resource { group, plural, kind, namespaced, .. } = self.resource;
        let which = if ask.is_named { self.which.clone() } else { Which::Unnamed };
        let place = match &which {
            // Of a resource that only a rule names, the scope is not known.
            _ if kind.is_empty() => Place::Unknown,
            _ if *namespaced => self.namespace.clone().unwrap_or(Place::Own),
            // A request for a namespace counts as being in it.
            Which::Named(name) if plural == "namespaces" => Place::Namespace(name.clone()),
            Which::Unknown if plural == "namespaces" => Place::Unknown,
            _ => Place::Cluster,
        };
        let resource =
            Vec::from_iter([&**plural].into_iter().chain(ask.subresource.or(part))).join("/");
        let (verb, instead) = (ask.verb, ask.instead);
        Request {
            place,
            group: group.as_str().into(),
            resource: resource.into(),
            which,
            verb,
            instead,
        }
    }
}
