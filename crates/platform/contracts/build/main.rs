//! Generates the messages, their JSON and OpenAPI forms, the service traits and the directory.

mod calls;
mod json;

use std::{error::Error, fs, path::PathBuf};

const PACKAGE: &str = "suanpan.v1";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let mut files = Vec::new();
    for folder in fs::read_dir("proto")? {
        for file in fs::read_dir(folder?.path()).into_iter().flatten() {
            files.push(file?.path());
        }
    }
    files.sort();

    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_source_info(true).include_imports(true).open_files(files)?;
    let pool = compiler.descriptor_pool();
    let out = PathBuf::from(std::env::var("OUT_DIR")?);

    let mut config = prost_build::Config::new();
    json::annotate(&pool, &mut config);
    config.compile_fds(compiler.file_descriptor_set())?;
    fs::write(out.join("enum_names.rs"), json::enum_names(&pool))?;
    fs::write(out.join("calls.rs"), calls::generate(&pool))?;
    fs::write(out.join("descriptors.bin"), compiler.encode_file_descriptor_set())?;
    Ok(())
}
