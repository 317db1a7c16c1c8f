use super::*;
use pdfbound::Outcome;
use pdfbound_fixtures::Random;
use pdfbound_fixtures::encrypt::{Encryptor, ID, Scheme};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::ops::Range;

const STREAM: &[u8] = b"BT (Hello from a stream) Tj E";
const OBJECT: Reference = Reference { number: 0x01_0203, generation: 0 };

fn unlimited() -> Budget<'static> {
    Budget::new(0).with_work_limit(u64::MAX)
}

/// Words with spaces between: `<<`, `>>`, names, integers, booleans, and `x` before hexadecimal.
fn parse(text: &str) -> Value {
    fn value<'a>(word: &str, rest: &mut impl Iterator<Item = &'a str>) -> Value {
        match word.split_at(1) {
            ("<", _) => {
                let mut entries = Vec::new();
                while let Some(key) = rest.next().unwrap().strip_prefix('/') {
                    entries.push((key.into(), value(rest.next().unwrap(), rest)));
                }
                Value::Dictionary(entries)
            }
            ("/", name) => Value::Name(name.into()),
            ("x", hex) => {
                let byte = |at: usize| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
                Value::String((0..hex.len()).step_by(2).map(byte).collect())
            }
            ("t" | "f", _) => Value::Boolean(word == "true"),
            ("n", _) => Value::Null,
            _ => Value::Integer(word.parse().unwrap()),
        }
    }
    let mut words = text.split(' ');
    value(words.next().unwrap(), &mut words)
}

/// A file that qpdf made.
#[derive(Clone)]
struct Vector {
    name: &'static str,
    user: &'static str,
    owner: &'static str,
    id: Vec<u8>,
    encrypt: Value,
    stream: (Reference, Vec<u8>),
    string: (Reference, Vec<u8>),
}

fn vectors() -> impl Iterator<Item = Vector> {
    let bytes = |word: &str| parse(word).as_string().unwrap().to_vec();
    let data = move |line: &str| {
        let words: Vec<&str> = line.split(' ').collect();
        (
            Reference { number: words[0].parse().unwrap(), generation: words[1].parse().unwrap() },
            bytes(words[2]),
        )
    };
    include_str!("vectors.txt").split("\n\n").skip(1).map(move |paragraph| {
        let lines: Vec<&str> = paragraph.lines().collect();
        Vector {
            name: lines[0],
            user: lines[1].strip_prefix("user:").unwrap(),
            owner: lines[2].strip_prefix("owner:").unwrap(),
            id: bytes(lines[3]),
            encrypt: parse(lines[4]),
            stream: data(lines[5]),
            string: data(lines[6]),
        }
    })
}

fn vector(name: &str) -> Vector {
    vectors().find(|vector| vector.name == name).unwrap()
}

impl Vector {
    /// With these entries in place of its own.
    fn with(mut self, changes: &str) -> Self {
        let Value::Dictionary(changes) = parse(&format!("<< {changes} >>")) else { panic!() };
        self.entries().extend(changes);
        self
    }

    fn entries(&mut self) -> &mut Vec<(Vec<u8>, Value)> {
        let Value::Dictionary(entries) = &mut self.encrypt else { panic!() };
        entries
    }

    fn open(&self, password: impl AsRef<[u8]>) -> Result<Security, Refusal> {
        Security::open(&self.encrypt, &self.id, password.as_ref(), &unlimited())
    }

    fn read(
        &self,
        security: &Security,
        role: Role,
        filter: Option<&str>,
    ) -> Result<Vec<u8>, Refusal> {
        let (object, raw) = &self.stream;
        let filter = filter.map(str::as_bytes);
        let cipher = security.stream(*object, role, filter, raw.len() as u64, &unlimited())?;
        Ok(cipher.map_or(raw.clone(), |cipher| whole(cipher, raw).0))
    }

    #[track_caller]
    fn assert_opens(&self, password: impl AsRef<[u8]>) {
        let security = self.open(password).unwrap_or_else(|why| panic!("{}: {why:?}", self.name));
        assert_eq!(self.read(&security, Role::Other, None).unwrap(), STREAM, "{}", self.name);
        let (object, mut string) = self.string.clone();
        security.decrypt_string(object, &mut string, &unlimited()).unwrap();
        assert_eq!(string, b"A string", "{}", self.name);
    }
}

fn slice(bytes: &[u8], range: Range<u64>) -> &[u8] {
    &bytes[range.start as usize..range.end as usize]
}

fn part(
    cipher: &mut Cipher,
    raw: &[u8],
    plain: Range<u64>,
    budget: &Budget,
) -> Result<Vec<u8>, Error> {
    let mut out = b"left over".to_vec();
    cipher.decrypt(plain.clone(), slice(raw, cipher.raw_range(plain)), &mut out, budget)?;
    Ok(out)
}

