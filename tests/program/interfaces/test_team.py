"""Named users: signing in, what each may reach, curating, and the audit log."""

import json
from uuid import uuid4

import httpx
import pytest

from sorgu import Database, TextToSQL
from sorgu.errors import InputError
from sorgu.interfaces.web.sign_in import SignIn
from sorgu.interfaces.web.users import User, UsersFile, add_user
from tests.support import Script

COUNT = "SELECT count(*) FROM customer"
QUESTION = {"question": "Kaç müşterimiz var?", "scores": False}
TURN = {"id": 1, "question": "Kaç müşterimiz var?", "status": "answered", "sql": COUNT}


@pytest.fixture
def users(tmp_path):
    return tmp_path / "users.toml"


def as_user(client, token):
    headers = {"Authorization": f"Bearer {token}"}
    url = client.base_url.join("/api")
    return httpx.Client(base_url=url, headers=headers, timeout=client.timeout, trust_env=False)


@pytest.fixture
def team(serve, shop, users, tmp_path):
    """Two askers and a curator."""
    roles = {"ayşe": "asker", "burak": "asker", "cem": "curator"}
    tokens = [add_user(users, name, role) for name, role in roles.items()]
    program = TextToSQL(shop, lm=Script("SELECT name FROM customer").lm)
    client = serve(program, sign_in=SignIn(users=users), audit_log=tmp_path / "audit.jsonl")
    return [as_user(client, token) for token in tokens]


def test_the_file_holds_no_token_and_a_change_counts_at_once(team, users):
    ayse, burak, cem = team
    assert ayse.headers["authorization"].split()[1] not in users.read_text("utf-8")
    assert users.stat().st_mode & 0o077 == 0
    assert ayse.get("me").json() == {"name": "ayşe", "curator": False, "download_rows": 1_000_000}
    renewed = as_user(cem, add_user(users, "cem"))
    assert (cem.get("me").status_code, renewed.get("me").json()["curator"]) == (401, True)
    users.write_text("[users")
    assert burak.get("me").status_code == 503
    assert str(users) not in burak.get("me").text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[users.a]\nrole = 'boss'", "users.a.role"),
        ("[users.a]\ntoken = 'plain'", "users.a.token"),
        ("[users.a]\ndatabase = ''", "users.a.database"),
        (f"users.a.token_sha256 = '{'0' * 64}'\nusers.b.token_sha256 = '{'0' * 64}'", "same token"),
    ],
)
def test_a_faulty_users_file_names_its_fault(users, text, cause):
    users.write_text(text)
    with pytest.raises(InputError, match=cause):
        SignIn(users=users)


def test_the_command_adds_a_user_and_keeps_the_file_s_comments(command, users):
    users.write_text("# Satış ekibi\n", "utf-8")
    token = command("sorgu", "add-user", users, "Ayşe Işık", "--role", "curator").out.strip()
    assert UsersFile(users).with_token(token.encode()) == User(name="Ayşe Işık", is_curator=True)
    assert command("sorgu", "add-user", users, "cem", "--role", "boss").code == 2
    assert users.read_text("utf-8").startswith("# Satış ekibi")


def test_a_header_names_the_user_only_from_the_trusted_proxy(serve, shop, users):
    def name(*values, proxy="127.0.0.0/8", file=None):
        client = serve(TextToSQL(shop), sign_in=SignIn(None, file, "X-User", [proxy]))
        reply = client.get("/api/me", headers=[(b"X-User", value.encode()) for value in values])
        return reply.json().get("name", reply.status_code)

    assert name("ayşe") == "ayşe"
    assert (name("ayşe", proxy="192.0.2.1"), name(), name("ayşe", "cem")) == (401, 401, 401)
    users.write_text("[users.cem]")
    assert (name("cem", file=users), name("ayşe", file=users)) == ("cem", 401)
    users.write_text("[users.cem]\n[users.'*']")
    assert (name("Cem", file=users), name("ayşe", file=users)) == (401, "ayşe")
    with pytest.raises(InputError, match="together"):
        SignIn(header="X-User")


def test_conversations_pins_and_results_are_private(team, tmp_path):
    ayse, _, cem = team
    ayse.post("conversations/a", json=TURN | {"rows": [["Bora"]]}).raise_for_status()
    ayse.post("pins", json={"id": "p", "question": "Bu ay ciro"}).raise_for_status()
    cem.delete("conversations/a")
    cem.delete("pins/p")
    assert (cem.get("conversations").json(), cem.get("pins").json()) == ([], [])
    assert cem.get("conversations/a").status_code == 404
    assert [turn["sql"] for turn in ayse.get("conversations/a").json()] == [COUNT]
    assert len(ayse.get("pins").json()) == 1
    assert b"Bora" not in (tmp_path / "data" / "conversations.sqlite").read_bytes()

    run = {"sql": COUNT, "language": "tr"}
    run["result"] = ayse.post("run", json=run).json()["view"]["result"]
    assert ayse.post("run", json=run).json()["view"]["result"] == run["result"]
    assert cem.post("run", json=run).json()["view"]["result"] != run["result"]


