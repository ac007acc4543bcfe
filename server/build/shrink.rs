//! Rewrites a release's WASM modules to compress better. None of it changes what they do.

use std::fs;
use std::path::Path;

use anyhow::Result;
use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{CodeSection, FunctionSection};
use wasmparser::{CodeSectionReader, FunctionSectionReader, Parser};

/// Each name that the main module imports from its loader ends in a hash, which does not compress.
pub fn main_module(path: &Path, loader_path: &Path) -> Result<()> {
    let (mut module, mut loader) = (read(path)?, fs::read_to_string(loader_path)?);
    for (index, import) in module.imports.iter_mut().enumerate() {
        let (entry, short) = (format!(" {}: ", import.name), format!("_{index}"));
        if loader.contains(&entry) {
            loader = loader.replace(&entry, &format!(" {short}: "));
            import.name = short;
        }
    }
    fs::write(loader_path, loader)?;
    write(module, path)
}

pub fn part(path: &Path) -> Result<()> {
    write(read(path)?, path)
}

/// Without function names, or the padding that the linker leaves for relocations.
fn read(path: &Path) -> Result<walrus::Module> {
    let mut config = walrus::ModuleConfig::new();
    config.generate_name_section(false).generate_producers_section(false);
    config.parse_file(path)
}

/// Sorts the functions by their bytes, which puts the copies of a generic one side by side.
fn write(mut module: walrus::Module, path: &Path) -> Result<()> {
    let imported = module.funcs.iter().count() - module.funcs.iter_local().count();
    let wasm = module.emit_wasm();
    let mut bodies = Vec::new();
    for payload in Parser::new(0).parse_all(&wasm) {
        if let wasmparser::Payload::CodeSectionEntry(body) = payload? {
            bodies.push(body.as_bytes());
        }
    }
    let mut order = Vec::from_iter(0..bodies.len());
    order.sort_by_key(|&old| bodies[old]);
    let mut indices = Vec::from_iter(0..(imported + order.len()) as u32);
    for (new, old) in order.iter().enumerate() {
        indices[imported + old] = (imported + new) as u32;
    }
    let mut sorted = wasm_encoder::Module::new();
    Reorder { order, indices }.parse_core_module(&mut sorted, Parser::new(0), &wasm)?;
    Ok(fs::write(path, sorted.finish())?)
}

struct Reorder {
    /// The old position of each body.
    order: Vec<usize>,
    /// The new index of each function, imported ones included.
    indices: Vec<u32>,
}

impl Reencode for Reorder {
    type Error = !;

    fn function_index(&mut self, old: u32) -> Result<u32, reencode::Error> {
        Ok(self.indices[old as usize])
    }

    fn parse_function_section(
        &mut self,
        new: &mut FunctionSection,
        old: FunctionSectionReader,
    ) -> Result<(), reencode::Error> {
        let types = old.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.order.iter().for_each(|&old| _ = new.function(types[old]));
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        new: &mut CodeSection,
        old: CodeSectionReader,
    ) -> Result<(), reencode::Error> {
        let bodies = old.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.order
            .clone()
            .into_iter()
            .try_for_each(|old| self.parse_function_body(new, bodies[old].clone()))
    }
}
