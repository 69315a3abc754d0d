//! Go's built-in escapers.

use bstr::ByteVec;
use permatrix_value::Value;

use super::{rune_bytes, runes};
use crate::format::{is_printable, print};
use crate::url;

table!(functions {
    "html" => html(..Any);
    "js" => javascript(..Any);
    "urlquery" => url_query(..Any);
});

fn printed(values: &[Value]) -> Vec<u8> {
    let shown = |value: &Value| if value.is_nil() { "<no value>".into() } else { value.clone() };
    print(&values.iter().map(shown).collect::<Vec<_>>())
}

fn html(values: &[Value]) -> Vec<u8> {
    bstr::concat(printed(values).chunks(1).map(|byte| match byte {
        b"\0" => "\u{fffd}".as_bytes(),
        b"\"" => b"&#34;",
        b"'" => b"&#39;",
        b"&" => b"&amp;",
        b"<" => b"&lt;",
        b">" => b"&gt;",
        _ => byte,
    }))
}

fn javascript(values: &[Value]) -> Vec<u8> {
    let text = printed(values);
    let mut out = Vec::with_capacity(text.len());
    for (character, bytes) in runes(&text).zip(rune_bytes(&text)) {
        if "<>&=".contains(character) || !is_printable(character) && character != '\x7f' {
            out.push_str(format!("\\u{:04X}", u32::from(character)));
        } else {
            out.extend("\\'\"".contains(character).then_some(b'\\'));
            out.push_str(bytes);
        }
    }
    out
}

fn url_query(values: &[Value]) -> String {
    url::escape(&printed(values), b" ").replace(' ', "+")
}
