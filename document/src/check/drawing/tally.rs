//! Counts what some content does, as the scanner reports it.
//!
//! Most counts are the same whatever the content's names stand for. But a pattern or a soft mask is
//! drawn with all that is painted while it is set, and a Type 3 font draws a glyph for each byte. So
//! the tally follows those parts of the graphics state.

use super::fonts::{FontId, Fonts};
use super::ledger::Cost;
use super::{Scope, steps};
use crate::Value;
use crate::measure::content::{Event, InlineImage, Listener, Operand, Operation, Token};
use crate::measure::image::Meter;
use crate::read::pages::Kind;
use crate::read::syntax::spelling;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// The work of a token, of looking a name up, and of keeping a new name and each of its bytes.
const TOKEN_WORK: u64 = 8;
const NAME_WORK: u64 = 48;
const NEW_NAME_WORK: u64 = 1024;
const NAME_BYTE_WORK: u64 = 16;

/// The fewest bytes in which content can name a resource, and in which it can do anything at all.
const NAMING_BYTES: u64 = 4;
const OPERATION_BYTES: u64 = 2;

/// The parts of the graphics state that draw something. A pattern or a mask is its number, or 0.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct State {
    pub(super) font: FontId,
    pub(super) fill: u32,
    pub(super) stroke: u32,
    pub(super) mask: u32,
}

impl State {
    /// The keys of [`Counts::in_states`] for one name.
    pub(super) fn all_at(place: usize) -> Range<(usize, Self)> {
        (place, Self::default())..(place + 1, Self::default())
    }
}

/// The graphics state, and those that are saved. It lasts through all the parts of a page's content.
#[derive(Default)]
pub(super) struct Pen {
    pub(super) state: State,
    saved: Vec<State>,
    /// Whether any state so far has drawn something.
    has_drawn: bool,
}

impl Pen {
    pub(super) fn new(state: State) -> Self {
        Self { state, saved: Vec::new(), has_drawn: state != State::default() }
    }

    /// Whether no state, present or saved, draws anything.
    pub(super) fn is_plain(&mut self) -> bool {
        self.has_drawn &= !self.saved.is_empty() || self.state != State::default();
        !self.has_drawn
    }
}

/// The states that some content saves: all of them, those that it leaves saved, and the most at once.
#[derive(Clone, Copy, Default)]
pub(super) struct Saves {
    pub(super) all: u64,
    pub(super) now: u64,
    pub(super) peak: u64,
}

/// A name, and how often it is used.
pub(super) struct Named {
    pub(super) kind: Kind,
    pub(super) name: Vec<u8>,
    /// For an XObject, only the uses in the default state.
    pub(super) times: u64,
    /// What it does to the state.
    change: Change,
}

/// What some content does.
#[derive(Default)]
pub(super) struct Counts {
    pub(super) cost: Cost,
    pub(super) saves: Saves,
    /// The clips and marks that are in force at its end, and all that it adds.
    pub(super) stacked: u64,
    pub(super) pushes: u64,
    /// The length of its longest pattern of dashes.
    pub(super) dashes: u64,
    /// The filters of its streams.
    pub(super) filters: u64,
    pub(super) names: Vec<Named>,
    /// The uses of XObjects in other states, by their place in `names`.
    pub(super) in_states: BTreeMap<(usize, State), u64>,
    /// How often each pattern and each soft mask is painted with.
    pub(super) painted: BTreeMap<u32, u64>,
    /// How often each code of each Type 3 font is shown.
    pub(super) shown: BTreeMap<FontId, Box<[u64; 256]>>,
    /// Whether its names are all that were in reach, since its own are not known.
    pub(super) is_unknown: bool,
}

impl Counts {
    /// Whether these are its counts in `scope` too, if it was counted with a plain pen throughout.
    pub(super) fn hold_in(&self, scope: &Scope) -> bool {
        let draws = |named: &Named| Change::of(scope, named.kind, &named.name).draws();
        !self.is_unknown && !self.names.iter().any(draws)
    }
}

