//! Turns arbitrary bytes into payloads, encoded streams and damage.

use arbitrary::Unstructured;
use pdfbound::{Filter, Mode, Plan};
use pdfbound_fixtures::deflate::{self, Writer};
use pdfbound_fixtures::encode::{self, Shape};
use pdfbound_fixtures::{Random, honest};

/// A source of choices. When the bytes run out, every choice is the first.
pub struct Dice<'a>(Unstructured<'a>);

impl<'a> Dice<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0.int_in_range(0..=bound.saturating_sub(1) as u32).unwrap_or(0) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn random(&mut self) -> Random {
        Random(self.below(1 << 24) as u64)
    }

    pub fn mode(&mut self) -> Mode {
        self.pick(&[Mode::Strict, Mode::Lenient])
    }

    /// Up to `most` of the bytes themselves.
    pub fn bytes(&mut self, most: usize) -> Vec<u8> {
        let count = self.below(most + 1).min(self.0.len());
        self.0.bytes(count).unwrap_or_default().to_vec()
    }

    /// Mostly small, and sometimes several windows long.
    pub fn size(&mut self) -> usize {
        let most = if self.one_in(16) { 250_000 } else { self.pick(&[8, 300, 300, 6_000]) };
        self.below(most)
    }

    pub fn payload(&mut self) -> Vec<u8> {
        let (kind, len, mut random) = (self.below(5), self.size(), self.random());
        match kind {
            0 => self.bytes(200),
            1 => random.bytes(len),
            2 => honest::content(len, &mut random),
            3 => (0..len).map(|_| (random.below(4) * random.below(2)) as u8).collect(),
            _ => {
                let mut payload = Vec::new();
                while payload.len() < len {
                    let period = 1 + random.below(20) as usize;
                    payload.extend(
                        random.bytes(period).into_iter().cycle().take(random.below(3000) as usize),
                    );
                }
                payload
            }
        }
    }

    /// Flips, cuts, inserts or removes, one to three times.
    pub fn damage(&mut self, data: &mut Vec<u8>) {
        for _ in 0..=self.below(3) {
            let near = self.pick(&[usize::MAX, 12]).min(data.len());
            let at =
                if self.one_in(3) { data.len() - self.below(near + 1) } else { self.below(near) };
            match self.below(5) {
                0 | 1 if at < data.len() => data[at] ^= 1 << self.below(8),
                2 => data.truncate(at),
                3 if at < data.len() => drop(data.drain(at..=at)),
                _ => drop(data.splice(at..at, self.bytes(6))),
            }
        }
    }

    /// Raw DEFLATE in which every kind of block, code depth and match can occur, and its payload.
    pub fn deflate(&mut self) -> (Vec<u8>, Vec<u8>) {
        if self.one_in(3) {
            let payload = self.payload();
            return (
                miniz_oxide::deflate::compress_to_vec(&payload, self.pick(&[1, 0, 6])),
                payload,
            );
        }
        let (mut writer, mut payload, blocks) = (Writer::default(), Vec::new(), 1 + self.below(5));
        for last in (1..=blocks).map(|block| block == blocks) {
            let (kind, count, mut random) = (self.below(4), self.size() / 16, self.random());
            let (literals, distances) = match kind {
                0 => {
                    let data = random.bytes(count * 4);
                    writer.stored(last, &data);
                    payload.extend(data);
                    continue;
                }
                1 => {
                    writer.bits(u32::from(last) | 1 << 1, 3);
                    (deflate::fixed_lengths(), vec![5; 30])
                }
                _ => {
                    let literals = code_lengths(286, 1 + self.below(286), Some(256), &mut random);
                    let distances = code_lengths(30, self.below(31), None, &mut random);
                    writer.dynamic_header(last, &literals, &distances);
                    (literals, distances)
                }
            };
            write_symbols(&mut writer, (&literals, &distances), count, &mut payload, &mut random);
        }
        (writer.bytes, payload)
    }

    /// A chain of filters, data encoded for it, and the payload.
    pub fn stream(&mut self) -> Stream {
        let payload = self.payload();
        let mut stream =
            Stream { filters: Vec::new(), raw: payload.clone(), payload, decoded_bytes: 0 };
        for _ in 0..self.pick(&[1, 1, 2, 3, 0]) {
            self.add_filter(&mut stream);
        }
        stream.decoded_bytes += if stream.filters.is_empty() { stream.raw.len() as u64 } else { 0 };
        stream
    }

    /// As `stream`, but damaged two times in three.
    pub fn any_stream(&mut self) -> Stream {
        let (damaged, mut stream) = (!self.one_in(3), self.stream());
        if damaged {
            self.damage(&mut stream.raw);
            // The damage may be inside a sound outer layer.
            if self.one_in(4) {
                self.add_filter(&mut stream);
            }
        }
        stream
    }

    /// Encodes the stream's raw data once more.
    pub fn add_filter(&mut self, stream: &mut Stream) {
        let name = self.pick(&["Fl", "FlateDecode", "LZW", "A85", "AHx", "RL"]);
        let (mut filter, mut data) = (
            Filter::named(name.as_bytes()).expect("a known name"),
            std::mem::take(&mut stream.raw),
        );
        if matches!(name, "FlateDecode" | "LZW") && self.one_in(2) {
            let (colors, bits) = (self.pick(&[1, 3, 4, 2, 9]), self.pick(&[8, 8, 1, 2, 4, 16]));
            let (near, png, mut random) =
                (self.pick(&[12, 90, 20_000]), !self.one_in(3), self.random());
            // Rows must be whole, so the width has to divide the length.
            let mut shapes =
                (1..=1 + self.below(near)).rev().map(|columns| Shape { colors, bits, columns });
            if let Some(shape) = shapes.find(|shape| data.len() % shape.row_len() == 0) {
                data = if png {
                    encode::png(&data, shape, |_| random.below(5) as u8)
                } else {
                    encode::tiff(&data, shape)
                };
                let values =
                    [if png { 10 + self.below(6) } else { 2 }, colors, bits, shape.columns];
                for (key, value) in Filter::PARAMETERS.iter().zip(values) {
                    filter = filter.with(key.as_bytes(), value as i64);
                }
            }
        }
        stream.decoded_bytes += data.len() as u64;
        stream.raw = match name {
            "LZW" => {
                let early_change = !self.one_in(2);
                filter = filter.with(b"EarlyChange", early_change.into());
                encode::lzw(&data, early_change)
            }
            "A85" => encode::ascii85(&data),
            "AHx" => encode::hex(&data),
            "RL" => encode::run_length(&data),
            _ if self.one_in(6) => miniz_oxide::deflate::compress_to_vec(&data, 1),
            _ => miniz_oxide::deflate::compress_to_vec_zlib(&data, self.pick(&[1, 1, 0, 4])),
        };
        stream.filters.insert(0, filter);
    }
}

