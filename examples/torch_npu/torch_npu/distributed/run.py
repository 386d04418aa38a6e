"""The command torch_npu_run."""

import torch_npu


def _main() -> None:
    print(torch_npu.describe())