/// What a name does to the state.
#[derive(Clone, Copy, Default)]
struct Change {
    font: Option<FontId>,
    mask: Option<u32>,
    pattern: u32,
}

impl Change {
    /// Where parsers take different resources for the name, one that draws something counts.
    fn of(scope: &Scope, kind: Kind, name: &[u8]) -> Self {
        let mut change = Self::default();
        if !matches!(kind, Kind::Font | Kind::GraphicsState | Kind::Pattern) {
            return change;
        }
        for entry in scope.find_all(kind, name).entries.into_iter().flatten() {
            let effect = entry.made.get().copied().unwrap_or_default();
            change.font = change.font.max(effect.font);
            change.mask = change.mask.max(effect.mask);
            if kind == Kind::Pattern {
                change.pattern = change.pattern.max(entry.value.number().unwrap_or(0));
            }
        }
        change
    }

    fn draws(self) -> bool {
        self.font > Some(FontId::PLAIN) || self.mask > Some(0) || self.pattern > 0
    }
}

/// The operands so far of one operation.
#[derive(Default)]
struct Operands {
    /// Parsers differ on which name counts, if there are too many: the first or the last. Each begins
    /// with a byte that is left for its kind.
    names: [Vec<u8>; 2],
    name_count: usize,
    text: u64,
    words: u64,
    /// The strings, if the font is a Type 3 one, and the bytes of those that were too long to keep.
    strings: Vec<u8>,
    unseen: u64,
}

pub(super) struct Tally<'a> {
    scope: &'a Scope,
    fonts: &'a Fonts,
    pen: &'a mut Pen,
    pub(super) counts: Counts,
    /// The place in the counts of each name, after a byte for its kind.
    places: BTreeMap<Vec<u8>, usize>,
    operands: Operands,
    /// The clips that are in force, with those of each saved state, and the marks that are open.
    clips: u64,
    saved_clips: Vec<u64>,
    marks: u64,
    /// The colours that are set in a device's colour space.
    device_colours: u64,
    /// Work that is not yet charged.
    pub(super) work: u64,
}

impl Listener for Tally<'_> {
    /// A byte was paid for when it was decoded, and each token is charged.
    const BYTE_WORK: u64 = 0;

    #[inline]
    fn operand(&mut self, Operand { token, len, text }: Operand<'_>) {
        let operands = &mut self.operands;
        match (token, text) {
            (Token::Name, text) => {
                let name = &mut operands.names[operands.name_count.min(1)];
                name.clear();
                name.extend_from_slice(text.unwrap_or(b"/"));
                operands.name_count += 1;
            }
            (_, Some(text)) => {
                operands.add_string(text, self.fonts.has_glyphs(self.pen.state.font))
            }
            (_, None) => {
                operands.text += len;
                operands.words += len / 2;
                operands.unseen += len;
            }
        }
    }

    #[inline]
    fn event(&mut self, event: Event<'_>) {
        match event {
            Event::Operation { operator, operation } => self.operation(operator, operation),
            Event::Image(image) => self.image(image),
        }
        self.operands.name_count = 0;
        self.operands.text = 0;
        self.operands.words = 0;
        self.operands.unseen = 0;
        self.operands.strings.clear();
    }
}

impl Operands {
    /// The most bytes of strings that are kept for one operation.
    const MAX_KEPT: usize = 1 << 20;

    fn add_string(&mut self, text: &[u8], is_kept: bool) {
        let inside = text.get(1..text.len().saturating_sub(1)).unwrap_or_default();
        let is_hex = text.starts_with(b"<");
        if !is_kept && !is_hex && !inside.iter().any(|&byte| byte == b'\\' || byte == b'\r') {
            self.text += inside.len() as u64;
            self.words += words(inside);
            return;
        }
        let before = self.strings.len();
        let spell = if is_hex { spelling::hex } else { spelling::literal };
        spell(inside, &mut self.strings);
        let len = (self.strings.len() - before) as u64;
        self.text += len;
        self.words += words(&self.strings[before..]);
        if !is_kept || self.strings.len() > Self::MAX_KEPT {
            self.strings.truncate(before);
            self.unseen += len;
        }
    }
}

