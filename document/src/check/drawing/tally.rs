//! Counts what some content does, as the scanner reports it.

use super::counts::{Counts, Named};
use super::fonts::Fonts;
use super::ledger::Cost;
use super::operands::Operands;
use super::pen::{Change, Handover, Pen, State};
use super::{Scope, recursion, steps};
use crate::Value;
use crate::measure::content::{
    Event, InlineImage, Listener, Operand, Operation, Token, USING_OPERATORS,
};
use crate::measure::image::Meter;
use crate::read::pages::Kind;
use crate::read::syntax::{is_space_to_some, spelling};
use std::collections::{BTreeMap, BTreeSet};

/// The work of a token, of looking a name up, and of keeping a new name and each of its bytes.
const TOKEN_WORK: u64 = 8;
const NAME_WORK: u64 = 48;
const NEW_NAME_WORK: u64 = 1024;
const NAME_BYTE_WORK: u64 = 16;
/// The work of keeping a table of the codes that are shown. With the others, it bounds their memory.
const NEW_TABLE_WORK: u64 = 16 << 10;

/// The fewest bytes in which content can name a resource, and in which it can do anything at all.
const NAMING_BYTES: u64 = 4;
const OPERATION_BYTES: u64 = 2;

pub(super) const NO_BEGINNING: &str = "an inline image has no clear beginning";

/// The kinds of resource that may have content of their own.
const DRAWING_KINDS: [Kind; 4] = [Kind::XObject, Kind::Pattern, Kind::GraphicsState, Kind::Font];

pub(super) struct Tally<'a> {
    scope: &'a Scope,
    fonts: &'a Fonts,
    state: State,
    /// The states that earlier parts have saved, and this one has not restored.
    saved_before: &'a [State],
    pub(super) counts: Counts,
    /// The place in the counts of each name, after a byte for its kind.
    places: BTreeMap<Vec<u8>, usize>,
    operands: Operands,
    /// The clips that are in force, with those of each saved state, and the marks that are open.
    clips: u64,
    saved_clips: Vec<u64>,
    marks: u64,
    /// The parts of the path that is being built.
    subpaths: u64,
    /// The colours that are set in a device's colour space.
    device_colours: u64,
    /// Work that is not yet charged.
    pub(super) work: u64,
    /// The first operation that parsers read in different ways.
    pub(super) doubt: Option<&'static str>,
    /// Whether it has had an `ID` that no `BI` has led to.
    pub(super) has_bare_data: bool,
}

impl Listener for Tally<'_> {
    /// A byte was paid for when it was decoded, and each token is charged.
    const BYTE_WORK: u64 = 0;

    #[inline]
    fn operand(&mut self, operand: Operand<'_>) {
        if let (Token::Name, Some([_, name @ ..])) = (operand.token, operand.text)
            && let Some(end) = early_end(name)
            && self.may_use(&name[..end])
        {
            self.doubt.get_or_insert("a name holds a byte that ends it for some parsers");
        }
        self.operands.add(operand, self.fonts.has_glyphs(self.state.font));
    }

    #[inline]
    fn event(&mut self, event: Event<'_>) {
        match event {
            Event::Operation { operator, operation } => self.operation(operator, operation),
            Event::Image(image) => self.image(image),
        }
        self.operands.clear();
    }

    fn is_resource(&mut self, name: &[u8]) -> bool {
        self.work += (1 + self.scope.depth() as u64) * NAME_WORK;
        let name = spelling::name(name);
        DRAWING_KINDS.into_iter().any(|kind| self.scope.find(kind, &name).is_some())
    }

    /// At worst they are all text.
    fn exposed(&mut self, bytes: u64) {
        self.add_steps(bytes * steps::LETTER);
    }
}

impl<'a> Tally<'a> {
    pub(super) fn new(scope: &'a Scope, fonts: &'a Fonts, pen: &'a Pen) -> Self {
        Self {
            scope,
            fonts,
            state: pen.state,
            saved_before: &pen.saved,
            counts: Counts {
                handover: Handover { first: pen.state, ..Handover::default() },
                ..Counts::default()
            },
            places: BTreeMap::new(),
            operands: Operands::default(),
            clips: 0,
            saved_clips: Vec::new(),
            marks: 0,
            subpaths: 0,
            device_colours: 0,
            work: 0,
            doubt: None,
            has_bare_data: false,
        }
    }

