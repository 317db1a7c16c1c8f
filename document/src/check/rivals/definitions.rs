//! Every place where the file defines an object, or has a trailer, besides those that we take.

use crate::Location;
use crate::error::{Error, Result};
use crate::read::File;
use crate::read::stream::Stream;
use crate::read::structure::Table;
use crate::read::text::Header;
use pdfbound::Filter;
use std::collections::BTreeMap;

/// The most that are kept of each kind.
const MAX_KEPT: usize = 1 << 20;

/// An object in the body of the file.
#[derive(Clone, Copy)]
struct Body {
    offset: u64,
    number: u32,
    generation: u16,
}

/// A member of an object stream.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    index: u32,
    number: u32,
}

/// One place where a number is defined.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Definition {
    /// Where it is in the file. For a member, that is where its container is.
    pub(super) offset: u64,
    pub(super) number: u32,
    pub(super) location: Location,
}

#[derive(Default)]
pub(crate) struct Definitions {
    objects: Vec<Body>,
    containers: Vec<(Body, Vec<Member>)>,
    members: usize,
    /// Where the dictionary of each trailer and of each cross-reference stream begins.
    pub(super) trailers: Vec<u64>,
    /// The number and the filters of each stream whose filters come by reference, by where it is.
    pub(super) indirect: BTreeMap<u64, (u32, Vec<Filter>)>,
    /// The first `obj` with a value whose number we cannot read.
    pub(crate) nameless: Option<u64>,
    /// Whether there were more than are kept.
    pub(super) has_overflowed: bool,
}

impl Body {
    fn of(Header { offset, number, generation, .. }: Header) -> Self {
        Self { offset, number, generation }
    }

    fn definition(self) -> Definition {
        let Self { offset, number, generation } = self;
        Definition { offset, number, location: Location::File { offset, generation } }
    }

    fn holding(self, Member { index, number }: Member) -> Definition {
        let location = Location::Packed { container: self.number, index };
        Definition { offset: self.offset, number, location }
    }

    fn is_listed_in(self, table: &Table) -> bool {
        table.offset(self.number) == Some(self.offset)
    }
}

impl Definition {
    /// The one that `table` has.
    pub(super) fn listed(table: &Table, number: u32) -> Option<Self> {
        let location = table.get(number)?;
        let offset = match location {
            Location::File { offset, .. } => offset,
            Location::Packed { container, .. } => table.offset(container)?,
        };
        Some(Self { offset, number, location })
    }

    fn generation(self) -> u16 {
        if let Location::File { generation, .. } = self.location { generation } else { 0 }
    }

    /// Whether a later save has replaced it. Every parser that trusts the table knows that.
    fn is_replaced(self, file: &File) -> bool {
        Self::listed(&file.table, self.number).is_some_and(|listed| {
            listed.generation() == self.generation()
                && file.history.is_later_save(self.offset, listed.offset)
        })
    }
}

/// Adds `item` to `list`, and says whether there was room.
fn keep<T>(list: &mut Vec<T>, item: T) -> Result<bool> {
    if list.len() == MAX_KEPT {
        return Ok(false);
    }
    list.try_reserve(1).map_err(Error::from)?;
    list.push(item);
    Ok(true)
}

impl Definitions {
    pub(crate) fn note_object(&mut self, header: Header, file: &File) -> Result<()> {
        let body = Body::of(header);
        if !keep(&mut self.objects, body)? {
            // What a save has replaced is seldom needed, and a large file may have millions.
            self.has_overflowed |= !body.definition().is_replaced(file);
        }
        Ok(())
    }

    pub(crate) fn note_trailer(&mut self, at: u64) -> Result<()> {
        self.has_overflowed |= !keep(&mut self.trailers, at)?;
        Ok(())
    }

    pub(crate) fn note_stream(&mut self, stream: &Stream) -> Result<()> {
        if stream.chain.is_indirect {
            let known = (stream.number, stream.chain.filters.clone());
            self.indirect.insert(stream.header.offset, known);
        }
        if stream.is_cross_reference() { self.note_trailer(stream.header.body) } else { Ok(()) }
    }

    /// Adds a member to those of one container.
    pub(crate) fn gather(&mut self, members: &mut Vec<Member>, index: u64, number: u64) {
        // A number is cut down to 32 bits, as in a parser.
        let member = Member { index: index as u32, number: number as u32 };
        let has_room =
            self.members + members.len() < 4 * MAX_KEPT && members.try_reserve(1).is_ok();
        members.extend(has_room.then_some(member));
        self.has_overflowed |= !has_room;
    }

    /// Keeps the `members` of `stream` that `table` does not have there.
    pub(crate) fn note_members(
        &mut self,
        stream: &Stream,
        mut members: Vec<Member>,
        table: &Table,
    ) -> Result<()> {
        let container = Body::of(stream.header);
        if container.is_listed_in(table) {
            // Some producers write an index into a field that is too narrow for it, and some count
            // without a first entry that names the container itself.
            let skipped =
                u32::from(members.iter().any(|it| (it.index, it.number) == (0, container.number)));
            let is_listed = |member: Member| match table.get(member.number) {
                Some(Location::Packed { container: listed, index })
                    if listed == container.number =>
                {
                    [u32::MAX, 0xffff, 0xff]
                        .iter()
                        .any(|mask| member.index.wrapping_sub(skipped) & mask == index)
                }
                _ => false,
            };
            members.sort_unstable_by_key(|member| (member.number, member.index));
            let mut last_listed = None;
            members
                .retain(|&it| !is_listed(it) || last_listed.replace(it.number) == Some(it.number));
        }
        if !members.is_empty() {
            members.shrink_to_fit();
            self.members += members.len();
            self.has_overflowed |= !keep(&mut self.containers, (container, members))?;
        }
        Ok(())
    }

    /// Those that a parser may take in place of ours, and ours of the same numbers, in the order of the
    /// file. Replaced ones are among them only if the table `is_odd`.
    pub(super) fn rivals(&mut self, file: &File, is_odd: bool) -> Result<Vec<Definition>> {
        let table = &file.table;
        let is_rival = |it: &Definition| {
            Definition::listed(table, it.number) != Some(*it) && (is_odd || !it.is_replaced(file))
        };
        let mut all = Vec::new();
        let mut add = |definition: Definition| -> Result<()> {
            let ours = Definition::listed(table, definition.number);
            for definition in ours.into_iter().chain([definition]) {
                self.has_overflowed |= !keep(&mut all, definition)?;
            }
            Ok(())
        };
        let objects = std::mem::take(&mut self.objects);
        objects.into_iter().map(Body::definition).filter(is_rival).try_for_each(&mut add)?;
        for (container, members) in std::mem::take(&mut self.containers) {
            let members = members.into_iter().map(|member| container.holding(member));
            let mut members = members.filter(is_rival).peekable();
            if members.peek().is_some() && !container.is_listed_in(table) {
                add(container.definition())?;
            }
            members.try_for_each(&mut add)?;
        }
        all.sort_unstable_by_key(|it| match it.location {
            Location::File { .. } => (it.offset, None, it.number),
            Location::Packed { index, .. } => (it.offset, Some(index), it.number),
        });
        all.dedup();
        Ok(all)
    }
}
