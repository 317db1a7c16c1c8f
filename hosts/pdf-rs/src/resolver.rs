//! The seam with `pdf`: its `Resolve` trait, and failures that it cannot swallow.

use crate::crypt::Key;
use crate::error::{Error, Result};
use crate::file::{File, Found};
use crate::streams;
use pdf::PdfError;
use pdf::enc::StreamFilter;
use pdf::error::Result as PdfResult;
use pdf::object::{Catalog, ImageXObject, NoResolve, Object, ParseOptions};
use pdf::object::{PlainRef, RcRef, Ref, Resolve};
use pdf::parser::ParseFlags;
use pdf::primitive::{Dictionary, Primitive};
use pdfbound::{Cause, Guard, Outcome};
use pdfbound_reader::{Repair, Source};
use std::any::{Any, TypeId};
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// A chain of references this long is taken for a loop.
const MAX_HOPS: usize = 16;
/// `pdf` recurses once for each object inside another, with no limit of its own, and an overflow
/// would end the process. It does not always tell a resolver when it returns, so the stack itself is
/// measured.
const MAX_STACK: usize = 512 * 1024;

/// An address in the caller's part of the stack.
fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

/// What was read from a file, and the faults that were got past on the way.
#[derive(Debug)]
#[non_exhaustive]
pub struct Read<T> {
    /// The result of the work.
    pub value: T,
    /// Repairs of the file's structure and, in lenient mode, of its stream data.
    pub repairs: Vec<Repair>,
}

impl<T> Read<T> {
    /// [`Outcome::Ok`] or [`Outcome::Repaired`].
    pub fn outcome(&self) -> Outcome {
        if self.repairs.is_empty() { Outcome::Ok } else { Outcome::Repaired }
    }
}

/// Opens `source` for the length of `work`. An encrypted file is opened with the empty password.
///
/// The first limit, damaged stream or unknown filter that the resolver meets is the result, even if
/// `pdf` or `work` goes on past it. Recursion through the resolver may take 512 KiB of stack, and
/// beyond that is a `structure-limit`.
pub fn read<T>(
    source: &dyn Source,
    guard: Guard<'_>,
    options: ParseOptions,
    work: impl FnOnce(&Resolver<'_>) -> PdfResult<T>,
) -> std::result::Result<Read<T>, Error> {
    let decrypted = OnceCell::new();
    let run = || {
        let (file, trailer) = File::open(source, guard)?;
        let encrypted = file.objects.reader.is_encrypted();
        let mut resolver = Resolver {
            guard,
            file: RefCell::new(file),
            trailer,
            options,
            typed: RefCell::default(),
            building: RefCell::default(),
            failure: OnceCell::new(),
            stack_start: stack_position(),
        };
        if encrypted {
            let key = Key::new(&resolver.trailer, &resolver);
            guard.budget().check()?;
            resolver.file.get_mut().unlock(key, source, &decrypted)?;
        }
        let value = work(&resolver);
        guard.budget().check()?;
        if let Some(failure) = resolver.failure.take() {
            return Err(failure);
        }
        Ok(Read { value: value?, repairs: resolver.file.into_inner().objects.into_repairs() })
    };
    run().map_err(|error: Error| error.latch(guard))
}

type Typed = HashMap<(u64, TypeId), Arc<dyn Any + Send + Sync>>;

/// A file, for every call of `pdf` that takes a [`Resolve`]. [`read`] lends one.
///
/// Its streams look decoded: their dictionaries name no filter before an image codec, and their
/// length reads as 0. Typed objects are kept. Stream data is not, so every request is charged.
pub struct Resolver<'a> {
    guard: Guard<'a>,
    file: RefCell<File<'a>>,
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

    /// The data of an [inline image](pdf::content::Op::InlineImage), decoded under the guard as far
    /// as its image codec. `pdf` would decode it without asking any resolver.
    pub fn inline_image_data(&self, image: &ImageXObject) -> PdfResult<Vec<u8>> {
        let mut stream = image.inner.clone();
        let filters = std::mem::take(&mut stream.info.filters);
        let raw = stream.data(&NoResolve)?;
        self.with_file(|file| {
            file.decode(&filters.iter().map(streams::filter).collect::<Result<Vec<_>>>()?, &raw)
        })
    }

    /// Keeps the failure for [`read`], and gives `pdf` a copy of its message.
    pub(crate) fn fail(&self, error: impl Into<Error>) -> PdfError {
        match error.into().latch(self.guard) {
            Error::Host(error) => error,
            error => {
                let msg = error.to_string();
                self.failure.get_or_init(|| error);
                PdfError::Other { msg }
            }
        }
    }

    fn with_file<T>(&self, work: impl FnOnce(&mut File<'_>) -> Result<T>) -> PdfResult<T> {
        self.guard.budget().check().map_err(|error| self.fail(error))?;
        work(&mut self.file.borrow_mut()).map_err(|error| self.fail(error))
    }
}

impl Resolve for Resolver<'_> {
    /// The result is never a reference, since `pdf` would follow a loop of them until its stack ends.
    fn resolve_flags(&self, mut r: PlainRef, _: ParseFlags, _: usize) -> PdfResult<Primitive> {
        if stack_position().abs_diff(self.stack_start) > MAX_STACK {
            return Err(self.fail(Cause::StructureLimit));
        }
        for _ in 0..MAX_HOPS {
            match self.with_file(|file| file.object(r.id))? {
                Some(Found::Value(Primitive::Reference(next))) => r = next,
                Some(Found::Value(value)) => return Ok(value),
                Some(Found::Stream(encoded)) => {
                    return self.with_file(|file| file.handle(*encoded)).map(Primitive::Stream);
                }
                None => return Err(PdfError::NullRef { obj_nr: r.id }),
            }
        }
        Err(PdfError::Other { msg: format!("the references through object {} loop", r.id) })
    }

    fn get<T: Object>(&self, r: Ref<T>) -> PdfResult<RcRef<T>> {
        self.guard.budget().check().map_err(|error| self.fail(error))?;
        let (r, kind) = (r.get_inner(), TypeId::of::<T>());
        let known = self.typed.borrow().get(&(r.id, kind)).cloned();
        if let Some(object) = known.and_then(|object| object.downcast().ok()) {
            return Ok(RcRef::new(r, object));
        } else if self.building.borrow().contains(&r.id) {
            return Err(PdfError::Other { msg: format!("object {} contains itself", r.id) });
        }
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
        self.with_file(|file| file.data(id.id)).map(Arc::from)
    }

    /// Any filter that `pdf` still knows of begins with an image codec, which nothing can bound.
    fn get_data_or_decode(
        &self,
        id: PlainRef,
        range: Range<usize>,
        filters: &[StreamFilter],
    ) -> PdfResult<Arc<[u8]>> {
        let Some(codec) = filters.first() else { return self.stream_data(id, range) };
        let name = self.with_file(|_| streams::filter(codec))?.name();
        Err(self.fail(pdfbound_reader::Error::UnknownFilter(name.to_owned())))
    }
}