pub struct Stream {
    pub filters: Vec<Filter>,
    pub raw: Vec<u8>,
    pub payload: Vec<u8>,
    /// The sum of what each encoder was given.
    pub decoded_bytes: u64,
}

impl Stream {
    pub fn plan(&self, mode: Mode) -> Plan {
        Plan::new(self.filters.iter().copied(), mode).expect("a valid chain")
    }
}

/// A complete code for `used` of `symbols`, made by splitting leaves at random.
fn code_lengths(
    symbols: usize,
    used: usize,
    required: Option<usize>,
    random: &mut Random,
) -> Vec<u8> {
    let (mut depths, deep) = (vec![1; used.min(2)], random.below(4));
    while depths.len() < used {
        let leaf = if random.below(4) < deep {
            depths.len() - 1
        } else {
            random.below(depths.len() as u64) as usize
        };
        if depths[leaf] < 15 {
            depths[leaf] += 1;
            depths.push(depths[leaf]);
        }
    }
    depths.resize(symbols, 0);
    (1..symbols).for_each(|at| depths.swap(at, random.below(at as u64 + 1) as usize));
    if let (Some(symbol), Some(coded)) = (required, depths.iter().position(|&depth| depth > 0)) {
        depths.swap(symbol, coded);
    }
    depths
}

