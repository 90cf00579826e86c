// The library does without the C++ runtime, but a build that is not optimised names this in its abstract classes.
extern "C" void __cxa_pure_virtual() { __builtin_trap(); }
