"""The page in headless Chromium."""

import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from sorgu import Database, TextToSQL
from sorgu.bank import shipped_database
from sorgu.models.local import local_lm
from sorgu.models.weights import FALLBACK
from tests.servers import program
from tests.support import Script, execute

BY_CITY = "SELECT city, count(*) AS total FROM customer GROUP BY city"
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=FLAGS)


@pytest.fixture
def visit(browser, serve):
    pages, faults = [], []

    def visit(program, token=None, **options):
        url = str(serve(program, token).base_url)
        pages.append(page := browser.new_page(**{"locale": "tr-TR"} | options))
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith(url) or faults.append(r.url))
        page.goto(url)
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []


def ask(page, question):
    """By keyboard alone: the field has the focus at the start and after each answer."""
    expect(page.locator("#question")).to_be_focused()
    page.keyboard.insert_text(question)
    page.keyboard.press("Enter")
    expect(page.locator("#send")).to_be_visible()
    return page.locator("article").last


def test_from_question_to_download_with_the_real_model(visit):
    page = visit(TextToSQL(shipped_database(), lm=local_lm(FALLBACK).copy(cache=False)))
    card = ask(page, "Her şehirde kaç müşteri var?")
    expect(card.get_by_role("img")).to_contain_text("İstanbul")
    with page.expect_download() as download:
        card.get_by_text("CSV indir").click()
    assert "İzmir,3" in download.value.path().read_text("utf-8-sig").splitlines()


def test_follow_up_edit_remember_and_explain(visit, shop):
    script = Script(BY_CITY, f"{BY_CITY} HAVING count(*) > 1", english="Customers by city?")
    page = visit(program := TextToSQL(shop, lm=script.lm))
    first = ask(page, "Her şehirde kaç müşteri var?")
    expect(first).to_contain_text("Şöyle anlaşıldı: Customers by city?")
    expect(first.locator("svg rect")).to_have_count(2)
    expect(ask(page, "Sadece 1'den fazla olanlar")).to_contain_text("devamı")
    assert BY_CITY in script.prompts[1]

    page.get_by_text("English").click()
    card = page.locator("article").first
    card.get_by_text("Why these tables?").click()
    expect(card.get_by_role("row", name="customer").first).to_contain_text("needed")
    card.get_by_text("SQL", exact=True).click()
    for sql, shown in [("DROP TABLE sale", "Only a query that reads"), ("SELECT 41 + 1", "42")]:
        card.get_by_role("textbox").fill(sql)
        card.get_by_text("Run again").click()
        expect(card).to_contain_text(shown)
    card.get_by_text("Right, remember this").click()
    expect(card).to_contain_text("Remembered")
    assert program.remembered() == [("Her şehirde kaç müşteri var?", "SELECT 41 + 1")]
    page.locator("#filter").fill("QTY")
    expect(page.locator("#schema summary")).to_have_text(["sale"])


def test_each_outcome_is_said_in_plain_words_on_a_phone(visit, shop):
    markup = "<script>document.title=1</script><img src=x>" * 3
    execute(shop, f"UPDATE customer SET name = '{markup}'")
    program = TextToSQL(Database(shop, max_rows=2), lm=(script := Script("")).lm)
    page = visit(program, viewport={"width": 360, "height": 700})
    for question, reply, said in [
        (f"List the customers {markup}", f'SELECT name AS "{markup}" FROM customer', "kesildi"),
        (
            "Which customers live in Rize?",
            "SELECT 1 FROM customer WHERE city = 'Rize'",
            "bulunamadı",
        ),
        ("Delete the customers.", "", "yalnızca okur"),
        ("How many customers are there?", "SELECT max(title) FROM product", "yanlış olabilir"),
        ("How many sales are there?", "SELECT (", "yazılamadı"),
    ]:
        script.replies = [reply]
        expect(ask(page, question).get_by_role("status")).to_contain_text(said)
    expect(page.get_by_role("cell").first).to_have_text(markup)
    assert (page.title(), page.locator("main img, main script").count()) == ("sorgu", 0)
    assert page.locator("html").evaluate("node => node.scrollWidth") <= 360


def test_a_token_stages_and_cancelling(visit, shop):
    release = threading.Event()
    page = visit(TextToSQL(shop, lm=Script(lambda _: release.wait() and BY_CITY).lm), "s3cret")
    page.get_by_label("Erişim anahtarı").fill("s3cret")
    page.keyboard.press("Enter")
    expect(page.locator("#schema summary")).to_have_count(3)
    page.locator("#question").fill("Kaç müşteri var?")
    page.keyboard.press("Enter")
    expect(page.locator(".stages li").last).to_have_text("Sorgu yazılıyor")
    page.keyboard.press("Escape")
    release.set()
    expect(page.locator("article")).to_contain_text("İptal edildi")
    expect(page.locator("#question")).to_have_value("Kaç müşteri var?")
