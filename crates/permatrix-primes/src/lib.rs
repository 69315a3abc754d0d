//! Random primes for RSA and DSA keys.
//!
//! Finding primes is most of the time that a chart with `genCA` takes to render. A deep sieve and a quick
//! test to base 2 discard the composites, on several threads; only what is left gets the full test.
//! Nothing here runs in constant time. It is a crate of its own so that debug builds can optimise it.

mod fermat;

use std::sync::{LazyLock, OnceLock};
use std::thread;

use num_bigint::BigUint;

const SIEVE_LIMIT: usize = 1 << 16;
const MAX_THREADS: usize = 8;

static SMALL_PRIMES: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let mut composite = vec![false; SIEVE_LIMIT];
    let mut primes = Vec::new();
    for number in (3..SIEVE_LIMIT).step_by(2) {
        if !composite[number] {
            primes.push(number as u32);
            (number * number..SIEVE_LIMIT).step_by(2 * number).for_each(|at| composite[at] = true);
        }
    }
    primes
});

/// The length of a prime.
#[derive(Clone, Copy, Debug)]
pub enum Bits {
    B256 = 256,
    B1024 = 1024,
    B2048 = 2048,
}

/// Independent primes with their two top bits set, so that a product of two has twice as many bits.
/// `factor` divides each prime minus one; it must be 1 or a much shorter prime of at least 17 bits.
pub fn random_primes<const COUNT: usize>(bits: Bits, factor: &BigUint) -> [BigUint; COUNT] {
    let found = [const { OnceLock::new() }; COUNT];
    fill(&found, bits, factor);
    found.map(|slot| slot.into_inner().unwrap_or_default())
}

fn fill(slots: &[OnceLock<BigUint>], bits: Bits, factor: &BigUint) {
    let is_done = || slots.iter().all(|slot| slot.get().is_some());
    let work = || {
        while !is_done() {
            let mut candidates = Candidates::new(bits, factor).take_while(|_| !is_done());
            if let Some(prime) = candidates.find(|candidate| is_prime(candidate, bits)) {
                slots.iter().any(|slot| slot.set(prime.clone()).is_ok());
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS) {
            // If no thread can start, this one does all the work.
            drop(thread::Builder::new().spawn_scoped(scope, work));
        }
        work();
    });
}

/// A random number below `2^bits`, for a multiple of 8.
pub fn random_number(bits: usize) -> BigUint {
    let mut bytes = vec![0u8; bits / 8];
    rand::fill(&mut bytes[..]);
    BigUint::from_bytes_le(&bytes)
}

/// The numbers `1 + 2 * factor * odd` from a random one on, without those that have a small divisor.
struct Candidates {
    current: BigUint,
    step: BigUint,
    /// Both numbers modulo each of the small primes.
    current_residues: Vec<u32>,
    step_residues: Vec<u32>,
}

impl Candidates {
    fn new(bits: Bits, factor: &BigUint) -> Candidates {
        let start = random_number(bits as usize) | BigUint::from(3u8) << (bits as usize - 2);
        let step = factor * 4u8;
        let current = &start - &start % &step + factor * 2u8 + 1u8;
        Candidates {
            current_residues: residues(&current),
            step_residues: residues(&step),
            current,
            step,
        }
    }
}

fn residues(number: &BigUint) -> Vec<u32> {
    let mut residues = vec![0; SMALL_PRIMES.len()];
    for digit in number.iter_u32_digits().rev() {
        for (residue, &prime) in residues.iter_mut().zip(&*SMALL_PRIMES) {
            *residue = ((u64::from(*residue) << 32 | u64::from(digit)) % u64::from(prime)) as u32;
        }
    }
    residues
}

impl Iterator for Candidates {
    type Item = BigUint;

    fn next(&mut self) -> Option<BigUint> {
        loop {
            self.current += &self.step;
            let steps = self.step_residues.iter().zip(&*SMALL_PRIMES);
            for (residue, (step, &prime)) in self.current_residues.iter_mut().zip(steps) {
                *residue += step;
                *residue -= if *residue >= prime { prime } else { 0 };
            }
            if !self.current_residues.contains(&0) {
                return Some(self.current.clone());
            }
        }
    }
}

/// For a random number that is 3 modulo 4, where a Miller-Rabin round is a single power.
fn is_prime(number: &BigUint, bits: Bits) -> bool {
    // These rounds let a random composite through with a chance below 2^-100.
    let (quick_test, rounds): (fn(&BigUint) -> bool, _) = match bits {
        Bits::B256 => (fermat::passes::<5>, 20),
        Bits::B1024 => (fermat::passes::<18>, 4),
        Bits::B2048 => (fermat::passes::<35>, 2),
    };
    let round = |_| {
        let power = random_number(bits as usize - 8).modpow(&(number >> 1), number);
        power.bits() == 1 || power + 1u8 == *number
    };
    number.bits() == bits as u64 && quick_test(number) && (0..rounds).all(round)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_primes_from_composites() {
        let below_top = |bits: usize, distance: u32| (BigUint::from(1u8) << bits) - distance;
        assert!(is_prime(&below_top(256, 189), Bits::B256));
        assert!(!is_prime(&below_top(256, 185), Bits::B256));
        assert!(is_prime(&below_top(1024, 105), Bits::B1024));
        assert!(!is_prime(&below_top(1024, 101), Bits::B1024));
    }

    #[test]
    fn primes_have_the_size_and_factor_asked_for() {
        let [factor] = random_primes(Bits::B256, &1u8.into());
        let [first, second] = random_primes(Bits::B1024, &factor);
        assert_ne!(first, second);
        assert_eq!((&first * &second).bits(), 2048);
        for prime in [first, second] {
            assert_eq!(&prime % &factor, 1u8.into());
            assert_eq!(BigUint::from(3u8).modpow(&(&prime - 1u8), &prime), 1u8.into());
        }
    }
}
