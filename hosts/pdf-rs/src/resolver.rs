//! The seam with `pdf`: its `Resolve` trait, and failures that it cannot swallow.

use crate::primitive::{dictionary, price, primitive};
use crate::streams;
use crate::uses::Uses;
use pdf::PdfError;
use pdf::enc::StreamFilter;
use pdf::error::Result as PdfResult;
use pdf::object::{Catalog, ImageXObject, NoResolve, Object, ParseOptions};
use pdf::object::{PlainRef, RcRef, Ref, Resolve};
use pdf::parser::ParseFlags;
use pdf::primitive::{Dictionary, Primitive};
use pdfbound_document::{Error, Location, Reference, Value};
use pdfbound_parser_kit::{File, Job, Read, Result, Span};
use std::any::{Any, TypeId};
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// `pdf` recurses once for each object inside another, with no limit of its own, and an overflow
/// would end the process. It does not always tell a resolver when it returns, so the stack itself is
/// measured.
const MAX_STACK: usize = 512 * 1024;
/// The memory of keeping a typed object, apart from the object.
const TYPED_BYTES: u64 = 128;

/// An address in the caller's part of the stack.
fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

/// Opens the file for the length of `work`. The inner error is that of `work`.
pub(crate) fn lend<T>(
    job: Job<'_>,
    options: ParseOptions,
    work: impl FnOnce(&Resolver<'_>) -> PdfResult<T>,
) -> Result<PdfResult<Read<T>>> {
    job.run(Span::Document, |file| {
        file.memory.spend(price(&file.trailer))?;
        let resolver = Resolver {
            trailer: dictionary(file.trailer.clone()),
            file: RefCell::new(file),
            uses: RefCell::default(),
            options,
            typed: RefCell::default(),
            building: RefCell::default(),
            failure: OnceCell::new(),
            stack_start: stack_position(),
        };
        let value = work(&resolver);
        let file = resolver.file.into_inner();
        match (resolver.failure.into_inner(), file.handle.budget().check()) {
            (Some(failure), _) if failure.limit().is_some() => Err(failure),
            (_, Err(stopped)) => Err(stopped.into()),
            (Some(failure), Ok(())) => Err(failure),
            (None, Ok(())) => match value {
                Ok(value) => file.finish(value).map(Ok),
                Err(error) => Ok(Err(error)),
            },
        }
    })
}

type Typed = HashMap<(u64, TypeId), Arc<dyn Any + Send + Sync>>;

/// A file, for every call of `pdf` that takes a [`Resolve`]. [`open`](crate::open) lends one.
///
/// Its streams look decoded: their dictionaries name no filter before an image codec, and their
/// length reads as 0. Typed objects are kept. Stream data is not, so every request is charged.
///
/// It cannot see an object being freed, so each one that it hands out counts against the settings'
/// `max_memory` from then on. Recursion through it may take 512 KiB of stack, and beyond that is a
/// `structure-limit`.
pub struct Resolver<'a> {
    file: RefCell<File<'a>>,
    uses: RefCell<Uses>,
    trailer: Dictionary,
    options: ParseOptions,
    typed: RefCell<Typed>,
    /// The typed objects that are being built, outermost first.
    building: RefCell<Vec<u64>>,
    failure: OnceCell<Error>,
    stack_start: usize,
}

