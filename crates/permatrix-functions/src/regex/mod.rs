//! Go's regular expressions.

mod syntax;

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use bstr::{ByteSlice, ByteVec};
use permatrix_value::{List, ListKind, MAX_ITEMS, Str, Value};
use regex_automata::nfa::thompson;
use regex_automata::nfa::thompson::pikevm::{Cache, PikeVM};
use regex_automata::util::captures::Captures;
use regex_syntax::ast::ErrorKind::NestLimitExceeded;
use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::limits;

table!(functions {
    "regexMatch" => matches_or_false(Str, Str);
    "mustRegexMatch" => matches(Str, Str);
    "regexFind" | "mustRegexFind" => find(Str, Str);
    "regexFindAll" | "mustRegexFindAll" => find_all(Str, Str, Int);
    "regexReplaceAll" | "mustRegexReplaceAll" => replace_all(Str, Str, Str);
    "regexReplaceAllLiteral" | "mustRegexReplaceAllLiteral" => replace_all_literal(Str, Str, Str);
    "regexSplit" | "mustRegexSplit" => split(Str, Str, Int);
    "regexQuoteMeta" => quote_meta(Str);
});

const MAX_PROGRAM_MIB: usize = 16;
const MAX_NESTING: u32 = 250;
const MAX_CACHED: usize = 256;

thread_local! {
    static COMPILED: RefCell<FxHashMap<Vec<u8>, Rc<Regex>>> = RefCell::default();
    /// Reused because setting one up takes longer than compiling a usual pattern.
    static COMPILER: thompson::Compiler = {
        let mut compiler = thompson::Compiler::new();
        compiler.configure(thompson::Config::new().nfa_size_limit(Some(MAX_PROGRAM_MIB << 20)));
        compiler
    };
}

/// A chart runs most patterns a few times on short text, so the engine is the one that is quickest to build.
struct Regex {
    engine: PikeVM,
    scratch: RefCell<Cache>,
    /// The name of each group from 1 on; empty if it has none.
    group_names: Vec<String>,
}

fn compiled(pattern: &[u8]) -> Result<Rc<Regex>> {
    if let Some(regex) = COMPILED.with_borrow(|known| known.get(pattern).cloned()) {
        return Ok(regex);
    }
    let regex = Rc::new(Regex::new(pattern)?);
    COMPILED.with_borrow_mut(|known| {
        if known.len() >= MAX_CACHED {
            known.clear();
        }
        known.insert(pattern.to_vec(), regex.clone());
    });
    Ok(regex)
}

/// In Go an invalid byte counts as one character. ASCII's SUB takes its place, so that positions stay the same.
fn searchable(text: &[u8]) -> Cow<'_, [u8]> {
    if text.is_utf8() {
        return text.into();
    }
    let chunks = text.utf8_chunks();
    chunks
        .flat_map(|chunk| chunk.valid().bytes().chain(chunk.invalid().iter().map(|_| 0x1a)))
        .collect()
}

/// A pattern of Go's in the syntax of the `regex` crate, which may still refuse it.
pub fn rust_pattern(pattern: &str) -> Result<String> {
    Ok(translate(pattern.as_bytes())?.0)
}

fn translate(pattern: &[u8]) -> Result<(String, Vec<String>)> {
    let text = str::from_utf8(pattern).map_err(|_| invalid(pattern, "invalid UTF-8"))?;
    syntax::translate(text).map_err(|cause| match cause {
        syntax::SURROGATE | syntax::REPEATED_FLAGS => {
            Error::unsupported(&format!("a regular expression with {cause}"))
        }
        _ => invalid(pattern, cause),
    })
}

/// Only for what Go refuses too: `regexMatch` takes it as no match.
fn invalid(pattern: &[u8], cause: &str) -> Error {
    Error::failed(format!("error parsing regexp: {cause}: `{}`", pattern.as_bstr()))
}

fn too_large(limit: String) -> Error {
    Error::Limit(format!("a regular expression passes the limit of {limit}"))
}

impl Regex {
    fn new(pattern: &[u8]) -> Result<Regex> {
        let (translated, group_names) = translate(pattern)?;
        let tree =
            regex_syntax::ParserBuilder::new().nest_limit(MAX_NESTING).build().parse(&translated);
        let tree = tree.map_err(|error| match error {
            regex_syntax::Error::Parse(error) if matches!(error.kind(), NestLimitExceeded(_)) => {
                too_large(format!("{MAX_NESTING} nested levels"))
            }
            _ => invalid(pattern, "invalid syntax"),
        })?;
        let program = COMPILER.with(|compiler| {
            compiler.build_from_hir(&tree).map_err(|_| too_large(format!("{MAX_PROGRAM_MIB} MiB")))
        })?;
        // The engine keeps every group's position for every state.
        limits::items(program.states().len() * (group_names.len() + 1))?;
        let engine = PikeVM::new_from_nfa(program).map_err(Error::failed)?;
        Ok(Regex { scratch: engine.create_cache().into(), engine, group_names })
    }

