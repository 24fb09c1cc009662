"""The page in headless Chromium, in Turkish. One file, so that all tests share one browser."""

import re
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from sorgu import Database, TextToSQL
from sorgu.bank import DEMO_GLOSSARY, shipped_database
from sorgu.errors import DatabaseError
from sorgu.interfaces.web.sign_in import SignIn
from sorgu.interfaces.web.users import add_user
from sorgu.models.failures import ModelFailedError
from sorgu.models.local import local_lm
from sorgu.models.weights import FALLBACK
from tests.servers import program as installed
from tests.support import Script, execute

BY_CITY = "SELECT city, count(*) FROM customer GROUP BY city"
TOTAL = "SELECT sum(qty) FROM sale"
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 700}
on_both = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=installed("chromium"), args=FLAGS)


@pytest.fixture
def open_page(browser):
    """Each page is another person's browser. None may throw, or call another site."""
    pages, faults = [], []

    def open_page(client, size=DESKTOP, link=""):
        url = str(client.base_url)
        page = browser.new_page(locale="tr-TR", viewport=size, timezone_id="America/Denver")
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: url in sent.url or faults.append(sent.url))
        page.goto(url + link)
        return page

    yield open_page
    for page in pages:
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
        page.close()
    assert faults == []


@pytest.fixture
def script():
    return Script(BY_CITY)


@pytest.fixture
def visit(open_page, serve, shop, script):
    def visit(size=DESKTOP, **options):
        return open_page(serve(TextToSQL(shop, lm=script.lm, **options)), size)

    return visit


def ask(page, question):
    count = page.locator("article").count()
    page.locator("#question").fill(question)
    page.keyboard.press("Enter")
    card = page.locator("article").nth(count)
    expect(card).to_have_attribute("data-status", re.compile("^(?!working)"))
    return card


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def go(page, name):
    if page.viewport_size == PHONE:
        press(page, "Menü")
    page.get_by_role("navigation").get_by_role("link", name=name).click()


def downloaded(page, card):
    with page.expect_download() as download:
        press(card, "CSV indir")
    return download.value.path().read_text("utf-8-sig").splitlines()


def failing(error):
    def reply(_):
        raise error

    return reply


@on_both
def test_a_conversation_with_the_real_embedded_program(open_page, serve, size):
    program = TextToSQL(shipped_database(), glossary=DEMO_GLOSSARY, lm=local_lm(FALLBACK))
    program.prepare()  # as `sorgu serve` does; a first download would outlast the page's wait
    page = open_page(serve(program), size)
    press(page, "İzmir'de kaç müşterimiz var?")
    expect(page.locator("article dd")).to_have_text("3")
    card = ask(page, "Kategorilere göre ciro")
    expect(card.locator(".bartext")).to_have_text(["₺3.490,00", "₺4.680,00", "₺1.600,00"])
    card = ask(page, "Sadece İzmir")
    expect(card).to_contain_text("“Kategorilere göre ciro” sorusunun devamı")
    expect(card.locator(".explanation")).to_contain_text("İzmir")
    expect(card.get_by_role("cell")).to_have_text(["Mutfak", "₺2.600,00", "Ofis", "₺600,00"])
    assert downloaded(page, card) == ["Kategori;Ciro", "Mutfak;2600,0", "Ofis;600,0"]
    expect(ask(page, "Geçen ay ciro ne kadar?").locator("dd")).to_have_text("₺3.470,00")
    expect(ask(page, "Müşterileri sil")).to_contain_text("yalnızca okur")


@on_both
def test_an_answer_is_explained_formatted_and_charted(visit, script, shop, size):
    execute(shop, "INSERT INTO sale VALUES (2, 1, 4)")
    script.replies = [
        "SELECT 2026 AS yil, id AS ay, 18195505.1 * id AS tutar_tl FROM customer ORDER BY id DESC",
        "SELECT '2023-01-01T00:00:00' AS tarih, 2.125 AS kur, 100.0 * 1 / 8 AS oran, count(*) "
        "FROM sale",
        "SELECT city, title, sum(qty) FROM sale JOIN customer c ON c.id = customer_id "
        "JOIN product p ON p.id = product_id GROUP BY 1, 2",
    ]
    page = visit(size)
    card = ask(page, "Aylık tutar")
    expect(card.locator(".body > *").first).to_contain_text("Müşteri kayıtlarından")
    expect(card.get_by_role("row").nth(1).locator("td")).to_have_text(
        ["2026", "Mart", "₺54.586.515,30"]
    )
    expect(card.locator(".xtick")).to_have_text(["Oca2026", "Şub2026", "Mar2026"])
    press(card, "Çizgi")
    expect(card.locator(".scatterlayer .point")).to_have_count(3)
    press(card, "Neden?")
    expect(card).to_contain_text("şu verilerden hesaplandı: Müşteri.")

    card = ask(page, "Özet")
    expect(card.locator("dt")).to_have_text(["Tarih", "Kur", "Oran", "Adet"])
    expect(card.locator("dd")).to_have_text(["01.01.2023", "2,125", "%12,5", "4"])
    card = ask(page, "Şehir ve ürün")
    press(card, "Yığılmış")
    expect(card.locator(".legendtext")).to_have_text(["nut;bolt", "hammer"])


