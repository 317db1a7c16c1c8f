//! Text extraction, but for what a host decides: how operands parse, and what a string says.

use crate::content::Operations;
use crate::fonts::{Fonts, Made, number};
use crate::pages::{Pages, now};
use crate::{File, Job, Lease, Operator, Read, Result, Span};
use pdfbound_document::pages::{self, Entry, Kind, Resources};
use pdfbound_document::{Reference, Value};
use std::collections::HashMap;
use std::ops::Range;

/// Forms inside forms are followed this far.
const MAX_FORM_DEPTH: usize = 16;
/// The memory of remembering an XObject.
const XOBJECT_BYTES: u64 = 96;
/// The deadline is looked at once in this many operations.
const OPERATIONS_PER_CHECK: usize = 64;
/// The work of looking for a name in one resource dictionary, apart from its bytes.
const LOOKUP_WORK: u64 = 64;

type Scope<F> = pages::Scope<Made<F>, Lease>;

/// A host's part in extracting text.
pub trait Extractor {
    /// How a font's strings become text. It holds the leases for its memory.
    type Font;

    /// Whether the host's text includes that of forms. If not, a form with text is an omission.
    const READS_FORMS: bool;

    /// Builds a font from its `/Subtype`, `/Encoding` and `/ToUnicode`. Fonts that agree in those
    /// may share the result.
    fn font(&mut self, file: &mut File<'_>, dictionary: Value) -> Result<Self::Font>;

    /// Parses one operation, and adds what it shows to `text`.
    fn run(
        &mut self,
        file: &mut File<'_>,
        operator: Operator,
        operation: &[u8],
        font: Option<&Self::Font>,
        text: &mut Text,
    ) -> Result<Request>;

    /// Hears that a page begins.
    fn start_page(&mut self, _text: &Text) {}
}

/// What an operation leaves to the caller.
#[derive(Debug)]
pub enum Request {
    /// Nothing.
    Done,
    /// To select the font with this name.
    Font(Vec<u8>),
    /// To draw the XObject with this name.
    XObject(Vec<u8>),
    /// To report that the host cannot parse it.
    Unparsed,
}

/// The text so far. It is at most the settings' `max_stream` long.
#[derive(Debug)]
pub struct Text {
    string: String,
    limit: u64,
    lease: Lease,
}

impl Text {
    /// The text.
    pub fn as_str(&self) -> &str {
        &self.string
    }

    /// Adds to it.
    pub fn push(&mut self, more: &str) -> Result<()> {
        self.reserve(more.len())?;
        self.string.push_str(more);
        Ok(())
    }

    fn repeat(&mut self, range: Range<usize>) -> Result<()> {
        self.reserve(range.len())?;
        self.string.extend_from_within(range);
        Ok(())
    }

