//! Defaults, schemas and users' values. They know the chart's literals, and nothing of the engine.

use fastrand::Rng;
use serde_json::{Value as Json, json};

use crate::piece::Sort::{self, *};

/// Every chart has these values. One of any type has no default.
pub const PATHS: [(&str, Sort); 15] = [
    ("flag", Bool),
    ("config.enabled", Bool),
    ("global.flag", Bool),
    ("name", Text),
    ("config.name", Text),
    ("global.tier", Text),
    ("mode", Word),
    ("version", Version),
    ("count", Int),
    ("ratio", Float),
    ("items", List),
    ("records", RecordList),
    ("labels", Map),
    ("teams", RecordMap),
    ("extra", Any),
];
const VERSIONS: &str = "0.9.0|1.2.3|1.10.0|2.0.0-rc.1|2.0.0|v2.1";
/// The resource of the rules that users pass in. No chart names it.
const PASSED_RESOURCE: &str = "limitranges";
const WORDS: &str = "ha|dev|prod|Edge|true|12|a-b|myApp|x.y|a,b|/etc/a.conf|v2|aGE=|k: v|[1]";

/// Draws from the few literals that one chart and its values share, so that they often meet.
pub struct Dice {
    pub rng: Rng,
    pub words: [&'static str; 3],
    numbers: [i64; 2],
}

impl Dice {
    pub fn new(seed: u64) -> Dice {
        let mut dice = Dice { rng: Rng::with_seed(seed), words: [""; 3], numbers: [0; 2] };
        dice.words = [dice.among("ha|dev|prod"), dice.among(WORDS), dice.among(WORDS)];
        dice.numbers = [dice.rng.i64(0..4), dice.pick(&[2, 3, 5, 10, 64])];
        dice
    }

    pub fn percent(&mut self, chance: u32) -> bool {
        self.rng.u32(..100) < chance
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    pub fn among(&mut self, options: &'static str) -> &'static str {
        self.pick(&options.split('|').collect::<Vec<_>>())
    }

    pub fn word(&mut self) -> &'static str {
        self.pick(&self.words.clone())
    }

    pub fn number(&mut self) -> i64 {
        self.pick(&self.numbers.clone())
    }

    pub fn pattern(&mut self) -> String {
        let form = self.among(r"^@|@$|^@$|(?i)^@|^@.+|^[a-z]+$|\d|[A-Z]|^.{3,}$|[^a-z]|^(@)?$");
        let word = if self.percent(25) { self.words[..2].join("|") } else { self.word().into() };
        form.replace('@', &word)
    }

    fn near_word(&mut self) -> String {
        let word = self.word();
        match self.rng.u32(..12) {
            0 => word[..word.len() - 1].into(),
            1 => word[1..].into(),
            2 => word.to_uppercase(),
            3 => self.among(" @|@ |@-x|x-@|@@|@,b|@/1").replace('@', word),
            4 => format!("{word}{}{}", self.among("|,|.|-| "), self.word()),
            5 => self.among("|0|false|null|other|é\"\\").into(),
            6 => self.among(WORDS).repeat(self.pick(&[1, 1, 1, 40])),
            _ => word.into(),
        }
    }

    fn collection(&mut self, is_map: bool, item: fn(&mut Dice) -> Json) -> Json {
        let length = self.pick(&[0, 0, 1, 1, 1, 2, 2, 3, 4, 6, 11]);
        match is_map {
            true => (0..length).map(|_| (self.near_word(), item(self))).collect(),
            false => (0..length).map(|_| item(self)).collect(),
        }
    }

    fn record(&mut self) -> Json {
        let fields = [("name", Text), ("enabled", Bool), ("port", Int)];
        let drawn = |(key, sort)| self.percent(90).then(|| (key, self.value(sort)));
        fields.into_iter().filter_map(drawn).collect()
    }

    pub fn value(&mut self, sort: Sort) -> Json {
        match sort {
            Bool => self.rng.bool().into(),
            Int => (self.number() + self.pick(&[-1, 0, 0, 1, 2, 7])).into(),
            Float => (self.number() as f64 + self.pick(&[-0.5, 0.0, 0.25, 0.5, 1.0])).into(),
            Word if self.percent(70) => self.word().into(),
            Text | Word => self.near_word().into(),
            Version => self.among(VERSIONS).into(),
            List if self.percent(10) => self.collection(false, |dice| dice.value(Int)),
            Map if self.percent(20) => self.collection(true, |dice| dice.value(Bool)),
            List | Map => self.collection(sort == Map, |dice| dice.value(Text)),
            RecordList | RecordMap => self.collection(sort == RecordMap, Dice::record),
            _ => {
                let sort = self.pick(&[Bool, Int, Float, Text, Text, List, Map, RecordList]);
                self.value(sort)
            }
        }
    }

    pub fn defaults(&mut self) -> Json {
        let mut defaults = json!({"config": {}, "global": {}});
        for (path, sort) in PATHS {
            if sort != Any && self.percent(96) {
                *slot(&mut defaults, path) = self.value(sort);
            }
        }
        defaults
    }

    pub fn user_values(&mut self) -> Json {
        let (mut values, share) = (json!({}), self.pick(&[30, 70, 70, 100]));
        for (path, sort) in PATHS {
            if self.percent(share) {
                *slot(&mut values, path) = match self.rng.u32(..100) {
                    0..4 => Json::Null,
                    4..12 => self.value(Any),
                    _ => self.value(sort),
                };
            }
        }
        if self.percent(3) {
            values["config"] = if self.percent(50) { Json::Null } else { self.value(Any) };
        }
        if self.percent(40) {
            let rule = json!({"apiGroups": [""], "resources": [PASSED_RESOURCE], "verbs": ["get"]});
            values["extraRules"] = json!([rule]);
        }
        values
    }

    pub fn schema(&mut self) -> Json {
        let constraints = [
            ("flag", json!({"type": "boolean"})),
            ("name", json!({"type": "string", "pattern": self.pattern()})),
            ("mode", json!({"enum": self.words.iter().collect::<std::collections::BTreeSet<_>>()})),
            ("count", json!({"type": "integer", "minimum": self.numbers[0]})),
            ("items", json!({"type": ["array", "null"], "minItems": self.rng.u32(..2)})),
            ("records", json!({"items": {"required": [self.among("name|port")]}})),
            ("extra", json!({"type": self.among("string|object|array")})),
        ];
        let properties: Json = constraints.into_iter().filter(|_| self.percent(30)).collect();
        json!({"properties": properties, "required": [self.among("name|mode|count|items|extra")]})
    }
}

pub fn slot<'a>(values: &'a mut Json, path: &str) -> &'a mut Json {
    path.split('.').fold(values, |map, key| &mut map[key])
}
