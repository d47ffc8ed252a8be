//! Hashes as stored files spell them.

/// The first 64 bits, in hexadecimal.
pub(crate) fn short(hash: blake3::Hash) -> String {
    hash.to_hex()[..16].to_owned()
}