fn words(string: &[u8]) -> u64 {
    let pairs = string.iter().zip(string.iter().skip(1));
    let later = pairs.filter(|&(&before, &byte)| (before == b' ') & (byte != b' '));
    u64::from(string.first().is_some_and(|&first| first != b' ')) + later.count() as u64
}

impl<'a> Tally<'a> {
    pub(super) fn new(scope: &'a Scope, fonts: &'a Fonts, pen: &'a mut Pen) -> Self {
        Self {
            scope,
            fonts,
            pen,
            counts: Counts::default(),
            places: BTreeMap::new(),
            operands: Operands::default(),
            clips: 0,
            saved_clips: Vec::new(),
            marks: 0,
            device_colours: 0,
            work: 0,
        }
    }

    /// Counts `bytes` of content that an image codec hides, as the worst that they could be.
    pub(super) fn add_unknown(&mut self, bytes: u64) {
        let operations = bytes / OPERATION_BYTES;
        let steps = operations.saturating_mul(steps::OBJECT);
        let worst =
            Cost { operations, steps, content: bytes, text: bytes, words: operations, pixels: 0 };
        self.counts.cost = self.counts.cost.plus(1, worst);
        self.counts.is_unknown = true;
        for kind in [Kind::XObject, Kind::Pattern, Kind::GraphicsState, Kind::Font] {
            let names = self.scope.tables(kind).flat_map(|table| table.entries.keys());
            let mut seen = BTreeSet::new();
            for name in names.filter(|&name| seen.insert(name)) {
                self.work += NEW_NAME_WORK;
                let (times, change) = (bytes / NAMING_BYTES, Change::default());
                self.counts.names.push(Named { kind, name: name.clone(), times, change });
            }
        }
    }

    pub(super) fn finish(mut self) -> Counts {
        // Resources may replace a device's colour space (8.6.5.6), and Poppler reads that each time.
        let times = self.device_colours;
        for name in ["DefaultGray", "DefaultRGB", "DefaultCMYK"].into_iter().filter(|_| times > 0) {
            let (kind, change) = (Kind::ColourSpace, Change::default());
            self.counts.names.push(Named { kind, name: name.into(), times, change });
        }
        Counts { stacked: self.clips + self.marks, ..self.counts }
    }