    /// Counts `bytes` of content that an image codec hides, as the worst that they could be.
    pub(super) fn add_unknown(&mut self, bytes: u64) {
        let operations = bytes / OPERATION_BYTES;
        let steps = operations.saturating_mul(steps::OBJECT);
        let worst = Cost {
            operations,
            steps,
            content: bytes,
            text: bytes,
            words: operations,
            ..Cost::default()
        };
        self.counts.cost = self.counts.cost.plus(1, worst);
        self.counts.minds_scope = true;
        for kind in DRAWING_KINDS {
            let names = self.scope.tables(kind).flat_map(|table| table.entries.keys());
            let mut seen = BTreeSet::new();
            for name in names.filter(|&name| seen.insert(name)) {
                self.work += NEW_NAME_WORK;
                let (times, change) = (bytes / NAMING_BYTES, Change::default());
                self.counts.names.push(Named { kind, name: name.clone(), times, change });
            }
        }
    }

    /// Whether a parser that takes `name` from an oddity finds a resource.
    fn may_use(&mut self, name: &[u8]) -> bool {
        self.counts.minds_scope = true;
        self.is_resource(name)
    }

    /// Whether a form, an image or a pattern is in reach.
    fn can_draw_others(&mut self) -> bool {
        self.counts.minds_scope = true;
        let tables = self.scope.tables(Kind::XObject).chain(self.scope.tables(Kind::Pattern));
        tables.into_iter().any(|table| !table.entries.is_empty())
    }

    /// The last name among the operands so far, without its slash.
    pub(super) fn last_name(&self) -> Option<&[u8]> {
        self.operands.names[self.operands.name_count.min(2).checked_sub(1)?].get(1..)
    }

    /// Whether an operator that came next would find a resource among the operands so far.
    pub(super) fn has_named_resource(&mut self) -> bool {
        self.last_name().map(Vec::from).is_some_and(|name| self.may_use(&name))
    }

    /// Whether the name of some resource may begin with `front`.
    pub(super) fn begins_resource(&mut self, front: &[u8]) -> bool {
        self.counts.minds_scope = true;
        let mut tables = DRAWING_KINDS.into_iter().flat_map(|kind| self.scope.tables(kind));
        front.contains(&b'#')
            || tables.any(|table| {
                let next = table.entries.range(front.to_vec()..).next();
                next.is_some_and(|(name, _)| name.starts_with(front))
            })
    }

    pub(super) fn finish(mut self) -> Counts {
        // Resources may replace a device's colour space (8.6.5.6), and Poppler reads that each time.
        let times = self.device_colours;
        for name in ["DefaultGray", "DefaultRGB", "DefaultCMYK"].into_iter().filter(|_| times > 0) {
            let kind = Kind::ColourSpace;
            let change = Change::of(self.scope, kind, name.as_bytes());
            self.counts.names.push(Named { kind, name: name.into(), times, change });
        }
        self.counts.handover.last = self.state;
        Counts { stacked: self.clips + self.marks, ..self.counts }
    }

