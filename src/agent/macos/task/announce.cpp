#include "agent/macos/task/announce.h"

#include "agent/macos/signing_flags.h"
#include "agent/macos/task_message.h"

namespace dwell::agent {

void announce_task(const char* mailbox) {
  mach_port_t recorder = MACH_PORT_NULL;
  // The control port of a hardened or platform binary is immovable, and sending it is fatal.
  if (!lacks_signing_flags(kProtectingFlags) || bootstrap_look_up(bootstrap_port, mailbox, &recorder) != KERN_SUCCESS)
    return;
  TaskMessage message = {};
  message.header.msgh_bits = MACH_MSGH_BITS(MACH_MSG_TYPE_COPY_SEND, 0) | MACH_MSGH_BITS_COMPLEX;
  message.header.msgh_size = sizeof message;
  message.header.msgh_remote_port = recorder;
  message.header.msgh_id = TaskMessage::kId;
  message.body.msgh_descriptor_count = 1;
  message.task.name = mach_task_self();
  message.task.disposition = MACH_MSG_TYPE_COPY_SEND;
  message.task.type = MACH_MSG_PORT_DESCRIPTOR;
  const mach_msg_return_t result = mach_msg(&message.header, MACH_SEND_MSG | MACH_SEND_TIMEOUT, sizeof message, 0,
                                            MACH_PORT_NULL, 0, MACH_PORT_NULL);
  // With the queue full, the kernel hands the message back, with rights of its own.
  if (result == MACH_SEND_TIMED_OUT) mach_msg_destroy(&message.header);
  mach_port_deallocate(mach_task_self(), recorder);
}

}  // namespace dwell::agent
