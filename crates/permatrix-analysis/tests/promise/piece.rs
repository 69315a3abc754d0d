//! Template text as a tree, so that a part can be changed or replaced by a smaller one.

use std::collections::BTreeMap;

pub type Files = BTreeMap<String, String>;

/// What a piece is. Pieces of one sort can stand in for each other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    /// Anything, for an `if` to take as true or false.
    Test,
    Any,
    Bool,
    Int,
    /// Go's `int`, and small, as it may become a length.
    Count,
    Float,
    Text,
    List,
    Map,
    RecordList,
    RecordMap,
    Time,
    Word,
    Key,
    Pattern,
    Version,
    /// One of these strings, which `|` separates.
    Among(&'static str),
    Objects,
    Rules,
    Resources,
    Subjects,
    /// Actions that print nothing.
    Effects,
    /// Goes into the file that its first child names.
    File,
    Verbatim,
}

#[derive(Clone, Copy)]
pub enum Revision {
    Old,
    New,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub sort: Sort,
    /// Each `@` stands for the next child.
    pub form: String,
    /// The form in the new revision, if it differs.
    pub new_form: Option<String>,
    pub children: Vec<Piece>,
}

impl Piece {
    pub fn new(sort: Sort, form: impl ToString, children: impl Into<Vec<Piece>>) -> Piece {
        Piece { sort, form: form.to_string(), new_form: None, children: children.into() }
    }

    pub fn in_file(path: &str, form: &str, content: Piece) -> Piece {
        Piece::new(Sort::File, format!("@{form}"), [Piece::new(Sort::Verbatim, path, []), content])
    }

    /// The text in place. What belongs elsewhere is added to `files`.
    pub fn print(&self, revision: Revision, files: &mut Files) -> String {
        let form = match (revision, &self.new_form) {
            (Revision::New, Some(form)) => form,
            _ => &self.form,
        };
        let mut between = form.splitn(self.children.len() + 1, '@');
        let mut text = between.next().unwrap_or_default().to_owned();
        for (after, child) in between.zip(&self.children) {
            text += &(child.print(revision, files) + after);
        }
        if self.sort == Sort::File {
            let path = &self.children[0].form;
            let content = std::mem::take(&mut text).split_off(path.len());
            if !content.is_empty() {
                *files.entry(path.clone()).or_default() += &content;
            }
        }
        text
    }

    /// Itself and all beneath it, each with the indices that lead there, parents first.
    pub fn descendants(&self) -> Vec<(Vec<usize>, &Piece)> {
        let mut all = vec![(Vec::new(), self)];
        for (index, child) in self.children.iter().enumerate() {
            let below = child.descendants().into_iter();
            all.extend(below.map(|(route, piece)| ([vec![index], route].concat(), piece)));
        }
        all
    }

    pub fn at(&mut self, route: &[usize]) -> &mut Piece {
        route.iter().fold(self, |piece, &index| &mut piece.children[index])
    }

    /// Each is strictly smaller, so that shrinking ends.
    pub fn labels(&self) -> Vec<Piece> {
        use Sort::*;
        let constants: &[&str] = match self.sort {
            File => return vec![Piece::new(Verbatim, "", [])],
            Objects | Rules | Resources | Subjects | Effects if !self.form.is_empty() => &[""],
            Test | Bool if !matches!(&*self.form, "true" | "false") => &["true", "false"],
            _ if self.children.is_empty() => &[],
            Int | Count => &["1"],
            Text | Any => &["\"a\""],
            List => &["(list)"],
            Map => &["(dict)"],
            _ => &[],
        };
        let fits = |inner: &Piece| inner.sort == self.sort || matches!(self.sort, Test | Any);
        let inner = self.descendants().into_iter().skip(1).map(|(_, inner)| inner);
        let constants = constants.iter().map(|form| Piece::new(self.sort, form, []));
        constants.chain(inner.filter(|inner| fits(inner)).cloned()).collect()
    }
}
