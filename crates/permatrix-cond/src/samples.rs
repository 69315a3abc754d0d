//! A fixed set of 64 configurations. If one of them is in a set, no search needs to show that it is not empty.

use crate::node::{Level, MIXER};

/// A bit for each sample.
pub(crate) type Truths = u64;

/// For each dimension and each of its choices, the samples that make it.
#[derive(Debug, Default)]
pub(crate) struct Samples(Vec<Box<[Truths]>>);

impl Samples {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub fn choosing(&mut self, dimension: Level, choices: usize) -> &[Truths] {
        if self.0.len() <= dimension.index() {
            self.0.resize(dimension.index() + 1, Box::default());
        }
        let known = &mut self.0[dimension.index()];
        if known.len() != choices {
            *known = draw(dimension, choices);
        }
        known
    }
}

/// Most conditions need most values at their defaults, so the later samples change fewer and fewer.
fn draw(dimension: Level, choices: usize) -> Box<[Truths]> {
    let mut choosing = vec![0; choices];
    for sample in 0..u64::from(Truths::BITS) {
        let mix = |bits: u64| (bits ^ bits >> 31).wrapping_mul(MIXER);
        let bits = mix(mix(mix(u64::from(dimension.0) << 8 | sample))) >> 24;
        let is_changed = sample > 0 && bits.trailing_zeros() as u64 > sample / 16 && choices > 1;
        let choice = if is_changed { 1 + (bits >> 8) as usize % (choices - 1) } else { 0 };
        choosing[choice] |= 1 << sample;
    }
    choosing.into()
}
