//! What the first bytes of an image's data say that it is. MuPDF and Pillow choose a decoder by them,
//! whatever the filter says.

/// How many are looked at.
pub(crate) const BYTES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Signature {
    Jpeg,
    Jpx,
    /// One of the other formats that those two decode.
    Foreign,
    /// No decoder starts on it, unless it searches as the meter does.
    None,
}

impl Signature {
    pub(super) fn of(front: &[u8]) -> Self {
        const FOREIGN: [&[u8]; 12] = [
            b"\x89PNG",
            b"GIF8",
            b"BM",
            b"BA",
            b"II",
            b"MM",
            b"8BPS",
            b"RIFF",
            b"\x97JB2",
            b"DDS ",
            b"qoif",
            b"\0\0\x01\0",
        ];
        match front {
            [0xff, 0xd8, ..] => Self::Jpeg,
            [0xff, 0x4f, ..] | [_, _, _, _, b'j', b'P', b' ', b' '] => Self::Jpx,
            [b'P', b'1'..=b'7' | b'F' | b'f', ..] | [_, _, _, _, b'f', b't', b'y', b'p'] => {
                Self::Foreign
            }
            _ if FOREIGN.iter().any(|known| front.starts_with(known)) => Self::Foreign,
            _ => Self::None,
        }
    }
}

/// Whether `front` begins no image of any format. JBIG2 has no signature, and begins with a small number.
pub(crate) fn begins_no_image(front: &[u8]) -> bool {
    Signature::of(front) == Signature::None && !front.starts_with(&[0, 0])
}
