"""Real Ollama and llama-server on loopback, serving SmolLM2.

Opt in with SORGU_TEST_MODEL_SERVERS=1, and have either program on the PATH.
"""

import os
import subprocess
from urllib.request import urlopen

import pytest
from dspy.lm15 import Config, Message, Request

from sorgu import Database, SorguError, TextToSQL
from sorgu.bank import shipped_database
from sorgu.models.calling import call_model
from sorgu.models.choose import choose_lm
from sorgu.models.profile import model_profile
from sorgu.models.weights import FALLBACK, locate
from tests.servers import free_port, patiently, program, running
from tests.support import rows

pytestmark = pytest.mark.skipif(
    not os.environ.get("SORGU_TEST_MODEL_SERVERS"), reason="it takes minutes of CPU"
)

WINDOW = 3072


def wait_for(url):
    patiently(lambda: urlopen(url, timeout=5).close())


@pytest.fixture(scope="module", params=["ollama", "llama-server"])
def lm(request, tmp_path_factory):
    command, gguf = program(request.param), locate(FALLBACK)
    folder, port = tmp_path_factory.mktemp("server"), free_port()
    address = f"http://127.0.0.1:{port}"
    if request.param == "llama-server":
        with running(command, "-m", gguf, "-c", WINDOW, "--host", "127.0.0.1", "--port", port):
            wait_for(f"{address}/health")
            yield choose_lm("smol", address)
        return
    environment = os.environ | {
        "HOME": str(folder),
        "OLLAMA_HOST": address,
        "OLLAMA_CONTEXT_LENGTH": str(WINDOW),
        "OLLAMA_NO_CLOUD": "1",
    }
    (folder / "Modelfile").write_text(f"FROM {gguf}\n")
    with running(command, "serve", env=environment):
        wait_for(address)
        create = [command, "create", "smol"]
        subprocess.run(create, cwd=folder, env=environment, check=True, capture_output=True)
        yield choose_lm("ollama/smol", address)


def test_the_server_says_what_it_runs(lm):
    profile = model_profile(lm)
    assert (profile.capable, profile.window, profile.embedded) == (False, WINDOW, False)


@pytest.mark.parametrize(
    "options", [{"method": "direct"}, {"method": "assisted"}, {"preset": "standard"}], ids=str
)
def test_each_method_answers(lm, options):
    answer = TextToSQL(shipped_database(), lm=lm, **options)("How many products are there?")
    wanted = Database(shipped_database()).run("SELECT count(*) FROM product")
    assert (answer.status, rows(answer)) == ("answered", rows(wanted))


def test_a_prompt_past_the_window_is_an_error(lm):
    messages = (Message.user("one two " * WINDOW),)
    request = Request(model=lm.model, messages=messages, config=Config(max_tokens=1))
    with pytest.raises(SorguError) as caught:
        call_model(lm, model_profile(lm), lambda lm: lm(request))
    assert caught.value.code == "model_window"
