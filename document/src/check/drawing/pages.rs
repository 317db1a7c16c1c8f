//! Goes through the pages, and finds what each draws: its content and its annotations.

use super::content::Content;
use super::ledger::Cost;
use super::pen::State;
use super::walk::Role;
use super::{Effect, PageSize, Walk, steps};
use crate::Value;
use crate::check::early::{Halt, Step};
use crate::read::pages::{Page, Pages, Visit, resolve};
use pdfbound::Outcome;

/// What parsers take for a page that has no media box.
const LETTER: PageSize = PageSize { width: 612.0, height: 792.0 };

impl Walk<'_, '_> {
    /// Prices the catalog's pages. Where it has none, parsers look for another catalog, and then for
    /// objects that say that they are pages.
    pub(super) async fn all_pages(&mut self) -> Step<()> {
        let mut trailer = self.file.trailer().await?;
        self.catalogs(vec![trailer.take("Root")]).await?;
        if self.file.ledger().pages() == 0 {
            self.file.note_search();
            let catalogs = Box::pin(self.file.all_of_type(b"Catalog")).await?;
            Box::pin(self.catalogs(catalogs)).await?;
        }
        if self.file.ledger().pages() == 0 {
            let pages = Box::pin(self.file.all_of_type(b"Page")).await?;
            return Box::pin(self.trees(pages)).await;
        }
        Box::pin(self.stray_pages()).await
    }

    /// Prices the pages that the tree does not list and a parser may still come to: the first of a
    /// linearized file, and any if the structure is odd. They are a reading of their own.
    async fn stray_pages(&mut self) -> Step<()> {
        let mut strays = self.file.other_pages(self.has_odd_tree).await?;
        self.visited.sort_unstable();
        strays.retain(|page| {
            page.number().is_some_and(|it| self.visited.binary_search(&it.into()).is_err())
        });
        if strays.is_empty() {
            return Ok(());
        }
        let ours = self.file.ledger().clone();
        self.file.ledger().forget_pages();
        let priced = self.trees(strays).await;
        self.file.ledger().restore_pages(ours);
        match priced {
            Err(Halt::Failed(limit)) if limit.outcome() == Outcome::DrawingLimit => {
                let what = format!("a parser may take it for a page, and then: {}", limit.cause());
                self.file.doubt(self.page, &what);
                Ok(())
            }
            priced => priced,
        }
    }

    async fn catalogs(&mut self, catalogs: Vec<Value>) -> Step<()> {
        let mut roots = Vec::new();
        for catalog in catalogs {
            let mut catalog = resolve(&mut self.file, catalog).await?;
            let fields = resolve(&mut self.file, catalog.take("AcroForm")).await?;
            self.remakes_fields |= *fields.get("NeedAppearances") == Value::Boolean(true);
            if self.file.is_guarded() {
                let names = resolve(&mut self.file, catalog.take("Names")).await?;
                self.require_end(names.get("Dests"), self.page).await?;
            }
            roots.push(catalog.take("Pages"));
        }
        Box::pin(self.trees(roots)).await
    }

    async fn trees(&mut self, roots: Vec<Value>) -> Step<()> {
        let mut pages = Pages::new(&mut self.file, roots)?;
        while let Some(visit) = pages.next(&mut self.file, &mut self.resources).await? {
            self.page = pages.latest().unwrap_or(self.page);
            self.visited.try_reserve(1)?;
            self.visited.push(self.page.into());
            let is_ours = self.file.is_ours();
            let ledger = self.file.ledger();
            ledger.add_visit(self.page)?;
            ledger.add(1, Cost::of_steps(steps::VISIT), self.page)?;
            match visit {
                Visit::Page(page) => self.price_page(page).await?,
                // Objects of two files that a scan has mixed may do this, and no parser follows them.
                Visit::Loop if !is_ours => {}
                Visit::Loop => {
                    let words =
                        "the page tree holds itself, which no setting allows; repair the file";
                    return Err(ledger.endless(words, self.page).into());
                }
                Visit::Node | Visit::Fault(_) => {}
            }
        }
        if pages.is_odd() {
            self.has_odd_tree = true;
            self.file.note_search();
        }
        Ok(())
    }