def test_the_scores_are_fetched_when_unfolded_and_english_is_a_press_away(visit):
    page, calls = visit(), []
    page.on("request", lambda sent: sent.url.endswith("/tables") and calls.append(sent))
    card = ask(page, "Her şehirde kaç müşteri var?")
    press(card, "Neden?")
    assert calls == []
    card.get_by_text("Arama puanları").click()
    expect(card.get_by_role("region", name="Arama puanları")).to_contain_text("customer")
    press(page, "English")
    expect(card.get_by_role("columnheader")).to_have_text(["City", "Count"])
    expect(card.locator(".explanation")).to_contain_text("each city")


@on_both
def test_an_unsure_answer_shows_no_figure_until_one_is_picked(visit, script, size):
    script.replies = [f"SELECT count(*) FROM sale; {TOTAL};", "ASK: Hangi ürün?", TOTAL]
    page = visit(size)
    card = ask(page, "Ne kadar sattık?")
    expect(card.locator(".choice")).to_have_count(2)
    assert not re.search(r"\d", card.inner_text())
    card.locator(".choice").last.click()
    expect(card.locator("dd")).to_have_text("18")

    expect(ask(page, "Ürünün satışı")).to_contain_text("Hangi ürün?")
    expect(ask(page, "Hepsi")).to_contain_text("“Ürünün satışı” sorusunun devamı")
    assert "Hangi ürün?" in script.prompts[-1]


def test_each_other_outcome_is_in_turkish_and_text_stays_text(visit, script, shop):
    markup = "<img src=x><a href='https://example.com'>x</a>"
    execute(shop, f'UPDATE customer SET name = "{markup}" || id')
    page = visit(PHONE)
    for reply, said in [
        ("SELECT name FROM customer WHERE city = 'Rize'", "uyan kayıt yok"),
        ("SELECT sum(age) FROM customer", "çalışan bir sorgu yazılamadı"),
        ("DROP TABLE sale", "yalnızca"),
        ("SELECT * FROM pragma_table_info('sale')", "Verilerde neler var?"),
        (failing(DatabaseError("Cannot open ali@db.example.")), "Veritabanına şu an ulaşılamıyor"),
        (failing(ModelFailedError("Refused by db.example.", "model_key")), "anahtarını kabul"),
    ]:
        script.replies = [reply]
        card = ask(page, "Müşteriler")
        expect(card).to_contain_text(said)
        assert not re.search(r"\b(the|only|no such|example)\b", card.inner_text(), re.IGNORECASE)

    script.replies = [f'SELECT name AS "{markup}", id * 1.5 AS "<b>x</b>" FROM customer']
    card = ask(page, markup)
    expect(card.get_by_role("cell").first).to_have_text(f"{markup}1")
    expect(card.locator(".annotation").first).to_contain_text("<img src=x>")
    assert card.locator("img, a, b").count() == 0


