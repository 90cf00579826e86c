#pragma once

namespace dwell::agent {

// Sends this process's task port to the recorder, unless it would be killed for that. It waits for no reply, so a
// recorder that is stopped or gone cannot hold the program up.
void announce_task(const char* mailbox);

}  // namespace dwell::agent
