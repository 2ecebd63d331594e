import os
from contextlib import contextmanager

import pytest
import torch

import transformer
from tests import checkpoint_makers

torch.set_num_threads(1)  # the tensors are small, and a second thread only waits
os.environ["OMP_NUM_THREADS"] = "1"  # likewise in the kernels and commands that tests start
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of those would compile the whole package again


def pytest_collection_modifyitems(items):
    if not os.environ.get("GLASS_HUB_TESTS"):
        for item in items:
            if "hub" in item.keywords:
                item.add_marker(pytest.mark.skip(reason="downloads real checkpoints: run make test-slow"))


@pytest.fixture(scope="session")
def model():
    return transformer.load()


@pytest.fixture(scope="session")
def pocket():
    return transformer.load("pocket")


@pytest.fixture(scope="session")
def trace(model):
    return model.run("我有一只猫。")


@pytest.fixture(scope="session")
def family_folders(tmp_path_factory):
    """A tiny random checkpoint of each pretrained family."""
    root = tmp_path_factory.mktemp("families")
    for family in checkpoint_makers.ON_EVERY_PAGE:
        checkpoint_makers.save_tiny(family, root / family)
    return {family: root / family for family in checkpoint_makers.ON_EVERY_PAGE}


@pytest.fixture(
    scope="session", params=["zh-en", "zh-en-batchnorm", "pocket", "pocket-llama", *checkpoint_makers.ON_EVERY_PAGE]
)
def any_model(request, family_folders):
    return transformer.load(family_folders.get(request.param, request.param))


@pytest.fixture
def disk_full_at():
    """Inside it, the system refuses to let any file grow past so many bytes."""
    resource = pytest.importorskip("resource")

    @contextmanager
    def limited(size):
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    return limited
