//! From origins to the expressions that conditions are written in, and back.

use permatrix_template::PathStep;
use permatrix_value::{Origin, Str};

use super::derivation::{Meaning, TracedOperand};
use super::{
    API_VERSIONS, KUBE_MINOR, KUBE_VERSION, OriginEntry, Origins, RELEASE_NAME, RELEASE_NAMESPACE,
    is_value,
};
use crate::expression::{Expression, ITEM, KEY, Variable};
use crate::path::ValuesPath;

impl Origins {
    /// Such as `item.name` or `key`, for a part of an item of a value.
    pub fn path_in_item(&self, part: Origin) -> Option<ValuesPath> {
        let way = self.lineage(part).take_while(|at| self.entry(*at).items == 1).map(|at| {
            let OriginEntry { parent, key, .. } = self.entry(at);
            let own = if self.entry(*parent).item_key == at { KEY } else { ITEM };
            key.as_ref().map_or(own.to_owned(), Str::to_string)
        });
        let keys: Vec<String> = way.collect();
        (!keys.is_empty()).then(|| keys.into_iter().rev().collect())
    }

    /// The expression of an input or a call, and the collection if it is about an item of one.
    pub fn expression(&mut self, origin: Origin) -> Option<(Expression, Option<Origin>)> {
        let mut scopes = Vec::new();
        let expression = self.spell(origin, &mut scopes)?;
        let scope = scopes.pop().flatten();
        scopes.iter().all(|other| *other == scope).then_some((expression, scope))
    }

    fn spell(&mut self, origin: Origin, scopes: &mut Vec<Option<Origin>>) -> Option<Expression> {
        let origin = self.resolved(origin);
        if let Some(derivation) = self.derivation(origin) {
            let Meaning::Call(function, operands) = derivation.meaning.clone() else { return None };
            let args = operands.iter().map(|operand| match operand {
                TracedOperand::Literal(literal) => Some(Expression::Literal(literal.clone())),
                TracedOperand::OfItems(test) => Some(test.clone()),
                TracedOperand::Traced(origin) => self.spell(*origin, scopes),
            });
            return Some(Expression::Call(function, args.collect::<Option<_>>()?));
        }
        let input = if self.has_aliases() { self.public(origin) } else { origin };
        let holder = self.holder(input);
        scopes.push((holder != input).then_some(holder));
        Some(Expression::Read(match input {
            KUBE_VERSION => Variable::KubeVersion,
            KUBE_MINOR => Variable::KubeMinor,
            API_VERSIONS => Variable::ApiVersions,
            RELEASE_NAME => Variable::ReleaseName,
            RELEASE_NAMESPACE => Variable::ReleaseNamespace,
            _ if !is_value(input) => return None,
            _ if holder == input => Variable::Value(self.path(input)),
            _ => Variable::Value(self.path_in_item(input)?),
        }))
    }

    /// The input behind a variable of [`Origins::expression`].
    pub fn of_variable(&mut self, variable: &Variable, collection: Option<Origin>) -> Origin {
        match (variable, collection) {
            (Variable::KubeVersion | Variable::KubeMinor, _) => KUBE_VERSION,
            (Variable::ApiVersions, _) => API_VERSIONS,
            (Variable::ReleaseName, _) => RELEASE_NAME,
            (Variable::ReleaseNamespace, _) => RELEASE_NAMESPACE,
            (Variable::Value(path), None) => self.at(path),
            (Variable::Value(path), Some(collection)) => {
                let item = self.step(collection, PathStep::Item);
                match path.keys() {
                    [first, ..] if first == KEY => self.key_of_item(item).unwrap_or_default(),
                    [_, fields @ ..] => fields
                        .iter()
                        .fold(item, |at, key| self.step(at, PathStep::Key(&key.as_str().into()))),
                    [] => Origin::NONE,
                }
            }
        }
    }
}
