# From unoptimised LLVM IR, the functions that the program's own code calls, named as in public.jq.
# rustc puts a comment with the full name before each definition and each call.

# `<a::Type<b::C> as d::Trait>::name::<e::F>` becomes `Type as Trait::name`.
function print_names(full,    qualified, crate, name, parts) {
    gsub(/->/, "", full)
    qualified = sub(/^</, "", full)
    while (gsub(/(::)?<[^<>]*>/, "", full)) {}
    name = full
    sub(/.*::/, "", name)
    crate = substr(full, 1, index(full, "::") + 1)
    if (!qualified) {
        print crate name
        return
    }
    sub(/>.*/, "", full)
    gsub(/[a-z_0-9]+::/, "", full)
    sub(/^&.* as /, "\\& as ", full)
    sub(/^[^A-Z&].* as /, "_ as ", full)
    # heapless::Vec is an alias.
    sub(/^VecInner /, "Vec ", full)
    if (split(full, parts, " as ") == 2) {
        print full "::" name
        print parts[2] "::" name
    } else {
        print crate full "::" name
    }
}

/^; call / { if (own && /pdfbound_/) print_names(substr($0, 8)); next }
/^; / && !/^; Function Attrs/ { own = /^; <?link_check::/ }
/^}/ { own = 0 }
