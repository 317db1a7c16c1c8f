//! Keyword limits as a handle, and the pace at which long work looks up from it.

use crate::failure::{Failure, Result};
use pdfbound::{Cause, Error, Handle, Outcome, Setting, Settings, SettingsBuilder};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};
use std::sync::Arc;
use std::time::{Duration, Instant};

const KEYWORDS: &str =
    "max_decoded, max_stream, max_object, max_lookup, max_image, index_memory, timeout and lenient";

/// Taking the GIL back can cost a switch interval, 5 ms, so it is not done more often than this.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// A handle, with settings and a deadline of its own. The handle's would not do: a nested guard has
/// other ones than its parent, and each call on a document has a new deadline.
#[pyclass(frozen, module = "pdfbound._native")]
#[derive(Clone)]
pub struct Budget {
    pub handle: Handle,
    pub settings: Settings,
    deadline: Option<Instant>,
    outer: Option<Arc<Budget>>,
}

#[pymethods]
impl Budget {
    #[new]
    #[pyo3(signature = (limits, outer = None))]
    fn new(limits: &Bound<'_, PyDict>, outer: Option<&Self>) -> Result<Self> {
        let mut builder = Settings::builder();
        for (keyword, value) in limits {
            builder = set(builder, &keyword.extract::<String>()?, &value)?;
        }
        let settings = builder.build().map_err(|error| misuse(error.to_string()))?;
        let handle = match outer {
            Some(outer) => outer.handle.child(settings.max_decoded()),
            None => Handle::without_deadline(settings.max_decoded(), settings),
        };
        let outer = outer.cloned().map(Arc::new);
        Ok(Self { handle, settings, deadline: None, outer }.renewed())
    }

    #[getter]
    fn decoded_bytes(&self) -> u64 {
        self.handle.budget().decoded_bytes()
    }

    #[getter]
    fn max_decoded(&self) -> u64 {
        self.settings.max_decoded()
    }

    #[getter]
    fn lenient(&self) -> bool {
        self.settings.mode() == pdfbound::Mode::Lenient
    }

    /// Charges what Python decoded or read itself, and fails past the deadline.
    #[pyo3(signature = (decoded = 0, work = 0))]
    fn charge(&self, decoded: u64, work: u64) -> Result<()> {
        self.watch_the_clock();
        let budget = self.handle.budget();
        budget.charge(decoded)?;
        Ok(budget.charge_work(work)?)
    }

    /// Fails if a limit was hit. It does not read the clock.
    pub fn check(&self) -> Result<()> {
        Ok(self.handle.budget().check()?)
    }
}

impl Budget {
    /// The same budget, with the whole timeout from now.
    pub fn renewed(&self) -> Self {
        Self { deadline: Instant::now().checked_add(self.settings.timeout()), ..self.clone() }
    }

    /// This budget, and those around it.
    fn outwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |budget| budget.outer.as_deref())
    }

    pub fn max_stream(&self) -> u64 {
        self.outwards().map(|budget| budget.settings.max_stream()).fold(u64::MAX, u64::min)
    }

    pub fn max_image(&self) -> u64 {
        let of = |budget: &Self| budget.settings.max_image().unwrap_or(Settings::DEFAULT_MAX_IMAGE);
        self.outwards().map(of).fold(u64::MAX, u64::min)
    }

    /// Trips each budget whose deadline has passed, and returns the time.
    fn watch_the_clock(&self) -> Instant {
        let now = Instant::now();
        for budget in self.outwards() {
            if budget.deadline.is_some_and(|deadline| now >= deadline) {
                let timeout = budget.settings.timeout().as_nanos().try_into().unwrap_or(u64::MAX);
                budget.handle.latch(Error::over(Cause::Timeout, Setting::Timeout, timeout));
            }
        }
        now
    }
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
        _ => Err(wrong("a whole number of bytes")),
    };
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
            let message =
                format!("unexpected keyword argument '{keyword}'; the limits are {KEYWORDS}");
            return Err(PyTypeError::new_err(message).into());
        }
    })
}

/// What work without the GIL owes to the deadline and to Ctrl-C.
pub struct Pace<'a> {
    budget: &'a Budget,
    signals_seen: Instant,
}

impl<'a> Pace<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { budget, signals_seen: budget.watch_the_clock() }
    }

    /// Call it every few milliseconds. It trips the budget at the deadline, and fails with what a
    /// signal handler raises.
    pub fn keep(&mut self) -> PyResult<()> {
        let now = self.budget.watch_the_clock();
        if now - self.signals_seen < SIGNAL_INTERVAL {
            return Ok(());
        }
        self.signals_seen = now;
        Python::attach(|py| py.check_signals())
    }
}
