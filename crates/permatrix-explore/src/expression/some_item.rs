//! The test for whether a computed list or map has a certain item.

use serde_json::{Value as Json, json};

use super::evaluate::Scene;
use super::{Expression, ITEM, KEY};

impl Expression {
    /// The one spelling of a test that may join others with `and`, `or` and `not`.
    pub fn usual_item_test(self) -> Expression {
        self.with_inner_negations(true)
    }

    fn with_inner_negations(self, passes: bool) -> Expression {
        match self.normalized() {
            (Expression::Call(name @ ("and" | "or"), parts), agrees) => {
                let passes = passes == agrees;
                let name = if (name == "and") == passes { "and" } else { "or" };
                let parts = parts.into_iter().map(|it| it.with_inner_negations(passes));
                let parts = parts.flat_map(|part| match part {
                    Expression::Call(own, inner) if own == name => inner,
                    other => vec![other],
                });
                <[_; 1]>::try_from(Vec::from_iter(parts))
                    .map_or_else(|parts| Expression::Call(name, parts), |[only]| only)
            }
            (test, agrees) if passes == agrees => test,
            (test, _) => Expression::call("not", [test]),
        }
    }

    /// Whether this test passes for an item. `None` where a loop that made it would fail.
    pub fn passes_for_some(&self, collection: &Json, scene: Scene<'_>) -> Option<bool> {
        let passes = |key: Json, item: &Json| {
            self.passes_lazily(Scene { values: &json!({KEY: key, ITEM: item}), ..scene })
        };
        let outcomes: Option<Vec<bool>> = match collection {
            Json::Null => return Some(false),
            Json::Array(items) => {
                items.iter().enumerate().map(|(at, it)| passes(at.into(), it)).collect()
            }
            Json::Object(entries) => {
                entries.iter().map(|(key, it)| passes(key.as_str().into(), it)).collect()
            }
            _ => None,
        };
        Some(outcomes?.contains(&true))
    }

    fn passes_lazily(&self, scene: Scene<'_>) -> Option<bool> {
        let Expression::Call(name @ ("and" | "or"), parts) = self else {
            return self.passes(scene);
        };
        let ends = *name == "or";
        let mut outcomes = parts.iter().map(|part| part.passes_lazily(scene));
        outcomes.find(|it| *it != Some(!ends)).unwrap_or(Some(!ends))
    }

    /// The tests that it joins.
    pub(crate) fn simple_tests(&self) -> Vec<&Expression> {
        match self {
            Expression::Call("and" | "or" | "not", parts) => {
                parts.iter().flat_map(Expression::simple_tests).collect()
            }
            _ => vec![self],
        }
    }
}
