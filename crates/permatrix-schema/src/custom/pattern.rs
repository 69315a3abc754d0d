//! The patterns of schemas, which are Go's regular expressions.

use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use regex::bytes::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

/// The same few patterns recur in every definition, and compiling is slow.
static COMPILED: LazyLock<Mutex<FxHashMap<String, Option<Arc<Regex>>>>> =
    LazyLock::new(Mutex::default);

/// Compiled at its first use, since few patterns of a definition are ever needed.
#[derive(Debug)]
pub struct Pattern {
    pub source: String,
    compiled: OnceLock<Option<Arc<Regex>>>,
}

impl Pattern {
    pub fn new(source: &[u8]) -> Pattern {
        Pattern { source: String::from_utf8_lossy(source).into_owned(), compiled: OnceLock::new() }
    }

    /// True also where Go might read the pattern or the text in another way.
    pub fn may_match(&self, text: &[u8]) -> bool {
        let shared = || {
            let mut all = COMPILED.lock().ok()?;
            all.entry(self.source.clone()).or_insert_with(|| compile(&self.source)).clone()
        };
        !text.is_ascii()
            || self.compiled.get_or_init(shared).as_ref().is_none_or(|it| it.is_match(text))
    }
}

/// Without Unicode the classes are those of Go, for ASCII text.
fn compile(source: &str) -> Option<Arc<Regex>> {
    // These are operators here, and plain characters in Go.
    let has_operator = ["&&", "--", "~~", "\\<", "\\>"].iter().any(|it| source.contains(it));
    if has_operator || has_nested_class(source) {
        return None;
    }
    RegexBuilder::new(source).unicode(false).build().ok().map(Arc::new)
}

/// Go reads a `[` in a class as itself.
fn has_nested_class(pattern: &str) -> bool {
    let (mut bytes, mut is_in_class) = (pattern.bytes().peekable(), false);
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'[' if is_in_class && bytes.peek() != Some(&b':') => return true,
            b'[' | b']' => is_in_class = byte == b'[',
            _ => {}
        }
    }
    false
}