    #[inline]
    fn operation(&mut self, operator: &[u8], operation: &Operation) {
        let operands = operation.operands + operation.items;
        self.work += (1 + operands + operation.containers) * TOKEN_WORK;
        self.counts.cost.operations += u64::from(!operator.is_empty());
        self.add_steps(steps::operation(operation));
        let state = self.state;
        match operator {
            b"l" | b"c" | b"v" | b"y" | b"cm" | b"w" | b"J" | b"j" => {}
            b"BT" | b"ET" | b"Td" | b"TD" | b"Tm" | b"T*" | b"Tc" | b"Tw" | b"Tz" | b"TL" => {}
            b"Ts" | b"Tr" | b"M" | b"ri" | b"i" | b"d0" | b"d1" | b"MP" | b"BX" | b"EX" => {}
            b"Tj" | b"TJ" | b"'" | b"\"" => self.show(),
            b"f" | b"F" | b"f*" => self.end_path([state.fill, 0]),
            b"S" | b"s" => self.end_path([0, state.stroke]),
            b"B" | b"B*" | b"b" | b"b*" => self.end_path([state.fill, state.stroke]),
            b"m" | b"re" | b"h" => {
                self.subpaths += 1;
                self.add_steps(if self.subpaths > steps::FEW_SUBPATHS {
                    steps::SUBPATH
                } else {
                    0
                });
            }
            b"n" => self.subpaths = 0,
            b"d" => self.counts.dashes = self.counts.dashes.max(operation.items),
            b"q" => self.save(),
            b"Q" => self.restore(),
            b"W" | b"W*" => {
                self.push();
                self.clips += 1;
            }
            b"BMC" | b"BDC" => self.mark(operator),
            b"EMC" => self.marks = self.marks.saturating_sub(1),
            b"DP" => _ = self.name(Kind::Properties, 1),
            b"g" | b"rg" | b"k" => {
                self.state.fill = 0;
                self.device_colours += 1;
            }
            b"G" | b"RG" | b"K" => {
                self.state.stroke = 0;
                self.device_colours += 1;
            }
            b"sc" | b"SC" => {}
            b"cs" => self.state.fill = self.named(Kind::ColourSpace).pattern.unwrap_or(state.fill),
            b"CS" => {
                self.state.stroke = self.named(Kind::ColourSpace).pattern.unwrap_or(state.stroke)
            }
            b"scn" => self.state.fill = self.named(Kind::Pattern).pattern.unwrap_or(state.fill),
            b"SCN" => self.state.stroke = self.named(Kind::Pattern).pattern.unwrap_or(state.stroke),
            b"Tf" => self.state.font = self.named(Kind::Font).font.unwrap_or(state.font),
            b"gs" => {
                let Change { font, mask, .. } = self.named(Kind::GraphicsState);
                self.state.font = font.unwrap_or(state.font);
                self.state.mask = mask.unwrap_or(state.mask);
            }
            b"sh" => {
                self.named(Kind::Shading);
                self.paint([0, 0]);
            }
            b"Do" => {
                // Some parsers take an operand that an earlier operator left over, or one that is no name.
                let names = self.operands.name_count as u64;
                if (names == 0 || names < operation.operands) && self.can_draw_others() {
                    self.doubt.get_or_insert("Do has operands other than its name");
                }
                self.named(Kind::XObject);
                // An image mask is painted with the colour for filling.
                self.paint([state.fill, 0]);
            }
            _ => self.unknown(operator),
        }
    }

    /// Some parsers find a known operator inside a word.
    #[cold]
    fn unknown(&mut self, word: &[u8]) {
        self.add_steps(steps::UNKNOWN);
        let holds = |known: &[u8]| word.windows(known.len()).any(|part| part == known);
        self.has_bare_data |= word == b"ID";
        if word.starts_with(b"ID") && self.operands.name_count > 1 {
            self.doubt.get_or_insert(NO_BEGINNING);
        } else if USING_OPERATORS.into_iter().any(holds) && self.has_named_resource() {
            self.doubt.get_or_insert("an operator that names a resource touches the next token");
        }
    }

    pub(super) fn add_steps(&mut self, steps: u64) {
        self.counts.cost.steps = self.counts.cost.steps.saturating_add(steps);
    }

    fn end_path(&mut self, patterns: [u32; 2]) {
        self.subpaths = 0;
        self.paint(patterns);
    }

    /// Counts an object that is painted with these patterns.
    #[inline]
    fn paint(&mut self, [fill, stroke]: [u32; 2]) {
        self.add_steps(steps::OBJECT);
        for object in [fill, stroke, self.state.mask] {
            if object > 0 {
                self.work += NAME_WORK;
                let known = self.counts.painted.len();
                *self.counts.painted.entry((object, self.state.font)).or_default() += 1;
                self.work += (self.counts.painted.len() - known) as u64 * NEW_NAME_WORK;
            }
        }
    }

    fn show(&mut self) {
        let State { font, fill, stroke, .. } = self.state;
        self.paint([fill, stroke]);
        self.counts.cost.text += self.operands.text;
        self.counts.cost.words += self.operands.words;
        self.add_steps(self.operands.text.saturating_mul(self.fonts.steps_per_byte(font)));
        if self.fonts.has_glyphs(font) {
            let shown =
                self.counts.shown.entry(State { mask: 0, ..self.state }).or_insert_with(|| {
                    self.work += NEW_TABLE_WORK;
                    Box::new([0; 256])
                });
            for &code in &self.operands.strings {
                shown[usize::from(code)] += 1;
            }
            if self.operands.unseen > 0 {
                shown.iter_mut().for_each(|times| *times += self.operands.unseen);
            }
            self.work += NAME_WORK + self.operands.text;
        }
    }

