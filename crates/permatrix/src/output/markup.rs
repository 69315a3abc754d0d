//! Markdown and XML from minijinja templates, in which every printed value is escaped.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Serde, Value};
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use super::harmless::harmless;
use crate::error::Result;

/// Renders Markdown. `{{ x }}` is safe in prose, headings and table cells, and so is `{{ x|code }}`.
pub fn markdown(template: &str, context: impl Serialize) -> Result<String> {
    render(template, context, markdown_text)
}

/// Renders XML. `{{ x }}` is safe in text and in quoted attributes.
pub fn xml(template: &str, context: impl Serialize) -> Result<String> {
    render(template, context, xml_text)
}

fn render(template: &str, context: impl Serialize, escape: fn(&str) -> String) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.add_filter("code", |text: &str| Value::from_safe_string(markdown_code(text)));
    environment.add_filter("fenced", |text: &str, language: &str| {
        Value::from_safe_string(markdown_block(text, language))
    });
    environment.set_formatter(move |output, _, value| {
        let text = value.to_string();
        Ok(output.write_str(&if value.is_safe() { text } else { escape(&text) })?)
    });
    let rendered = environment.render_str(template, Value::from(Serde(&context)))?;
    Ok(format!("{}\n", rendered.trim()))
}

/// Text that forms no markup, link, mention or table cell.
fn markdown_text(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in harmless(text).trim().chars() {
        let starts_block = match character {
            '-' | '+' | '=' => safe.is_empty(),
            '.' | ')' => safe.bytes().all(|byte| byte.is_ascii_digit()),
            _ => false,
        };
        let starts_link = character == '.' && safe.ends_with("www");
        match character {
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '&' => safe.push_str("&amp;"),
            // Mentions and references are found after escapes are resolved; a zero-width space parts them.
            '@' => safe.push_str("@&#8203;"),
            '#' => safe.push_str("\\#&#8203;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | ':' => {
                safe.extend(['\\', character])
            }
            _ if starts_block || starts_link => safe.extend(['\\', character]),
            _ => safe.push(character),
        }
    }
    safe
}

/// A code span. What no span can hold both in and outside a table is escaped as text instead.
fn markdown_code(text: &str) -> String {
    match text.trim().is_empty() || text.contains(['`', '|']) {
        true => markdown_text(text),
        false => format!("`{}`", harmless(text)),
    }
}

/// A code block, with a fence longer than any in the text.
fn markdown_block(text: &str, language: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    let lines: Vec<String> = text.lines().map(harmless).collect();
    format!("{fence}{language}\n{}\n{fence}", lines.join("\n"))
}

fn xml_text(text: &str) -> String {
    let text = harmless(text).replace('&', "&amp;");
    text.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_stay_text_in_markdown() {
        let cases = [
            ("{{ x }}", "a|b\n<img> @all", "a\\|b\\\\n&lt;img&gt; @&#8203;all"),
            ("{{ x }}", "- [a](http://www.b)", "\\- \\[a\\](http\\://www\\.b)"),
            ("{{ x|code }}", "* @all", "`* @all`"),
            ("{{ x|code }}", "`|`", "\\`\\|\\`"),
        ];
        for (template, text, expected) in cases {
            assert_eq!(markdown(template, json!({"x": text})).unwrap().trim_end(), expected);
        }
    }

    #[test]
    fn values_stay_text_in_xml() {
        let rendered = xml("{{ x }}", json!({"x": "\"<&>\u{0}"})).unwrap();
        assert_eq!(rendered, "&quot;&lt;&amp;&gt;\\u{0}\n");
    }
}
