//! What holds for any drawing. The fuzz target `drawing` calls these too.
//!
//! Bytes choose a graph of pages and forms. The model then draws it as a parser would, one use at a
//! time, with no memory of what it has drawn.

use pdfbound::{Handle, Outcome, Settings};
use pdfbound_document::font::read_map;
use pdfbound_document::{CheckOptions, check};
use pdfbound_fixtures::sketch::Sketch;

const FORMS: usize = 6;
const NAMES: usize = 3;
const MAX_OPERATIONS: u64 = 2000;

struct Choices<'a>(&'a [u8]);

impl Choices<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.0.split_off_first().map_or(0, |&byte| usize::from(byte) % bound)
    }
}

#[derive(Clone, Copy)]
enum Operation {
    Draw(usize),
    Show(usize),
    Other,
}

/// The form that each name stands for, if it is listed.
type Table = [Option<usize>; NAMES];

/// A page or a form.
struct Node {
    table: Option<Table>,
    operations: Vec<Operation>,
}

impl Node {
    /// Most names stand for a form after `first`, so that most graphs have no ring.
    fn choose(choices: &mut Choices<'_>, first: usize) -> Self {
        let has_table = choices.below(3) > 0;
        let table = [(); NAMES].map(|()| match choices.below(24) {
            23 => Some(choices.below(FORMS)),
            0..4 => None,
            _ => Some(first + choices.below(3)).filter(|&form| form < FORMS),
        });
        let operation = |choices: &mut Choices<'_>| match choices.below(4) {
            0 => Operation::Other,
            1 => Operation::Show(choices.below(9)),
            _ => Operation::Draw(choices.below(NAMES)),
        };
        let operations = (0..choices.below(7)).map(|_| operation(choices)).collect();
        Self { table: has_table.then_some(table), operations }
    }

    /// Its `/Resources`. Form `n` is object `5 + n`.
    fn resources(&self) -> String {
        let Some(table) = self.table else { return String::new() };
        let entry =
            |(name, form): (usize, Option<usize>)| Some(format!("/X{name} {} 0 R", 5 + form?));
        format!(
            "/Resources<</XObject<<{}>>>>",
            table.into_iter().enumerate().filter_map(entry).collect::<String>()
        )
    }

    fn tokens(&self) -> Vec<String> {
        let tokens = |operation: &Operation| match *operation {
            Operation::Draw(name) => [format!("/X{name}"), "Do".into()],
            Operation::Show(len) => [format!("({})", "\\101".repeat(len)), "Tj".into()],
            Operation::Other => ["1".into(), "w".into()],
        };
        self.operations.iter().flat_map(tokens).collect()
    }
}

#[derive(Default)]
struct Model {
    operations: u64,
    text: u64,
    /// Whether a form was drawn within itself. With other resources around it, that may come to an end.
    has_reentered: bool,
}

impl Model {
    /// Draws `node` within the forms `open`, on a page with the tables `of_page`, from the nearest.
    /// `None` at a ring, or past the limit.
    fn draw(
        &mut self,
        node: &Node,
        forms: &[Node],
        open: &[usize],
        of_page: &[Table],
    ) -> Option<()> {
        self.has_reentered |= open.split_last().is_some_and(|(last, outer)| outer.contains(last));
        let of_forms = open.iter().rev().filter_map(|&form| forms[form].table);
        let tables: Vec<_> = of_forms.chain(of_page.iter().copied()).collect();
        for &operation in &node.operations {
            self.operations += 1;
            match operation {
                _ if self.operations > MAX_OPERATIONS => return None,
                Operation::Draw(name) => match tables.iter().find_map(|table| table[name]) {
                    Some(form) if open.iter().filter(|&&it| it == form).count() > FORMS => {
                        return None;
                    }
                    Some(form) => {
                        self.draw(&forms[form], forms, &[open, &[form]].concat(), of_page)?
                    }
                    None => {}
                },
                Operation::Show(len) => self.text += len as u64,
                Operation::Other => {}
            }
        }
        Some(())
    }
}

/// The counts are those of drawing the file, however its content is cut and shared. It is refused just
/// if it has a ring or is over the limit.
pub fn drawing(bytes: &[u8]) {
    let choices = &mut Choices(bytes);
    let forms: Vec<_> = (0..FORMS).map(|form| Node::choose(choices, form + 1)).collect();
    let mut sketch = Sketch::default();
    for form in &forms {
        sketch.stream(&format!("/Subtype/Form{}", form.resources()), form.tokens().join(" "));
    }
    let content = Node::choose(choices, 0);
    let tokens = content.tokens();
    let parts =
        tokens.chunks(1 + choices.below(8)).map(|part| sketch.stream("", part.join(" ")) + " ");
    let contents: String = parts.collect();

    // Two pages share that content, under a node whose resources they inherit.
    let (mut model, mut kids, mut pages) = (Some(Model::default()), String::new(), 0);
    let parent = sketch.upcoming(2);
    for _ in 0..2 {
        let own = Node::choose(choices, 0);
        let page =
            format!("<</Type/Page/Parent {parent}{}/Contents[{contents}]>>", own.resources());
        let (page, times) = (sketch.member(&page) + " ", 1 + choices.below(3));
        kids += &page.repeat(times);
        pages += times as u64;
        let of_page: Vec<_> = own.table.into_iter().chain(content.table).collect();
        for _ in 0..times {
            model = model.and_then(|mut it| it.draw(&content, &forms, &[], &of_page).map(|()| it));
        }
    }
    sketch.member(&format!("<</Type/Pages/Parent 2 0 R/Kids[{kids}]{}>>", content.resources()));
    let file = sketch.with_kids(&parent, 1);

    let settings = Settings::builder().max_operations(MAX_OPERATIONS).build().unwrap();
    let handle = Handle::without_deadline(settings.max_decoded(), settings);
    let report = check(&&file[..], &handle, b"", CheckOptions::default().upload(true));
    let Some(model) = model else { return assert_eq!(report.outcome(), Outcome::DrawingLimit) };
    if model.has_reentered && report.error().is_some_and(|error| error.contains("draws itself")) {
        return;
    }
    assert_eq!(report.error(), None);
    let found = report.drawing.unwrap();
    assert_eq!(
        (found.pages, found.operations, found.text_bytes),
        (pages, model.operations, model.text)
    );
}

/// No text before a section of ranges hides it, and the entries are no more than the text can hold.
pub fn character_map(bytes: &[u8]) {
    const WORDS: [&[u8]; 12] = [
        b"beginbfrange",
        b"endbfrange",
        b"beginbfchar",
        b"endbfchar",
        b"<",
        b">",
        b"<00>",
        b"[",
        b"]",
        b"(",
        b"%",
        b"\\",
    ];
    let word = |byte| {
        WORDS.get(usize::from(*(byte as &u8))).copied().unwrap_or(std::slice::from_ref(byte))
    };
    let mut text: Vec<u8> = bytes.iter().flat_map(word).copied().collect();
    text.extend(b" \nbeginbfrange <01000000> <7fffffff> <00> endbfrange");
    let (mut entries, mut is_found) = (0, false);
    read_map(&text, |entry| {
        entries += 1;
        is_found |= (entry.first, entry.last) == (0x0100_0000, 0x7fff_ffff);
    });
    assert!(is_found && entries <= text.len());
}