fn whole(mut cipher: Cipher, raw: &[u8]) -> (Vec<u8>, Option<Fault>) {
    let tail = slice(raw, cipher.tail());
    assert!(tail.len() < 48);
    let (len, fault) = cipher.plain_len(tail);
    (part(&mut cipher, raw, 0..len, &unlimited()).unwrap(), fault)
}

/// Both sides of a file from the fixture generator.
struct Generated {
    encryptor: Encryptor,
    security: Security,
}

impl Generated {
    fn new(scheme: Scheme) -> Self {
        let encryptor = Encryptor::new(scheme, b"", b"owner");
        let text = encryptor.dictionary().replace("<<", "[").replace(">>", "]");
        let encrypt = parse(&text.replace('<', "x").replace('>', "").replace('[', "<<"));
        Self { security: Security::open(&encrypt, ID, b"", &unlimited()).unwrap(), encryptor }
    }

    fn raw(&self, plain: &[u8]) -> Vec<u8> {
        self.encryptor.stream(OBJECT.number, plain)
    }

    fn cipher(&self, raw: &[u8]) -> Cipher {
        let len = raw.len() as u64;
        self.security.stream(OBJECT, Role::Other, None, len, &unlimited()).unwrap().unwrap()
    }
}

#[test]
fn each_vector_opens_with_either_password_and_no_other() {
    assert_eq!(vectors().count(), 19);
    for vector in vectors() {
        vector.assert_opens(vector.user);
        vector.assert_opens(vector.owner);
        for wrong in ["", "wröng"] {
            match vector.user {
                "" => vector.assert_opens(wrong),
                _ => assert!(matches!(vector.open(wrong), Err(Refusal::NeedsPassword))),
            }
        }
    }
}

#[test]
fn a_password_opens_however_it_is_typed() {
    vector("r6-utf-8").assert_opens("pa\u{308}ss\u{ad}wo\u{308}rd");
    vector("r6-utf-8").assert_opens(b"p\xe4ssw\xf6rd");
    vector("r3-windows").assert_opens("pa\u{308}€ßŸ");
    vector("r3-windows").assert_opens(b"\x8cuvre");
    // The low bytes of these are "user".
    vector("r3").assert_opens("\u{175}\u{173}\u{165}\u{172}");
    for long in [vector("r3-long"), vector("r6-long")] {
        long.assert_opens(format!("{} and more", long.user));
    }
}

#[test]
fn the_quirks_of_real_dictionaries_change_nothing() {
    for (name, changes) in [
        ("r2", "/Length null /V null /R null"),
        ("r2", "/Length 128"),
        ("r3", "/P 4294967292"),
        ("r3", "/P null /R null /V 3"),
        ("r3", "/Length 16"),
        ("r3", "/Length null"),
        ("r3", "/Length 40 /EncryptMetadata false"),
        ("r4-rc4", "/Length null /CF << /StdCF << /CFM /V2 /Length 128 >> >>"),
        ("r4-aes", "/Length 40 /CF << /Own << /CFM /AESV2 >> >> /StmF /Own /StrF /Own"),
        ("r4-aes", "/CF << /StdCF << /CFM /AESV2 >> /Unused << /CFM /Other >> >>"),
        ("r6", "/Length 128 /Perms null /CF << /StdCF << /CFM /AESV2 /Length 16 >> >>"),
    ] {
        vector(name).with(changes).assert_opens("user");
    }
    for mut vector in [vector("r3"), vector("r6")] {
        for (_, value) in vector.entries() {
            if let Value::String(string) = value {
                string.resize(127, 0);
            }
        }
        vector.assert_opens("owner");
    }
}

#[test]
fn crypt_filters_choose_what_is_decrypted() {
    use Role::{EmbeddedFile, Metadata, Other};
    for (name, changes, role, filter, decrypted) in [
        ("r4-aes", "/V 4", Metadata, None, true),
        ("r4-aes", "/V 4", EmbeddedFile, None, true),
        ("r4-aes", "/V 4", Other, Some("Identity"), false),
        ("r4-aes", "/StmF null", Other, None, false),
        ("r4-aes", "/StmF /Identity", Other, None, false),
        ("r4-aes", "/StmF /Identity", Other, Some("StdCF"), true),
        ("r4-aes", "/EFF /Identity", EmbeddedFile, None, false),
        ("r4-aes", "/CF << /StdCF << /CFM /None >> >>", Other, None, false),
        ("r4-aes", "/CF << /StdCF << >> >>", Other, None, false),
        ("r4-aes", "/CF << /Identity << /CFM /AESV2 >> >>", Other, Some("Identity"), false),
        ("r4-clear-metadata", "/V 4", Metadata, None, false),
        ("r4-clear-metadata", "/V 4", Metadata, Some("StdCF"), true),
        ("r3", "/EncryptMetadata false", Metadata, Some("Identity"), true),
    ] {
        let vector = vector(name).with(changes);
        let read = vector.read(&vector.open("user").unwrap(), role, filter).unwrap();
        let expected = if decrypted { STREAM } else { &vector.stream.1 };
        assert_eq!(read, expected, "{name} {changes} {role:?} {filter:?}");
    }
}

