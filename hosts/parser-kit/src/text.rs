//! Text extraction, but for what a host decides: how operands parse, and what a string says.

use crate::content::Operations;
use crate::pages::Pages;
use crate::resources::{Resources, Scope};
use crate::{File, Job, Lease, Operator, Read, Result, Span, take};
use pdfbound_document::{Reference, Value};
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

/// Forms inside forms are followed this far.
const MAX_FORM_DEPTH: usize = 16;
/// The memory of remembering an XObject.
const XOBJECT_BYTES: u64 = 96;
/// The deadline is looked at once in this many operations.
const OPERATIONS_PER_CHECK: usize = 64;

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
        let mut walk = Walk { host, text, resources: Resources::new(), xobjects: HashMap::new() };
        let mut pages = Pages::new(&mut file)?;
        while let Some((mut page, _lease)) = pages.next(&mut file)? {
            if file.memory.is_half_full() {
                walk.resources = Resources::new();
            }
            let operations = Operations::read(&mut file, take(&mut page, "Contents"))?;
            let scope = walk.resources.scope(&mut file, page)?;
            walk.host.start_page(&walk.text);
            walk.draw(&mut file, &operations, &scope, 0)?;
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
    resources: Resources<E::Font>,
    xobjects: HashMap<u32, Drawn>,
}

impl<E: Extractor> Walk<E> {
    /// Runs a page, or a form at `depth`. Returns whether that form hides text.
    fn draw(
        &mut self,
        file: &mut File<'_>,
        operations: &Operations,
        scope: &Rc<Scope<E::Font>>,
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
                    font = self.resources.font(file, scope, &name, build)?;
                }
                Request::XObject(name) => {
                    let Some(number) = self.resources.xobject(file, scope, &name)? else {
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
        outer: &Rc<Scope<E::Font>>,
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
        outer: &Rc<Scope<E::Font>>,
        depth: usize,
    ) -> Result<bool> {
        let reference = Value::Reference(Reference { number, generation: 0 });
        let (mut dictionary, _lease) = file.hold(reference.clone())?;
        if dictionary.is_null() {
            file.omit(Some(number), "the content draws an XObject that is missing")?;
            return Ok(false);
        }
        let subtype = file.resolve(take(&mut dictionary, "Subtype"))?;
        if matches!(subtype.as_name(), Some(b"Image" | b"PS")) {
            return Ok(false);
        }
        let operations = Operations::read(file, reference)?;
        let scope = match dictionary.get("Resources") {
            Value::Null => outer.clone(),
            _ => self.resources.scope(file, dictionary)?,
        };
        self.draw(file, &operations, &scope, depth)
    }
}
