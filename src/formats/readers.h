#pragma once

// Each format has a test of a file's first bytes, and a reader. A reader may leave addresses unnamed, and need not
// validate what it builds.

#include <string_view>

#include "formats/input.h"
#include "formats/read.h"
#include "profile/profile.h"

namespace dwell {

bool is_native(std::string_view head);
Profile read_native(Input& input, const ReadOptions& options);

bool is_folded(std::string_view head);
Profile read_folded(Input& input, const ReadOptions& options);

bool is_pprof(std::string_view head);
Profile read_pprof(Input& input, const ReadOptions& options);

bool is_gperftools_cpu(std::string_view head);
Profile read_gperftools_cpu(Input& input, const ReadOptions& options);

bool is_gperftools_heap(std::string_view head);
Profile read_gperftools_heap(Input& input, const ReadOptions& options);

bool is_gmon(std::string_view head);
Profile read_gmon(Input& input, const ReadOptions& options);

bool is_ocamlprof(std::string_view head);
Profile read_ocamlprof(Input& input, const ReadOptions& options);

bool is_perf_script(std::string_view head);
Profile read_perf_script(Input& input, const ReadOptions& options);

bool is_callgrind(std::string_view head);
Profile read_callgrind(Input& input, const ReadOptions& options);

bool is_sample(std::string_view head);
Profile read_sample(Input& input, const ReadOptions& options);

bool is_instruments(std::string_view head);
Profile read_instruments(Input& input, const ReadOptions& options);

bool is_xctrace(std::string_view head);
Profile read_xctrace(Input& input, const ReadOptions& options);

bool is_landmarks(std::string_view head);
Profile read_landmarks(Input& input, const ReadOptions& options);

bool is_json(std::string_view head);
Profile read_json(Input& input, const ReadOptions& options);

}  // namespace dwell
