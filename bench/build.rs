//! Checks how Box3D was built, and compiles the flat recorder for Jolt.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "peers")]
    {
        peers::require_optimised_box3d();
        peers::compile_jolt_recorder();
    }
}

#[cfg(feature = "peers")]
mod peers {
    use std::{env, fs};

    const RECORDER: &str = "src/engines/jolt/recorder.cpp";

    pub fn require_optimised_box3d() {
        println!("cargo::rerun-if-env-changed=CFLAGS");
        let flags = env::var("CFLAGS").unwrap_or_default();
        if !(flags.contains("-O3") && flags.contains("-DNDEBUG")) {
            println!(
                "cargo::error=Box3D would be timed with its assertions on; run cargo inside the \
                 checkout, or set CFLAGS=\"-O3 -DNDEBUG\""
            );
        }
    }

    pub fn compile_jolt_recorder() {
        println!("cargo::rerun-if-changed={RECORDER}");
        // `oxijolt-sys` installs only its C headers, but its CMake cache says where Jolt's are.
        let root = env::var("DEP_JOLTC_ROOT").expect("oxijolt-sys names its output");
        let cache = fs::read_to_string(format!("{root}/build/CMakeCache.txt"))
            .expect("Jolt is built from source");
        let entry = cache.lines().find(|line| line.starts_with("JOLT_PHYSICS_ROOT:"));
        let (_, jolt) = entry.and_then(|line| line.split_once('=')).expect("CMake was given Jolt");
        cc::Build::new()
            .cpp(true)
            .std("c++17")
            .define("NDEBUG", None)
            .flag_if_supported("-fno-rtti")
            .warnings(false)
            .include(jolt)
            .file(RECORDER)
            .compile("flat_recorder");
    }
}
