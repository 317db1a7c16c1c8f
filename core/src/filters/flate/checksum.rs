//! The running checksums of the zlib and gzip wrappers.

#[cfg(feature = "simd")]
pub(crate) fn adler32(sum: u32, bytes: &[u8]) -> u32 {
    let mut adler = simd_adler32::Adler32::from_checksum(sum);
    adler.write(bytes);
    adler.finish()
}

#[cfg(not(feature = "simd"))]
pub(crate) fn adler32(sum: u32, bytes: &[u8]) -> u32 {
    let mut adler = adler2::Adler32::from_checksum(sum);
    adler.write_slice(bytes);
    adler.checksum()
}

pub(crate) fn crc32(sum: u32, bytes: &[u8]) -> u32 {
    let mut crc = crc32fast::Hasher::new_with_initial(sum);
    crc.update(bytes);
    crc.finalize()
}
