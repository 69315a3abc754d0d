//! Expressions over the values, mostly of the type that their place asks for.

use permatrix_chart::Release;
use permatrix_explore::{Renderer, Witness};
use serde_json::{Value as Json, json};

use crate::case::{Case, user_values};
use crate::charts::Generator;
use crate::piece::Sort::{self, *};
use crate::piece::{Piece, Revision};
use crate::signatures::{IDIOMS, SIGNATURES};
use crate::values::PATHS;

impl Generator {
    pub fn test(&mut self, depth: u32) -> Piece {
        match self.dice.rng.u32(..if depth == 0 { 8 } else { 11 }) {
            0 | 1 => Piece::new(Test, "@", [self.input(Any)]),
            2..5 => Piece::new(Test, "@", [self.call(Bool, depth.min(1))]),
            5..8 => self.test_of_any_function(depth.min(1)),
            8 => Piece::new(Test, "(not @)", [self.test(depth - 1)]),
            _ => {
                let form = self.dice.among("(and @ @)|(or @ @)");
                Piece::new(Test, form, [self.test(depth - 1), self.test(depth - 1)])
            }
        }
    }

    /// Compares a call with what it gives for one value set: few values would meet a random literal.
    fn test_of_any_function(&mut self, depth: u32) -> Piece {
        let named = SIGNATURES.iter().flat_map(|it| it.1.split(' ').map(move |name| (name, it)));
        let (name, &(sort, _, arguments)) = self.dice.pick(&named.collect::<Vec<_>>());
        let call = self.apply(sort, &call_form(name, arguments), arguments, depth);
        let (form, result) = match (sort, self.sample(&call)) {
            (Bool, _) | (_, None) => return Piece::new(Test, "@", [call]),
            (Int, Some(number)) if number.parse::<i64>().is_ok() => {
                (self.dice.among("(eq @ @)|(ge @ @)|(lt @ @)"), Piece::new(Count, number, []))
            }
            (_, Some(text)) => ("(eq (toString @) @)", Piece::new(Word, Json::from(text), [])),
        };
        Piece::new(Test, form, [call, result])
    }

    fn sample(&mut self, expression: &Piece) -> Option<String> {
        let form = "kind: Sample\nsample: {{ @ | toString | toJson }}";
        let templates = Piece::in_file("templates/sample.yaml", form, expression.clone());
        let documents = json!({"values.yaml": self.defaults});
        let case = Case { templates, documents, new_defaults: Json::Null, value_sets: Vec::new() };
        let values = user_values(&self.dice.pick(&self.value_sets));
        let source = case.source(Revision::Old);
        let printed = Renderer::new(&Release::new(&source).with_values(values))
            .manifests(&Witness::default())
            .ok()?;
        let sample = printed[0].lines().find_map(|line| line.strip_prefix("sample: "))?;
        serde_json::from_str(sample).ok().filter(|text: &String| text.len() < 200)
    }

    pub fn expression(&mut self, sort: Sort, depth: u32) -> Piece {
        let is_computed = depth > 0 && self.dice.percent(50);
        match sort {
            Test => self.test(depth.saturating_sub(1)),
            Word | Pattern | Among(_) => self.literal(sort),
            Key | Count if self.dice.percent(75) => self.literal(sort),
            Key => self.input(Text),
            Text if is_computed && self.dice.percent(20) => self.text_from_helper(),
            Any if is_computed => {
                let sort = self.dice.pick(&[Any, Bool, Int, Text, List, Map]);
                self.call(sort, depth - 1)
            }
            Bool | Int | Float | Text | List | Map | Time if is_computed => {
                self.call(sort, depth - 1)
            }
            Time => Piece::new(Time, "(toDate \"06\" (toString @))", [self.input(Int)]),
            _ if self.dice.percent(2) => self.input(Any),
            Int | Float | Text | List | Map if self.dice.percent(8) => self.literal(sort),
            Int | Count => Piece::new(sort, "(int @)", [self.input(Int)]),
            _ => self.input(sort),
        }
    }

    fn call(&mut self, sort: Sort, depth: u32) -> Piece {
        let is_idiom = sort != Any && self.dice.percent(12);
        let of_sort = |table: &'static [(Sort, _, _)]| table.iter().filter(|it| it.0 == sort);
        let idioms: Vec<_> = of_sort(IDIOMS).collect();
        if is_idiom && !idioms.is_empty() {
            let &(_, form, arguments) = self.dice.pick(&idioms);
            return self.apply(sort, form, arguments, depth);
        }
        let &(_, names, arguments) = self.dice.pick(&of_sort(SIGNATURES).collect::<Vec<_>>());
        let name = self.dice.pick(&names.split(' ').collect::<Vec<_>>());
        self.apply(sort, &call_form(name, arguments), arguments, depth)
    }

    pub fn apply(&mut self, sort: Sort, form: &str, arguments: &[Sort], depth: u32) -> Piece {
        let arguments = arguments.iter().map(|sort| self.expression(*sort, depth));
        Piece::new(sort, form, arguments.collect::<Vec<_>>())
    }

    /// A variable in scope, or a value.
    pub fn input(&mut self, sort: Sort) -> Piece {
        let fits = |own: Sort| own == sort || sort == Any || (own, sort) == (Word, Text);
        let variables: Vec<_> = self.scope.iter().filter(|it| fits(it.1)).cloned().collect();
        if !variables.is_empty() && self.dice.percent(75) {
            return Piece::new(sort, self.dice.pick(&variables).0, []);
        }
        let paths: Vec<_> = PATHS.iter().filter(|it| fits(it.1)).collect();
        Piece::new(sort, format!("$.Values.{}", self.dice.pick(&paths).0), [])
    }

    pub fn literal(&mut self, sort: Sort) -> Piece {
        let dice = &mut self.dice;
        let text = match sort {
            Bool => dice.rng.bool().to_string(),
            Int => dice.number().to_string(),
            Count => dice.pick(&[0, 1, 1, 2, 2, 3, 5]).to_string(),
            Float => format!("{}.5", dice.number()),
            List => format!("(list {:?} {:?})", dice.word(), dice.word()),
            Map => format!("(dict {:?} {:?})", dice.word(), dice.word()),
            Pattern => format!("{:?}", dice.pattern()),
            Among(options) => format!("{:?}", dice.among(options)),
            _ => format!("{:?}", dice.word()),
        };
        Piece::new(sort, text, [])
    }
}

fn call_form(name: &str, arguments: &[Sort]) -> String {
    format!("({name}{})", " @".repeat(arguments.len()))
}
