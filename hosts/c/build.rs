//! Gives the shared library the name that programs record when they link to it.

use std::env;

/// Its number changes only if a program that was built against an earlier header would break.
const SONAME: &str = "libpdfbound.so.0";

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |key: &str| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("VENDOR") == "apple" {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libpdfbound.dylib");
    } else if target("FAMILY") == "unix" && target("OS") != "android" {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,{SONAME}");
        #[cfg(unix)]
        link_soname()?;
    }
    Ok(())
}

/// The loader looks for a file named as the SONAME, and Cargo makes none. With this link beside the
/// library, a program runs straight from the build folder.
#[cfg(unix)]
fn link_soname() -> std::io::Result<()> {
    // It is PROFILE/build/PACKAGE/out.
    let out = std::path::PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let Some(profile) = out.ancestors().nth(3) else { return Ok(()) };
    match std::os::unix::fs::symlink("libpdfbound.so", profile.join(SONAME)) {
        Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => Ok(()),
        result => result,
    }
}
