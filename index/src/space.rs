//! The memory of an index while it is built. It is only ever appended to.

/// How an owner with an allocator lends its memory a little at a time.
pub(crate) struct Growth<I> {
    /// The most that the index may take.
    pub(crate) limit: usize,
    /// Lengthens the memory to `len` bytes if it can, and allocates no more than `limit`.
    pub(crate) lengthen: fn(memory: &mut I, len: usize, limit: usize),
    /// How much of the `room` that is left after the table the owner wants kept free of resume
    /// points, for a body of `body_len` bytes. That is `u64::MAX` while the length is unknown.
    pub(crate) keep_free: fn(room: usize, body_len: u64) -> usize,
}

impl<I> Growth<I> {
    /// For memory that is lent whole.
    pub(crate) fn none(limit: usize) -> Self {
        Self { limit, lengthen: |_, _, _| {}, keep_free: |_, _| 0 }
    }
}

pub(crate) struct Space<I> {
    pub(crate) memory: I,
    pub(crate) growth: Growth<I>,
    pub(crate) used: usize,
}

impl<I: AsRef<[u8]> + AsMut<[u8]>> Space<I> {
    pub(crate) fn room(&self) -> usize {
        self.growth.limit.saturating_sub(self.used)
    }

    /// The `len` bytes after the used ones, if there is room. They stay unused.
    pub(crate) fn spare(&mut self, len: usize) -> Option<&mut [u8]> {
        if len > self.room() {
            return None;
        }
        let end = self.used + len;
        if self.memory.as_ref().len() < end {
            (self.growth.lengthen)(&mut self.memory, end, self.growth.limit);
        }
        self.memory.as_mut().get_mut(self.used..)?.get_mut(..len)
    }

    /// Appends all of `bytes` and returns true, or appends nothing.
    pub(crate) fn append(&mut self, bytes: &[u8]) -> bool {
        match self.spare(bytes.len()) {
            Some(spare) if spare.len() == bytes.len() => spare.copy_from_slice(bytes),
            _ => return false,
        }
        self.used += bytes.len();
        true
    }
}
