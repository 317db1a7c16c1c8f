//! What the encryption dictionary says (ISO 32000-2, tables 20, 21 and 25).

use super::{Refusal, Role, price};
use crate::Value;
use pdfbound::Budget;
use std::collections::BTreeMap;

/// The entries that a password is tried against.
pub(super) struct Lock<'a> {
    /// `/V`.
    pub(super) version: i64,
    /// `/R`, from 2 to 6.
    pub(super) revision: i64,
    /// `/O`. Revisions up to 4 use its first 32 bytes.
    pub(super) owner: [u8; 48],
    /// `/U`, likewise.
    pub(super) user: [u8; 48],
    /// `/OE`, from revision 5.
    pub(super) owner_key: [u8; 32],
    /// `/UE`, from revision 5.
    pub(super) user_key: [u8; 32],
    /// `/P`.
    pub(super) permissions: u32,
    /// `/EncryptMetadata false`.
    pub(super) clear_metadata: bool,
    pub(super) id: &'a [u8],
    /// The lengths in bytes that the key may have up to revision 4, the likeliest first.
    pub(super) key_lengths: Vec<usize>,
}

impl<'a> Lock<'a> {
    pub(super) fn read(encrypt: &Value, id: &'a [u8]) -> Result<Self, Refusal> {
        match encrypt.get("Filter").as_name() {
            Some(b"Standard") => {}
            Some(other) => {
                let name = shown(other);
                return unsupported(format!(
                    "the security handler is {name}, and only /Standard, which takes a password, is supported"
                ));
            }
            None => return unsupported("the encryption dictionary has no /Filter".into()),
        }
        let version = encrypt.get("V").as_integer().unwrap_or(0);
        let usual_revision = match version {
            0 | 1 => 2,
            2 | 3 => 3,
            4 => 4,
            5 => 6,
            _ => {
                return unsupported(format!(
                    "the encryption has /V {version}, and 5 is the last known"
                ));
            }
        };
        let revision = encrypt.get("R").as_integer().unwrap_or(usual_revision);
        if !(2..=6).contains(&revision) {
            return unsupported(format!(
                "the encryption has /R {revision}, and only 2 to 6 are known"
            ));
        }
        let wraps_key = revision >= 5;
        Ok(Self {
            version,
            revision,
            owner: fixed_string(encrypt, "O")?,
            user: fixed_string(encrypt, "U")?,
            owner_key: if wraps_key { fixed_string(encrypt, "OE")? } else { [0; 32] },
            user_key: if wraps_key { fixed_string(encrypt, "UE")? } else { [0; 32] },
            // Producers write these 32 bits with a sign or without. If absent, all is permitted.
            permissions: encrypt.get("P").as_integer().unwrap_or(-4) as u32,
            clear_metadata: *encrypt.get("EncryptMetadata") == Value::Boolean(false),
            id,
            key_lengths: key_lengths(encrypt),
        })
    }
}

/// Real files have these strings too long, and too short by their final zeros.
fn fixed_string<const LEN: usize>(encrypt: &Value, key: &str) -> Result<[u8; LEN], Refusal> {
    let Some(string) = encrypt.get(key).as_string() else {
        return unsupported(format!("the encryption dictionary has no /{key} string"));
    };
    Ok(std::array::from_fn(|index| string.get(index).copied().unwrap_or(0)))
}

/// `/Length` may be absent, wrong, in bytes, or in the crypt filter, and readers differ on which
/// to believe. A wrong length fails the test of the password, so each is tried, and then the two
/// usual ones.
fn key_lengths(encrypt: &Value) -> Vec<usize> {
    let in_filter = |key: &str| {
        let name = encrypt.get(key).as_name()?;
        encrypt.get("CF").get(name).get("Length").as_integer()
    };
    let stated = encrypt.get("Length").as_integer();
    let mut lengths = Vec::new();
    for length in [in_filter("StmF"), in_filter("EFF"), stated, Some(128), Some(40)] {
        let bytes = match length {
            Some(bytes @ 5..=16) => bytes as usize,
            Some(bits @ 40..=128) => bits as usize / 8,
            _ => continue,
        };
        if !lengths.contains(&bytes) {
            lengths.push(bytes);
        }
    }
    lengths
}

