"""Downloads, from a stand-in for the Hub on loopback."""

import json
import shutil
import threading
import time
from types import SimpleNamespace

import pytest
from huggingface_hub import constants, hf_hub_download, snapshot_download
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

import transformer
from tests.checkpoint_makers import adapted, save_tiny
from tests.checkpoints.test_families import assert_agrees
from tests.stand_in_hub import serving_hub
from transformer import InputError
from transformer.checkpoints import fetching, hub
from transformer.checkpoints.loading import on_disk


@pytest.fixture
def stand_in(family_folders, tmp_path, monkeypatch):
    with serving_hub(family_folders["gpt2"]) as server:
        template = server.address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", server.address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        yield server


def test_the_size_comes_first_then_progress_and_then_no_network_is_needed(stand_in, family_folders):
    download = hub.plan("test/tiny")
    assert download.size == sum(path.stat().st_size for path in family_folders["gpt2"].iterdir())
    assert (stand_in.fetched, hub.downloaded("test/tiny")) == (["config.json"], None)
    progress = []
    fetching.fetch(download, progress.append)
    assert progress == sorted(progress)
    assert progress[0] < progress[-1] == download.size
    assert not {"pytorch_model.bin", "code.py"} & set(stand_in.fetched)

    stand_in.shutdown()
    stand_in.server_close()
    assert transformer.load("test/tiny").family == "gpt2"
    with pytest.raises(InputError, match=r"from 127\.0\.0\.1:.*HF_ENDPOINT"):
        transformer.load("test/other")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing", "not found"),
        ("gated", "is gated"),
        ("huge", "100.0 GB"),
        ("pickled", "pickles"),
        ("flaky", "failing or busy"),
        ("forbidden", "refused to serve .*403"),
        ("limited", "too many requests .*429"),
    ],
)
def test_refusals_name_their_cause_and_download_nothing(stand_in, name, cause, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: None)  # the client waits before it asks again
    with pytest.raises(InputError, match=cause):
        transformer.load(f"test/{name}")
    assert stand_in.fetched == []


