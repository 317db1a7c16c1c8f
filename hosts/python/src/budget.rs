//! Keyword limits as a handle, and the pace at which long work looks up from it.

use crate::failure::{Failure, Result};
use pdfbound::limits::SettingsBuilder;
use pdfbound::{Cause, Handle, Outcome, Settings};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};
use std::time::{Duration, Instant};

/// Those of the drawing come after these.
const KEYWORDS: &str =
    "max_decoded, max_stream, max_object, max_lookup, max_image, index_memory, timeout, lenient";

/// Taking the GIL back can cost a switch interval, 5 ms, so it is not done more often than this.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

#[pyclass(frozen, module = "pdfbound._native")]
pub struct Budget(pub Handle);

#[pymethods]
impl Budget {
    #[new]
    #[pyo3(signature = (limits, outer = None))]
    fn new(limits: &Bound<'_, PyDict>, outer: Option<&Self>) -> Result<Self> {
        let settings = settings(Settings::builder(), limits)?;
        Ok(Self(outer.map_or_else(|| Handle::new(settings), |outer| outer.0.child_with(settings))))
    }

    #[getter]
    fn decoded_bytes(&self) -> u64 {
        self.0.budget().decoded_bytes()
    }

    #[getter]
    fn max_stream(&self) -> u64 {
        self.0.settings().max_stream()
    }

    /// The time until the deadline, if there is one.
    #[getter]
    fn seconds_left(&self) -> Option<f64> {
        Some(self.0.deadline()?.saturating_duration_since(Instant::now()).as_secs_f64())
    }

    /// Whether the deadline has passed, or the work was cancelled. To ask is not to trip the budget.
    fn is_overdue(&self) -> bool {
        let is_stop =
            |limit: pdfbound::Error| matches!(limit.cause(), Cause::Cancelled | Cause::Timeout);
        self.seconds_left() == Some(0.0) || self.0.budget().check().is_err_and(is_stop)
    }

    #[getter]
    fn lenient(&self) -> bool {
        self.0.settings().mode() == pdfbound::Mode::Lenient
    }

    /// Charges what Python decoded or read itself, and fails past the deadline.
    #[pyo3(signature = (decoded = 0, work = 0))]
    fn charge(&self, decoded: u64, work: u64) -> Result<()> {
        let budget = self.0.budget();
        budget.charge(decoded)?;
        Ok(budget.charge_work(work)?)
    }

    /// Fails if a limit was hit. A deadline that passed while nothing was decoded does not count.
    fn check(&self) -> Result<()> {
        let budget = self.0.budget();
        if budget.remaining() > 0 { Ok(()) } else { Ok(budget.check()?) }
    }
}

/// `builder` with the keywords in `limits`.
pub fn settings(mut builder: SettingsBuilder, limits: &Bound<'_, PyDict>) -> Result<Settings> {
    for (keyword, value) in limits {
        builder = set(builder, &keyword.extract::<String>()?, &value)?;
    }
    builder.build().map_err(|error| misuse(error.to_string()))
}

fn misuse(message: String) -> Failure {
    Failure::new(Outcome::InvalidUse, message)
}

fn set(
    builder: SettingsBuilder,
    keyword: &str,
    value: &Bound<'_, PyAny>,
) -> Result<SettingsBuilder> {
    let wrong =
        |kind| Failure::from(PyTypeError::new_err(format!("{keyword} is {kind}, not {value:?}")));
    let size = || match value.extract::<i128>() {
        Ok(size) if size < 0 => Err(misuse(format!("{keyword} must not be negative"))),
        Ok(size) if !value.is_instance_of::<PyBool>() => Ok(size.try_into().unwrap_or(u64::MAX)),
        _ => Err(wrong("a whole number")),
    };
    if let Some(&setting) = Settings::DRAWING.iter().find(|setting| setting.name() == keyword) {
        return Ok(builder.limit_drawing(setting, size()?));
    }
    Ok(match keyword {
        "max_decoded" => builder.max_decoded(size()?),
        "max_stream" => builder.max_stream(size()?),
        "max_object" => builder.max_object(size()?),
        "max_lookup" => builder.max_lookup(size()?),
        "max_image" => builder.max_image(size()?),
        "index_memory" => builder.index_memory(size()?),
        "lenient" => builder.lenient(value.extract().map_err(|_| wrong("True or False"))?),
        "timeout" => {
            let seconds: Option<f64> = value.extract().map_err(|_| wrong("seconds, or None"))?;
            // What is negative or no number becomes zero, which the settings refuse.
            let seconds = seconds.unwrap_or(f64::INFINITY).max(0.0);
            builder.timeout(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
        }
        _ => {
            let drawing: Vec<_> = Settings::DRAWING.iter().map(|setting| setting.name()).collect();
            let limits = format!("{KEYWORDS}, {}", drawing.join(", "));
            let message =
                format!("unexpected keyword argument '{keyword}'; the limits are {limits}");
            return Err(PyTypeError::new_err(message).into());
        }
    })
}

/// Lets Python's signal handlers run during work without the GIL, so that Ctrl-C is seen.
pub struct Pace {
    signals_seen: Instant,
}

impl Pace {
    pub fn new() -> Self {
        Self { signals_seen: Instant::now() }
    }

    /// Call it every few milliseconds. It fails with what a signal handler raises.
    pub fn keep(&mut self) -> PyResult<()> {
        if self.signals_seen.elapsed() < SIGNAL_INTERVAL {
            return Ok(());
        }
        self.signals_seen = Instant::now();
        Python::attach(|py| py.check_signals())
    }
}
