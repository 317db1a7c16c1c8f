//! Steps over a gzip header (RFC 1952, 2.3), a byte at a time. Its two magic bytes are already read.

use crate::Cause;

/// The flags of the optional fields, which come in this order.
const EXTRA: u8 = 4;
const NAME: u8 = 8;
const COMMENT: u8 = 16;
const HEADER_CRC: u8 = 2;
const RESERVED: u8 = 0xe0;

const DEFLATE: u8 = 8;
/// MTIME, XFL and OS.
const FIXED_FIELDS: u16 = 6;

/// What the next byte is.
#[derive(Clone, Copy)]
enum Field {
    Method,
    Flags,
    ExtraLengthLow,
    ExtraLengthHigh {
        low: u8,
    },
    /// One of `left` bytes whose values do not matter.
    Skipped {
        left: u16,
    },
    /// Part of a string that a zero ends.
    Text,
}

#[derive(Clone, Copy)]
pub(super) struct GzipHeader {
    field: Field,
    /// The flags of the optional fields that have not begun.
    flags: u8,
}

impl GzipHeader {
    pub(super) const START: Self = Self { field: Field::Method, flags: 0 };

    /// Takes a byte, and returns the rest of the header, or `None` if that byte was its last.
    pub(super) fn after(self, byte: u8) -> Result<Option<Self>, Cause> {
        let mut flags = self.flags;
        let field = match self.field {
            Field::Method if byte == DEFLATE => Field::Flags,
            Field::Flags if byte & RESERVED == 0 => {
                flags = byte;
                Field::Skipped { left: FIXED_FIELDS }
            }
            Field::Method | Field::Flags => return Err(Cause::NotDeflate),
            Field::ExtraLengthLow => Field::ExtraLengthHigh { low: byte },
            Field::ExtraLengthHigh { low } => match u16::from_le_bytes([low, byte]) {
                0 => return Ok(self.next_optional_field()),
                left => Field::Skipped { left },
            },
            Field::Skipped { left: left @ 2.. } => Field::Skipped { left: left - 1 },
            Field::Text if byte != 0 => Field::Text,
            Field::Skipped { .. } | Field::Text => return Ok(self.next_optional_field()),
        };
        Ok(Some(Self { field, flags }))
    }

    fn next_optional_field(self) -> Option<Self> {
        let fields = [
            (EXTRA, Field::ExtraLengthLow),
            (NAME, Field::Text),
            (COMMENT, Field::Text),
            (HEADER_CRC, Field::Skipped { left: 2 }),
        ];
        let (flag, field) = fields.into_iter().find(|(flag, _)| self.flags & flag != 0)?;
        Some(Self { field, flags: self.flags & !flag })
    }
}