    fn save(&mut self) {
        let Counts { saves, handover, .. } = &mut self.counts;
        handover.left.push(self.state);
        self.saved_clips.push(self.clips);
        saves.all += 1;
        saves.peak = saves.peak.max(handover.left.len() as u64);
    }

    fn restore(&mut self) {
        let handover = &mut self.counts.handover;
        let restored = handover.left.pop().or_else(|| {
            let earlier = self.saved_before.split_off_last().copied();
            if handover.taken.last() != Some(&None) {
                handover.taken.push(earlier);
            }
            earlier
        });
        self.state = restored.unwrap_or(self.state);
        self.clips = self.saved_clips.pop().unwrap_or(self.clips);
    }

    /// Counts a clip or a mark.
    fn push(&mut self) {
        self.counts.pushes += 1;
        self.add_steps(steps::OBJECT + (self.clips + self.marks) * steps::COPIED);
    }

    /// A mark's strings may stand in for its text.
    fn mark(&mut self, operator: &[u8]) {
        self.push();
        self.marks += 1;
        self.add_steps(self.operands.text * steps::LETTER);
        if operator == b"BDC" && self.operands.name_count == 2 {
            self.name(Kind::Properties, 1);
        }
    }

    fn image(&mut self, image: &InlineImage) {
        if image.dictionary.entries().iter().any(|(_, value)| recursion::is_ring(value)) {
            self.doubt.get_or_insert(
                "an inline image's colour space is its own alternate to some parsers",
            );
        }
        let meter = Meter::new(&image.dictionary, None, &Value::Null, u64::MAX);
        let bytes = meter.map_or(0, |meter| meter.image().bytes).max(image.price);
        self.counts.cost.operations += 1;
        self.counts.cost.pixels = self.counts.cost.pixels.saturating_add(bytes);
        self.add_steps(steps::INLINE_IMAGE);
        self.paint([self.state.fill, 0]);
    }

    /// Counts a use of the operation's name, or of its first and its last.
    fn named(&mut self, kind: Kind) -> Change {
        self.counts.minds_scope |= self.operands.text > 0;
        if self.operands.text > 0 && self.scope.tables(kind).next().is_some() {
            self.doubt
                .get_or_insert("a string stands where some parsers take it for a resource's name");
        }
        let first = self.name(kind, 0);
        if self.operands.name_count < 2 {
            return first;
        }
        let last = self.name(kind, 1);
        if first.draws() { first } else { last }
    }

    fn name(&mut self, kind: Kind, which: usize) -> Change {
        if which >= self.operands.name_count {
            return Change::default();
        }
        let key = &mut self.operands.names[which];
        // The kind takes the place of the slash.
        key[0] = kind as u8;
        self.work += NAME_WORK;
        let place = match self.places.get(key) {
            Some(&place) => place,
            None => {
                let lookups = self.scope.depth() as u64 * NAME_WORK;
                self.work += NEW_NAME_WORK + lookups + key.len() as u64 * NAME_BYTE_WORK;
                let name = spelling::name(&key[1..]).into_owned();
                let change = Change::of(self.scope, kind, &name);
                self.places.insert(key.clone(), self.counts.names.len());
                self.counts.names.push(Named { kind, name, times: 0, change });
                self.counts.names.len() - 1
            }
        };
        self.add_steps(steps::NAME);
        let state = self.state;
        if kind == Kind::XObject && state != State::default() {
            let known = self.counts.in_states.len();
            *self.counts.in_states.entry((place, state)).or_default() += 1;
            self.work += (self.counts.in_states.len() - known) as u64 * NEW_NAME_WORK;
        } else {
            self.counts.names[place].times += 1;
        }
        self.counts.names[place].change
    }
}

/// Where some parser ends `name`, as it is written, if that is before we do.
#[inline]
fn early_end(name: &[u8]) -> Option<usize> {
    (0..name.len())
        .find(|&at| is_space_to_some(name[at]) || matches!(name[at..], [b'#', b'0', b'0', ..]))
}