@on_both
def test_a_conversation_survives_a_reload_and_back(open_page, serve, shop, script, size):
    script.replies = [TOTAL, "NONE: Bu bilgi yok.", f"-- follow-up\n{TOTAL} WHERE qty > 1", TOTAL]
    client = serve(TextToSQL(shop, lm=script.lm))
    page = open_page(client, size)
    first = ask(page, "Toplam satış")
    ask(page, "Hava nasıl?")
    expect(page.locator(".composer")).to_contain_text("şuna eklenir: “Toplam satış”")
    with page.expect_response(lambda got: '"continues":1' in (got.request.post_data or "")):
        last = ask(page, "Sadece 1'den büyükler")
    execute(shop, "DELETE FROM sale WHERE qty = 12")
    page.reload()
    expect(last).to_contain_text("“Toplam satış” sorusunun devamı")
    expect(last.locator("dd")).to_have_text("17")
    go(page, "Veriler")
    page.go_back()
    first.scroll_into_view_if_needed()
    expect(first.locator("dd")).to_have_text("18")

    press(last, "Yeni soru olarak sor")
    expect(last.locator("dd")).to_have_text("6")
    assert "Toplam satış" not in script.prompts[-1]
    go(page, "Yeni konuşma")
    go(page, "Toplam satış")
    expect(page.locator("article")).to_have_count(3)
    stranger = open_page(client, size, f"#{page.url.split('#')[1]}")
    expect(stranger.get_by_role("alert")).to_contain_text("Bu konuşma bulunamadı")


@on_both
def test_an_example_is_pinned_and_runs_afresh(visit, script, shop, size):
    script.replies = [TOTAL]
    page = visit(size, glossary={"metrics": {"satılan adet": "SUM(sale.qty)"}})
    press(page, "Satılan adet ne kadar?")
    press(page, "Sabitle")
    expect(page.get_by_role("button", name="Panoda")).to_be_visible()
    execute(shop, "INSERT INTO sale VALUES (1, 1, 1000)")
    go(page, "Panom")
    expect(page.locator(".board dd")).to_have_text("1.018")
    press(page, "Panodan kaldır")
    expect(page.get_by_role("main")).to_contain_text("Henüz sabitlenmiş soru yok")


@on_both
def test_a_long_table_sorts_scrolls_and_downloads_whole(visit, script, shop, size):
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 25000)"
    execute(shop, f"CREATE TABLE big AS {numbers} SELECT 'Müşteri ' || i ad, i * 1.5 tutar FROM n")
    script.replies = ["SELECT * FROM big", "SELECT name FROM customer"]
    page = visit(size)
    card = ask(page, "Hepsini listele")
    expect(card).to_contain_text("ilk 10.000 satır")
    press(card, "Tutar")
    expect(card.get_by_role("cell").nth(1)).to_have_text("15.000,00")
    card.get_by_role("region").evaluate("grid => grid.scrollTop = grid.scrollHeight")
    expect(card.get_by_role("cell").last).to_have_text("1,50")
    assert card.get_by_role("row").count() < 50
    lines = downloaded(page, card)
    assert (len(lines), lines[:2]) == (25_001, ["Ad;Tutar", "Müşteri 1;1,5"])
    expect(card).to_contain_text("yeniden çalıştırıldı: 25.000 satır")

    execute(shop, "UPDATE customer SET name = 'Çağrı' WHERE id = 1; DROP TABLE big")
    card = ask(page, "Müşteriler")
    press(card, "Ad")
    execute(shop, "DELETE FROM customer")
    assert downloaded(page, card) == ["Ad", "Bora", "Can", "Çağrı"]


@on_both
def test_the_sql_can_be_supplied_corrected_and_remembered(visit, script, shop, size):
    script.replies = ["NONE: Bu bilgi yok."]
    page = visit(size)
    card = ask(page, "Cevap ne?")
    (colleague := TextToSQL(shop)).remember("Cevap ne?", "SELECT 7")
    press(card, "Sorguyu kendiniz yazın")
    card.get_by_role("textbox").fill("SELECT name FROM customer")
    page.keyboard.press("Control+Enter")
    expect(card.get_by_role("cell")).to_have_count(3)
    card.get_by_role("textbox").fill("SELECT yok FROM customer")
    press(card, "Çalıştır")
    expect(card.get_by_role("alert")).to_be_in_viewport()
    expect(card.get_by_role("cell")).to_have_count(0)

    card.get_by_role("textbox").fill("SELECT 1")
    press(card, "Çalıştır")
    card.get_by_role("textbox").fill("SELECT 42")
    card.get_by_role("button", name="Doğru, hatırla").dblclick(delay=60)
    undo = card.get_by_role("button", name="Hatırlandı. Geri al")
    expect(undo).to_be_visible()
    expect(card.locator("dd")).to_have_text("42")
    assert colleague.remembered() == [("Cevap ne?", "SELECT 42")]
    undo.click()
    expect(undo).to_be_hidden()
    assert colleague.remembered() == [("Cevap ne?", "SELECT 7")]


