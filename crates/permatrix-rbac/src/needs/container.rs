//! What a container is started with.

use permatrix_cond::Cond;
use permatrix_objects::{Field, FieldReader, NodeCursor, Word};

use super::conventions::{KUBECTL, OTHER_IDENTITIES, OTHER_MEANINGS, Setting};

#[derive(Clone, Debug)]
pub struct Container {
    pub when: Cond,
    pub(super) image: Field,
    pub(super) has_command: Cond,
    /// The command and the arguments, in order.
    pub(super) line: Vec<Word>,
    /// Each name with its value.
    pub(super) variables: Vec<(Field, Field)>,
}

/// What stands for a value that the pod only learns when it starts.
const UNKNOWN: &str = "$(unknown)";

/// Kubernetes puts a variable's value in the place of `$(NAME)`.
pub(super) fn is_unknown(word: &Word) -> bool {
    word.is_undecided() || word.text.contains('$')
}

impl Container {
    pub(crate) fn read(fields: &mut FieldReader, at: &NodeCursor<'_>) -> Container {
        let mut words = |key| {
            let items = at.get(key).items();
            Vec::from_iter(items.iter().flat_map(|item| fields.scalar(item).words))
        };
        let (command, args) = (words("command"), words("args"));
        let variables = at.get("env").items().into_iter().map(|item| {
            let unknown = Word::new(item.context, UNKNOWN, item.site);
            let value = fields.scalar(&item.get("value")).or_else(item.context, &[unknown]);
            (fields.string(&item.get("name")), value)
        });
        Container {
            when: at.context,
            variables: variables.collect(),
            image: fields.string(&at.get("image")),
            has_command: Cond::any(command.iter().map(|word| word.when)),
            line: [command, args].concat(),
        }
    }

    /// Whether a part of its command line could not be worked out.
    pub(crate) fn is_undecided(&self) -> bool {
        self.line.iter().any(Word::is_undecided)
    }

    /// Whether its image or its command line may name kubectl.
    pub fn may_call_kubectl(&self) -> bool {
        self.line
            .iter()
            .chain(&self.image.words)
            .any(|word| word.is_undecided() || word.text.contains(KUBECTL))
    }

    /// Where a variable lets it act as someone else than its account.
    pub(super) fn has_other_identity(&self) -> Cond {
        let names = self.variables.iter().flat_map(|(name, _)| &name.words);
        Cond::any(names.filter(|it| OTHER_IDENTITIES.contains(&&*it.text)).map(|it| it.when))
    }

    /// Where each variable has each of its values.
    pub fn conditions_of_variables(&self) -> impl Iterator<Item = Cond> {
        self.variables.iter().flat_map(|(_, value)| &value.words).map(|word| word.when)
    }

    /// What a setting is given. A flag without `=` is `true` if it is a switch, and else takes the next word.
    pub(super) fn setting(&self, setting: &Setting, is_switch: bool) -> Field {
        let mut given = Vec::<Word>::new();
        for (name, value) in &self.variables {
            let is_it = |name: &&Word| {
                setting.variables.iter().any(|end| name.text.ends_with(end))
                    && !OTHER_MEANINGS.iter().any(|word| name.text.contains(word))
            };
            for name in name.words.iter().filter(is_it) {
                let values = value.words.iter();
                given.extend(values.map(|it| Word {
                    when: it.when & name.when,
                    site: name.site,
                    ..it.clone()
                }));
            }
        }
        for (index, word) in self.line.iter().enumerate() {
            // A shell line holds many flags in one word.
            let lines = word.text.lines().filter(|line| !line.trim_start().starts_with('#'));
            let mut parts =
                lines.flat_map(str::split_whitespace).map(|it| it.trim_matches(['"', '\'', ';']));
            while let Some(part) = parts.next() {
                let (flag, value) =
                    part.split_once('=').map_or((part, None), |(it, value)| (it, Some(value)));
                if !flag.starts_with('-') || !setting.flags.contains(&flag.trim_start_matches('-'))
                {
                    continue;
                }
                match value.or(is_switch.then_some("true")).or_else(|| parts.next()) {
                    Some(value) => given.push(Word {
                        text: value.trim_matches(['"', '\'']).into(),
                        ..word.clone()
                    }),
                    None => given.extend(self.words_after(index)),
                }
            }
        }
        // The last one wins.
        let mut taken = Cond::FALSE;
        for word in given.iter_mut().rev() {
            (word.when, taken) = (word.when - taken, taken | word.when);
        }
        given.retain(|word| !word.when.is_false() && !word.text.is_empty());
        Field { site: given.first().map_or(self.image.site, |word| word.site), words: given }
    }

    /// Whichever word directly follows this one.
    fn words_after(&self, index: usize) -> impl Iterator<Item = Word> {
        self.line[index + 1..].iter().scan(self.line[index].when, |open, next| {
            let when = Some(*open).filter(|it| !it.is_false())? & next.when;
            *open -= next.when;
            Some(Word { when, ..next.clone() })
        })
    }
}
