//! The names of the options in JavaScript, for both modules.

/// The option that Rust calls `name`.
pub(crate) fn option(name: &'static str) -> &'static str {
    match name {
        "max_decoded" => "maxDecoded",
        "max_stream" => "maxStream",
        "max_object" => "maxObject",
        "max_lookup" => "maxLookup",
        "max_image" => "maxImage",
        "max_operations" => "maxOperations",
        "max_steps" => "maxSteps",
        "max_text" => "maxText",
        "max_page_text" => "maxPageText",
        "max_nesting" => "maxNesting",
        "max_saves" => "maxSaves",
        "max_codes" => "maxCodes",
        "max_values" => "maxValues",
        "max_pixels" => "maxPixels",
        same => same,
    }
}
