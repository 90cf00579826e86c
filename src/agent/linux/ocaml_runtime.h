#pragma once

#include "agent/ocaml_runtime.h"
