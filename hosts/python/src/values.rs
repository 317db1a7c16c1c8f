//! PDF objects as Python's own types, and back. A name is a `str`, and a string is `bytes`.

use pdfbound_document::Value;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyList, PyString};

pub fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    convert(value, &py.import("pdfbound._values")?.getattr("Reference")?)
}

/// The parser has bounded the depth. `reference` is the class of references.
fn convert<'py>(value: &Value, reference: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let py = reference.py();
    match value {
        Value::Boolean(boolean) => boolean.into_bound_py_any(py),
        Value::Integer(integer) => integer.into_bound_py_any(py),
        Value::Real(real) => real.into_bound_py_any(py),
        Value::Name(bytes) => name(py, bytes),
        Value::String(bytes) => Ok(PyBytes::new(py, bytes).into_any()),
        Value::Array(items) => {
            let list = PyList::empty(py);
            for item in items {
                list.append(convert(item, reference)?)?;
            }
            Ok(list.into_any())
        }
        Value::Dictionary(entries) => {
            let dict = PyDict::new(py);
            for (key, entry) in entries {
                dict.set_item(name(py, key)?, convert(entry, reference)?)?;
            }
            Ok(dict.into_any())
        }
        Value::Reference(target) => reference.call1((target.number, target.generation)),
        _ => Ok(py.None().into_bound(py)),
    }
}

/// As in a file's name, bytes that are not UTF-8 become surrogates, so that no two names merge.
fn name<'py>(py: Python<'py>, bytes: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    match str::from_utf8(bytes) {
        Ok(text) => text.into_bound_py_any(py),
        Err(_) => PyBytes::new(py, bytes).call_method1("decode", ("utf-8", "surrogateescape")),
    }
}

/// What the guard has taken from an image's dictionary. It has bounded the depth and the size.
pub fn from_python(object: &Bound<'_, PyAny>) -> PyResult<Value> {
    Ok(if let Ok(boolean) = object.cast::<PyBool>() {
        Value::Boolean(boolean.is_true())
    } else if let Ok(text) = object.cast::<PyString>() {
        Value::Name(text.to_string_lossy().as_bytes().to_vec())
    } else if let Ok(list) = object.cast::<PyList>() {
        Value::Array(list.iter().map(|item| from_python(&item)).collect::<PyResult<_>>()?)
    } else if let Ok(dict) = object.cast::<PyDict>() {
        let entry = |(key, entry): (Bound<'_, PyAny>, Bound<'_, PyAny>)| {
            Ok((key.extract::<String>()?.into_bytes(), from_python(&entry)?))
        };
        Value::Dictionary(dict.iter().map(entry).collect::<PyResult<_>>()?)
    } else if let Ok(integer) = object.extract() {
        Value::Integer(integer)
    } else {
        object.extract().map_or(Value::Null, Value::Real)
    })
}
