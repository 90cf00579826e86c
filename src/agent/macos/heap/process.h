#pragma once

namespace dwell::agent {

// As it was given to exec.
const char* program_path();

}  // namespace dwell::agent
