//! How a pod comes by a token of its account.

use permatrix_cond::Cond;
use permatrix_objects::{FieldReader, NodeCursor, Word};

pub(crate) const AUTOMOUNT: &str = "automountServiceAccountToken";

/// Where one of the volumes projects a token with no audience of its own.
pub(crate) fn projected_token(fields: &mut FieldReader, volumes: &[NodeCursor<'_>]) -> Cond {
    let mut found = Cond::FALSE;
    for source in volumes.iter().flat_map(|volume| volume.path(&["projected", "sources"]).items()) {
        let token = source.get("serviceAccountToken");
        let audience = fields.string(&token.get("audience"));
        let is_foreign = |word: &&Word| {
            !word.is_undecided()
                && !word.text.is_empty()
                && !word.text.contains("kubernetes.default")
        };
        found |= token.wherever(|node| !node.is_null())
            - Cond::any(audience.words.iter().filter(is_foreign).map(|it| it.when));
    }
    found
}
