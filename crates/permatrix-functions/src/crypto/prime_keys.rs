//! New RSA and DSA keys, of the sizes that Sprig makes.

use std::num::NonZero;

use crypto_bigint::BoxedUint;
use crypto_primes::hazmat::{SetBits, SmallFactorsSieve, SmallFactorsSieveFactory};
use crypto_primes::{Flavor, is_prime, sieve_and_find};
use num_bigint::BigUint;

use super::der::{self, Der, sequence};

const DSA_MODULUS_BITS: NonZero<u32> = NonZero::new(2048).unwrap();
const DSA_GROUP_BITS: u32 = 256;

/// A PKCS #1 key whose modulus has this many bits.
pub(super) fn new_rsa(bits: u32) -> Option<Der> {
    let e = BigUint::from(65537u32);
    loop {
        let (p, q) = (random_prime(bits / 2)?, random_prime(bits / 2)?);
        let (below_p, below_q) = (&p - 1u8, &q - 1u8);
        if let (Some(d), Some(q_inverse)) = (e.modinv(&(&below_p * &below_q)), q.modinv(&p)) {
            let (dp, dq) = (&d % below_p, &d % below_q);
            let numbers = [BigUint::ZERO, &p * &q, e, d, p, q, dp, dq, q_inverse];
            return Some(sequence(&numbers.each_ref().map(der::integer)));
        }
    }
}

/// A key in OpenSSL's layout.
pub(super) fn new_dsa() -> Option<Der> {
    let (q, bits) = (random_prime(DSA_GROUP_BITS)?, DSA_MODULUS_BITS.get());
    let step = &q * 2u8;
    let mut candidates = std::iter::repeat_with(|| random_number(bits) / &step * &step + 1u8);
    let p = candidates.find(is_dsa_modulus)?;
    let generator = BigUint::from(2u8).modpow(&(&p / &q), &p);
    // The extra bits keep the remainder evenly spread.
    let secret = random_number(DSA_GROUP_BITS + 64) % (&q - 1u8) + 1u8;
    let public = generator.modpow(&secret, &p);
    Some(sequence(&[BigUint::ZERO, p, q, generator, public, secret].each_ref().map(der::integer)))
}

fn is_dsa_modulus(number: &BigUint) -> bool {
    let candidate = BoxedUint::from_be_slice_vartime(&number.to_bytes_be());
    // The sieve passes over a number with a small factor in a fraction of the time of the full test.
    let sieved = || SmallFactorsSieve::new(candidate.clone(), DSA_MODULUS_BITS, false).ok()?.next();
    number.bits() == u64::from(DSA_MODULUS_BITS.get())
        && sieved().is_some_and(|first| first == candidate)
        && is_prime(Flavor::Any, &candidate)
}

/// Its two top bits are set, so that a product of two has twice as many bits.
fn random_prime(bits: u32) -> Option<BigUint> {
    let sieves = SmallFactorsSieveFactory::<BoxedUint>::new(Flavor::Any, bits, SetBits::TwoMsb);
    let prime = sieve_and_find(&mut rand::rng(), sieves.ok()?, |_, it| is_prime(Flavor::Any, it));
    Some(BigUint::from_bytes_be(&prime.ok()??.to_be_bytes()))
}

/// One below `2^bits`, for a multiple of 32.
fn random_number(bits: u32) -> BigUint {
    BigUint::new(rand::random_iter().take(bits as usize / 32).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers<const COUNT: usize>(key: Option<Der>) -> [BigUint; COUNT] {
        let members: [Der; COUNT] = der::members(&key.unwrap()).unwrap().try_into().unwrap();
        members.map(|member| yasna::decode_der(&member).unwrap())
    }

    #[test]
    fn an_rsa_key_has_its_size_and_undoes_its_own_encryption() {
        let [_, modulus, e, d, ..] = numbers::<9>(new_rsa(1024));
        let message = BigUint::from(42u8);
        assert_eq!(modulus.bits(), 1024);
        assert_eq!(message.modpow(&e, &modulus).modpow(&d, &modulus), message);
    }

    #[test]
    fn a_dsa_key_lies_in_a_group_of_prime_order() {
        let [_, p, q, generator, public, secret] = numbers(new_dsa());
        assert_eq!((p.bits(), q.bits()), (2048, 256));
        assert!(generator.bits() > 1 && secret < q);
        assert_eq!(generator.modpow(&q, &p), 1u8.into());
        assert_eq!(generator.modpow(&secret, &p), public);
    }
}
