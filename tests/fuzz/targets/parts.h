#pragma once

// What the files of this folder share.

#include "formats/readers.h"
#include "fuzz/targets/targets.h"
#include "support/sandbox.h"

namespace dwell::fuzz {

const test::Sandbox& scratch_folder();
// Returns the path of a file in that folder, which the next call replaces.
std::string saved(std::string_view bytes);

// Takes a file of any format.
void try_profile(const Trial& trial);
// Takes the messages inside a native file's chunks, so that no checksum is in the way; or else a whole file.
void try_native(const Trial& trial);
void try_marshal(const Trial& trial);
// Views, exports, filters, merges and compares it.
void use_profile(const Profile& profile);

// These take an ELF, Mach-O or bytecode file.
void try_naming(const Trial& trial);
void try_binary(const Trial& trial);
// Takes lines of a JIT's map, whose last words are symbols.
void try_names(const Trial& trial);

// These unwind from all over an ELF file, a Mach-O file, and bare instructions.
void try_cfi(const Trial& trial);
void try_compact_unwind(const Trial& trial);
void try_instructions(const Trial& trial);
// Scans the stack of OCaml's interpreter.
void try_bytecode_stack(const Trial& trial);

// Takes a list of things that a profiled program does to the memory that it shares with the recorder.
void try_ring(const Trial& trial);
std::vector<std::string> ring_seeds();

}  // namespace dwell::fuzz
