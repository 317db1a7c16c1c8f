//! Blocking positional reads, and the loop that serves the reader from them.

use super::port::{Polled, Port, Read};
use crate::error::Result;
use pdfbound::Cause;
use std::sync::Arc;
use std::{fs::File, io};

/// Bytes that can be read at any offset.
pub trait Source {
    /// How many there are.
    fn size(&self) -> io::Result<u64>;
    /// Reads some of the bytes at `offset`. It returns 0 only at the end.
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;
}

impl Source for File {
    fn size(&self) -> io::Result<u64> {
        Ok(self.metadata()?.len())
    }

    #[cfg(unix)]
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        std::os::unix::fs::FileExt::read_at(self, buffer, offset)
    }

    #[cfg(not(unix))]
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        io::Seek::seek(&mut &*self, io::SeekFrom::Start(offset))?;
        io::Read::read(&mut &*self, buffer)
    }
}

impl Source for &[u8] {
    fn size(&self) -> io::Result<u64> {
        Ok(self.len() as u64)
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let rest = usize::try_from(offset).ok().and_then(|offset| self.get(offset..));
        io::Read::read(&mut rest.unwrap_or_default(), buffer)
    }
}

impl Source for Vec<u8> {
    fn size(&self) -> io::Result<u64> {
        self.as_slice().size()
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.as_slice().read_at(buffer, offset)
    }
}

impl Source for Arc<[u8]> {
    fn size(&self) -> io::Result<u64> {
        Source::size(&&self[..])
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        Source::read_at(&&self[..], buffer, offset)
    }
}

/// Implements `Source` for a pointer to one. A blanket impl would clash with users' own impls.
macro_rules! through_pointer {
    ($($pointer:ty),*) => {$(
        impl Source for $pointer {
            fn size(&self) -> io::Result<u64> {
                (**self).size()
            }

            fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
                (**self).read_at(buffer, offset)
            }
        }
    )*};
}

through_pointer!(&File, &Vec<u8>, &(dyn Source + '_), Box<dyn Source + Send + Sync + '_>);

/// Runs `reader` to its end.
pub(crate) fn wait<T>(port: &Port, source: &dyn Source, reader: impl Future<Output = T>) -> T {
    let mut reader = std::pin::pin!(reader);
    loop {
        match port.poll(reader.as_mut()) {
            Polled::Done(result) => return result,
            Polled::Wants(read) => port.serve(fill(source, read)),
            Polled::Paused => {}
        }
    }
}

fn fill(source: &dyn Source, Read { at, mut buffer, .. }: Read) -> Result<Vec<u8>> {
    let mut filled = 0;
    while filled < buffer.len() {
        match source.read_at(&mut buffer[filled..], at + filled as u64) {
            Ok(0) => return Err(Cause::InputEnded.into()),
            Ok(count) => filled = filled.saturating_add(count),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(buffer)
}