/// The base and the count of extra bits of each length and distance symbol, as RFC 1951 lists them.
const LENGTHS: [(usize, u32); 29] = [
    (3, 0),
    (4, 0),
    (5, 0),
    (6, 0),
    (7, 0),
    (8, 0),
    (9, 0),
    (10, 0),
    (11, 1),
    (13, 1),
    (15, 1),
    (17, 1),
    (19, 2),
    (23, 2),
    (27, 2),
    (31, 2),
    (35, 3),
    (43, 3),
    (51, 3),
    (59, 3),
    (67, 4),
    (83, 4),
    (99, 4),
    (115, 4),
    (131, 5),
    (163, 5),
    (195, 5),
    (227, 5),
    (258, 0),
];
const DISTANCES: [usize; 30] = [
    1, 2, 3, 4, 5, 7, 9, 13, 17, 25, 33, 49, 65, 97, 129, 193, 257, 385, 513, 769, 1025, 1537,
    2049, 3073, 4097, 6145, 8193, 12289, 16385, 24577,
];

fn write_symbols(
    writer: &mut Writer,
    lengths: (&[u8], &[u8]),
    count: usize,
    payload: &mut Vec<u8>,
    random: &mut Random,
) {
    let coded = |lengths: &[u8]| {
        (0..lengths.len().min(286)).filter(|&symbol| lengths[symbol] > 0).collect::<Vec<_>>()
    };
    let (literals, distances) = (deflate::code(lengths.0), deflate::code(lengths.1));
    let (symbols, far) = (coded(lengths.0), coded(lengths.1));
    for _ in 0..count {
        let symbol = symbols[random.below(symbols.len() as u64) as usize];
        if symbol < 256 {
            writer.symbol(literals[symbol]);
            payload.push(symbol as u8);
        } else if symbol > 256 && !far.is_empty() {
            let ((base, bits), far) =
                (LENGTHS[symbol - 257], far[random.below(far.len() as u64) as usize]);
            let far_bits = (far as u32 / 2).saturating_sub(1);
            let (extra, far_extra) =
                (random.below(1 << bits) as usize, random.below(1 << far_bits) as usize);
            let Some(from) = payload.len().checked_sub(DISTANCES[far] + far_extra) else {
                continue;
            };
            writer.symbol(literals[symbol]);
            writer.bits(extra as u32, bits);
            writer.symbol(distances[far]);
            writer.bits(far_extra as u32, far_bits);
            (from..from + base + extra).for_each(|at| payload.push(payload[at]));
        }
    }
    writer.symbol(literals[256]);
}

/// A zlib stream and its payload, with a match of every length at one distance. New literals come
/// before each match.
pub fn every_length(distance: usize) -> (Vec<u8>, Vec<u8>) {
    let (fixed, mut random) = (deflate::code(&deflate::fixed_lengths()), Random(distance as u64));
    let (mut writer, mut payload) = (Writer::default(), Vec::new());
    let far = DISTANCES.iter().rposition(|&base| base <= distance).expect("at least 1");
    writer.bits(0b011, 3);
    for length in 3..=258 {
        for byte in (0..distance).map(|_| random.below(256) as u8) {
            writer.symbol(fixed[usize::from(byte)]);
            payload.push(byte);
        }
        let symbol = LENGTHS.iter().rposition(|&(base, _)| base <= length).expect("at least 3");
        writer.symbol(fixed[257 + symbol]);
        writer.bits((length - LENGTHS[symbol].0) as u32, LENGTHS[symbol].1);
        writer.symbol((far as u32, 5));
        writer.bits((distance - DISTANCES[far]) as u32, (far as u32 / 2).saturating_sub(1));
        (0..length).for_each(|_| payload.push(payload[payload.len() - distance]));
    }
    writer.symbol(fixed[256]);
    (wrap(&writer.bytes, &payload), payload)
}

/// Raw DEFLATE in a zlib wrapper, with the checksum of `payload`.
pub fn wrap(raw: &[u8], payload: &[u8]) -> Vec<u8> {
    [&[0x78, 0x9c], raw, &deflate::adler32(payload, 0, 0)].concat()
}
