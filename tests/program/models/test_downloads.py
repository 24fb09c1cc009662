"""The hub's real client, against a mock hub on loopback that fails in the ways that networks do."""

import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants

from sorgu import SorguError
from sorgu.models import weights
from sorgu.retrievers.errors import ServiceError
from sorgu.retrievers.vectors.embedders import SentenceEmbedder

QWEN = "Qwen3-4B-Instruct-2507-Q4_0.gguf"


class HubHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.partition("/resolve/")[2].partition("/")[2]
        data = self.server.files.get(name, b"")
        status = self.server.status or (200 if data else 404)
        self.send_response(status)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", sha256(data).hexdigest())
        self.send_header("Content-Length", str(len(data)))
        if status == 404:
            self.send_header("X-Error-Code", "EntryNotFound")
        self.end_headers()
        return name, data

    def do_GET(self):
        name, data = self.do_HEAD()
        self.server.fetched.append(name)
        if name not in self.server.cut:
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.files, server.status, server.cut, server.fetched = {QWEN: b"GGUF"}, None, (), []
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr("time.sleep", lambda seconds: None)
        monkeypatch.setenv("SORGU_CACHE", str(tmp_path))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("status", [403, 404])
def test_a_hub_that_refuses_the_default_gives_the_fallback_with_one_line(hub, caplog, status):
    hub.status = status
    assert weights.default_model() == weights.FALLBACK
    assert len(caplog.records) == 1


@pytest.mark.parametrize(("status", "cut"), [(503, ()), (407, ()), (None, [QWEN])])
def test_a_passing_failure_is_one_sentence_and_the_next_run_succeeds(hub, status, cut):
    hub.status, hub.cut = status, cut
    with pytest.raises(SorguError, match="run again") as caught:
        weights.default_model()
    assert caught.value.code == "model_download"
    hub.status, hub.cut = None, ()
    assert weights.locate(weights.default_model()).read_bytes() == b"GGUF"


def test_a_fallback_on_disk_serves_only_while_the_hub_fails(hub):
    converted = weights._converted(weights.FALLBACK)
    converted.parent.mkdir()
    converted.touch()
    hub.status = 503
    assert weights.default_model() == weights.FALLBACK
    hub.status = None
    assert weights.default_model() == weights.PREFERRED


@pytest.fixture(scope="module")
def embedder_files(tmp_path_factory):
    from sentence_transformers import SentenceTransformer
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("embedder")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "sale", "city"]
    BertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained(folder)
    shape = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    BertModel(BertConfig(vocab_size=len(words), intermediate_size=8, **shape)).save_pretrained(
        folder
    )
    SentenceTransformer(str(folder)).save(str(folder), create_model_card=False)
    files = filter(Path.is_file, folder.rglob("*"))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


@pytest.mark.parametrize("cut", ["tokenizer.json", "1_Pooling/config.json"])
def test_an_embedders_cut_download_is_finished_quietly(embedder_files, hub, capfd, cut):
    embedder = SentenceEmbedder(f"org/cut-at-{cut[0]}")
    hub.files, hub.cut = embedder_files, [cut]
    with pytest.raises(ServiceError, match="run again"):
        embedder.embed(["sale"], "query")
    hub.cut = ()
    sale, city = embedder.embed(["sale", "city"], "query")
    assert sale @ city < 0.999  # with an empty vocabulary they would be equal
    assert hub.fetched.count("model.safetensors") == 1
    assert "%|" not in capfd.readouterr().err
