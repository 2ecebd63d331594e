import pytest

EVERY_KIND_OF_STEP = ("pocket", "zh-en-batchnorm", "bert", "gpt2", "t5", "qwen3", "classifier")


def only(*names):
    """Narrows a test's `any_model` to those that differ in what it checks."""
    return pytest.mark.parametrize("any_model", names, indirect=True)
