//! Each fast inflate loop against the careful one, which is all that runs when the input comes a
//! byte at a time. A block's code lengths choose the fast loop, and its stage shows the choice.

use pdfbound::Mode::Strict;
use pdfbound::storage::Stage;
use pdfbound::{Cause, Decoder, Plan};
use pdfbound_fixtures::Random;
use pdfbound_fixtures::deflate::{Writer, code};
use pdfbound_testkit::generate::wrap;
use pdfbound_testkit::is_miniz;
use pdfbound_testkit::run::{Cuts, Run, decode, flate, unlimited};

/// The lengths of a literal and length code in which every symbol has a code, and the loop that it is for.
struct Literals {
    lengths: Vec<u8>,
    fast_loop: &'static str,
}

fn literal_codes() -> [Literals; 5] {
    let has_steady = cfg!(all(feature = "simd", target_pointer_width = "64"));
    let steady = if has_steady { "Steady" } else { "Branching" };
    // Nearly half of the code space is for matches, and most are joined with a short distance code.
    let mixed = [vec![9; 255], vec![10; 2], vec![4], vec![6; 28]].concat();
    // Lengths have codes of 1 to 14 bits: some leave room for any distance, and some go through a link.
    // The short codes go to the shortest lengths, to those around one move, or to the longest.
    let [shortest, middle, longest] = [0, 14, 28].map(|first| {
        let mut lengths = [vec![1, 2, 3, 4, 5, 7, 8, 9], vec![13; 10], vec![14; 11]].concat();
        lengths.rotate_right(first);
        [vec![14; 257], lengths].concat()
    });
    // Under a 128th is for matches. Nearly every length goes through a link.
    let rare_matches = [vec![8; 252], vec![9; 4], vec![11; 2], vec![12; 28]].concat();
    [
        (mixed, steady),
        (shortest, steady),
        (middle, steady),
        (longest, steady),
        (rare_matches, "Branching"),
    ]
    .map(|(lengths, fast_loop)| Literals { lengths, fast_loop })
}

/// What the stage says of itself once it has had `raw` in one piece.
fn stage_after(plan: &Plan, raw: &[u8]) -> String {
    let (mut stages, mut bytes) = ([Stage::EMPTY], vec![0; plan.workspace_bytes()]);
    let mut decoder = Decoder::new(plan, (&mut stages[..], &mut bytes[..])).unwrap();
    _ = decoder.count(&unlimited(), raw, true);
    format!("{:?}", stages[0])
}

/// One dynamic block, and what it stands for.
struct Block {
    writer: Writer,
    literals: Vec<(u32, u8)>,
    distances: Vec<(u32, u8)>,
    payload: Vec<u8>,
    fast_loop: &'static str,
}

impl Block {
    fn new(&Literals { ref lengths, fast_loop }: &Literals, distances: &[u8]) -> Self {
        let mut writer = Writer::default();
        writer.dynamic_header(true, lengths, distances);
        Self {
            writer,
            literals: code(lengths),
            distances: code(distances),
            payload: Vec::new(),
            fast_loop,
        }
    }