    fn reserve(&mut self, more: usize) -> Result<()> {
        let (len, capacity) = (self.string.len(), self.string.capacity());
        crate::check_size((len + more) as u64, None, self.limit)?;
        let extra = self.lease.pay_for_room(len, capacity, more, 1)?;
        Ok(self.string.try_reserve_exact(extra)?)
    }
}

/// The text of every page.
pub fn extract<E: Extractor>(job: Job<'_>, host: E) -> Result<Read<String>> {
    job.run(Span::Page, |mut file| {
        let limit = file.handle.settings().max_stream();
        let text = Text { string: String::new(), limit, lease: file.memory.lease(0)? };
        let (resources, fonts) = (Resources::default(), Fonts::new());
        let mut walk = Walk { host, text, resources, fonts, xobjects: HashMap::new() };
        let mut pages = Pages::new(&mut file)?;
        while let Some(mut page) = pages.next(&mut file, &mut walk.resources)? {
            if file.memory.is_half_full() {
                walk.resources = Resources::default();
                walk.fonts = Fonts::new();
            }
            let operations = Operations::read(&mut file, page.dictionary.take("Contents"))?;
            walk.host.start_page(&walk.text);
            walk.draw(&mut file, &operations, &page.scope, 0)?;
        }
        file.finish(walk.text.string)
    })
}

/// What came of drawing an XObject. It is drawn once, however often it is named.
#[derive(Clone, Default)]
struct Drawn {
    /// Where its text is.
    text: Range<usize>,
    /// Whether it has text that is not there.
    hides_text: bool,
}

struct Walk<E: Extractor> {
    host: E,
    text: Text,
    resources: Resources<Made<E::Font>, Lease>,
    fonts: Fonts<E::Font>,
    xobjects: HashMap<u32, Drawn>,
}

impl<E: Extractor> Walk<E> {
    /// Runs a page, or a form at `depth`. Returns whether that form hides text.
    fn draw(
        &mut self,
        file: &mut File<'_>,
        operations: &Operations,
        scope: &Scope<E::Font>,
        depth: usize,
    ) -> Result<bool> {
        let only_looks = depth > 0 && !E::READS_FORMS;
        let mut font = None;
        for (count, (operator, operation, price)) in operations.iter().enumerate() {
            if count % OPERATIONS_PER_CHECK == 0 {
                file.handle.budget().check()?;
            }
            match operator {
                Operator::Show if only_looks => return Ok(true),
                Operator::Font | Operator::LineEnd if only_looks => continue,
                _ => {}
            }
            let lease = file.memory.lease(price)?;
            let text = &mut self.text;
            let request = self.host.run(file, operator, operation, font.as_deref(), text)?;
            drop(lease);
            match request {
                Request::Done => {}
                Request::Unparsed => file.omit(None, "a text operation does not parse")?,
                Request::Font(name) => {
                    let build = |file: &mut File<'_>, font| self.host.font(file, font);
                    font = match find(file, scope, Kind::Font, &name)? {
                        Some(entry) => self.fonts.get(file, entry, build)?,
                        None => None,
                    };
                }
                Request::XObject(name) => {
                    let entry = find(file, scope, Kind::XObject, &name)?;
                    let Some(number) = entry.and_then(|entry| number(&entry.value)) else {
                        file.omit(None, "the content draws an XObject that is missing")?;
                        continue;
                    };
                    if self.xobject(file, number, scope, depth)? {
                        if only_looks {
                            return Ok(true);
                        }
                        file.omit(Some(number), "the host does not read the text of this form")?;
                    }
                }
            }
        }
        Ok(false)
    }

    /// Draws an XObject. Returns whether it hides text.
    fn xobject(
        &mut self,
        file: &mut File<'_>,
        number: u32,
        outer: &Scope<E::Font>,
        depth: usize,
    ) -> Result<bool> {
        if let Some(drawn) = self.xobjects.get(&number).cloned() {
            self.text.repeat(drawn.text)?;
            return Ok(drawn.hides_text);
        } else if depth == MAX_FORM_DEPTH {
            file.omit(Some(number), "forms are nested more than 16 deep")?;
            return Ok(false);
        }
        // A form that draws itself finds this entry, and adds nothing.
        file.memory.spend(XOBJECT_BYTES)?;
        self.xobjects.insert(number, Drawn::default());

        let start = self.text.string.len();
        let hides_text = match self.form(file, number, outer, depth + 1) {
            // The host would not have read the form, so its damage must not cost the rest.
            Err(error) if error.is_local() && !E::READS_FORMS => true,
            result => result?,
        };
        self.xobjects.insert(number, Drawn { text: start..self.text.string.len(), hides_text });
        Ok(hides_text)
    }

    fn form(
        &mut self,
        file: &mut File<'_>,
        number: u32,
        outer: &Scope<E::Font>,
        depth: usize,
    ) -> Result<bool> {
        let reference = Value::Reference(Reference { number, generation: 0 });
        let (mut dictionary, _lease) = file.hold(reference.clone())?;
        if dictionary.is_null() {
            file.omit(Some(number), "the content draws an XObject that is missing")?;
            return Ok(false);
        }
        let subtype = file.resolve(dictionary.take("Subtype"))?;
        if matches!(subtype.as_name(), Some(b"Image" | b"PS")) {
            return Ok(false);
        }
        let operations = Operations::read(file, reference)?;
        let scope = now(self.resources.of_form(file, dictionary.take("Resources"), outer))?;
        self.draw(file, &operations, &scope, depth)
    }
}

fn find<'s, F>(
    file: &File<'_>,
    scope: &'s Scope<F>,
    kind: Kind,
    name: &[u8],
) -> Result<Option<&'s Entry<Made<F>>>> {
    // The first few dictionaries are paid for with the operation's bytes.
    let far = scope.depth().saturating_sub(4) as u64;
    if far > 0 {
        file.handle.budget().charge_work(far * (LOOKUP_WORK + name.len() as u64))?;
    }
    Ok(scope.find(kind, name))
}