@pytest.fixture
def cased(stand_in, family_folders, tmp_path):
    """A model whose small files matter."""
    folder = stand_in.more["test/cased"] = shutil.copytree(family_folders["bert"], tmp_path / "cased")
    (folder / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": False}))
    (folder / "generation_config.json").write_text(json.dumps({"eos_token_id": 7}))
    return ["config.json", "model.safetensors", "tokenizer.json"]


@pytest.mark.parametrize("also", [[], ["tokenizer_config.json"]])
def test_the_files_that_another_tool_left_out_are_fetched(stand_in, cased, also, monkeypatch):
    for file in cased + also:
        hf_hub_download("test/cased", file)
    assert hub.plan("test/cased").size < 10_000
    for is_offline in (False, True):
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", is_offline)
        model = transformer.load("test/cased")
        assert (model.run("T").source_tokens[1], model.vocabulary.ends[-1], model.notes) == ("T", 7, ())
    assert stand_in.fetched.count("model.safetensors") == 1


def test_offline_a_file_that_may_matter_is_named(cased, monkeypatch):
    def offline():
        with monkeypatch.context() as patch:
            patch.setattr(constants, "HF_HUB_OFFLINE", True)
            return transformer.load("test/cased")

    for file in cased:
        hf_hub_download("test/cased", file)
    with pytest.raises(InputError, match=r"these files: tokenizer_config\.json\. "):
        offline()
    hf_hub_download("test/cased", "tokenizer_config.json")
    assert "generation_config.json" in str(*offline().notes)  # nothing says whether it exists
    snapshot_download("test/cased", allow_patterns=cased)  # now the revision's list of files does
    with pytest.raises(InputError, match=r"these files: generation_config\.json\. "):
        offline()


def test_a_short_id_and_its_full_one_share_a_copy(stand_in, family_folders):
    stand_in.more = dict.fromkeys(["google-bert/bert-base-uncased", "test/bert-base-cased"], family_folders["bert"])
    folder = transformer.load("google-bert/bert-base-uncased").folder
    assert on_disk("bert-base-uncased") == folder
    transformer.load("test/bert-base-cased")
    assert on_disk("bert-base-cased") is None  # another owner's model is not that one


@pytest.mark.parametrize("is_on_the_hub", [True, False])
def test_an_adapters_base_is_planned_and_fetched_with_it(stand_in, tmp_path, is_on_the_hub, monkeypatch):
    base = save_tiny("gpt2", tmp_path / "base")
    base.name_or_path = "test/tiny"
    reference = adapted(base, tmp_path / "adapter", fan_in_fan_out=True, save={"save_embedding_layers": False})
    stand_in.more["test/lora"] = tmp_path / "adapter"
    name = "test/lora" if is_on_the_hub else str(tmp_path / "adapter")
    assert on_disk(name) is None
    download = hub.plan(name)
    own = sum(path.stat().st_size for path in (tmp_path / "adapter").glob("adapter_*"))
    assert download.size == hub.plan("test/tiny").size + own * is_on_the_hub
    fetching.fetch(download, lambda _: None)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    model = transformer.load(on_disk(name))
    assert_agrees(model.run("the cat"), reference, 1e-4)
    assert str(*model.notes) == "The LoRA adapter is merged into the weights of test/tiny."


def test_a_mirror_that_lists_no_sizes_is_asked_for_them(stand_in, monkeypatch):
    assert hub.plan("test/sizeless").size == hub.plan("test/tiny").size
    monkeypatch.setattr(hub.files, "MAX_FILE_BYTES", 1000)
    with pytest.raises(InputError, match="GB"):
        hub.plan("test/sizeless")


def test_xets_two_bars_and_its_thread_give_one_rising_count_on_the_callers(monkeypatch):
    def through_xet(name, file, tqdm_class):
        def work():
            for done in range(0, 1001, 250):
                rates = {"total_bytes_completion_rate": 1, "total_transfer_bytes_completion_rate": 1}
                counts = {
                    "total_bytes_completed": done,
                    "total_transfer_bytes_completed": done // 2,
                    "total_bytes": 1000,
                }
                reporter.update_progress(SimpleNamespace(**rates, **counts))
                time.sleep(0.03)

        with XetDownloadProgressReporter(
            reconstruction_desc="", total=1000, log_level=0, tqdm_class=tqdm_class
        ) as reporter:
            (thread := threading.Thread(target=work)).start()
            thread.join()
        return f"folder/{file}"

    monkeypatch.setattr(fetching, "hf_hub_download", through_xet)
    monkeypatch.setattr(fetching, "REPORT_EVERY", 0.005)
    reports = []
    fetching.fetch(
        hub.Download("a/b", {"one": 1000, "two": 1000}),
        lambda count: reports.append((threading.current_thread(), count)),
    )
    threads, counts = zip(*reports, strict=True)
    assert set(threads) == {threading.current_thread()}
    assert list(counts) == sorted(counts)
    assert counts[-1] == 2000
    assert set(counts) - {0, 1000, 2000}


def test_an_interrupted_download_stops(stand_in):
    def leave(received):
        if received:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fetching.fetch(hub.plan("test/slow"), leave)
    time.sleep(4 * stand_in.delay)
    assert "model.safetensors" not in stand_in.fetched


@pytest.mark.parametrize(
    "pasted",
    [
        "https://huggingface.co/{}",
        "huggingface.co/{}/",
        "https://hf.co/{}/tree/main",
        "{}/",
        "MIRROR/{}/blob/main/config.json?x=1",
    ],
)
def test_a_pasted_address_is_its_id(stand_in, pasted):
    for name in ("test/tiny", "gpt2", "a.b/c-1.5_B"):
        assert hub.id_in(pasted.format(name).replace("MIRROR", stand_in.address)) == name
    assert transformer.load(pasted.format("test/tiny").replace("MIRROR", stand_in.address)).name == "test/tiny"


@pytest.mark.parametrize(
    ("pasted", "cause"), [("https://example.com/a/b", "not the address"), ("hf.co/a/b/tree/v2", "main branch")]
)
def test_another_address_is_explained(stand_in, pasted, cause):
    with pytest.raises(InputError, match=cause):
        transformer.load(pasted)


def test_an_unrelated_config_is_not_a_model(tmp_path):
    (tmp_path / "config.json").write_text('{"port": 80}')
    with pytest.raises(InputError, match="not a model's config"):
        transformer.load(tmp_path)