    fn literals(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.writer.symbol(self.literals[usize::from(byte)]));
        self.payload.extend(bytes);
    }

    /// The symbol, the count of extra bits and their value, in RFC 1951's ranges from 0 on.
    fn split(value: usize, group: usize) -> (usize, u32, u32) {
        let bits = (value | group).ilog2() - group.ilog2();
        (group * bits as usize + (value >> bits), bits, value as u32 % (1 << bits))
    }

    fn length(&mut self, length: usize) {
        let (symbol, bits, extra) =
            if length == 258 { (28, 0, 0) } else { Self::split(length - 3, 4) };
        self.writer.symbol(self.literals[257 + symbol]);
        self.writer.bits(extra, bits);
    }

    fn distance(&mut self, distance: usize) {
        let (symbol, bits, extra) = Self::split(distance - 1, 2);
        self.writer.symbol(self.distances[symbol]);
        self.writer.bits(extra, bits);
    }

    fn repeat(&mut self, length: usize, distance: usize) {
        self.length(length);
        self.distance(distance);
        (0..length).for_each(|_| self.payload.push(self.payload[self.payload.len() - distance]));
    }

    /// Decodes and counts it in each loop, with enough input after it for any loop to start. All must agree.
    fn run(mut self) -> (Run, Vec<u8>) {
        self.writer.symbol(self.literals[256]);
        let raw = [wrap(&self.writer.bytes, &self.payload), vec![0; 2048]].concat();
        for plan in [flate(Strict), flate(Strict).count_only()] {
            let engine = if is_miniz() { "Miniz" } else { self.fast_loop };
            assert_eq!(stage_after(&plan, &raw), format!("Stage {{ engine: {engine}, .. }}"));
        }
        let run = |plan: Plan, cuts: Cuts| decode(&plan, &raw, &unlimited(), &cuts);
        let careful = run(flate(Strict), Cuts::of(1, usize::MAX));
        // The others stop the loops at many places. The last also leaves joined entries to the careful loop.
        let late = Cuts { input: vec![7, 300, 1500, 1, 1, 2, 9, 1, 1, 1], ..Cuts::whole() };
        for cuts in [Cuts::whole(), Cuts::of(19, usize::MAX), Cuts::of(usize::MAX, 61), late] {
            let counted = run(flate(Strict).count_only(), cuts.clone());
            assert_eq!(counted.report.output_bytes, careful.output.len() as u64);
            let written = run(flate(Strict), cuts);
            assert!(written.output == careful.output);
            // miniz_oxide places a fault only to within a few bytes.
            assert!(is_miniz() || [counted.result, written.result] == [careful.result; 2]);
        }
        (careful, self.payload)
    }
}

#[test]
fn every_length_at_near_and_far_distances() {
    let distance_codes = [
        [vec![4; 2], vec![5; 28]].concat(),
        [(1..=10).collect(), vec![14; 12], vec![15; 8]].concat(),
    ];
    for (literals, distances) in
        literal_codes().iter().flat_map(|a| distance_codes.each_ref().map(|b| (a, b)))
    {
        let (mut block, mut random) = (Block::new(literals, distances), Random(5));
        block.literals(&random.bytes(100));
        for distance in (1..=66).chain([257, 258, 4097, 32_767, 32_768]) {
            for length in 3..=258 {
                let fresh = [0, 1, 3, 4, 5, distance.min(40)][random.below(6) as usize];
                block.literals(&random.bytes(fresh));
                block.repeat(length, distance);
            }
        }
        let (run, payload) = block.run();
        assert!(run.result.is_ok() && run.output == payload, "{:?}", run.result);
    }
}

#[test]
fn a_match_reaches_the_first_byte_and_no_further() {
    let distances = [vec![4; 2], vec![5; 28]].concat();
    for (literals, before) in
        literal_codes().iter().flat_map(|a| [1, 2, 7, 300, 32_767].map(|b| (a, b)))
    {
        // The short match is a whole one in the steady loop.
        for (length, distance) in [3, 40].into_iter().flat_map(|a| [(a, before), (a, before + 1)]) {
            let mut block = Block::new(literals, &distances);
            block.literals(&vec![7; before]);
            if distance == before {
                block.repeat(length, distance);
            } else {
                block.length(length);
                block.distance(distance);
            }
            let (run, payload) = block.run();
            assert_eq!((run.result.is_ok(), run.output), (distance == before, payload));
        }
    }
}

#[test]
fn a_length_with_no_distance_code_is_not_output() {
    for (literals, before) in literal_codes().iter().flat_map(|a| [4, 5].map(|b| (a, b))) {
        let mut block = Block::new(literals, &[1]);
        block.literals(&vec![7; before]);
        block.length(9);
        block.writer.bits(1, 1);
        let (run, payload) = block.run();
        assert_eq!((run.result.unwrap_err().cause(), run.output), (Cause::BadCode, payload));
    }
}

#[test]
fn a_short_block_is_not_worth_joining() {
    let [mixed, ..] = literal_codes();
    let mut block = Block::new(&mixed, &[1]);
    block.literals(b"abc");
    block.writer.symbol(block.literals[256]);
    let stage = stage_after(&flate(Strict), &wrap(&block.writer.bytes, &block.payload));
    assert!(!stage.contains("engine: Steady"), "{stage}");
}