def test_under_one_token_each_browser_has_its_own_conversations(serve, shop):
    client = as_user(serve(TextToSQL(shop), "s3cret"), "s3cret")
    one, other = ({"Sorgu-Browser": letter * 20} for letter in "ab")
    client.post("conversations/a", json=TURN, headers=one)
    assert [len(client.get("conversations", headers=key).json()) for key in (one, other)] == [1, 0]
    assert client.get("conversations").status_code == 400


def test_an_asker_proposes_and_only_a_curator_decides(team):
    ayse, burak, cem = team
    assert ayse.post("remember", json=QUESTION | {"sql": COUNT}).status_code == 204
    (proposal,) = cem.get("remembered").json()
    path, (change,) = f"remembered/{proposal['id']}", cem.get("remembered/changes").json()
    assert (proposal["state"], proposal["author"]) == ("proposed", "ayşe")
    assert burak.get("remembered").json() == []
    assert burak.post("ask", json=QUESTION).json()["sql"] != COUNT
    refused = [
        ayse.post(f"{path}/approve"),
        ayse.post(path, json=proposal),
        ayse.post("forget", json=QUESTION),
        ayse.get("remembered/changes"),
        burak.delete(path),
        burak.post(f"remembered/changes/{change['id']}/undo"),
    ]
    assert {reply.status_code for reply in refused} == {403}

    cem.post(f"{path}/approve").raise_for_status()
    assert burak.post("ask", json=QUESTION).json()["sql"] == COUNT
    assert ayse.delete(path).status_code == 403
    assert ayse.post(f"remembered/changes/{change['id']}/undo").json()["code"] == "changed_since"
    cem.post(path, json=proposal | {"sql": "SELECT 3"}).raise_for_status()
    cem.post("forget", json=QUESTION).raise_for_status()
    history = cem.get("remembered/changes").json()
    assert [(change["action"], change["author"]) for change in history] == [
        ("remove", "cem"),
        ("edit", "cem"),
        ("approve", "cem"),
        ("propose", "ayşe"),
    ]
    assert [earlier["sql"] for earlier in history[1]["earlier"]] == [COUNT]


def test_the_audit_log_has_who_what_and_which_sql_but_no_cell(team, tmp_path):
    ayse, burak, _ = team
    names, faulty = "SELECT name FROM customer", "SELECT json_extract('{}', name) FROM customer"
    assert ["Ada"] in ayse.post("ask", json=QUESTION).json()["rows"]
    burak.post("export", json={"sql": names})
    burak.post("run", json={"sql": faulty})
    log = tmp_path / "audit.jsonl"
    lines = list(map(json.loads, log.read_text("utf-8").splitlines()))
    assert [(line["user"], line["action"], line["sql"], line.get("rows")) for line in lines] == [
        ("ayşe", "ask", names, 3),
        ("burak", "export", names, 3),
        ("burak", "run", faulty, None),
    ]
    assert (lines[0]["question"], lines[2]["error"]) == (QUESTION["question"], "query")
    assert "Ada" not in log.read_text("utf-8")

    log.unlink()
    log.mkdir()
    assert ayse.post("run", json={"sql": names}).json()["code"] == "audit"


def test_a_user_s_own_role_keeps_its_rows_prompts_and_memory(serve, new_database, users):
    west, east = (f"{side}{uuid4().hex[:6]}" for side in ("west", "east"))
    url = new_database(
        "postgres",
        f"""
        CREATE TABLE customer (name TEXT, region TEXT, note TEXT)
        INSERT INTO customer VALUES ('Ada', '{west}', 'hidden'), ('Bora', '{east}', 'hidden')
        CREATE ROLE {west} LOGIN
        CREATE ROLE {east} LOGIN
        GRANT SELECT ON customer TO {west}, {east}
        ALTER TABLE customer ENABLE ROW LEVEL SECURITY
        CREATE POLICY by_region ON customer USING (region = current_user)
        """,
    )
    tokens = [add_user(users, role, "curator", url.replace("boss", role)) for role in (west, east)]
    script = Script(names := "SELECT name FROM customer")
    program = TextToSQL(Database(url, exclude="customer.note"), lm=script.lm)
    program.prepare()
    client = serve(program, sign_in=SignIn(users=users))
    ayse, burak = (as_user(client, token) for token in tokens)

    assert ayse.post("ask", json=QUESTION | {"scores": True}).json()["rows"] == [["Ada"]]
    assert "Ada" in script.everything
    ayse.post("remember", json={"question": "Adlar", "sql": f"{names} WHERE name = 'Ada'"})
    script.requests.clear()
    replies = [
        burak.post("ask", json={"question": "Adlar", "language": "tr"}),
        burak.post("run", json={"sql": "SELECT * FROM customer"}),
        burak.post("export", json={"sql": "SELECT * FROM customer"}),
        *map(burak.get, ("remembered", "remembered/changes", "examples", "schema")),
    ]
    seen = " ".join(reply.raise_for_status().text for reply in replies) + script.everything
    assert ("Bora" in seen, "'Ada'" in seen, '"Ada"' in seen, west in seen) == (True, *[False] * 3)
    assert "hidden" not in seen
    assert burak.post("tables", json={"question": "Ada kim?"}).json()["values"] == []

    locked_out = as_user(client, add_user(users, "new", None, url.replace("boss", "nobody")))
    reply = locked_out.get("schema")
    assert (reply.json()["code"], "nobody" in reply.text) == ("database", False)
