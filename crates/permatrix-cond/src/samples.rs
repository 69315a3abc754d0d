//! A condition's truth in a fixed set of configurations. One that holds in a sample is not empty, which
//! answers most questions without an operation on diagrams.

use biodivine_lib_bdd::Bdd;

/// A bit for each sample.
pub(crate) type Samples = u128;

pub(crate) fn of(diagram: &Bdd) -> Samples {
    let mut samples = vec![0, Samples::MAX];
    for node in diagram.pointers().skip(2) {
        let chosen = of_variable(diagram.var_of(node).to_index() as u64);
        let [low, high] = [diagram.low_link_of(node), diagram.high_link_of(node)]
            .map(|it| samples[it.to_index()]);
        samples.push(chosen & high | !chosen & low);
    }
    samples[diagram.root_pointer().to_index()]
}

/// Half of the samples leave the baseline in every second variable, and the others in every fourth.
fn of_variable(index: u64) -> Samples {
    let [dense, first, second] = [1, 2, 3].map(|draw| scrambled(index * 3 + draw));
    Samples::from(dense) << 64 | Samples::from(first & second)
}

fn scrambled(seed: u64) -> u64 {
    let round = |bits: u64, _| (bits ^ bits >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = (0..3).fold(seed, round);
    bits ^ bits >> 32
}
