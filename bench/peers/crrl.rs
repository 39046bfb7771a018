//! crrl's X448 and GLS254 as C functions: (output, private key) and (output, private key, peer).

use crrl::gls254::{Point, Scalar};

#[no_mangle]
pub extern "C" fn x448_public(out: &mut [u8; 56], key: &[u8; 56]) {
    *out = crrl::x448::x448_base(key);
}

#[no_mangle]
pub extern "C" fn x448_shared(out: &mut [u8; 56], key: &[u8; 56], peer: &[u8; 56]) {
    *out = crrl::x448::x448(peer, key);
}

#[no_mangle]
pub extern "C" fn gls254_public(out: &mut [u8; 32], key: &[u8; 32]) {
    *out = Point::mulgen(&Scalar::decode_reduce(key)).encode();
}

#[no_mangle]
pub extern "C" fn gls254_shared(out: &mut [u8; 32], key: &[u8; 32], peer: &[u8; 32]) {
    if let Some(point) = Point::decode(peer) {
        *out = (point * Scalar::decode_reduce(key)).encode();
    }
}
