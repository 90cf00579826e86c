// The calls that dwell makes, with Apple's own declarations and XNU's error codes. Any other fails to link.

#include <libproc.h>
#include <mach/mach.h>
#include <sys/sysctl.h>

#include "agent/macos/task_message.h"
#include "mach/macos/kernel.h"

mach_port_t mach_task_self_ = fake::kOwnTask;
mach_port_t bootstrap_port = 0x707;

namespace {

kern_return_t give_right(mach_port_t right, mach_port_t* result) {
  *result = right;
  return right != MACH_PORT_NULL ? KERN_SUCCESS : KERN_FAILURE;
}

template <typename Info>
Info* output(natural_t* words, const mach_msg_type_number_t* count) {
  if (*count < sizeof(Info) / sizeof(natural_t)) fake::report_misuse("too little room");
  return reinterpret_cast<Info*>(words);
}

template <typename Info>
Info* output(integer_t* words, const mach_msg_type_number_t* count) {
  return output<Info>(reinterpret_cast<natural_t*>(words), count);
}

mach_msg_return_t send_message(const dwell::agent::TaskMessage& message) {
  if ((message.header.msgh_bits & MACH_MSGH_BITS_COMPLEX) == 0 || message.body.msgh_descriptor_count != 1 ||
      message.task.type != MACH_MSG_PORT_DESCRIPTOR || message.task.name != fake::kOwnTask ||
      message.task.disposition != MACH_MSG_TYPE_COPY_SEND) {
    return MACH_SEND_INVALID_TYPE;
  }
  return fake::send_own_task(message.header.msgh_remote_port) ? MACH_MSG_SUCCESS : MACH_SEND_INVALID_DEST;
}

mach_msg_return_t receive_message(mach_port_t mailbox, dwell::agent::TaskMessage& message) {
  mach_port_t task = MACH_PORT_NULL;
  if (!fake::receive_task(mailbox, task)) return MACH_RCV_TIMED_OUT;
  message = {};
  message.header.msgh_bits = MACH_MSGH_BITS(0, MACH_MSG_TYPE_PORT_SEND) | MACH_MSGH_BITS_COMPLEX;
  message.header.msgh_size = sizeof message;
  message.header.msgh_local_port = mailbox;
  message.header.msgh_id = dwell::agent::TaskMessage::kId;
  message.body.msgh_descriptor_count = 1;
  message.task.name = task != MACH_PORT_NULL ? task : MACH_PORT_DEAD;
  message.task.disposition = MACH_MSG_TYPE_PORT_SEND;
  message.task.type = MACH_MSG_PORT_DESCRIPTOR;
  return MACH_MSG_SUCCESS;
}

}  // namespace

