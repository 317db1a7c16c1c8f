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

#[cfg(feature = "simd")]
pub(crate) fn crc32(sum: u32, bytes: &[u8]) -> u32 {
    let mut crc = crc32fast::Hasher::new_with_initial(sum);
    crc.update(bytes);
    crc.finalize()
}

/// The CRC of RFC 1952, section 8. Only a rare repair needs it, so a byte at a time will do.
/// `crc32fast` has bounds checks that only some optimisation levels remove.
#[cfg(not(feature = "simd"))]
pub(crate) fn crc32(sum: u32, bytes: &[u8]) -> u32 {
    const POLYNOMIAL: u32 = 0xedb8_8320;
    static OF_BYTE: [u32; 256] = {
        let mut table = [0; 256];
        let mut byte = 0;
        while byte < 256 {
            let mut crc = byte as u32;
            let mut bit = 0;
            while bit < 8 {
                crc = if crc & 1 == 1 { POLYNOMIAL ^ (crc >> 1) } else { crc >> 1 };
                bit += 1;
            }
            table[byte] = crc;
            byte += 1;
        }
        table
    };
    !bytes.iter().fold(!sum, |crc, &byte| OF_BYTE[usize::from(crc as u8 ^ byte)] ^ (crc >> 8))
}
