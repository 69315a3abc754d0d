//! What the source tells about the name in an `include`.

use permatrix_value::Str;

use super::ast::{Command, Operand};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum IncludeName {
    Exact(Str),
    Either(Str, Str),
    Computed { start: Str, end: Str },
}

impl IncludeName {
    /// `None` is a name that is piped in.
    pub fn of(operand: Option<&Operand>) -> IncludeName {
        let ends = match operand {
            Some(Operand::Str(name)) => return IncludeName::Exact(name.clone()),
            Some(Operand::Pipeline(pipeline)) => match &pipeline.commands[..] {
                [only] => match (&only.head, &only.arguments[..]) {
                    (Operand::Function(callee), [Operand::Str(one), Operand::Str(other), _])
                        if callee.name == "ternary" =>
                    {
                        return IncludeName::Either(one.clone(), other.clone());
                    }
                    _ => fixed_ends(only),
                },
                _ => None,
            },
            _ => None,
        };
        let (start, end) = ends.unwrap_or_default();
        IncludeName::Computed { start, end }
    }
}

/// The literal text at both ends of what a `print` or `printf` gives.
fn fixed_ends(command: &Command) -> Option<(Str, Str)> {
    let Operand::Function(callee) = &command.head else { return None };
    let text = |operand: Option<&Operand>| match operand {
        Some(Operand::Str(text)) => text.clone(),
        _ => Str::default(),
    };
    let first = text(command.arguments.first());
    match callee.name {
        "print" => Some((first, text(command.arguments.last()))),
        "printf" => {
            let start = first.iter().position(|byte| *byte == b'%')?;
            let last = first.iter().rposition(|byte| *byte == b'%')?;
            let verb = first[last..].iter().position(u8::is_ascii_alphabetic)?;
            Some((first.slice(0..start), first.slice(last + verb + 1..first.len())))
        }
        _ => None,
    }
}
