//! What the template functions do to the inputs in their arguments.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FunctionFamily {
    /// It asks for a type.
    Kind,
    /// It keeps or drops the items of its first argument, each by its own value.
    Filter,
    /// It hands on all items of its collections.
    Gather,
    /// It keeps some entries, by their keys.
    Subset,
    /// It looks at positions, not at the items.
    Position,
    /// It changes how a text is written, and leaves a filled one filled.
    Spelling,
    /// Its result is never empty.
    Filling,
    Other,
}

pub(super) fn family(function: &str) -> FunctionFamily {
    let name = function.strip_prefix("must").unwrap_or(function).to_ascii_lowercase();
    match &*name {
        "kindis" | "kindof" | "typeis" | "typeislike" | "typeof" => FunctionFamily::Kind,
        "without" | "compact" => FunctionFamily::Filter,
        "concat" | "append" | "push" | "prepend" | "reverse" | "uniq" | "sortalpha" | "keys"
        | "values" => FunctionFamily::Gather,
        "pick" | "omit" => FunctionFamily::Subset,
        "len" | "first" | "last" | "rest" | "initial" | "slice" | "chunk" | "index" | "haskey" => {
            FunctionFamily::Position
        }
        "tostring" | "printed" | "print" | "printf" | "quote" | "squote" | "lower" | "upper"
        | "title" | "trim" | "trimall" | "trimprefix" | "trimsuffix" | "trunc" | "replace"
        | "b64enc" | "regexreplaceall" | "kebabcase" => FunctionFamily::Spelling,
        "splitlist" | "split" | "toyaml" | "tojson" | "toprettyjson" | "torawjson" | "nindent"
        | "sha1sum" | "sha256sum" | "base" | "dir" | "clean" => FunctionFamily::Filling,
        _ => FunctionFamily::Other,
    }
}

/// Whether the parts of the result know their own origins.
pub fn keeps_parts(function: &str) -> bool {
    matches!(
        family(function),
        FunctionFamily::Filter | FunctionFamily::Gather | FunctionFamily::Subset
    )
}

pub fn gives_text(function: &str) -> bool {
    family(function) == FunctionFamily::Spelling
        || function.contains("oYaml")
        || function.ends_with("dent")
}

/// Whether the type of the result depends on what the arguments hold. A slice of nothing is nil.
pub(super) fn gives_any_type(function: &str) -> bool {
    let name = function.strip_prefix("must").unwrap_or(function).to_ascii_lowercase();
    matches!(&*name, "index" | "get" | "first" | "last" | "slice") || function == "mustFromJson"
}

/// Whether the result is empty just where the collections, or their items' tests, make it so.
pub fn is_empty_with_inputs(function: &str) -> bool {
    matches!(family(function), FunctionFamily::Filter | FunctionFamily::Gather)
}
