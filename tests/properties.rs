//! The properties of `tests/kit`, on seeded random choices.

use pdfbound_testkit::generate::Dice;
use pdfbound_testkit::{containers, files, streams};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

fn check(cases: u32, property: impl Fn(&[u8])) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1951),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..Config::default()
    };
    let result =
        TestRunner::new(config).run(&proptest::collection::vec(any::<u8>(), 400), |bytes| {
            property(&bytes);
            Ok(())
        });
    result.unwrap();
}

#[test]
fn every_chain_gives_back_its_payload() {
    check(1000, streams::round_trip);
}

#[test]
fn inflate_agrees_with_miniz_oxide_and_the_fast_loop_with_the_careful_one() {
    check(2000, streams::inflate);
}

#[test]
fn lzw_agrees_with_weezl() {
    check(1000, streams::lzw);
}

#[test]
fn results_depend_on_neither_the_cutting_nor_the_workspace() {
    check(1500, streams::cuts);
}

#[test]
fn counting_agrees_with_decoding() {
    check(1000, streams::count);
}

#[test]
fn exactly_the_limit_passes_and_nothing_goes_past_it() {
    check(1000, streams::budgets);
}

#[test]
fn damaged_data_is_never_clean_and_wrapped_data_is_never_retried_as_raw() {
    check(2000, streams::wrapper);
}

#[test]
fn single_batch_walk_and_indexed_lookups_agree_with_the_model() {
    check(1500, containers::lookups);
}

#[test]
fn an_index_never_gives_a_wrong_object() {
    check(80, containers::index);
}

#[test]
fn the_reader_survives_damaged_files() {
    let originals = [0, 1, 2].map(|small| pdfbound_fixtures::honest::ALL[small].1());
    check(3000, |bytes| {
        let mut dice = Dice::new(bytes);
        let mut file = originals[dice.below(3)].clone();
        (0..=dice.below(3)).for_each(|_| dice.damage(&mut file));
        files::reader(&file);
    });
}