extern "C" {

kern_return_t mach_port_deallocate(ipc_space_t, mach_port_name_t name) {
  return fake::release(name) ? KERN_SUCCESS : KERN_INVALID_NAME;
}

kern_return_t mach_port_mod_refs(ipc_space_t space, mach_port_name_t name, mach_port_right_t, mach_port_delta_t delta) {
  if (name == fake::kOwnTask && delta == 1) return fake::retain_own_task(), KERN_SUCCESS;
  return delta == -1 ? mach_port_deallocate(space, name) : KERN_INVALID_VALUE;
}

kern_return_t mach_port_set_attributes(ipc_space_t, mach_port_name_t, mach_port_flavor_t, mach_port_info_t info,
                                       mach_msg_type_number_t) {
  if (*info > MACH_PORT_QLIMIT_MAX) fake::report_misuse("too long a queue");
  return KERN_SUCCESS;
}

kern_return_t bootstrap_check_in(mach_port_t, const char* name, mach_port_t* right) {
  return give_right(fake::is_refused(__func__) ? 0 : fake::open_mailbox(name), right);
}

kern_return_t bootstrap_look_up(mach_port_t, const char* name, mach_port_t* right) {
  return give_right(fake::is_refused(__func__) ? 0 : fake::find_mailbox(name), right);
}

mach_msg_return_t mach_msg(mach_msg_header_t* header, mach_msg_option_t options, mach_msg_size_t, mach_msg_size_t room,
                           mach_port_name_t mailbox, mach_msg_timeout_t, mach_port_name_t) {
  auto& message = *reinterpret_cast<dwell::agent::TaskMessage*>(header);
  if ((options & (MACH_SEND_TIMEOUT | MACH_RCV_TIMEOUT)) == 0) fake::report_misuse("a wait without end");
  if ((options & MACH_SEND_MSG) != 0) return send_message(message);
  return room >= sizeof message + sizeof(mach_msg_trailer_t) ? receive_message(mailbox, message) : MACH_RCV_TOO_LARGE;
}

void mach_msg_destroy(mach_msg_header_t* header) {
  const mach_port_t task = reinterpret_cast<dwell::agent::TaskMessage*>(header)->task.name;
  if (MACH_PORT_VALID(task)) fake::release(task);
}

kern_return_t task_for_pid(mach_port_name_t, int pid, mach_port_name_t* task) {
  return give_right(fake::is_refused(__func__) ? 0 : fake::task_of(pid), task);
}

kern_return_t pid_for_task(mach_port_name_t task, int* pid) {
  *pid = fake::pid_of(task);
  if (*pid != 0) return KERN_SUCCESS;
  *pid = -1;
  return KERN_FAILURE;
}

kern_return_t task_threads(task_inspect_t task, thread_act_array_t* threads, mach_msg_type_number_t* count) {
  if (fake::is_refused(__func__)) return KERN_INVALID_ARGUMENT;
  *threads = fake::threads_of(task, *count);
  return *threads != nullptr ? KERN_SUCCESS : MACH_SEND_INVALID_DEST;
}

kern_return_t task_suspend2(task_read_t task, task_suspension_token_t* token) {
  return fake::is_refused(__func__) || fake::fails_by_chance() ? KERN_FAILURE : give_right(fake::suspend(task), token);
}

kern_return_t task_resume2(task_suspension_token_t token) {
  return fake::resume(token) ? KERN_SUCCESS : MACH_SEND_INVALID_DEST;
}

kern_return_t task_info(task_name_t task, task_flavor_t flavor, task_info_t words, mach_msg_type_number_t* count) {
  if (flavor != TASK_DYLD_INFO || fake::pid_of(task) == 0 || fake::is_refused(__func__)) return KERN_INVALID_ARGUMENT;
  *output<task_dyld_info>(words, count) = {fake::kImageList, 368, TASK_DYLD_ALL_IMAGE_INFO_64};
  return KERN_SUCCESS;
}

kern_return_t thread_info(thread_inspect_t thread, thread_flavor_t flavor, thread_info_t words,
                          mach_msg_type_number_t* count) {
  if (flavor == THREAD_IDENTIFIER_INFO) {
    output<thread_identifier_info>(words, count)->thread_id = fake::tid_of(thread);
    return KERN_SUCCESS;
  }
  if (flavor != THREAD_EXTENDED_INFO) return KERN_INVALID_ARGUMENT;
  auto& info = *output<thread_extended_info>(words, count);
  fake::Word cpu_ns = 0;
  bool is_running = false;
  if (!fake::thread_status(thread, cpu_ns, is_running, info.pth_name)) return KERN_TERMINATED;
  info.pth_system_time = cpu_ns / 4000 * 1000;
  info.pth_user_time = cpu_ns / 1000 * 1000 - info.pth_system_time;
  info.pth_run_state = is_running ? TH_STATE_RUNNING : TH_STATE_WAITING;
  return KERN_SUCCESS;
}

kern_return_t thread_get_state(thread_read_t thread, thread_state_flavor_t flavor, thread_state_t words,
                               mach_msg_type_number_t* count) {
  if (flavor != x86_THREAD_STATE64) return KERN_INVALID_ARGUMENT;
  if (fake::fails_by_chance()) return KERN_ABORTED;
  auto* values = reinterpret_cast<fake::Word*>(output<x86_thread_state64_t>(words, count));
  return fake::thread_registers(thread, values) ? KERN_SUCCESS : KERN_TERMINATED;
}

kern_return_t vm_read_overwrite(vm_map_t task, vm_address_t address, vm_size_t size, vm_address_t destination,
                                vm_size_t* copied) {
  if (fake::is_refused(__func__)) return KERN_PROTECTION_FAILURE;
  if (!fake::read_memory(task, address, size, reinterpret_cast<void*>(destination))) return KERN_INVALID_ADDRESS;
  *copied = size;
  return KERN_SUCCESS;
}

kern_return_t vm_read(vm_map_t task, vm_address_t address, vm_size_t size, vm_offset_t* copy,
                      mach_msg_type_number_t* copied) {
  void* block = fake::new_block(size);
  *copy = reinterpret_cast<vm_offset_t>(block);
  *copied = size;
  if (!fake::is_refused(__func__) && fake::read_memory(task, address, size, block)) return KERN_SUCCESS;
  fake::free_block(*copy, size);
  return KERN_INVALID_ADDRESS;
}

kern_return_t vm_remap(vm_map_t, vm_address_t* target, vm_size_t size, vm_address_t, int flags, vm_map_t,
                       vm_address_t source, boolean_t, vm_prot_t*, vm_prot_t*, vm_inherit_t inheritance) {
  if (flags != (VM_FLAGS_FIXED | VM_FLAGS_OVERWRITE) || inheritance != VM_INHERIT_COPY) return KERN_INVALID_ARGUMENT;
  return fake::replace_code(*target, size, source) ? KERN_SUCCESS : KERN_NO_SPACE;
}

kern_return_t thread_switch(mach_port_name_t, int option, mach_msg_timeout_t ms) {
  if (option == SWITCH_OPTION_WAIT) fake::pause_ms(ms);
  return KERN_SUCCESS;
}

kern_return_t vm_deallocate(vm_map_t, vm_address_t address, vm_size_t size) {
  fake::free_block(address, size);
  return KERN_SUCCESS;
}

int csops(int, unsigned, void* flags, size_t) {
  *static_cast<unsigned*>(flags) = fake::signing_flags();
  return 0;
}

int sysctl(int* query, u_int, void* result, size_t*, void*, size_t) {
  static_cast<kinfo_proc*>(result)->kp_proc.p_flag = fake::is_translated(query[3]) ? P_TRANSLATED : 0;
  return 0;
}

int proc_pidinfo(int pid, int flavor, uint64_t, void* result, int size) {
  if (flavor != PROC_PIDVNODEPATHINFO || size != sizeof(proc_vnodepathinfo)) return 0;
  vnode_info_path& folder = static_cast<proc_vnodepathinfo*>(result)->pvi_cdir;
  return fake::working_folder(pid, folder.vip_path, sizeof folder.vip_path) > 0 ? size : 0;
}

int proc_pidpath(int pid, void* path, uint32_t size) { return fake::program_path(pid, static_cast<char*>(path), size); }

int proc_listchildpids(pid_t pid, void* pids, int size) {
  return fake::children_of(pid, static_cast<int*>(pids), size / sizeof(int));
}
}
