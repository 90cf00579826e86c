#pragma once

// The rows of the page's timeline, and an order of the samples in which each row's lie together.

#include <string>
#include <vector>

#include "report/page/subject.h"

namespace dwell {

struct Track {
  std::string name;
  int level = 0;  // Of indentation.
  bool is_thread = false;
  size_t first = 0;  // Into Tracks::order, like `end`.
  size_t end = 0;
};

struct Tracks {
  std::vector<uint32_t> order;
  // The first holds every sample. Then come processes and their threads, the costliest first, or else old and new.
  std::vector<Track> rows;
};

Tracks lay_out_tracks(const PageSubject& subject);

}  // namespace dwell
