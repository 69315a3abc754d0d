//! From a schema to its rules. Each function gives `None` unless the metaschema is sure to accept its part.

use permatrix_functions::rust_pattern;
use regex::Regex;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};

use super::{Measure, QuickValidator, Rule, Rules, TYPES, are_distinct};

/// Keywords that have a meaning, and are rare in charts. Any other unknown keyword means nothing.
const LEFT_OUT: &[&str] = &[
    "additionalItems",
    "contains",
    "contentEncoding",
    "contentMediaType",
    "contentSchema",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    "maxContains",
    "minContains",
    "multipleOf",
    "prefixItems",
    "propertyNames",
    "unevaluatedItems",
    "unevaluatedProperties",
];
const OWN_HOST: &str = "json-schema.org";

impl QuickValidator {
    pub fn new(schema: &Json) -> Option<QuickValidator> {
        let top = schema.as_object()?;
        let is_draft_7 = top.get("$schema").map_or(Some(false), is_draft_7)?;
        top.get("$id").is_none_or(is_plain_address).then_some(())?;
        let mut reader =
            Reader { is_draft_7, top, references: Vec::new(), definitions: FxHashMap::default() };
        let root = reader.rules(schema)?;
        while let Some(reference) = reader.references.pop() {
            if !reader.definitions.contains_key(reference) {
                let mut steps = reference.strip_prefix("#/")?.split('/');
                steps.all(|it| it == "$defs" || is_plain_name(it)).then_some(())?;
                let target = reader.rules(schema.pointer(&reference[1..])?)?;
                reader.definitions.insert(reference.to_owned(), target);
            }
        }
        Some(QuickValidator { root, definitions: reader.definitions })
    }
}

/// False for draft 2020-12.
fn is_draft_7(address: &Json) -> Option<bool> {
    let address = address.as_str()?;
    let address = address.strip_suffix('#').unwrap_or(address);
    let rest = address.strip_prefix("http://").or(address.strip_prefix("https://"))?;
    match rest.strip_prefix(OWN_HOST)? {
        "/draft-07/schema" => Some(true),
        "/schema" | "/draft/2020-12/schema" => Some(false),
        _ => None,
    }
}

fn is_plain_address(id: &Json) -> bool {
    id.as_str().is_some_and(|id| {
        let rest = id.strip_prefix("http://").or(id.strip_prefix("https://"));
        rest.is_some_and(|rest| rest.split('/').all(is_plain_name))
            && url::Url::parse(id).is_ok_and(|url| url.host_str() != Some(OWN_HOST))
    })
}

/// Whether the name needs no escape in an address.
fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"._-".contains(&it))
}

struct Reader<'a> {
    is_draft_7: bool,
    top: &'a Map<String, Json>,
    references: Vec<&'a str>,
    definitions: FxHashMap<String, Rules>,
}

impl<'a> Reader<'a> {
    fn rules(&mut self, schema: &'a Json) -> Option<Rules> {
        if let Json::Bool(allows) = schema {
            return Some(if *allows { Vec::new() } else { vec![Rule::Never] });
        }
        let keywords = schema.as_object()?;
        let is_top = std::ptr::eq(keywords, self.top);
        let (mut named, mut patterns, mut others) = (FxHashMap::default(), Vec::new(), Vec::new());
        let (mut test, mut then, mut otherwise) = (None, Vec::new(), Vec::new());
        let mut rules = Vec::new();
        for (keyword, value) in keywords {
            match keyword.as_str() {
                "default" => {}
                "description" | "title" | "$comment" => _ = value.as_str()?,
                "deprecated" | "readOnly" | "writeOnly" => _ = value.as_bool()?,
                "examples" => _ = value.as_array()?,
                "$schema" | "$id" if is_top => {}
                "definitions" | "$defs" => {
                    let found = self.members(value, |name| Some(name.to_owned()))?.into_iter();
                    let found = found.filter(|(name, _)| is_top && is_plain_name(name));
                    self.definitions
                        .extend(found.map(|it| (format!("#/{keyword}/{}", it.0), it.1)));
                }
                "properties" => named.extend(self.members(value, |name| Some(name.to_owned()))?),
                "patternProperties" => patterns = self.members(value, pattern)?,
                "additionalProperties" => others = self.rules(value)?,
                "if" => test = Some(self.rules(value)?),
                "then" => then = self.rules(value)?,
                "else" => otherwise = self.rules(value)?,
                other => rules.extend(self.rule(other, value)?),
            }
        }
        if !(named.is_empty() && patterns.is_empty() && others.is_empty()) {
            rules.push(Rule::Properties { named, patterns, others });
        }
        rules.extend(test.map(|test| Rule::Choose { test, then, otherwise }));
        // Draft 7 ignores most of what stands beside a reference.
        let has_ignored = self.is_draft_7 && rules.len() > 1 && keywords.contains_key("$ref");
        (!has_ignored).then_some(rules)
    }

