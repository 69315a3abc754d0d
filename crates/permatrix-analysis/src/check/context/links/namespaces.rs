//! Where two objects that belong together are in different namespaces.

use permatrix_cond::{Cond, Configuration};
use permatrix_explore::Axis;
use permatrix_objects::Field;
use permatrix_template::GuardKind;
use permatrix_value::Site;

use crate::check::context::Context;
use crate::check::suspect::text;
use crate::habits;

/// Where the two only differ because the release is not in the namespace that the chart's values
/// name for it. Whoever installs such a chart picks that one; a namespace that the user gave stands.
pub(crate) fn away_from_home(context: &Context, one: &Field, other: &Field) -> Cond {
    let release = &context.release.settings.namespace;
    if *release != permatrix_chart::Settings::default().namespace {
        return Cond::FALSE;
    }
    let names_a_home = |axis: &Axis| {
        let default = axis.choices.first().and_then(|it| it.value.as_str());
        default.is_some_and(|it| !it.is_empty() && it != release) && habits::is_a_namespace(axis)
    };
    let homes = context.space.axes().filter(|(_, axis)| names_a_home(axis));
    let homes = homes.flat_map(|(_, axis)| &axis.choices).filter_map(|it| it.value.as_str());
    Cond::any(
        homes.filter(|home| home != release).map(|home| {
            (one.has(home) & other.has(release)) | (other.has(home) & one.has(release))
        }),
    )
}

/// Of two namespaces that differ, the line of the one that did not follow the values.
pub(crate) fn left_behind(
    context: &Context,
    [one, other]: [&Field; 2],
    at: &Configuration,
) -> Option<Site> {
    let stays = |field| text(field, at) == context.release.settings.namespace;
    let site = if stays(other) { other.site } else { one.site };
    // A loop prints the object in other namespaces too, so its line is not at fault.
    let is_in_loop = context.model.record.guards(site.trail).any(|it| it.kind == GuardKind::Loop);
    (text(one, at) != text(other, at) && !is_in_loop).then_some(site)
}
