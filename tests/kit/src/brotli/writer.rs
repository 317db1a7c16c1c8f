//! Writes Brotli data meta-block by meta-block (RFC 7932, 9), and keeps the payload beside it.

/// The extra bits of each insert length code (RFC 7932, 5).
const INSERT_BITS: [u32; 24] =
    [0, 0, 0, 0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8, 9, 10, 12, 14, 24];

#[derive(Clone, Debug, Default)]
pub struct Writer {
    pub raw: Vec<u8>,
    pub payload: Vec<u8>,
    /// How many bits have been written.
    bits: usize,
    is_large: bool,
}

impl Writer {
    /// Starts with a window of `2^window_bits` bytes: 10 to 24.
    pub fn new(window_bits: u32) -> Self {
        let mut writer = Self::default();
        match window_bits {
            16 => writer.put(0, 1),
            17 => writer.put(1, 7),
            18.. => writer.put(1 | (window_bits - 17) << 1, 4),
            _ => writer.put(1 | (window_bits - 8) << 4, 7),
        }
        writer
    }

    /// As [`new`](Self::new) in the large-window form: 10 to 30.
    pub fn large(window_bits: u32) -> Self {
        let mut writer = Self { is_large: true, ..Self::default() };
        writer.put(0x11 | window_bits << 8, 14);
        writer
    }

    fn put(&mut self, value: u32, count: u32) {
        for place in 0..count {
            self.raw.resize(self.bits / 8 + 1, 0);
            self.raw[self.bits / 8] |= ((value >> place & 1) as u8) << (self.bits % 8);
            self.bits += 1;
        }
    }

    fn align_and_append(&mut self, bytes: &[u8]) {
        self.raw.extend(bytes);
        self.bits = 8 * self.raw.len();
    }

    /// The header of a meta-block that is not the last.
    fn header(&mut self, len: usize, is_stored: bool) {
        let less_one = len as u32 - 1;
        let nibbles = (u32::BITS - less_one.leading_zeros()).div_ceil(4).max(4);
        self.put((nibbles - 4) << 1, 3);
        self.put(less_one, 4 * nibbles);
        self.put(is_stored.into(), 1);
    }

    /// An empty meta-block of metadata, which is how an encoder flushes.
    pub fn flush(&mut self) {
        self.put(0b110, 6);
        self.align_and_append(&[]);
    }

    pub fn stored(&mut self, bytes: &[u8]) {
        self.header(bytes.len(), true);
        self.align_and_append(bytes);
        self.payload.extend(bytes);
    }

    /// A number from 1 to 256.
    fn count(&mut self, count: u32) {
        self.put((count > 1).into(), 1);
        if count > 1 {
            let bits = (count - 1).ilog2();
            self.put(bits, 3);
            self.put(count - 1 - (1 << bits), bits);
        }
    }

    /// A simple prefix code of one or two ascending symbols, which then take no bit or one.
    fn code(&mut self, symbols: &[u32], symbol_bits: u32) {
        self.put(1 | (symbols.len() as u32 - 1) << 2, 4);
        for &symbol in symbols {
            self.put(symbol, symbol_bits);
        }
    }

    /// A compressed meta-block that is one run of literals.
    pub fn literals(&mut self, block: &Literals) {
        self.header(block.declared, false);
        self.count(block.kinds);
        if block.kinds > 1 {
            // The first block is longer than the run: code 25, with 24 extra bits.
            self.code(&[0], (block.kinds + 1).ilog2() + 1);
            self.code(&[25], 5);
            self.put((1 << 24) - 1, 24);
        }
        // One kind of command and of distance, no distance parameters, and a context mode per kind.
        self.put(0, 8);
        for _ in 0..block.kinds {
            self.put(0, 2);
        }
        self.count(block.codes);
        if block.codes > 1 {
            // Every entry of the context map is 1, in no bits, before an inverse move-to-front.
            self.put(0, 1);
            self.code(&[1], (block.codes - 1).ilog2() + 1);
            self.put(1, 1);
        }
        self.count(1);
        for _ in 0..block.codes {
            self.code(if block.varied { &[97, 98] } else { &[97] }, 8);
        }

        let (mut code, mut extra) = (0, block.len as u32);
        while extra >> INSERT_BITS[code] > 0 {
            extra -= 1 << INSERT_BITS[code];
            code += 1;
        }
        self.code(&[[128, 256, 448][code / 8] + 8 * (code as u32 % 8)], 10);
        self.code(&[0], if self.is_large { 8 } else { 6 });
        self.put(extra, INSERT_BITS[code]);
        if block.varied {
            for place in 0..block.len {
                let bit = place.count_ones() % 2;
                self.put(bit, 1);
                self.payload.push(b'a' + bit as u8);
            }
        } else {
            self.payload.resize(self.payload.len() + block.len, b'a');
        }
    }

    /// The last meta-block, which is empty.
    pub fn finish(mut self) -> Self {
        self.put(0b11, 2);
        self
    }
}

/// The shape of a compressed meta-block.
#[derive(Clone, Copy, Debug)]
pub struct Literals {
    pub len: usize,
    /// The length in its header. If that is less than `len`, the data is corrupt.
    pub declared: usize,
    /// Whether each literal takes a bit, or none.
    pub varied: bool,
    /// How many kinds of literal block, and how many prefix codes for literals: 1 to 256.
    pub kinds: u32,
    pub codes: u32,
}

impl Literals {
    pub fn of(len: usize) -> Self {
        Self { len, declared: len, varied: false, kinds: 1, codes: 1 }
    }
}