/// The file's key decides between AES-128 and AES-256.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Algorithm {
    Rc4,
    Aes,
}

/// What a crypt filter does: nothing, an algorithm, or something unknown. The last refuses only
/// what uses that filter.
type Method = Result<Option<Algorithm>, Refusal>;

/// Which algorithm applies to what.
#[derive(Clone, Debug)]
pub(super) enum Filters {
    /// Before `/V 4` there are no crypt filters. qpdf and pdf.js then ignore a stream's `/Crypt`.
    Uniform(Algorithm),
    Named {
        defined: BTreeMap<Vec<u8>, Method>,
        strings: Method,
        streams: Method,
        embedded_files: Method,
        clear_metadata: bool,
    },
}

impl Filters {
    pub(super) fn read(encrypt: &Value, lock: &Lock, budget: &Budget) -> Result<Self, Refusal> {
        // A key of 256 bits is for AES, whatever the file says.
        let v2 = if lock.revision >= 5 { Algorithm::Aes } else { Algorithm::Rc4 };
        if lock.version < 4 {
            return Ok(Self::Uniform(v2));
        }
        let mut defined = BTreeMap::new();
        if let Value::Dictionary(entries) = encrypt.get("CF") {
            for (name, filter) in entries {
                budget.charge_work(price::CRYPT_FILTER + name.len() as u64)?;
                defined.insert(name.clone(), method(filter, v2));
            }
        }
        let chosen = |key: &str| encrypt.get(key).as_name().map(|name| named(&defined, name));
        let strings = chosen("StrF").unwrap_or(Ok(None));
        let streams = chosen("StmF").unwrap_or(Ok(None));
        let embedded_files = chosen("EFF").unwrap_or_else(|| streams.clone());
        let clear_metadata = lock.clear_metadata;
        Ok(Self::Named { defined, strings, streams, embedded_files, clear_metadata })
    }

    /// Whether strings and ordinary streams can be read with no key.
    pub(super) fn clear_by_default(&self) -> bool {
        matches!(self, Self::Named { strings: Ok(None), streams: Ok(None), .. })
    }

    pub(super) fn for_string(&self) -> Method {
        match self {
            Self::Uniform(algorithm) => Ok(Some(*algorithm)),
            Self::Named { strings, .. } => strings.clone(),
        }
    }

    pub(super) fn for_stream(&self, role: Role, crypt_filter: Option<&[u8]>) -> Method {
        match self {
            Self::Uniform(algorithm) => Ok(Some(*algorithm)),
            Self::Named { defined, streams, embedded_files, clear_metadata, .. } => {
                match (crypt_filter, role) {
                    (Some(name), _) => named(defined, name),
                    (None, Role::Metadata) if *clear_metadata => Ok(None),
                    (None, Role::EmbeddedFile) => embedded_files.clone(),
                    (None, Role::Metadata | Role::Other) => streams.clone(),
                }
            }
        }
    }
}

/// The method of one entry of `/CF`. `v2` is what `/CFM /V2` stands for.
fn method(filter: &Value, v2: Algorithm) -> Method {
    match filter.get("CFM").as_name() {
        None | Some(b"None" | b"Identity") => Ok(None),
        Some(b"V2") => Ok(Some(v2)),
        Some(b"AESV2" | b"AESV3") => Ok(Some(Algorithm::Aes)),
        Some(other) => unsupported(format!("the encryption method {} is unknown", shown(other))),
    }
}

/// `/Identity` cannot be redefined.
fn named(defined: &BTreeMap<Vec<u8>, Method>, name: &[u8]) -> Method {
    if name == b"Identity" {
        return Ok(None);
    }
    match defined.get(name) {
        Some(method) => method.clone(),
        None => unsupported(format!("the crypt filter {} is not defined in /CF", shown(name))),
    }
}

fn unsupported<T>(cause: String) -> Result<T, Refusal> {
    Err(Refusal::Unsupported(cause))
}

/// The start of a name from the file, safe to print.
fn shown(name: &[u8]) -> String {
    format!("/{}", name[..name.len().min(64)].escape_ascii())
}
