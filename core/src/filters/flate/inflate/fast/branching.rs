//! The fast loop that branches on each code's kind, and so does the least work. One refill serves a
//! burst of literals and a length, and another the distance.

use super::super::cold;
use super::super::entry::LENGTH_BIAS;
use super::super::repeat::{BURST, repeat};
use super::super::table::{Codes, WIDTH};
use super::reader::{BETWEEN_REFILLS, Code, DISTANCE_BITS, LENGTH_BITS, Reader};
use crate::Cause;
use crate::bytes::store;
use crate::contract::{Flow, Stepped};
use crate::filters::flate::window::Window;

const _: () = assert!((BURST as u32 - 1) * WIDTH + LENGTH_BITS <= BETWEEN_REFILLS);
const _: () = assert!(DISTANCE_BITS <= BETWEEN_REFILLS);

#[inline(always)]
pub(super) fn run(
    reader: &mut Reader,
    codes: Codes,
    mut window: Option<&mut Window>,
    at: &mut usize,
    stop: usize,
) -> Stepped {
    'items: loop {
        if *at >= stop || !reader.refill() {
            break Ok(Flow::Paused);
        }
        let mut code = reader.read();
        for written in 1..=BURST {
            if !code.entry.is_literal() {
                break;
            }
            write_literal(&mut window, at, code);
            if written == BURST {
                continue 'items;
            }
            code = reader.read();
        }
        if code.entry.is_rare() {
            cold();
            if code.entry.is_link() {
                // Reading the link took no bits, and it is no length. So the same link is next.
                reader.follow(codes.literals);
                code = reader.read();
            }
            if code.entry.is_rare() {
                break code.ending();
            } else if code.entry.is_literal() {
                write_literal(&mut window, at, code);
                continue;
            }
        }
        if !reader.refill() {
            reader.put_back(code);
            break Ok(Flow::Paused);
        }
        let length = code.number() - LENGTH_BIAS;

        if reader.peek().is_rare() {
            cold();
            reader.follow(codes.distances);
            if reader.peek().is_rare() {
                break reader.read().ending();
            }
        }
        let distance = reader.read_before(codes.literals).number();
        if distance > *at {
            break Err(Cause::BadDistance);
        }
        if let Some(window) = &mut window {
            repeat(window, *at, distance, length);
        }
        *at += length;
    }
}

#[inline(always)]
fn write_literal(window: &mut Option<&mut Window>, at: &mut usize, code: Code) {
    if let Some(window) = window {
        store(*window, *at, [code.entry.value() as u8]);
    }
    *at += 1;
}
