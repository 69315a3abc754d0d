//! Fermat's test to base 2, which needs only squaring and doubling, on fixed-size Montgomery numbers.

use num_bigint::BigUint;

/// Whether `2^(number - 1)` is 1 modulo an odd number of exactly `N` limbs.
pub fn passes<const N: usize>(number: &BigUint) -> bool {
    let modulus = Modulus::<N>::new(number);
    let one = limbs(&((BigUint::from(1u8) << (64 * N)) % number));
    let mut power = one;
    for bit in (0..number.bits()).rev() {
        power = modulus.square(&power);
        if bit > 0 && number.bit(bit) {
            power = modulus.double(power);
        }
    }
    power == one
}

fn limbs<const N: usize>(number: &BigUint) -> [u64; N] {
    let mut digits = number.iter_u64_digits();
    std::array::from_fn(|_| digits.next().unwrap_or(0))
}

struct Modulus<const N: usize> {
    limbs: [u64; N],
    /// `-1 / limbs[0]` modulo 2^64.
    inverse: u64,
}

impl<const N: usize> Modulus<N> {
    fn new(number: &BigUint) -> Self {
        let limbs = limbs::<N>(number);
        // Each of Newton's steps doubles the number of correct bits.
        let step = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(limbs[0].wrapping_mul(x)));
        Modulus { limbs, inverse: (0..6).fold(1, step).wrapping_neg() }
    }

    fn square(&self, number: &[u64; N]) -> [u64; N] {
        let mut halves = [[0; N]; 2];
        let wide = halves.as_flattened_mut();
        for i in 0..N {
            wide[i + N] = add_product(&mut wide[2 * i + 1..i + N], &number[i + 1..], number[i]);
        }
        shift_left(wide);
        let mut carry = false;
        for (i, &limb) in number.iter().enumerate() {
            let (low, high) = limb.carrying_mul(limb, 0);
            (wide[2 * i], carry) = wide[2 * i].carrying_add(low, carry);
            (wide[2 * i + 1], carry) = wide[2 * i + 1].carrying_add(high, carry);
        }
        for i in 0..N {
            let multiple = wide[i].wrapping_mul(self.inverse);
            let high = add_product(&mut wide[i..i + N], &self.limbs, multiple);
            (wide[i + N], carry) = wide[i + N].carrying_add(high, carry);
        }
        self.reduce(halves[1], carry)
    }

    fn double(&self, mut number: [u64; N]) -> [u64; N] {
        let overflow = shift_left(&mut number);
        self.reduce(number, overflow)
    }

    /// Brings a number below twice the modulus to below the modulus.
    fn reduce(&self, number: [u64; N], overflow: bool) -> [u64; N] {
        let (mut difference, mut borrow) = (number, false);
        for (limb, &other) in difference.iter_mut().zip(&self.limbs) {
            (*limb, borrow) = limb.borrowing_sub(other, borrow);
        }
        if borrow && !overflow { number } else { difference }
    }
}

/// Adds `limbs * factor` to `sum`, and returns the limb that does not fit.
#[inline(always)]
fn add_product(sum: &mut [u64], limbs: &[u64], factor: u64) -> u64 {
    let mut carry = 0;
    for (target, &limb) in sum.iter_mut().zip(limbs) {
        (*target, carry) = limb.carrying_mul_add(factor, *target, carry);
    }
    carry
}

/// Doubles a number, and returns the bit that does not fit.
#[inline(always)]
fn shift_left(limbs: &mut [u64]) -> bool {
    let mut carry = 0;
    for limb in limbs {
        (*limb, carry) = (*limb << 1 | carry, *limb >> 63);
    }
    carry == 1
}