    fn members<K>(&mut self, map: &'a Json, key: fn(&str) -> Option<K>) -> Option<Vec<(K, Rules)>> {
        map.as_object()?.iter().map(|(name, it)| Some((key(name)?, self.rules(it)?))).collect()
    }

    fn parts(&mut self, list: &'a Json) -> Option<Vec<Rules>> {
        list.as_array().filter(|parts| !parts.is_empty())?.iter().map(|it| self.rules(it)).collect()
    }

    /// The rule of a keyword that stands by itself, if it has one.
    fn rule(&mut self, keyword: &str, value: &'a Json) -> Option<Option<Rule>> {
        let count = |measure: Measure| {
            let fits = if keyword.starts_with("min") { at_least } else { at_most };
            Some(Rule::Within(measure, fits, value.as_u64()? as f64))
        };
        let number =
            |fits: fn(f64, f64) -> bool| Some(Rule::Within(Json::as_f64, fits, value.as_f64()?));
        Some(Some(match keyword {
            "type" => Rule::Types(types(value)?),
            "const" => Rule::Among(vec![value.clone()]),
            "enum" => Rule::Among(distinct(value).filter(|it| !it.is_empty())?.to_vec()),
            "minimum" => number(at_least)?,
            "maximum" => number(at_most)?,
            "exclusiveMinimum" => number(|number, bound| number > bound)?,
            "exclusiveMaximum" => number(|number, bound| number < bound)?,
            "minLength" | "maxLength" => count(|it| Some(it.as_str()?.chars().count() as f64))?,
            "minItems" | "maxItems" => count(|it| Some(it.as_array()?.len() as f64))?,
            "minProperties" | "maxProperties" => count(|it| Some(it.as_object()?.len() as f64))?,
            "pattern" => Rule::Pattern(pattern(value.as_str()?)?),
            "format" => return value.as_str().map(|_| self.is_draft_7.then_some(Rule::Format)),
            "items" => Rule::Items(self.rules(value)?),
            "uniqueItems" => return Some(value.as_bool()?.then_some(Rule::UniqueItems)),
            "required" => {
                let keys = distinct(value)?.iter().map(|key| key.as_str().map(str::to_owned));
                Rule::Required(keys.collect::<Option<_>>()?)
            }
            "$ref" => {
                self.references.push(value.as_str()?);
                Rule::Reference(value.as_str()?.to_owned())
            }
            "allOf" => Rule::AllOf(self.parts(value)?),
            "anyOf" => Rule::AnyOf(self.parts(value)?),
            "oneOf" => Rule::OneOf(self.parts(value)?),
            "not" => {
                let test = self.rules(value)?;
                Rule::Choose { test, then: vec![Rule::Never], otherwise: Vec::new() }
            }
            _ if keyword.starts_with('$') || LEFT_OUT.contains(&keyword) => return None,
            _ => return Some(None),
        }))
    }
}

fn at_least(number: f64, bound: f64) -> bool {
    number >= bound
}

fn at_most(number: f64, bound: f64) -> bool {
    number <= bound
}

fn distinct(list: &Json) -> Option<&[Json]> {
    let items = list.as_array()?;
    are_distinct(items)?.then_some(items)
}

fn types(value: &Json) -> Option<u8> {
    let names = if value.is_string() { std::slice::from_ref(value) } else { distinct(value)? };
    let bit = |name: &Json| Some(1 << TYPES.iter().position(|(known, _)| name == known)?);
    names.iter().map(bit).sum::<Option<u8>>().filter(|bits| *bits != 0)
}

fn pattern(text: &str) -> Option<Regex> {
    Regex::new(&rust_pattern(text).ok()?).ok()
}
