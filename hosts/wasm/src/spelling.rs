//! The names of the options in JavaScript, for both modules.

/// The option that Rust calls `name`.
pub(crate) fn option(name: &'static str) -> &'static str {
    match name {
        "max_decoded" => "maxDecoded",
        "max_stream" => "maxStream",
        "max_object" => "maxObject",
        "max_lookup" => "maxLookup",
        "max_image" => "maxImage",
        same => same,
    }
}
