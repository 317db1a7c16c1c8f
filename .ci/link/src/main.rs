//! Calls every public entry of the trusted base, with arguments that the optimiser cannot see, in a
//! program that has no allocator and whose panic handler cannot link. It is linked and never run.
#![no_std]
#![no_main]
#![deny(dead_code, unreachable_code)]

#[cfg(feature = "index")]
mod index;
mod parts;

use core::fmt::{Display, Formatter, Write};
use core::hint::black_box as any;
use pdfbound_core::budget::{Account, Cost};
use pdfbound_core::outside::{Exchange, Start, Supplied, Supplier};
use pdfbound_core::*;
use pdfbound_objstm::*;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn the_base_can_panic() -> !;
    }
    the_base_can_panic()
}

#[cfg_attr(target_os = "linux", link(name = "c"))]
unsafe extern "C" {}

#[cfg_attr(target_os = "linux", unsafe(export_name = "main"))]
#[cfg_attr(not(target_os = "linux"), unsafe(export_name = "_start"))]
extern "C" fn start() -> i32 {
    let _ = any(everything());
    0
}

/// A failure skips the calls after it, but the optimiser cannot know that one happens.
fn everything() -> Result<(), Error> {
    errors();
    budgets()?;
    buffers();
    let plan = plans()?;
    streams(&plan)?;
    objects(&plan)?;
    parts::everything()?;
    #[cfg(feature = "index")]
    index::everything()?;
    // Last, so that it also shows that the optimiser kept all the calls before it.
    #[cfg(feature = "canary")]
    any(bytes()[any(0)]);
    Ok(())
}

/// Calls `T`'s own `fmt` from this crate, where `link-check` looks for calls.
struct Shown<T>(T);

impl<T: Display> Display for Shown<T> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> core::fmt::Result {
        self.0.fmt(formatter)
    }
}

fn show(value: impl Display) {
    let _ = any(write!(Discard, "{}", Shown(any(value))));
}

struct Discard;

impl Write for Discard {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        any(text);
        Ok(())
    }
}

fn bytes() -> &'static mut [u8] {
    any(&mut [])
}

struct Outside;

impl Supplier for Outside {
    fn start(&mut self, stage: &Start) -> Result<(), Cause> {
        any(stage);
        any(Ok(()))
    }

    fn step(&mut self, _: usize, exchange: &mut Exchange<'_>) -> Result<Status, Cause> {
        any((exchange.input(), exchange.is_last(), exchange.room()));
        any(any(&mut *exchange).write(bytes()));
        any(&mut *exchange).consume(any(0));
        any(&mut *exchange).charge_work(any(0));
        any(&mut *exchange).hold(any(0));
        any(Ok(Status::Done))
    }
}

fn workspace() -> (&'static mut [Stage], &'static mut [u8]) {
    (any(&mut []), bytes())
}

/// It has a supplier, so that the optimiser keeps the driver's code for an outside stage.
fn memory() -> impl Memory {
    Supplied { memory: workspace(), supplier: Outside }
}

fn budget() -> &'static Budget<'static> {
    any_value()
}

fn any_value<T>() -> T {
    any(None).unwrap_or_else(|| {
        loop {
            any(());
        }
    })
}

fn errors() {
    let error = any(Error::from(any(Cause::Timeout)));
    let repair = any(Repair::from(any(Error::at(any(error.cause()), any(0), any(true)))));
    let (cause, outcome) = any((error.cause(), error.outcome()));
    any((error.stage(), error.offset(), error.is_repairable(), cause.message(), cause.outcome()));
    any((repair.fault(), repair.loses_data(), outcome.code(), outcome.is_limit()));
    any((repair.cuts_short(), outcome.rank()));
    let setting = any(Setting::MaxDecoded);
    let limit = any(Error::over(cause, setting, any(0))).in_object(any(0));
    any((limit.setting(), limit.object(), setting.name(), limit == error));
    any((Error::new(cause), Error::other(outcome, any("")), error.saying(any(""))));
    any((error.without_place(), error.without_setting(), Cause::internal()));
    let _ = any(setting.advise(any(""), any(0), &mut Discard));
    show(cause);
    show(outcome);
    show(error);
    show(repair);
}

