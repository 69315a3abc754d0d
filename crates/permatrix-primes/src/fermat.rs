//! Fermat's test to base 2, which needs only squaring and doubling, on fixed-size Montgomery numbers.

use num_bigint::BigUint;

/// With limbs of this many bits, a whole column of products adds up in 128 bits without a carry.
const WIDTH: usize = 60;
const MASK: u64 = (1 << WIDTH) - 1;

/// Whether `2^(number - 1)` is 1 modulo an odd number. The `N` limbs must have four bits to spare, so that
/// no result on the way needs to be brought below the number.
pub fn passes<const N: usize>(number: &BigUint) -> bool {
    let modulus = Modulus::<N>::new(number);
    let one = (BigUint::from(1u8) << (WIDTH * N)) % number;
    let mut power = limbs(&one);
    for bit in (0..number.bits()).rev() {
        power = modulus.square(&power, (bit > 0 && number.bit(bit)).into());
    }
    power.iter().rev().fold(BigUint::ZERO, |high, limb| (high << WIDTH) + limb) % number == one
}

fn limbs<const N: usize>(number: &BigUint) -> [u64; N] {
    std::array::from_fn(|at| (number >> (WIDTH * at)).iter_u64_digits().next().unwrap_or(0) & MASK)
}

fn product(left: u64, right: u64) -> u128 {
    u128::from(left) * u128::from(right)
}

struct Modulus<const N: usize> {
    limbs: [u64; N],
    /// `-1 / limbs[0]` modulo 2^64.
    inverse: u64,
}

/// A square as far as its columns are added up.
struct Square<const N: usize> {
    /// The multiple of the modulus that clears the lower half.
    multiple: [u64; N],
    upper_half: [u64; N],
    carry: u128,
}

impl<const N: usize> Modulus<N> {
    fn new(number: &BigUint) -> Self {
        let limbs = limbs::<N>(number);
        // Each of Newton's steps doubles the number of correct bits.
        let step = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(limbs[0].wrapping_mul(x)));
        Modulus { limbs, inverse: (0..6).fold(1, step).wrapping_neg() }
    }

    /// The square, doubled `shift` times.
    fn square(&self, number: &[u64; N], shift: u32) -> [u64; N] {
        const { assert!(2 * N <= 72) };
        let scaled = number.map(|limb| limb << shift);
        let mut square = Square { multiple: [0; N], upper_half: [0; N], carry: 0 };
        // Spelt out, each column has loops of a fixed length, which halves the time.
        macro_rules! columns {
            ($($eights:literal)*) => { $(columns!($eights: 0 1 2 3 4 5 6 7);)* };
            ($eights:literal: $($ones:literal)*) => {
                $(self.add_column(8 * $eights + $ones, number, &scaled, &mut square);)*
            };
        }
        columns!(0 1 2 3 4 5 6 7 8);
        square.upper_half
    }

    #[inline(always)]
    fn add_column(&self, at: usize, number: &[u64; N], scaled: &[u64; N], square: &mut Square<N>) {
        if at >= 2 * N {
            return;
        }
        let (first, mut sum) = ((at + 1).saturating_sub(N), 0);
        for index in first..at.div_ceil(2) {
            sum += product(number[index], scaled[at - index]);
        }
        sum *= 2;
        if at.is_multiple_of(2) {
            sum += product(number[at / 2], scaled[at / 2]);
        }
        for index in first..at.min(N) {
            sum += product(square.multiple[index], self.limbs[at - index]);
        }
        sum += square.carry;
        if at < N {
            square.multiple[at] = (sum as u64).wrapping_mul(self.inverse) & MASK;
            sum += product(square.multiple[at], self.limbs[0]);
        } else {
            square.upper_half[at - N] = sum as u64 & MASK;
        }
        square.carry = sum >> WIDTH;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agrees_with_modpow<const N: usize>(bits: usize, distance_to_prime: u32) {
        for distance in [1, 3, distance_to_prime - 2, distance_to_prime] {
            let number = (BigUint::from(1u8) << bits) - distance;
            let power = BigUint::from(2u8).modpow(&(&number - 1u8), &number);
            assert_eq!(passes::<N>(&number), power == 1u8.into(), "2^{bits} - {distance}");
            assert!(distance != distance_to_prime || passes::<N>(&number));
        }
    }

    #[test]
    fn the_largest_numbers_of_each_size_do_not_overflow() {
        agrees_with_modpow::<5>(256, 189);
        agrees_with_modpow::<18>(1024, 105);
        agrees_with_modpow::<35>(2048, 1557);
    }
}