#[test]
fn only_an_encrypted_attachment_needs_the_password() {
    let vector = vector("r4-aes").with("/StmF /Identity /StrF /Identity /EFF /StdCF");
    let locked = vector.open("").unwrap();
    assert_eq!(vector.read(&locked, Role::Other, None).unwrap(), vector.stream.1);
    let mut string = b"clear".to_vec();
    locked.decrypt_string(OBJECT, &mut string, &unlimited()).unwrap();
    assert_eq!(string, b"clear");
    for (role, filter) in [(Role::EmbeddedFile, None), (Role::Other, Some("StdCF"))] {
        assert!(matches!(vector.read(&locked, role, filter), Err(Refusal::NeedsPassword)));
        assert_eq!(vector.read(&vector.open("user").unwrap(), role, filter).unwrap(), STREAM);
    }
}

#[test]
fn what_is_unsupported_is_named_and_escaped() {
    for (changes, cause) in [
        ("/Filter /Adobe.PubSec\x1b", "/Adobe.PubSec\\x1b"),
        ("/Filter null", "no /Filter"),
        ("/V 6", "/V 6"),
        ("/R 7", "/R 7"),
        ("/UE 0", "no /UE"),
        ("/StmF /Absent", "/Absent is not defined"),
        ("/CF << /StdCF << /CFM /AESV4 >> >>", "/AESV4 is unknown"),
    ] {
        let vector = vector("r5").with(changes);
        match vector.open("user").and_then(|security| vector.read(&security, Role::Other, None)) {
            Err(Refusal::Unsupported(text)) => assert!(text.contains(cause), "{text}"),
            other => panic!("{changes}: {other:?}"),
        }
    }
}

#[test]
fn faults_at_the_end_of_aes_data_are_told_apart() {
    let file = Generated::new(Scheme::Aes128);
    let plain = b"0123456789abcde\x01ghijklmnopqrstuvwxyz";
    let raw = file.raw(plain);
    for (raw, len, fault) in [
        (raw.clone(), 36, None),
        ([&raw[..], b"\r\n"].concat(), 36, Some(Fault::StrayBytes)),
        ([&raw[..], b"junk"].concat(), 36, Some(Fault::StrayBytes)),
        ([&raw[..32], b"\n"].concat(), 15, Some(Fault::StrayBytes)),
        (raw[..63].to_vec(), 32, Some(Fault::Cut)),
        (raw[..48].to_vec(), 32, Some(Fault::BadPadding)),
        (raw[..40].to_vec(), 16, Some(Fault::Cut)),
        (raw[..20].to_vec(), 0, Some(Fault::Cut)),
        (raw[..16].to_vec(), 0, None),
        (raw[..9].to_vec(), 0, Some(Fault::Cut)),
        (b"\n".to_vec(), 0, Some(Fault::StrayBytes)),
    ] {
        assert_eq!(whole(file.cipher(&raw), &raw), (plain[..len].to_vec(), fault), "{}", raw.len());
    }
    let mut string = b"left in the clear".to_vec();
    file.security.decrypt_string(OBJECT, &mut string, &unlimited()).unwrap();
    assert_eq!(string, b"left in the clear");
}

#[test]
fn keys_and_decryption_are_charged_as_work() {
    let stopped = |error: Error| error.outcome() == Outcome::WorkLimit;
    for (name, limit) in [("r2", 1_000), ("r3", 20_000), ("r6", 1_000_000)] {
        let (vector, budget) = (vector(name), Budget::new(0).with_work_limit(limit));
        let result = Security::open(&vector.encrypt, &vector.id, b"user", &budget);
        assert!(matches!(result, Err(Refusal::Limit(error)) if stopped(error)), "{name}");
    }
    for scheme in Scheme::ALL {
        let file = Generated::new(scheme);
        let raw = file.raw(&[7; 100_000]);
        let (mut cipher, budget) = (file.cipher(&raw), Budget::new(0).with_work_limit(20_000));
        assert!(part(&mut cipher, &raw, 0..100_000, &budget).is_err_and(stopped));
        assert_eq!(budget.decoded_bytes(), 0);
        assert_eq!(whole(cipher, &raw).0, [7; 100_000]);
    }
}