fn budgets() -> Result<(), Error> {
    let hook = || any(None);
    let own = any(Budget::default()).with_work_limit(any(0)).with_hook(any(&hook));
    any(&Budget::new(any(0)).child(any(0)));
    any(&own).trip(any(Cause::Cancelled));
    any(Budget::of(any_value()));
    any((budget().already_paid(any(0)), budget().turn(any(0)), budget().turn_is_over()));
    any((budget().decoded_bytes(), budget().work(), budget().limit(), budget().remaining()));
    any((budget().seeking(), any(Budget::default()).named(any(Setting::Budget))));
    any((Account::new(any(0), any(Setting::Budget)), Account::already_paid(any(0))));
    any(Account::seeking());
    any_value::<&Account>().trip(any(Cause::Timeout));
    any_value::<&Account>().check()?;
    budget().spend(any(Cost::default()))?;
    any(budget().spent().units());
    budget().allow_work(any(0));
    budget().allow_file(any(0));
    budget().charge(any(0))?;
    budget().charge_work(any(0))?;
    budget().check()
}

fn buffer(mut buffer: impl Buffer<u8>) {
    any(any(&mut buffer).reserve(any(0)));
    any(&mut buffer).truncate(any(0));
    any(any(&mut buffer).append(bytes()));
    any(any(&buffer).items());
    any(any(&mut buffer).items_mut());
}

fn lend(mut memory: impl Memory) {
    any(any(&mut memory).loan(any(0), any(0)));
}

fn buffers() {
    lend(workspace());
    lend(memory());
    lend(&mut memory());
    buffer(Lent::new(bytes()));
    buffer(&mut Lent::new(bytes()));
    buffer(heapless::Vec::<u8, 100>::new());
}

fn plans() -> Result<Plan, Error> {
    let filter = any(Filter::named(bytes())?).with(bytes(), any(0));
    any((any(filter).name(), any(filter).get(bytes())));
    any(is_white_space(any(0)));
    let one = [filter];
    let filters = || any(&one[..]).iter().copied();
    any(Plan::with_row_limit(filters(), any(Mode::Strict), any(0))?);
    let plan = any(any(Plan::new(filters(), any(Mode::Strict))?).count_only().verdict_only());
    any((
        plan.is_count_only(),
        plan.mode(),
        plan.stops_at(),
        plan.stages(),
        plan.workspace_bytes(),
    ));
    any((plan.stop_position(), plan.window_limit()));
    Ok(any(plan.with_window_limit(any(0))))
}

fn streams(plan: &Plan) -> Result<(), Error> {
    let mut decoder = Decoder::new(plan, memory())?;
    any(&mut decoder).restart(any(plan))?;
    any(any(&mut decoder).step(budget(), bytes(), any(true), any(0))?);
    any(&mut decoder)
        .for_each(budget(), bytes(), any(true), |chunk| any((chunk, Ok::<(), Error>(()))).1)?;
    any(&mut decoder).copy(budget(), bytes(), any(true), any(&mut Lent::new(bytes())))?;
    any(&mut decoder).count(budget(), bytes(), any(true))?;
    if let Some(point) = bytes().first_chunk_mut() {
        any(any(&mut decoder).save(point));
        any(&mut decoder).resume(any(plan), point)?;
    }
    let report = any(decoder.report());
    any((
        report.repairs().last(),
        report.outcome(),
        report.checksum.code(),
        decoder.memory_bytes(),
    ));
    Ok(())
}

fn pull(work: &mut impl Pull) -> Result<(), Error> {
    any(any(&*work).wants());
    any(&mut *work).feed(budget(), bytes())?;
    any(&mut *work).run(budget(), bytes())?;
    let summary = any(work.summary());
    any((summary.checksum(), summary.repairs().last(), summary.outcome()));
    Ok(())
}

fn objects(plan: &Plan) -> Result<(), Error> {
    let container = any(Container::new(*plan, any(0..0), any(0), any(0))?.with_max_object(any(0)));
    any(Slot::new(any(0), any(None)));
    let slots = || any::<&mut [Slot]>(&mut []);
    any((container.input(), container.max_object()));
    any(any(container.clone()).with_max_object_at_most(any(0)));

    let mut lookup = Lookup::new(&container, slots(), memory(), Lent::new(bytes()))?;
    pull(&mut lookup)?;
    any(any(&lookup).object(any(0))?);

    let visit = |member: Member<'_>| _ = any(member);
    pull(&mut Walk::new(&container, Lent::new(slots()), memory(), Lent::new(bytes()), visit)?)?;
    Ok(())
}
