//! Promises 13 to 15 on an object stream that is held whole, written as plainly as possible.

use pdfbound::Outcome;

pub struct Model<'a> {
    data: &'a [u8],
    /// Each entry's number and start.
    pub entries: Vec<(u64, u64)>,
    starts: Vec<u64>,
    bad_token: bool,
    /// Whether strict mode accepts the header.
    pub sound: bool,
    /// Whether the data is only a prefix of what was written.
    pub lost: bool,
    /// Whether the data ended at a flush.
    pub flushed: bool,
}

impl<'a> Model<'a> {
    /// `None` if the data is shorter than its header.
    pub fn new(data: &'a [u8], count: u64, first: usize) -> Option<Self> {
        let lines = data.get(..first)?.split(|byte| b"\r\n".contains(byte));
        let uncommented = lines.flat_map(|line| line.split(|&byte| byte == b'%').next());
        let tokens = uncommented
            .flat_map(|line| line.split(|byte| b"\0\t\x0c ".contains(byte)))
            .filter(|token| !token.is_empty());
        let integer = |token: &[u8]| {
            let digits = token.strip_prefix(b"+").unwrap_or(token);
            let plain = digits.len() <= 16 && digits.iter().all(u8::is_ascii_digit);
            String::from_utf8_lossy(digits)
                .parse::<u64>()
                .ok()
                .filter(|&value| plain && value < 1 << 53)
        };
        let values: Vec<_> = tokens.clone().map_while(integer).collect();
        let bad_token = values.len() != tokens.count() || values.len() % 2 == 1;
        let entries: Vec<_> =
            values.chunks_exact(2).map(|pair| (pair[0], first as u64 + pair[1])).collect();
        let mut starts: Vec<_> = entries.iter().map(|entry| entry.1).collect();
        starts.sort_unstable();
        let sound = !bad_token
            && entries.len() as u64 == count
            && starts.iter().all(|&start| start < data.len() as u64);
        Some(Self { data, entries, starts, bad_token, sound, lost: false, flushed: false })
    }

    pub fn member(&self, index: usize) -> Result<&'a [u8], Outcome> {
        let (start, len) = (self.entries[index].1, self.data.len() as u64);
        let end = self.starts.get(self.starts.partition_point(|&other| other <= start));
        match end {
            Some(&end) if end <= len => Ok(&self.data[start as usize..end as usize]),
            _ if start >= len || self.lost || self.bad_token || (self.flushed && end.is_some()) => {
                Err(Outcome::Damaged)
            }
            _ => Ok(&self.data[start as usize..]),
        }
    }

    pub fn lookup(&self, number: u64, index: Option<u64>) -> Result<&'a [u8], Outcome> {
        let hinted = index
            .map(|index| index as usize)
            .filter(|&index| self.entries.get(index).is_some_and(|entry| entry.0 == number));
        match hinted.or_else(|| self.entries.iter().position(|entry| entry.0 == number)) {
            Some(index) => self.member(index),
            None => Err(if self.bad_token { Outcome::Damaged } else { Outcome::NotFound }),
        }
    }
}
