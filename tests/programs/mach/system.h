#pragma once

// What the stand-in for dyld gives a program, beside its imports.

typedef void Work(void);  // NOLINT(modernize-use-using)

struct System {
  char** arguments;
  char*** environment;
  int (*main)(struct System*);

  // These are Mach-O code, from system.c.
  void* (*thread_start)(void* work);
  long (*cpu_ns)(void);
  void (*sleep_ms)(long ms);
  void (*call_back)(Work* work);

  void (*print)(const char* text, long number);
  unsigned long (*create_thread)(Work* work, const char* name);
  void (*join_thread)(unsigned long thread);
  int (*fork)(void);
  int (*execve)(const char* path, char* const* arguments, char* const* environment);
  int (*spawn)(int* pid, const char* path, const void*, const void*, char* const* arguments, char* const* environment);
  int (*wait)(int* status);
  void (*exit)(int status);
  Work* (*load_plugin)(const char* file);
  void (*unload_plugin)(void);
  int (*linked_main)(int count, char** arguments);
};
