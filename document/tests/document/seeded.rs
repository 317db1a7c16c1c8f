//! The properties, on seeded damage.

use crate::properties;
use pdfbound_fixtures::{Random, shared};

#[test]
fn damaged_documents_keep_the_properties() {
    let mut random = Random(18);
    for (path, _) in shared::documents("structure") {
        let original = std::fs::read(path).unwrap();
        for _ in 0..60 {
            let mut file = original.clone();
            for _ in 0..=random.below(3) {
                let at = random.below(file.len().min(2000) as u64) as usize;
                match random.below(4) {
                    0 => file[at] ^= 1 << random.below(8),
                    1 => file.insert(at, b"<>[]()/% 0"[random.below(10) as usize]),
                    2 => file[at] = b'0' + random.below(10) as u8,
                    _ => file.truncate(at + 1),
                }
            }
            properties::document(&file);
        }
    }
}

#[test]
fn any_bytes_survive_encryption() {
    let mut random = Random(20);
    (1..200).for_each(|len| properties::encrypted(&random.bytes(len)));
}