    #[inline]
    fn operation(&mut self, operator: &[u8], operation: &Operation) {
        let operands = operation.operands + operation.items;
        self.work += (1 + operands + operation.containers) * TOKEN_WORK;
        self.counts.cost.operations += u64::from(!operator.is_empty());
        self.add_steps(steps::operation(operation));
        let state = self.pen.state;
        match operator {
            b"l" | b"c" | b"v" | b"y" | b"n" | b"cm" | b"w" | b"J" | b"j" => {}
            b"BT" | b"ET" | b"Td" | b"TD" | b"Tm" | b"T*" | b"Tc" | b"Tw" | b"Tz" | b"TL" => {}
            b"Ts" | b"Tr" | b"M" | b"ri" | b"i" | b"d0" | b"d1" | b"MP" | b"BX" | b"EX" => {}
            b"Tj" | b"TJ" | b"'" | b"\"" => self.show(),
            b"f" | b"F" | b"f*" => self.paint([state.fill, 0]),
            b"S" | b"s" => self.paint([0, state.stroke]),
            b"B" | b"B*" | b"b" | b"b*" => self.paint([state.fill, state.stroke]),
            b"m" | b"re" | b"h" => self.add_steps(steps::SUBPATH),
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
                self.pen.state.fill = 0;
                self.device_colours += 1;
            }
            b"G" | b"RG" | b"K" => {
                self.pen.state.stroke = 0;
                self.device_colours += 1;
            }
            b"sc" | b"SC" => {}
            b"cs" | b"CS" => _ = self.named(Kind::ColourSpace),
            b"scn" => self.pen.state.fill = self.named(Kind::Pattern).pattern,
            b"SCN" => self.pen.state.stroke = self.named(Kind::Pattern).pattern,
            b"Tf" => self.pen.state.font = self.named(Kind::Font).font.unwrap_or(state.font),
            b"gs" => {
                let Change { font, mask, .. } = self.named(Kind::GraphicsState);
                self.pen.state.font = font.unwrap_or(state.font);
                self.pen.state.mask = mask.unwrap_or(state.mask);
            }
            b"sh" => {
                self.named(Kind::Shading);
                self.paint([0, 0]);
            }
            b"Do" => {
                self.named(Kind::XObject);
                // An image mask is painted with the colour for filling.
                self.paint([state.fill, 0]);
            }
            _ => self.add_steps(steps::UNKNOWN),
        }
    }

    pub(super) fn add_steps(&mut self, steps: u64) {
        self.counts.cost.steps = self.counts.cost.steps.saturating_add(steps);
    }

    /// Counts an object that is painted with these patterns.
    #[inline]
    fn paint(&mut self, [fill, stroke]: [u32; 2]) {
        self.add_steps(steps::OBJECT);
        for object in [fill, stroke, self.pen.state.mask] {
            if object > 0 {
                self.work += NAME_WORK;
                *self.counts.painted.entry(object).or_default() += 1;
            }
        }
    }

    fn show(&mut self) {
        let State { font, fill, stroke, .. } = self.pen.state;
        self.paint([fill, stroke]);
        self.counts.cost.text += self.operands.text;
        self.counts.cost.words += self.operands.words;
        self.add_steps(self.operands.text.saturating_mul(self.fonts.steps_per_byte(font)));
        if self.fonts.has_glyphs(font) {
            let shown = self.counts.shown.entry(font).or_insert_with(|| Box::new([0; 256]));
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
        self.pen.saved.push(self.pen.state);
        self.saved_clips.push(self.clips);
        let saves = &mut self.counts.saves;
        saves.all += 1;
        saves.now += 1;
        saves.peak = saves.peak.max(saves.now);
    }

    fn restore(&mut self) {
        self.pen.state = self.pen.saved.pop().unwrap_or(self.pen.state);
        self.clips = self.saved_clips.pop().unwrap_or(self.clips);
        self.counts.saves.now = self.counts.saves.now.saturating_sub(1);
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
        let meter = Meter::new(&image.dictionary, None, &Value::Null, u64::MAX);
        let bytes = meter.map_or(0, |meter| meter.image().bytes);
        self.counts.cost.operations += 1;
        self.counts.cost.pixels = self.counts.cost.pixels.saturating_add(bytes);
        self.add_steps(steps::FORM);
        self.paint([self.pen.state.fill, 0]);
    }

    /// Counts a use of the operation's name, or of its first and its last.
    fn named(&mut self, kind: Kind) -> Change {
        let [first, last] = [0, 1].map(|which| self.name(kind, which));
        if first.draws() || self.operands.name_count < 2 { first } else { last }
    }

    fn name(&mut self, kind: Kind, which: usize) -> Change {
        if which >= self.operands.name_count {
            return Change::default();
        }
        let key = &mut self.operands.names[which];
        key[0] = kind as u8;
        self.work += NAME_WORK;
        let place = match self.places.get(key) {
            Some(&place) => place,
            None => {
                let lookups = self.scope.depth() as u64 * NAME_WORK;
                self.work += NEW_NAME_WORK + lookups + key.len() as u64 * NAME_BYTE_WORK;
                let name = spelling::name(&key[1..]).into_owned();
                let change = Change::of(self.scope, kind, &name);
                self.pen.has_drawn |= change.draws();
                self.places.insert(key.clone(), self.counts.names.len());
                self.counts.names.push(Named { kind, name, times: 0, change });
                self.counts.names.len() - 1
            }
        };
        self.add_steps(steps::NAME);
        let state = self.pen.state;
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
