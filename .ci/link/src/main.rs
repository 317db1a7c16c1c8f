//! Calls every public entry of the trusted base, with arguments that the optimiser cannot see, in a
//! program that has no allocator and whose panic handler cannot link. It is linked and never run.
#![no_std]
#![no_main]

use core::fmt::Write;
use core::hint::black_box as any;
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
    let error =
        streams().and_then(|plan| objects(&plan)).err().unwrap_or(any(Cause::Timeout).into());
    let (repair, outcome) =
        (Repair::from(any(Error::at(any(error.cause()), any(0), any(true)))), any(error.outcome()));
    any((error.stage(), error.offset(), error.is_repairable(), error.cause().message()));
    any((repair.fault(), repair.loses_data(), outcome.code(), outcome.is_limit()));
    write!(Discard, "{error} {repair}").is_ok().into()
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

fn memory() -> (&'static mut [Stage], &'static mut [u8]) {
    (any(&mut []), bytes())
}

fn budget() -> &'static Budget<'static> {
    any(None).unwrap_or_else(|| {
        loop {
            any(());
        }
    })
}

fn streams() -> Result<Plan, Error> {
    let hook = || any(None);
    let own = any(Budget::default()).with_work_limit(any(0)).with_hook(any(&hook));
    any(&Budget::new(any(0)).child(any(0)));
    any(&own).trip(any(Cause::Cancelled));
    any((budget().charge(any(0)), budget().charge_work(any(0)), budget().check()).0)?;
    any((budget().decoded_bytes(), budget().work()));

    let filter = any(Filter::named(bytes())?).with(bytes(), any(0));
    any((any(filter).name(), any(filter).get(bytes())));
    let one = [filter];
    let filters = || any(&one[..]).iter().copied();
    any(Plan::with_row_limit(filters(), any(Mode::Strict), any(0))?);
    let plan = any(any(Plan::new(filters(), any(Mode::Strict))?).count_only());
    any((
        plan.is_count_only(),
        plan.mode(),
        plan.stops_at(),
        plan.stages(),
        plan.workspace_bytes(),
    ));

    let mut decoder = Decoder::new(&plan, memory())?;
    any(&mut decoder).restart(any(&plan))?;
    any(any(&mut decoder).step(budget(), bytes(), any(true), any(0))?);
    any(&mut decoder)
        .for_each(budget(), bytes(), any(true), |chunk| any((chunk, Ok::<(), Error>(()))).1)?;
    any(&mut decoder).copy(budget(), bytes(), any(true), any(&mut Lent::new(bytes())))?;
    any(&mut decoder).count(budget(), bytes(), any(true))?;
    if let Some(point) = bytes().first_chunk_mut() {
        any(any(&mut decoder).save(point));
        any(&mut decoder).resume(any(&plan), point)?;
    }
    let report = any(decoder.report());
    any((
        report.repairs().last(),
        report.outcome(),
        report.checksum.code(),
        decoder.memory_bytes(),
    ));

    let mut lent = Lent::new(bytes());
    any(&mut lent).truncate(any(0));
    any((
        any(&mut lent).append(bytes()),
        any(&lent).items().len(),
        any(&mut lent).items_mut().len(),
    ));
    Ok(any(plan))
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
    let (slot, slots) = (any(Slot::new(any(0), any(None))), || any::<&mut [Slot]>(&mut []));
    any(container.input());

    let mut lookup = Lookup::new(&container, slots(), memory(), Lent::new(bytes()))?;
    pull(&mut lookup)?;
    any(any(&lookup).object(any(0))?);

    let visit = |member: Member<'_>| _ = any(member);
    pull(&mut Walk::new(&container, Lent::new(slots()), memory(), Lent::new(bytes()), visit)?)?;

    let mut builder = IndexBuilder::new(&container, bytes(), memory())?;
    pull(&mut builder)?;
    let index = any(any(builder).finish()?.map(any));
    any((index.access(), index.used_bytes()));
    let mut lookup =
        IndexedLookup::new(&container, any(index.borrowed()), slot, memory(), Lent::new(bytes()))?;
    pull(&mut lookup)?;
    any(any(&lookup).object()?);
    // Last, so that it also shows that the optimiser kept all the calls before it.
    #[cfg(feature = "canary")]
    any(bytes()[any(0)]);
    Ok(())
}
