#!/bin/bash
# Usage: generate_code.sh PYTHON VERSION
set -e
cd "$(dirname "$0")"
"$1" -B -m torchnpugen.gen third_party/op-plugin/op_plugin/config/operators.txt torch_npu/csrc/aten
