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
    /// The entry of a dictionary. It is null if there is none, or if this is no dictionary.
    pub fn get(&self, key: impl AsRef<[u8]>) -> &Self {
        let Self::Dictionary(entries) = self else { return &Self::Null };
        let entry = entries.iter().rfind(|(name, _)| name == key.as_ref());
        entry.map_or(&Self::Null, |(_, value)| value)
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

    /// The object that a reference names.
    pub fn as_reference(&self) -> Option<Reference> {
        if let Self::Reference(reference) = *self { Some(reference) } else { None }
    }
}
