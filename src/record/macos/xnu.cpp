#include "record/macos/xnu.h"

#include <libproc.h>
#include <mach/mach.h>
#include <sys/sysctl.h>

#include "agent/macos/task_message.h"

namespace dwell::xnu {

Right::~Right() {
  if (*this) mach_port_deallocate(mach_task_self(), name_);
}

Block::~Block() {
  if (size_ != 0) vm_deallocate(mach_task_self(), address_, size_);
}

Suspension::Suspension(const Right& task) {
  if (task_suspend2(task.name(), &token_) != KERN_SUCCESS || !MACH_PORT_VALID(token_)) token_ = MACH_PORT_NULL;
}

Suspension::~Suspension() {
  // Resuming uses the token up, unless the task has died, which leaves a dead name.
  if (*this && task_resume2(token_) == MACH_SEND_INVALID_DEST) mach_port_deallocate(mach_task_self(), token_);
}

Mailbox::Mailbox(const char* name) {
  if (bootstrap_check_in(bootstrap_port, name, &port_) != KERN_SUCCESS) {
    port_ = MACH_PORT_NULL;
    return;
  }
  // A sender never waits, and the usual queue holds five.
  mach_port_limits_t limits = {MACH_PORT_QLIMIT_LARGE};
  mach_port_set_attributes(mach_task_self(), port_, MACH_PORT_LIMITS_INFO, reinterpret_cast<mach_port_info_t>(&limits),
                           MACH_PORT_LIMITS_INFO_COUNT);
}

Mailbox::~Mailbox() {
  if (*this) mach_port_mod_refs(mach_task_self(), port_, MACH_PORT_RIGHT_RECEIVE, -1);
}

Right Mailbox::receive() const {
  struct {
    agent::TaskMessage message;
    mach_msg_max_trailer_t trailer;
  } buffer = {};
  agent::TaskMessage& message = buffer.message;
  while (mach_msg(&message.header, MACH_RCV_MSG | MACH_RCV_TIMEOUT, 0, sizeof buffer, port_, 0, MACH_PORT_NULL) ==
         MACH_MSG_SUCCESS) {
    // Any of the user's processes can send here.
    const bool is_expected =
        message.header.msgh_id == agent::TaskMessage::kId && message.header.msgh_size == sizeof message &&
        (message.header.msgh_bits & MACH_MSGH_BITS_COMPLEX) != 0 && message.header.msgh_remote_port == MACH_PORT_NULL;
    if (is_expected && message.body.msgh_descriptor_count == 1 && message.task.type == MACH_MSG_PORT_DESCRIPTOR &&
        message.task.disposition == MACH_MSG_TYPE_PORT_SEND && MACH_PORT_VALID(message.task.name)) {
      return Right(message.task.name);
    }
    mach_msg_destroy(&message.header);
  }
  return {};
}

Right task_for(int pid) {
  mach_port_name_t task = MACH_PORT_NULL;
  return task_for_pid(mach_task_self(), pid, &task) == KERN_SUCCESS ? Right(task) : Right();
}

Right own_task() {
  const mach_port_t task = mach_task_self();
  return mach_port_mod_refs(task, task, MACH_PORT_RIGHT_SEND, 1) == KERN_SUCCESS ? Right(task) : Right();
}

int pid_of(const Right& task) {
  int pid = 0;
  return pid_for_task(task.name(), &pid) == KERN_SUCCESS ? pid : 0;
}

Block list_threads(const Right& task) {
  thread_act_array_t threads = nullptr;
  mach_msg_type_number_t count = 0;
  if (task_threads(task.name(), &threads, &count) != KERN_SUCCESS) return {};
  return {reinterpret_cast<uint64_t>(threads), count * sizeof *threads};
}

uint64_t id_of(const Right& thread) {
  thread_identifier_info_data_t info = {};
  mach_msg_type_number_t count = THREAD_IDENTIFIER_INFO_COUNT;
  thread_info(thread.name(), THREAD_IDENTIFIER_INFO, reinterpret_cast<thread_info_t>(&info), &count);
  return info.thread_id;
}

bool read_status(const Right& thread, ThreadStatus& status) {
  thread_extended_info_data_t info = {};
  mach_msg_type_number_t count = THREAD_EXTENDED_INFO_COUNT;
  if (thread_info(thread.name(), THREAD_EXTENDED_INFO, reinterpret_cast<thread_info_t>(&info), &count) !=
      KERN_SUCCESS) {
    return false;
  }
  status = {static_cast<int64_t>(info.pth_user_time + info.pth_system_time), info.pth_run_state == TH_STATE_RUNNING};
  static_assert(sizeof status.name == sizeof info.pth_name);
  __builtin_memcpy(status.name, info.pth_name, sizeof status.name - 1);
  return true;
}

#if defined(__x86_64__)

bool read_registers(const Right& thread, ThreadRegisters& registers) {
  x86_thread_state64_t state = {};
  mach_msg_type_number_t count = x86_THREAD_STATE64_COUNT;
  const kern_return_t result =
      thread_get_state(thread.name(), x86_THREAD_STATE64, reinterpret_cast<thread_state_t>(&state), &count);
  registers = {state.__rip,
               {state.__rax, state.__rdx, state.__rcx, state.__rbx, state.__rsi, state.__rdi, state.__rbp, state.__rsp,
                state.__r8, state.__r9, state.__r10, state.__r11, state.__r12, state.__r13, state.__r14, state.__r15},
               16};
  return result == KERN_SUCCESS;
}

#else

// The unwinder clears the signatures of the pc and the link register.
bool read_registers(const Right& thread, ThreadRegisters& registers) {
  arm_thread_state64_t state = {};
  mach_msg_type_number_t count = ARM_THREAD_STATE64_COUNT;
  const kern_return_t result =
      thread_get_state(thread.name(), ARM_THREAD_STATE64, reinterpret_cast<thread_state_t>(&state), &count);
  registers = {arm_thread_state64_get_pc(state), {}, 32};
  __builtin_memcpy(registers.values, state.__x, sizeof state.__x);
  registers.values[29] = arm_thread_state64_get_fp(state);
  registers.values[30] = arm_thread_state64_get_lr(state);
  registers.values[31] = arm_thread_state64_get_sp(state);
  return result == KERN_SUCCESS;
}

#endif

bool read_memory(const Right& task, uintptr_t address, void* destination, size_t size) {
  vm_size_t copied = 0;
  const kern_return_t result =
      vm_read_overwrite(task.name(), address, size, reinterpret_cast<vm_address_t>(destination), &copied);
  return result == KERN_SUCCESS && copied == size;
}

Block copy_memory(const Right& task, uintptr_t address, size_t size) {
  vm_offset_t copy = 0;
  mach_msg_type_number_t copied = 0;
  if (size == 0 || size > UINT32_MAX || vm_read(task.name(), address, size, &copy, &copied) != KERN_SUCCESS) return {};
  return {copy, copied};
}

uint64_t image_list_address(const Right& task) {
  task_dyld_info_data_t info = {};
  mach_msg_type_number_t count = TASK_DYLD_INFO_COUNT;
  const kern_return_t result = task_info(task.name(), TASK_DYLD_INFO, reinterpret_cast<task_info_t>(&info), &count);
  const bool is_usable = result == KERN_SUCCESS && info.all_image_info_format == TASK_DYLD_ALL_IMAGE_INFO_64;
  return is_usable ? info.all_image_info_addr : 0;
}

bool program_path(int pid, Path& path) {
  static_assert(sizeof path.text == PROC_PIDPATHINFO_MAXSIZE);
  return proc_pidpath(pid, path.text, sizeof path.text) > 0;
}

bool working_folder(int pid, Path& path) {
  proc_vnodepathinfo info = {};
  if (proc_pidinfo(pid, PROC_PIDVNODEPATHINFO, 0, &info, sizeof info) != sizeof info) return false;
  __builtin_memcpy(path.text, info.pvi_cdir.vip_path, sizeof info.pvi_cdir.vip_path);
  return true;
}

bool is_translated(int pid) {
  int query[] = {CTL_KERN, KERN_PROC, KERN_PROC_PID, pid};
  kinfo_proc info = {};
  size_t size = sizeof info;
  return sysctl(query, 4, &info, &size, nullptr, 0) == 0 && (info.kp_proc.p_flag & P_TRANSLATED) != 0;
}

int list_children(int pid, int* pids, int room) {
  const int count = proc_listchildpids(pid, pids, room * sizeof *pids);
  return count > 0 ? count : 0;
}

}  // namespace dwell::xnu