    async fn price_page(&mut self, page: Page<Effect, ()>) -> Step<()> {
        let Page { mut dictionary, scope, .. } = page;
        let size = self.size(&mut dictionary).await?;
        self.file.ledger().start_page(size);
        let mut content = Content::new(scope, 1);
        let loading = self.load(&content.scope).await?;
        let parts = self.parts(dictionary.take("Contents")).await?;
        let own = steps::PAGE + dictionary.size() * steps::VALUE + parts.len() as u64 * steps::PART;
        self.charge(&mut content, Cost::of_steps(own + loading), self.page)?;
        if parts.iter().any(|&part| !self.file.has_checked(part)) {
            self.file.ledger().allow_background();
        }
        self.read(&mut content, &parts, State::default()).await?;
        if let Value::Array(annotations) =
            resolve(&mut self.file, dictionary.take("Annots")).await?
        {
            for annotation in annotations {
                Box::pin(self.annotation(&mut content, annotation)).await?;
            }
        }
        self.follow(content, self.page).await?;
        if !self.fonts.newly_selected.is_empty() {
            Box::pin(self.load_glyphs()).await?;
        }

        let ledger = self.file.ledger();
        let words = ledger.total.words - ledger.before_page.words;
        ledger.add(1, Cost::of_steps(steps::ordering(words)), self.page)?;
        ledger.end_page();
        Ok(())
    }

    /// MuPDF runs every glyph of a Type 3 font when it loads the font. That takes steps, and draws nothing.
    async fn load_glyphs(&mut self) -> Step<()> {
        let before = self.file.ledger().total;
        while let Some((font, scope)) = self.fonts.newly_selected.pop() {
            let mut content = Content::new(scope, 1);
            self.add_glyphs(&mut content, State { font, ..State::default() }, |_| 1)?;
            self.follow(content, self.page).await?;
            let total = &mut self.file.ledger().total;
            *total = Cost { steps: total.steps, ..before };
        }
        Ok(())
    }

    async fn size(&mut self, page: &mut Value) -> Step<PageSize> {
        let media_box = resolve(&mut self.file, page.take("MediaBox")).await?;
        let unit = resolve(&mut self.file, page.take("UserUnit")).await?.as_real();
        let mut corners = Vec::new();
        for corner in media_box.as_list().iter().take(4) {
            corners.extend(resolve(&mut self.file, corner.clone()).await?.as_real());
        }
        let size = match corners[..] {
            [left, bottom, right, top] => PageSize { width: right - left, height: top - bottom },
            _ => LETTER,
        };
        let unit = unit.filter(|&unit| unit > 0.0).unwrap_or(1.0);
        let scaled = |side: f64| (side.abs() * unit).min(f64::MAX);
        Ok(PageSize { width: scaled(size.width), height: scaled(size.height) })
    }

    /// The numbers of the streams that `/Contents` names.
    async fn parts(&mut self, contents: Value) -> Step<Vec<u32>> {
        let list = self.file.up_to_stream(contents).await?;
        Ok(list.as_list().iter().filter_map(Value::number).collect())
    }

    /// Adds every appearance of an annotation (12.5.5) to what `content` uses.
    async fn annotation(&mut self, content: &mut Content, annotation: Value) -> Step<()> {
        let object = annotation.number().unwrap_or(self.page);
        let mut annotation = resolve(&mut self.file, annotation).await?;
        let mut cost = Cost::of_steps(
            steps::ANNOTATION
                + self.reading(Some(object), 0)
                + annotation.size() * steps::BUILT_VALUE,
        );
        let mut appearances = resolve(&mut self.file, annotation.take("AP")).await?;
        let is_remade = self.remakes_fields || appearances.get("N").is_null();
        for key in ["N", "R", "D"] {
            let one = self.file.up_to_stream(appearances.take(key)).await?;
            let by_state = one.entries().iter().map(|(_, appearance)| appearance);
            for stream in by_state.chain([&one]).filter_map(Value::number) {
                content.add_use(stream, Role::Appearance, State::default(), 1);
            }
            cost.steps += one.size() * steps::VALUE;
        }
        // A parser makes an appearance of its own from the text of a field or a note.
        if is_remade && matches!(annotation.get("Subtype").as_name(), Some(b"Widget" | b"FreeText"))
        {
            let mut field = resolve(&mut self.file, annotation.take("Parent")).await?;
            let own = ["V", "Contents", "DA", "Opt"].map(|key| annotation.take(key));
            for text in own.into_iter().chain(["V", "DA", "Opt"].map(|key| field.take(key))) {
                let text = resolve(&mut self.file, text).await?;
                cost.steps += (text.size() - 1) * Value::TEXT_PER_VALUE * steps::LETTER;
                // Of a list of choices, only a few are shown.
                cost.words += text.as_string().map_or(0, |text| text.len() as u64 / 4);
            }
        }
        self.charge(content, cost, object)
    }
}