#[test]
fn rc4_seeks_cost_a_few_passes_in_any_order() {
    const LEN: u64 = 2 << 20;
    const READ: u64 = 1000;
    let (file, mut random) = (Generated::new(Scheme::Rc4With128Bits), Random(4));
    let plain = random.bytes(LEN as usize);
    let raw = file.raw(&plain);
    let passes = |starts: Vec<u64>| {
        let (cipher, budget) = (file.cipher(&raw), unlimited());
        for start in starts {
            let read = part(&mut cipher.clone(), &raw, start..start + READ, &budget).unwrap();
            assert_eq!(read, slice(&plain, start..start + READ));
        }
        budget.work() / (LEN * price::RC4_BYTE)
    };
    let forwards = (0..LEN / READ).map(|index| index * READ);
    assert_eq!(passes(vec![LEN - READ]), 1, "what is stepped over is charged");
    assert_eq!(passes(forwards.clone().collect()), 1);
    // To start again each time would take 1,000 passes.
    let backwards = passes(forwards.rev().collect());
    let scattered = passes((0..2000).map(|_| random.below(LEN - READ)).collect());
    assert!(backwards <= 10 && scattered <= 60, "{backwards} and {scattered}");
}

#[test]
fn no_key_is_shown() {
    fn shown(value: &(impl std::fmt::Debug + Clone + Send + Sync)) -> String {
        format!("{value:?}")
    }
    for scheme in Scheme::ALL {
        let file = Generated::new(scheme);
        assert_eq!(shown(&file.cipher(b"raw")), "Cipher { raw_len: 3, .. }");
        assert!(shown(&file.security).ends_with("key: Some(FileKey { .. }), rival_key: None }"));
    }
}

fn any_value() -> impl Strategy<Value = Value> {
    let word = || {
        let words = &["Standard", "StdCF", "Identity", "CFM", "Length", "V2", "AESV2", "None"][..];
        proptest::sample::select(words).prop_map(Vec::from)
    };
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::Boolean),
        prop_oneof![0..8i64, -8..300i64, any::<i64>()].prop_map(Value::Integer),
        any::<f64>().prop_map(Value::Real),
        word().prop_map(Value::Name),
        proptest::collection::vec(any::<u8>(), 0..70).prop_map(Value::String),
    ];
    leaf.prop_recursive(2, 8, 3, move |inner| {
        proptest::collection::vec((word(), inner), 0..3).prop_map(Value::Dictionary)
    })
}

const KEYS: &[&str] = &[
    "Filter",
    "V",
    "R",
    "Length",
    "O",
    "U",
    "OE",
    "UE",
    "P",
    "CF",
    "StmF",
    "StrF",
    "EFF",
    "EncryptMetadata",
];

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_cutting_and_seeking_gives_the_same_plain_text(
        scheme in proptest::sample::select(&Scheme::ALL[..]),
        len in prop_oneof![1..70u64, 4090..4100u64, 1..400_000u64],
        seed: u64,
    ) {
        let (file, mut random) = (Generated::new(scheme), Random(seed));
        let plain = random.bytes(len as usize);
        let raw = file.raw(&plain);
        let mut cipher = file.cipher(&raw);
        for _ in 0..12 {
            let start = random.below(len + 1);
            let range = start..start + random.below((len - start).min(9000) + 1);
            let read = part(&mut cipher, &raw, range.clone(), &unlimited()).unwrap();
            prop_assert!(read == slice(&plain, range));
        }
        prop_assert!(whole(cipher, &raw) == (plain, None));
    }

    #[test]
    fn any_dictionary_and_data_end_without_a_panic(
        name in proptest::sample::select(&["r2", "r3", "r4-rc4", "r4-aes", "r5"][..]),
        changes in proptest::collection::vec((proptest::sample::select(KEYS), any_value()), 0..4),
        password in prop_oneof![Just(b"user".to_vec()), any::<Vec<u8>>(), ".*".prop_map(Vec::from)],
        mut raw in proptest::collection::vec(any::<u8>(), 0..70),
    ) {
        let mut vector = vector(name);
        vector.entries().extend(changes.into_iter().map(|(key, value)| (key.into(), value)));
        vector.stream.1 = raw.clone();
        if let Ok(security) = vector.open(password) {
            let len = raw.len();
            if let Ok(plain) = vector.read(&security, Role::EmbeddedFile, None) {
                prop_assert!(plain.len() <= len);
            }
            if security.decrypt_string(OBJECT, &mut raw, &unlimited()).is_ok() {
                prop_assert!(raw.len() <= len);
            }
        }
    }
}
