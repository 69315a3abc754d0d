//! What the rules look at, and the questions that several of them ask.

pub(super) mod links;
pub(super) mod needs;

use permatrix_explore::{ChartModel, Question};
use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use permatrix_chart::Release;
use permatrix_cond::{Cond, Dimension};
use permatrix_explore::{Axis, Choice, Exploration, Location, Renderer, Space, ValuesPath};
use permatrix_rbac::{Catalogue, Coverage};
use permatrix_value::{FileId, Site};

use super::contract::Contract;
use super::finding::{Excerpt, UncheckedLine};
use super::{documented, vocabulary};
use crate::habits;
use crate::permissions::holders::Holders;
use crate::permissions::{PermissionModel, Permissions};
use links::Links;
use needs::EvidentNeeds;

/// An excerpt is cut here, since a generated template may be one huge line.
const MAX_EXCERPT: usize = 200;
pub(crate) const NO_TEMPLATE: FileId = FileId(u32::MAX);

pub(crate) struct Context<'a> {
    pub release: &'a Release<'a>,
    pub renderer: &'a Renderer<'a>,
    /// The rules that apply although they are off by default.
    pub enabled: &'a [String],
    pub space: &'a Space,
    pub model: &'a PermissionModel,
    pub holders: &'a Holders<'a>,
    pub contract: &'a Contract<'a>,
    /// The words that rules have passed over, since the catalogue is too old for them.
    pub unjudged: RefCell<BTreeSet<String>>,
    links: OnceCell<Links<'a>>,
    needs: OnceCell<EvidentNeeds>,
    catalogue: OnceCell<Catalogue>,
    coverage: OnceCell<Coverage<'a>>,
}