impl Resolver<'_> {
    /// The trailer dictionary.
    pub fn trailer(&self) -> &Dictionary {
        &self.trailer
    }

    /// The document's catalog.
    pub fn catalog(&self) -> PdfResult<RcRef<Catalog>> {
        RcRef::from_primitive(self.trailer.get("Root").cloned().unwrap_or(Primitive::Null), self)
    }

    /// The data of an [inline image](pdf::content::Op::InlineImage), decoded under the budget as far
    /// as its image codec. `pdf` would decode it without asking any resolver.
    pub fn inline_image_data(&self, image: &ImageXObject) -> PdfResult<Vec<u8>> {
        let mut stream = image.inner.clone();
        stream.info.filters.clear();
        let raw = stream.data(&NoResolve)?;
        self.with_file(|file| streams::inline_data(file, image, &raw))
    }

    /// Runs `work`. It keeps a failure for [`lend`], and gives `pdf` a copy of the message.
    fn with_file<T>(&self, work: impl FnOnce(&mut File<'_>) -> Result<T>) -> PdfResult<T> {
        let file = &mut *self.file.borrow_mut();
        let result = match file.handle.budget().check() {
            Err(stopped) => Err(stopped.into()),
            Ok(()) if stack_position().abs_diff(self.stack_start) > MAX_STACK => {
                Err(Error::structure_limit("objects are nested too deeply for the stack"))
            }
            Ok(()) => work(file),
        };
        result.map_err(|error| {
            if let Some(limit) = error.limit() {
                file.handle.latch(limit);
            }
            let msg = error.to_string();
            self.failure.get_or_init(|| error);
            PdfError::Other { msg }
        })
    }

    /// One object, if the file has it.
    fn object(&self, file: &mut File<'_>, number: u64) -> Result<Option<Primitive>> {
        let Ok(number) = u32::try_from(number) else { return Ok(None) };
        let value = file.value(number)?;
        let Some(location) = file.document.location(number) else { return Ok(None) };
        file.memory.spend(price(&value))?;
        self.uses.borrow_mut().inspect(file, &value)?;
        if let (Location::File { .. }, Value::Dictionary(_)) = (location, &value)
            && let Some(stream) = file.stream(number)?
        {
            return Ok(Some(Primitive::Stream(streams::handle(file, value, &stream)?)));
        }
        Ok(Some(primitive(value)))
    }
}

impl Resolve for Resolver<'_> {
    /// The result is never a reference, since `pdf` would follow a loop of them until its stack ends.
    fn resolve_flags(&self, mut r: PlainRef, _: ParseFlags, _: usize) -> PdfResult<Primitive> {
        for _ in 0..Reference::MAX_HOPS {
            match self.with_file(|file| self.object(file, r.id))? {
                Some(Primitive::Reference(next)) => r = next,
                Some(value) => return Ok(value),
                None => return Err(PdfError::NullRef { obj_nr: r.id }),
            }
        }
        Err(PdfError::Other { msg: format!("the references through object {} loop", r.id) })
    }

    /// A walk of a tree that loops or multiplies comes through here, and so meets the stack's limit
    /// or the deadline.
    fn get<T: Object>(&self, r: Ref<T>) -> PdfResult<RcRef<T>> {
        self.with_file(|_| Ok(()))?;
        let (r, kind) = (r.get_inner(), TypeId::of::<T>());
        let known = self.typed.borrow().get(&(r.id, kind)).cloned();
        if let Some(object) = known.and_then(|object| object.downcast().ok()) {
            return Ok(RcRef::new(r, object));
        } else if self.building.borrow().contains(&r.id) {
            return Err(PdfError::Other { msg: format!("object {} contains itself", r.id) });
        }
        self.with_file(|file| file.memory.spend(TYPED_BYTES + size_of::<T>() as u64))?;
        self.building.borrow_mut().push(r.id);
        let built = self.resolve(r).and_then(|object| T::from_primitive(object, self));
        self.building.borrow_mut().pop();
        let object = Arc::new(built?);
        self.typed.borrow_mut().insert((r.id, kind), object.clone());
        Ok(RcRef::new(r, object))
    }

    fn options(&self) -> &ParseOptions {
        &self.options
    }

    fn stream_data(&self, id: PlainRef, _: Range<usize>) -> PdfResult<Arc<[u8]>> {
        let number = u32::try_from(id.id).map_err(|_| PdfError::NullRef { obj_nr: id.id })?;
        let is_kept = !self.building.borrow().is_empty();
        self.with_file(|file| {
            let data = streams::data(file, number)?;
            self.uses.borrow_mut().price(file, number, data, is_kept).map(Arc::from)
        })
    }

    /// Any filter that `pdf` still knows of begins with an image codec, which is not run here.
    fn get_data_or_decode(
        &self,
        id: PlainRef,
        range: Range<usize>,
        filters: &[StreamFilter],
    ) -> PdfResult<Arc<[u8]>> {
        let Some(codec) = filters.first() else { return self.stream_data(id, range) };
        self.with_file(|_| Err(Error::UnknownFilter(streams::filter(codec)?.name().to_owned())))
    }
}

impl fmt::Debug for Resolver<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resolver").field("trailer", &self.trailer).finish_non_exhaustive()
    }
}
