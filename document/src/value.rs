//! A PDF object as a value (ISO 32000-1, 7.3).

/// An object's number and generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    /// The object number.
    pub number: u32,
    /// The generation number.
    pub generation: u16,
}

impl Reference {
    /// A chain of references that is longer than this is taken for a loop.
    pub const MAX_HOPS: usize = 16;
}

/// A parsed object. For a stream it is the dictionary.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `null`, or an entry that is absent.
    #[default]
    Null,
    /// `true` or `false`.
    Boolean(bool),
    /// An integer. One that does not fit is a [`Real`](Self::Real).
    Integer(i64),
    /// A number with a point.
    Real(f64),
    /// A name, without its slash, and with each `#xx` undone.
    Name(Vec<u8>),
    /// A string's bytes, with escapes undone, and decrypted.
    String(Vec<u8>),
    /// An array.
    Array(Vec<Value>),
    /// A dictionary's entries, in the order of the file. Of two with one key, the later counts.
    Dictionary(Vec<(Vec<u8>, Value)>),
    /// `N G R`.
    Reference(Reference),
}

impl Value {
    /// The bytes of a name or a string that count as one more value in a [size](Self::size).
    pub(crate) const TEXT_PER_VALUE: u64 = 16;

    /// The entry of a dictionary. It is null if there is none, or if this is no dictionary.
    pub fn get(&self, key: impl AsRef<[u8]>) -> &Self {
        let Self::Dictionary(entries) = self else { return &Self::Null };
        let entry = entries.iter().rfind(|(name, _)| name == key.as_ref());
        entry.map_or(&Self::Null, |(_, value)| value)
    }

    /// Takes the entry that [`get`](Self::get) finds, and leaves null in its place.
    pub fn take(&mut self, key: impl AsRef<[u8]>) -> Self {
        let Self::Dictionary(entries) = self else { return Self::Null };
        let entry = entries.iter_mut().rfind(|(name, _)| name == key.as_ref());
        entry.map_or(Self::Null, |(_, value)| std::mem::take(value))
    }

    /// The entries of a dictionary. Anything else has none.
    pub(crate) fn entries(&self) -> &[(Vec<u8>, Self)] {
        if let Self::Dictionary(entries) = self { entries } else { &[] }
    }

    /// The values and keys in it, with more for long names and strings. The parser has
    /// limited its depth.
    pub(crate) fn size(&self) -> u64 {
        let of_text = |text: &[u8]| 1 + text.len() as u64 / Self::TEXT_PER_VALUE;
        match self {
            Self::Name(text) | Self::String(text) => of_text(text),
            Self::Array(items) => 1 + items.iter().map(Self::size).sum::<u64>(),
            Self::Dictionary(entries) => {
                1 + entries.iter().map(|(key, value)| of_text(key) + value.size()).sum::<u64>()
            }
            Self::Null | Self::Boolean(_) | Self::Integer(_) | Self::Real(_) => 1,
            Self::Reference(_) => 1,
        }
    }

    /// Whether it is a reference, or holds one at any depth.
    pub(crate) fn has_reference(&self) -> bool {
        match self {
            Self::Array(items) => items.iter().any(Self::has_reference),
            Self::Dictionary(entries) => entries.iter().any(|(_, value)| value.has_reference()),
            other => other.as_reference().is_some(),
        }
    }

    /// Whether this is null.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// The value of an integer, or of a real with nothing after the point, which saturates.
    pub fn as_integer(&self) -> Option<i64> {
        match *self {
            Self::Integer(integer) => Some(integer),
            Self::Real(real) if real.fract() == 0.0 => Some(real as i64),
            _ => None,
        }
    }

    /// The bytes of a name.
    pub fn as_name(&self) -> Option<&[u8]> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }

    /// The bytes of a string.
    pub fn as_string(&self) -> Option<&[u8]> {
        if let Self::String(string) = self { Some(string) } else { None }
    }

    /// The items of an array.
    pub fn as_array(&self) -> Option<&[Self]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    /// The items of an array, or the one value that stands in its place. Null has none.
    pub(crate) fn as_list(&self) -> &[Self] {
        match self {
            Self::Null => &[],
            Self::Array(items) => items,
            one => std::slice::from_ref(one),
        }
    }

    /// The value of an integer or a real.
    pub(crate) fn as_real(&self) -> Option<f64> {
        match *self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Real(real) => Some(real),
            _ => None,
        }
    }

    /// The number of the object that a reference names.
    pub(crate) fn number(&self) -> Option<u32> {
        self.as_reference().map(|reference| reference.number)
    }

    /// The object that a reference names.
    pub fn as_reference(&self) -> Option<Reference> {
        if let Self::Reference(reference) = *self { Some(reference) } else { None }
    }
}
