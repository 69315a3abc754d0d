//! Values that vary, as the header of an input file declares them.
//!
//! `fixed` holds values as they are, `choices` the list of what each can be, and `subsets` lists of which
//! each item may be there or not.

use permatrix_cond::{Configuration, Dimension, Formula, Simplifier};
use permatrix_functions::display;
use permatrix_value::{Cond, Map, Str, Value};

pub struct Space {
    header: Map,
    /// With the name of each, and those of its choices.
    dimensions: Vec<(Dimension, String, Vec<String>)>,
}

impl Space {
    pub fn new(header: &str) -> Space {
        let header = permatrix_yaml::parse_value(header.as_bytes()).unwrap();
        let mut space = Space { header: header.as_map().unwrap().clone(), dimensions: Vec::new() };
        for (key, choices) in space.lists("choices") {
            space
                .add(format!("{key}="), choices.iter().map(|it| display(it).to_string()).collect());
        }
        for (key, items) in space.lists("subsets") {
            for item in items {
                space.add(
                    format!("{key}:"),
                    ["-", "+"].map(|it| format!("{it}{}", display(&item))).into(),
                );
            }
        }
        space
    }

    fn add(&mut self, name: String, choices: Vec<String>) {
        self.dimensions.push((Dimension::new(choices.len()).unwrap(), name, choices));
    }

    /// A fresh copy, since templates change their values.
    fn section(&self, name: &str) -> Map {
        self.header.get(name).map(|it| it.deep_copy().as_map().unwrap().clone()).unwrap_or_default()
    }

    fn lists(&self, section: &str) -> Vec<(Str, Vec<Value>)> {
        let entries = self.section(section).to_vec().into_iter();
        entries.map(|(key, list)| (key, list.as_list().unwrap().to_vec())).collect()
    }

    /// The values of all configurations at once.
    pub fn guarded_values(&self) -> Value {
        self.values(Dimension::is)
    }

    pub fn plain_values(&self, configuration: &Configuration) -> Value {
        self.values(|dimension, choice| dimension.is(choice).holds(configuration).into())
    }

    fn values(&self, is: impl Fn(Dimension, usize) -> Cond) -> Value {
        let (values, mut dimensions) =
            (self.section("fixed"), self.dimensions.iter().map(|it| it.0));
        for (key, choices) in self.lists("choices") {
            let dimension = dimensions.next().unwrap();
            let cases =
                choices.into_iter().enumerate().map(|(index, it)| (is(dimension, index), it));
            values.insert(key, Value::choice(cases.filter(|it| !it.0.is_false())));
        }
        for (key, items) in self.lists("subsets") {
            let items = items.into_iter().map(|it| (is(dimensions.next().unwrap(), 1), it));
            let present = items.filter(|it| !it.0.is_false()).map(|(when, it)| it.only(when));
            values.insert(key, Vec::from_iter(present));
        }
        values.into()
    }

    /// All of them if there are few, and otherwise some that lie far apart.
    pub fn configurations(&self) -> Vec<Configuration> {
        const MOST: u128 = 251;
        let count: u128 = self.dimensions.iter().map(|it| it.0.choices() as u128).product();
        let configuration = |mut number: u128| {
            let choices = self.dimensions.iter().map(|&(dimension, ..)| {
                let choice = number % dimension.choices() as u128;
                number /= dimension.choices() as u128;
                (dimension, choice as usize)
            });
            choices.filter(|it| it.1 > 0).collect()
        };
        let taken = count.min(MOST);
        (0..taken).map(|index| configuration(index * count / taken)).collect()
    }

    pub fn describe(&self, cond: Cond) -> String {
        let word = &mut |dimension: Dimension, wanted: &[Option<bool>]| {
            let passes = Vec::from_iter(wanted.iter().map(|it| *it == Some(true)));
            let text = match self.dimensions.iter().find(|it| it.0 == dimension) {
                Some((_, name, choices)) => {
                    let taken = choices.iter().zip(&passes).filter(|it| *it.1).map(|it| &it.0[..]);
                    format!("{name}{}", Vec::from_iter(taken).join("|"))
                }
                None => format!("unknown={}", passes[1]),
            };
            (Formula::Atom(text), passes)
        };
        spell(&Simplifier::default().formula(cond, Cond::TRUE, word).unwrap(), false)
    }
}

fn spell(formula: &Formula<String>, is_nested: bool) -> String {
    let (parts, word, if_empty) = match formula {
        Formula::Atom(text) => return text.clone(),
        Formula::All(parts) => (parts, " and ", "always"),
        Formula::Any(parts) => (parts, " or ", "never"),
    };
    let text = Vec::from_iter(parts.iter().map(|it| spell(it, true))).join(word);
    match (parts.is_empty(), is_nested) {
        (true, _) => if_empty.into(),
        (false, true) => format!("({text})"),
        (false, false) => text,
    }
}