impl<'a> Context<'a> {
    pub fn new(
        renderer: &'a Renderer<'a>,
        enabled: &'a [String],
        exploration: &'a Exploration<Permissions>,
        holders: &'a Holders<'a>,
        contract: &'a Contract<'a>,
    ) -> Context<'a> {
        let (release, space, model) =
            (renderer.release, &exploration.space, &exploration.models[0]);
        let (unjudged, links, needs, catalogue, coverage) = Default::default();
        Context {
            release,
            renderer,
            enabled,
            space,
            model,
            holders,
            contract,
            unjudged,
            links,
            needs,
            catalogue,
            coverage,
        }
    }

    pub fn needs(&self) -> &EvidentNeeds {
        self.needs.get_or_init(|| EvidentNeeds::new(self))
    }

    pub fn unread_scripts(&self) -> impl Iterator<Item = UncheckedLine> {
        let locations =
            BTreeSet::from_iter(self.needs().unread.iter().map(|it| self.model.locate(*it)));
        let reason = "under some values this script could not be read, so its calls of kubectl are not checked";
        locations.into_iter().map(|location| UncheckedLine { location, reason: reason.into() })
    }

    pub fn links(&self) -> &Links<'a> {
        self.links.get_or_init(|| Links::new(self))
    }

    pub fn catalogue(&self) -> &Catalogue {
        self.catalogue.get_or_init(|| vocabulary::catalogue(self.release.source, self.model))
    }

    pub fn coverage(&self) -> &Coverage<'a> {
        self.coverage.get_or_init(|| self.model.facts.coverage())
    }

    /// Where the condition could be made to hold without touching the axes that are kept.
    pub fn possible_with(&self, cond: Cond, is_kept: impl Fn(&Axis) -> bool) -> Cond {
        let free = self.axes(cond).filter(|(_, axis)| !is_kept(axis));
        cond.exists(&free.map(|(dimension, _)| dimension).collect::<Vec<_>>())
    }

    /// Where the condition fails only because the values leave some roles, bindings or accounts to the user.
    pub fn declined(&self, cond: Cond) -> Cond {
        let mut possible = cond;
        for (dimension, axis) in self.axes(cond) {
            let choices = axis.choices.iter().enumerate();
            let declining = choices.filter(|(_, it)| habits::declines_rbac(axis, &it.value));
            let off = Cond::any(declining.map(|(index, _)| dimension.is(index)));
            if !off.is_false() {
                possible |= off & possible.exists(&[dimension]);
            }
        }
        possible - cond
    }

    /// The condition while the open inputs keep their defaults. What users put there is their own matter.
    pub fn as_shipped(&self, cond: Cond) -> Cond {
        let is_open = |path: &ValuesPath| {
            self.model
                .open_inputs
                .iter()
                .any(|it| !it.passed.is_empty() && path.starts_with(&it.path))
        };
        let open = self.axes(cond).filter(|(_, axis)| axis.path().is_some_and(is_open));
        cond.at_baseline(&Vec::from_iter(open.map(|(dimension, _)| dimension)))
    }

    /// The axes that a condition depends on.
    pub fn axes(&self, cond: Cond) -> impl Iterator<Item = (Dimension, &'a Axis)> + use<'a> {
        let space = self.space;
        cond.dimensions().into_iter().filter_map(|it| Some((it, space.axis(it)?)))
    }

    /// Where filling in a value that the chart leaves empty would end the condition.
    pub fn for_want_of_a_value(&self, cond: Cond) -> Cond {
        let wanting = self.axes(cond).filter_map(|(dimension, axis)| {
            let filled =
                axis.choices.iter().position(|it| it.is_placeholder && it.value.is_string())?;
            let is_empty = axis.choices[0].value.as_str() == Some("") || has_no_default(axis);
            is_empty.then(|| (cond & dimension.is(0)) - cond.given([(dimension, filled)]))
        });
        Cond::any(wanting)
    }

    pub fn place(&self, site: Site, label: &'static str) -> Excerpt {
        excerpt(self.model, site, label)
    }

    /// The line of the root chart's `values.yaml` that gives a value.
    pub fn place_of_value(&self, path: &ValuesPath) -> Option<Excerpt> {
        let (line, text) = documented::line_of(self.release.source, path)?;
        let location = Location { file: documented::VALUES_FILE.to_owned(), line };
        let excerpt = text.chars().take(MAX_EXCERPT).collect();
        Some(Excerpt { location, excerpt, label: "", source: NO_TEMPLATE, is_anchor: false })
    }

    pub fn site_at(&self, location: &Location) -> Option<Site> {
        let mut files = (0..).zip(self.model.sources.iter());
        let (file, _) = files.find(|(_, file)| file.path == location.file)?;
        Some(Site::new(FileId(file), location.line))
    }
}

pub(super) fn excerpt<Q: Question>(
    model: &ChartModel<Q>,
    site: Site,
    label: &'static str,
) -> Excerpt {
    let excerpt = model.line(site).chars().take(MAX_EXCERPT).collect();
    Excerpt { location: model.locate(site), excerpt, label, source: site.file, is_anchor: false }
}

/// The folder of the chart or subchart that a template is in.
pub(crate) fn chart_folder(template: &str) -> &str {
    template.rsplit_once("templates/").map_or("", |(chart, _)| chart)
}

fn has_no_default(axis: &Axis) -> bool {
    axis.choices[0].value.is_null()
}

/// Whether nothing but the templates' use tells the type of this value.
pub(crate) fn is_guess(axis: &Axis, choice: &Choice) -> bool {
    is_made_up_document(choice)
        || has_no_default(axis) && (choice.is_placeholder || !choice.value.is_string())
}

/// Whether this is a list or map of made-up records, whose fields have guessed types.
pub(crate) fn has_guessed_records(choice: &Choice) -> bool {
    let value = &choice.value;
    let items = value.as_array().into_iter().flatten();
    let mut parts = items.chain(value.as_object().into_iter().flat_map(|map| map.values()));
    choice.is_placeholder && parts.any(|part| part.is_object())
}

/// Whether this is a made-up string that holds YAML, for a value that seems to be parsed.
pub(crate) fn is_made_up_document(choice: &Choice) -> bool {
    choice.is_placeholder && choice.value.as_str().is_some_and(|it| it.starts_with('{'))
}