def test_a_double_click_asks_once_escape_cancels_and_the_focus_stays(visit, script):
    release = threading.Event()
    script.replies = [TOTAL, lambda _: release.wait(60) and TOTAL]
    page = visit()
    expect(page.locator("#question")).to_be_focused()
    first = ask(page, "Toplam satış")
    press(first, "SQL")
    second, third = page.locator("article").nth(1), page.locator("article").nth(2)
    page.locator("#question").fill("Yavaş soru")
    page.locator("#send").dblclick()
    expect(second.get_by_role("status")).to_have_text("Sorgu yazılıyor")
    page.keyboard.press("Escape")
    expect(second).to_contain_text("İptal edildi")
    expect(page.locator("#question")).to_have_value("Yavaş soru")

    page.locator("#send").dblclick()
    first.get_by_role("textbox").fill("SELECT yarım")
    release.set()
    expect(third.locator("dd")).to_have_text("18")
    expect(first.get_by_role("textbox")).to_be_focused()
    expect(page.locator("article")).to_have_count(3)


@on_both
def test_searching_the_data_lists_the_matching_columns(open_page, serve, shop, size):
    others = ", ".join(f"alan_{number}" for number in range(10))
    tables = [f"CREATE TABLE t{number} (KDV_ORANI, {others});" for number in range(300)]
    execute(shop, f"BEGIN; {' '.join(tables)} ALTER TABLE customer ADD kredi_limiti; COMMIT")
    page = open_page(serve(TextToSQL(Database(shop))), size, "#/data")
    page.get_by_role("searchbox").fill("KREDİ limiti")
    expect(page.locator("dt code")).to_have_text(["kredi_limiti"])
    expect(page.locator("summary strong")).to_have_text(["Müşteri"])
    page.get_by_role("searchbox").fill("kdv")
    expect(page.locator("dt code")).to_have_text(["KDV_ORANI"] * 20)
    expect(page.get_by_role("button", name="Daha fazla göster (280)")).to_be_visible()


def test_a_bad_token_gets_a_message_and_the_box(open_page, serve, shop):
    client = serve(TextToSQL(shop), "a<b%41")
    page = open_page(client, PHONE, "#token=şifre")
    expect(page.get_by_role("alert")).to_contain_text("geçerli değil")
    page.get_by_label("Erişim anahtarı").fill("şifre")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Türkçe harf")
    page.get_by_label("Erişim anahtarı").fill("a<b%41")
    page.keyboard.press("Enter")
    expect(page.locator("#question")).to_be_visible()
    expect(open_page(client, PHONE, "#token=a<b%41").locator("#question")).to_be_visible()


@on_both
def test_an_asker_proposes_and_a_curator_approves(open_page, serve, shop, script, tmp_path, size):
    users = tmp_path / "users.toml"
    tokens = add_user(users, "ayşe"), add_user(users, "cem", "curator")
    script.replies = [TOTAL]
    client = serve(TextToSQL(shop, lm=script.lm), sign_in=SignIn(users=users))
    asker = open_page(client, size, f"#token={tokens[0]}")
    press(ask(asker, "Toplam satış"), "Doğru, ekibe öner")
    expect(asker.locator("article")).to_contain_text("Onaya gönderildi")

    curator = open_page(client, size, f"#token={tokens[1]}")
    go(curator, "Kayıtlı sorular")
    expect(curator.locator("article")).to_contain_text("ayşe")
    press(curator, "Onayla")
    press(curator, "Onaylı (1)")
    press(curator, "Düzenle")
    curator.get_by_label("SQL").fill("SELECT 42")
    press(curator, "Kaydet")
    expect(curator.locator("#toast")).to_contain_text("Düzenlendi")
    expect(curator.locator("form")).to_have_count(0)
    expect(ask(asker, "toplam satis").locator("dd")).to_have_text("42")
    press(curator, "Kaldır")
    expect(curator.locator("article")).to_have_count(0)
    press(curator, "Geçmiş")
    expect(curator.locator("article .badge")).to_have_text(
        ["Kaldırıldı", "Düzenlendi", "Onaylandı", "Önerildi"]
    )

    add_user(users, "ayşe")
    asker.locator("#question").fill("Yeni soru")
    asker.keyboard.press("Enter")
    expect(asker.get_by_role("alert")).to_contain_text("değiştirilmiş")
    expect(asker.get_by_label("Erişim anahtarı")).to_be_focused()
