#pragma once

#include <mach/mach.h>

// From <servers/bootstrap.h>, which not every set of macOS headers has.
extern "C" kern_return_t bootstrap_check_in(mach_port_t server, const char* name, mach_port_t* receive_right);
extern "C" kern_return_t bootstrap_look_up(mach_port_t server, const char* name, mach_port_t* send_right);

namespace dwell::agent {

// All that the inserted library ever tells the recorder.
struct TaskMessage {
  static constexpr mach_msg_id_t kId = 0x6477656c;

  mach_msg_header_t header;
  mach_msg_body_t body;
  mach_msg_port_descriptor_t task;
};

}  // namespace dwell::agent
