//! Rewrites a pattern from Go's syntax to Rust's, and refuses what only Rust would accept.

/// The cause of a syntax error, in Go's words.
type Parsed<T> = Result<T, &'static str>;

/// The causes for refusing what Go accepts.
pub(super) const SURROGATE: &str = "a surrogate code point";
pub(super) const REPEATED_FLAGS: &str = "a repeat directly after flags";

const MAX_REPEAT: usize = 1000;
const POSIX_CLASSES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct",
    "space", "upper", "word", "xdigit",
];

struct Translator<'a> {
    rest: &'a str,
    out: String,
    group_names: Vec<String>,
}

/// The pattern in Rust's syntax, and the name of each capturing group.
pub(super) fn translate(pattern: &str) -> Parsed<(String, Vec<String>)> {
    let mut translator = Translator { rest: pattern, out: String::new(), group_names: Vec::new() };
    let (mut after_repeat, mut after_flags) = (false, false);
    while let Some(character) = translator.next() {
        let repeat = translator.repeat(character)?;
        if repeat && after_flags {
            return Err(REPEATED_FLAGS);
        }
        after_flags = false;
        if repeat && after_repeat {
            return Err("invalid nested repetition operator");
        }
        after_repeat = repeat;
        match character {
            _ if repeat => {}
            '(' => {
                // At the start there is nothing to repeat, which Go refuses too.
                let is_first = translator.out.is_empty();
                translator.group()?;
                after_flags = !is_first && translator.out.ends_with(')');
            }
            '[' => translator.class()?,
            '\\' => translator.escape()?,
            ')' | '|' | '^' | '$' | '.' => translator.out.push(character),
            _ => translator.literal(character),
        }
    }
    Ok((translator.out, translator.group_names))
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        characters.next().inspect(|_| self.rest = characters.as_str())
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Takes the text before `end`, and drops `end`.
    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (before, after) = self.rest.split_once(end)?;
        self.rest = after;
        Some(before)
    }

    fn literal(&mut self, character: char) {
        if character.is_ascii_punctuation() && !matches!(character, '<' | '>') {
            self.out.push('\\');
        }
        self.out.push(character);
    }

    /// Copies a repetition operator, if one starts with this character.
    fn repeat(&mut self, character: char) -> Parsed<bool> {
        match character {
            '*' | '+' | '?' => self.out.push(character),
            '{' => {
                let rest = self.rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
                let counts = &self.rest[..self.rest.len() - rest.len()];
                let Some(most) = largest_count(counts).filter(|_| rest.starts_with('}')) else {
                    return Ok(false);
                };
                if most > MAX_REPEAT {
                    return Err("invalid repeat count");
                }
                self.out.extend(["{", counts, "}"]);
                self.rest = &rest[1..];
            }
            _ => return Ok(false),
        }
        if self.eat("?") {
            self.out.push('?');
        }
        Ok(true)
    }

    fn group(&mut self) -> Parsed<()> {
        let mut name = "";
        if self.eat("?P<") || self.eat("?<") {
            let is_name = |name: &&str| {
                !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
            };
            name = self.until(">").filter(is_name).ok_or("invalid named capture")?;
        } else if self.eat("?") {
            return self.flags();
        }
        self.group_names.push(name.to_owned());
        self.out.push('(');
        Ok(())
    }

    fn flags(&mut self) -> Parsed<()> {
        let rest = self.rest.trim_start_matches(['i', 'm', 's', 'U', '-']);
        let flags = &self.rest[..self.rest.len() - rest.len()];
        self.rest = rest;
        let flags = without_repeats(flags);
        match self.next() {
            Some(')') if flags.is_empty() => {}
            Some(end @ (':' | ')')) => self.out += &format!("(?{flags}{end}"),
            _ => return Err("invalid or unsupported Perl syntax"),
        }
        Ok(())
    }

    fn escape(&mut self) -> Parsed<()> {
        let assertions = [("A", r"\A"), ("z", r"\z"), ("b", r"(?-u:\b)"), ("B", r"(?-u:\B)")];
        if let Some((_, assertion)) = assertions.iter().find(|(letter, _)| self.eat(letter)) {
            self.out.push_str(assertion);
        } else if self.eat("Q") {
            let text = self.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
            text.chars().for_each(|character| self.literal(character));
        } else if !self.named_class()? {
            let character = self.escaped_character()?;
            self.literal(character);
        }
        Ok(())
    }

    /// Translates a class such as `\d` or `\pL` after its backslash, if one is there.
    fn named_class(&mut self) -> Parsed<bool> {
        let Some(letter) = self.rest.chars().next().filter(|c| "dDsSwWpP".contains(*c)) else {
            return Ok(false);
        };
        self.next();
        let mut negated = letter.is_ascii_uppercase();
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9".to_owned(),
            's' => r"\t\n\f\r ".to_owned(),
            'w' => "0-9A-Za-z_".to_owned(),
            _ => {
                let name = match self.eat("{") {
                    true => self.until("}").map(str::to_owned),
                    false => self.next().map(String::from),
                };
                let name = name.ok_or("invalid character class range")?;
                negated ^= name.starts_with('^');
                format!(r"\p{{{}}}", name.strip_prefix('^').unwrap_or(&name))
            }
        };
        self.out.extend([if negated { "[^" } else { "[" }, &members, "]"]);
        Ok(true)
    }

    fn escaped_character(&mut self) -> Parsed<char> {
        let code = self.escaped_code().filter(|code| *code <= char::MAX.into());
        char::from_u32(code.ok_or("invalid escape sequence")?).ok_or(SURROGATE)
    }

    fn escaped_code(&mut self) -> Option<u32> {
        let octal =
            self.rest.bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
        let (digits, radix) = if octal > 1 || self.rest.starts_with('0') {
            (self.take(octal)?, 8)
        } else if self.eat("x{") {
            (self.until("}")?, 16)
        } else if self.eat("x") {
            (self.take(2)?, 16)
        } else {
            let character = self.next()?;
            return match "a_tnvfr".find(character).filter(|_| character != '_') {
                Some(position) => Some(7 + position as u32),
                None => (character.is_ascii() && !character.is_alphanumeric())
                    .then_some(character.into()),
            };
        };
        u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
    }

    fn take(&mut self, length: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        Some(taken)
    }

    fn class(&mut self) -> Parsed<()> {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out.push_str(opening);
        // The first member may be a `]`.
        self.class_member()?;
        while !self.eat("]") {
            self.class_member()?;
        }
        self.out.push(']');
        Ok(())
    }

    fn class_member(&mut self) -> Parsed<()> {
        if let Some((name, rest)) =
            self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]"))
        {
            if !POSIX_CLASSES.contains(&name.strip_prefix('^').unwrap_or(name)) {
                return Err("invalid character class range");
            }
            self.out.extend(["[:", name, ":]"]);
            self.rest = rest;
            return Ok(());
        }
        let start = self.rest;
        if self.eat("\\") && self.named_class()? {
            return Ok(());
        }
        self.rest = start;
        self.class_character()?;
        if !self.rest.starts_with("-]") && self.eat("-") {
            self.out.push('-');
            self.class_character()?;
        }
        Ok(())
    }

    fn class_character(&mut self) -> Parsed<()> {
        let character = match self.next().ok_or("missing closing ]")? {
            '\\' => self.escaped_character()?,
            character => character,
        };
        self.literal(character);
        Ok(())
    }
}

/// Go lets a flag be named twice, and the last one counts.
fn without_repeats(flags: &str) -> String {
    let is_last = |&(at, flag): &(usize, char)| flag == '-' || flags.rfind(flag) == Some(at);
    flags.char_indices().filter(is_last).map(|(_, flag)| flag).collect()
}

/// The largest count in `n`, `n,` or `n,m`. Anything else in braces is literal text.
fn largest_count(counts: &str) -> Option<usize> {
    let count = |digits: &str| {
        let valid = digits == "0"
            || digits.starts_with(|c| matches!(c, '1'..='9')) && !digits.contains(',');
        valid.then(|| digits.parse().unwrap_or(usize::MAX))
    };
    match counts.split_once(',') {
        Some((least, "")) => count(least),
        Some((least, most)) => Some(count(least)?.max(count(most)?)),
        None => count(counts),
    }
}
