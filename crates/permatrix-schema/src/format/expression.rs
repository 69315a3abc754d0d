//! A quick look at whether Go can compile a regular expression.

/// False for unbalanced brackets, a repetition of nothing, and looking ahead or behind.
pub fn may_be_regex(text: &[u8]) -> bool {
    let (mut rest, mut open, mut has_operand) = (text, 0_usize, false);
    loop {
        (rest, has_operand) = match rest {
            [] => return open == 0,
            [b'\\', b'Q', ..] => return true,
            [b'\\', _, rest @ ..] => (rest, true),
            [b'\\'] | [b'(', b'?', b'=' | b'!', ..] | [b'(', b'?', b'<', b'=' | b'!', ..] => {
                return false;
            }
            [b'(', b'?', rest @ ..] | [b'(', rest @ ..] => {
                open += 1;
                (rest, false)
            }
            [b')', ..] if open == 0 => return false,
            [b')', rest @ ..] => {
                open -= 1;
                (rest, true)
            }
            [b'[', b'^', b']', rest @ ..] | [b'[', b']', rest @ ..] | [b'[', rest @ ..] => {
                let Some(rest) = after_class(rest) else { return false };
                (rest, true)
            }
            [b'*' | b'+' | b'?', ..] if !has_operand => return false,
            [byte, rest @ ..] => (rest, *byte != b'|'),
        };
    }
}

fn after_class(mut rest: &[u8]) -> Option<&[u8]> {
    loop {
        rest = match rest {
            [] => return None,
            [b']', rest @ ..] => return Some(rest),
            [b'[', b':', name @ ..] => match name.windows(2).position(|end| end == b":]") {
                Some(length) => &name[length + 2..],
                None => name,
            },
            [b'\\', _, rest @ ..] | [_, rest @ ..] => rest,
        };
    }
}
