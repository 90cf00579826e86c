#pragma once

#include "agent/heap/byte_sampler.h"

namespace dwell::agent {

[[gnu::tls_model("initial-exec")]] inline constinit thread_local ByteSampler byte_sampler;

}  // namespace dwell::agent
