# From rustdoc's JSON, a crate's public functions as `crate::name`, `crate::Type::name` or
# `Type as Trait::name`.
# As a type, `&` is a reference, and `_` is anything else with no name, such as a tuple.
# A method that a trait provides is `Trait::name`. Derived code and `Debug` are left out.
def last_part: split("::") | last;
def owner: if .borrowed_ref then "&" else .resolved_path.path // "_" | last_part end;

.index as $items
| .index[.root | tostring].name as $crate
| def functions($prefix): $items[tostring] | select(.inner.function.has_body) | $prefix + .name;

.index[]
| select(.crate_id == 0 and (.attrs | index("automatically_derived") | not))
| .name as $name
| .inner
| (.module // empty | .items[] | functions("\($crate)::")),
  (.use // empty | .id | functions("\($crate)::")),
  (.trait // empty | .items[] | functions("\($name)::")),
  (
    .impl // empty
    | select(.blanket_impl == null)
    | (.trait.path // "" | last_part // "") as $trait
    | select($trait != "Debug")
    | (.for | owner) as $type
    | .items[]
    | functions(if $trait == "" then "\($crate)::\($type)::" else "\($type) as \($trait)::" end)
  )