    fn find(&self, text: &[u8], limit: i64) -> Result<Vec<std::ops::Range<usize>>> {
        let limit = (limit as u64).min(MAX_ITEMS as u64 + 1) as usize;
        let scratch = &mut self.scratch.borrow_mut();
        let found: Vec<_> = self
            .engine
            .find_iter(scratch, &*searchable(text))
            .take(limit)
            .map(|m| m.range())
            .collect();
        limits::items(found.len()).map(|_| found)
    }

    fn replace(
        &self,
        text: &[u8],
        write: impl Fn(&Captures, &mut Vec<u8>) -> Result<()>,
    ) -> Result<Vec<u8>> {
        let (mut out, mut copied) = (Vec::with_capacity(text.len()), 0);
        for captures in
            self.engine.captures_iter(&mut self.scratch.borrow_mut(), &*searchable(text))
        {
            let Some(found) = captures.get_match() else { continue };
            out.push_str(&text[copied..found.start()]);
            write(&captures, &mut out)?;
            copied = found.end();
        }
        out.push_str(&text[copied..]);
        Ok(out)
    }

    fn group<'a>(&self, name: &str, captures: &Captures, text: &'a [u8]) -> &'a [u8] {
        let span = match name.parse::<u32>() {
            Ok(number) if name == "0" || !name.starts_with('0') => {
                captures.get_group(number as usize)
            }
            _ => (1..)
                .zip(&self.group_names)
                .filter(|(_, known)| *known == name)
                .find_map(|(n, _)| captures.get_group(n)),
        };
        span.map_or(&[], |span| &text[span])
    }
}

pub(crate) fn matches(pattern: &[u8], text: &[u8]) -> Result<bool> {
    let regex = compiled(pattern)?;
    Ok(regex.engine.is_match(&mut regex.scratch.borrow_mut(), &*searchable(text)))
}

fn matches_or_false(pattern: &[u8], text: &[u8]) -> Result<bool> {
    matches(pattern, text).or_else(Error::into_default)
}

fn find(pattern: &[u8], text: &Str) -> Result<Str> {
    Ok(text.slice(compiled(pattern)?.find(text, 1)?.pop().unwrap_or_default()))
}

fn find_all(pattern: &[u8], text: &Str, limit: i64) -> Result<Value> {
    Ok(match compiled(pattern)?.find(text, limit)? {
        found if found.is_empty() => List::nil(ListKind::Strings).into(),
        found => Value::strings(found.into_iter().map(|range| text.slice(range))),
    })
}

fn push_checked(out: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
    limits::string(out.len() + bytes.len()).map(|_| out.push_str(bytes))
}

fn replace_all_literal(pattern: &[u8], text: &[u8], replacement: &[u8]) -> Result<Vec<u8>> {
    compiled(pattern)?.replace(text, |_, out| push_checked(out, replacement))
}

fn replace_all(pattern: &[u8], text: &[u8], replacement: &[u8]) -> Result<Vec<u8>> {
    let regex = compiled(pattern)?;
    regex.replace(text, |captures, out| {
        let mut rest = replacement;
        while let Some((before, after)) = rest.split_once_str("$") {
            out.push_str(before);
            let inserted;
            (inserted, rest) = match group_reference(after) {
                Some((name, after)) => (regex.group(&name, captures, text), after),
                None => (&b"$"[..], after.strip_prefix(b"$").unwrap_or(after)),
            };
            push_checked(out, inserted)?;
        }
        push_checked(out, rest)
    })
}

/// Reads the `name` or `{name}` that follows a `$`.
fn group_reference(text: &[u8]) -> Option<(Cow<'_, str>, &[u8])> {
    let braced = text.strip_prefix(b"{");
    let text = braced.unwrap_or(text);
    let rest = text.trim_start_with(|c| c.is_alphanumeric() || c == '_');
    let name = text[..text.len() - rest.len()].to_str_lossy();
    let rest = if braced.is_some() { rest.strip_prefix(b"}")? } else { rest };
    (!name.is_empty()).then_some((name, rest))
}

fn split(pattern: &[u8], text: &Str, limit: i64) -> Result<Value> {
    let separators = compiled(pattern)?.find(text, limit)?;
    if limit == 0 {
        return Ok(List::nil(ListKind::Strings).into());
    }
    if text.is_empty() && !pattern.is_empty() {
        return Ok(Value::strings([""]));
    }
    let (mut parts, mut start, mut end) = (Vec::new(), 0, 0);
    for separator in separators {
        if parts.len() as i64 + 1 == limit {
            break;
        }
        end = separator.start;
        if separator.end > 0 {
            parts.push(text.slice(start..end));
        }
        start = separator.end;
    }
    if end != text.len() {
        parts.push(text.slice(start..text.len()));
    }
    Ok(Value::strings(parts))
}

fn quote_meta(text: &[u8]) -> Vec<u8> {
    let escape = |byte| br"\.+*?()|[]{}^$".contains(&byte).then_some(b'\\');
    text.iter().flat_map(|&byte| escape(byte).into_iter().chain([byte])).collect()
}
