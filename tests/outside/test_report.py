"""Tests report.html as its reader meets it: on a phone, after Back, in a search and on paper."""

import io
import re
import subprocess

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

PHONE = {"width": 375, "height": 667}
BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
A4_IN_PIXELS = 718

# This script finds each cell of a table or a listing whose right edge is past that of its frame, or of the page.
CUT_OFF = """() => [...document.querySelectorAll("td, th, .meter b")].filter((cell) => {
  const frame = cell.closest(".scroll, .listing, main").getBoundingClientRect();
  return cell.getBoundingClientRect().right > Math.min(frame.right, innerWidth) + 1;
}).map((cell) => cell.textContent)"""


def line(url, agent="Googlebot/2.1", referrer="-"):
    return f'192.0.2.1 - - [02/Mar/2026:10:00:00 +0000] "GET {url} HTTP/1.1" 200 1 "{referrer}" "{agent}"\n'


@pytest.fixture
def report(robolog, root, tmp_path):
    """Returns the address of a report on the sample log and some more lines."""

    def make(more="", draft=None, live=None):
        files = {"new.txt": draft, "live.txt": live}
        for name, text in files.items():
            (tmp_path / name).write_text(text or (root / "samples" / name).read_text())
        (tmp_path / "more.log").write_text(more)
        inputs = [root / "samples/access.log.gz", tmp_path / "more.log"]
        flags = ["--robots", tmp_path / "new.txt", "--baseline", tmp_path / "live.txt", "--out", tmp_path / "out"]
        subprocess.run([robolog, "replay", *inputs, *flags], check=True, stdout=subprocess.DEVNULL)
        return (tmp_path / "out/report.html").as_uri()

    return make


@pytest.mark.parametrize("script", [True, False])
def test_a_phone_shows_the_decision_and_the_worst_line_first_and_cuts_no_figure(browser, report, script):
    page = browser.new_context(viewport=PHONE, java_script_enabled=script).new_page()
    page.goto(report())
    for selector, words in [("h1", "Do not ship"), (".worst", "Disallow: /s")]:
        part = page.locator(selector).first
        box = part.bounding_box()
        assert words in part.inner_text() and box["y"] + box["height"] <= PHONE["height"]
    page.click("#line1-7 summary")
    assert page.evaluate(CUT_OFF) == []


def test_a_removed_line_has_its_number_and_opens_to_its_urls(browser, report):
    page = browser.new_page()
    page.goto(report(line("/account/list") * 3))
    page.get_by_role("link", name="Line 3 of live.txt").click()
    removed = page.locator("#old1-3")
    expect(removed.locator(".number")).to_have_text("3")
    expect(removed.locator("summary")).to_contain_text("opens at least 2 URLs")
    expect(removed.locator(".meter b").first).to_have_text("3")
    expect(removed.get_by_role("row", name="/account/orders")).to_be_visible()


def test_a_landings_finding_opens_the_pages_that_lose_visits_and_a_search_finds_each(browser, report):
    pages = [f"/sale/th%C3%A9-{number}" for number in range(300)]
    page = browser.new_page()
    page.goto(report("".join(line(url, BROWSER, "https://www.google.com/") for url in pages)))
    page.click(".worst a")
    first_table = page.locator("#line1-7 table").first
    expect(first_table.locator("th").first).to_have_text("Pages that lose search visits")
    expect(first_table.locator("td").first).to_have_text("/sale/ceylon")

    search, rows = page.get_by_label("Find a URL"), page.locator("#search tbody tr")
    for typed in ["/sale/th%c3%a9-299", "THÉ-299", " https://shop.example/sale/thé-299?utm_source=x#top "]:
        search.fill(typed)
        expect(rows).to_have_text([re.compile("/sale/th%C3%A9-299.*lose search visits.*Search visits: 1")])
    search.fill("https://shop.example/sale/never-requested")
    expect(page.locator("#search .applied")).to_contain_text("does not mean that it is safe")

    for part in [page.locator("#line1-7 [data-harm=landings-blocked]"), page.locator("section[data-code]").first]:
        part.get_by_role("button", name="List them all").click()
        expect(part).to_contain_text("200 of 310 rows")
        part.get_by_role("button", name="Show more").click()
        expect(part.locator("tbody tr")).to_have_count(310)


def test_many_visited_pages_do_not_crowd_other_urls_at_risk_out_of_the_search(browser, report):
    visits = "".join(line(f"/sale/{'long-name-' * 20}{n}", BROWSER, "https://www.google.com/") for n in range(6000))
    page = browser.new_page()
    page.goto(report(visits))
    for url in ["/assets/shop.css", "/slides/japan.jpg"]:
        page.get_by_label("Find a URL").fill(url)
        expect(page.locator("#search tbody tr").first).not_to_contain_text("Newly blocked")
        expect(page.locator("#search tbody tr").first).to_contain_text(url)
    page.get_by_label("Find a URL").fill("/sale/not-listed")
    expect(page.locator("#search .applied")).to_contain_text("no room for")


def test_the_search_heeds_a_pasted_host_and_prefers_a_masked_url_to_a_longer_one(browser, robolog, tmp_path):
    lines = [f"{host}:443 {line(url)}" for host, url in [("a.example", "/p?id=1234"), ("b.example", "/only-b")]] * 200
    lines.append("a.example:443 " + line("/p?id=123", BROWSER, "https://www.google.com/"))
    (tmp_path / "a.log").write_text("".join(lines))
    (tmp_path / "new.txt").write_text("User-agent: *\nDisallow: /p\nDisallow: /only\n")
    subprocess.run([robolog, "replay", "a.log", "--robots", "new.txt", "--out", "out"], cwd=tmp_path, check=True)
    page = browser.new_page()
    page.goto((tmp_path / "out/report.html").as_uri())
    search, summary = page.get_by_label("Find a URL"), page.locator("#search .applied")
    search.fill("https://a.example/p?id=123")
    expect(page.locator("#search tbody code")).to_have_text(["a.example/p?id=*", "a.example/p?id=1234"])
    search.fill("https://b.example/only-b")
    expect(summary).to_contain_text("This URL has 1 row")
    search.fill("https://a.example/only-b")
    expect(summary).to_contain_text("not for a.example")


def test_with_one_crawler_chosen_an_open_rule_shows_only_its_figures(browser, report):
    page = browser.new_page()
    page.goto(report())
    page.click("#line1-14 summary")
    page.select_option("select", label="GPTBot")
    details = page.locator("#line1-14 .more")
    expect(details).to_contain_text("For GPTBot, this line blocks 472 of its requests", use_inner_text=True)
    assert "ClaudeBot" not in details.inner_text() and "of 363 rows" in details.inner_text()
    page.select_option("select", label="All crawlers")
    expect(details).to_contain_text("ClaudeBot", use_inner_text=True)


def test_after_back_the_figures_are_those_of_the_crawler_that_the_control_names(browser, report, tmp_path):
    page = browser.new_page()
    page.goto(report())
    page.select_option("select", label="GPTBot")
    page.get_by_label("Find a URL").fill("ceylon")
    (tmp_path / "other.html").write_text("elsewhere")
    page.goto((tmp_path / "other.html").as_uri())
    page.go_back()
    expect(page.locator("select option:checked")).to_have_text("GPTBot")
    expect(page.locator("#line1-14 .meter b").first).to_have_text("472")
    expect(page.locator("#search .applied")).to_contain_text("ceylon")


def test_on_paper_each_choice_is_named_and_each_table_is_whole_with_its_heading(browser, report):
    bots = [f"Extra{chr(97 + number // 26)}{chr(97 + number % 26)}bot" for number in range(90)]
    draft = "User-agent: *\nDisallow: /s\n" + "".join(f"User-agent: {bot}\n" for bot in bots) + "Disallow: /\n"
    page = browser.new_page(viewport={"width": A4_IN_PIXELS, "height": 1000})
    page.goto(report("".join(line("/" + "long" * 60, f"{bot}/1.0") for bot in bots), draft))
    page.select_option("select", label="bingbot")
    page.locator("#crawlers").get_by_role("searchbox").first.fill("extra")
    page.click("#line1-93 summary")
    page.emulate_media(media="print")
    assert page.evaluate(CUT_OFF) == []

    sheets = [" ".join(sheet.extract_text().split()) for sheet in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages]
    assert "are for bingbot only" in " ".join(sheets) and "“extra”: 90 of 99 rows" in " ".join(sheets)
    with_crawlers = [sheet for sheet in sheets if re.search(r"names Extra\w+bot", sheet)]
    assert len(with_crawlers) > 1 and all("Why that" in sheet for sheet in with_crawlers)


def test_a_long_file_shows_its_busiest_line_and_a_link_lands_below_the_heading(browser, report):
    live = "User-agent: *\n" + "".join(f"Disallow: /idle-{number}/\n" for number in range(60)) + "Disallow: /teas/\n"
    draft = live + "# A remark\n\n" * 400 + "Disallow: /sale/\n" + "".join(f"Disallow: /{n}/x\n" for n in range(400))
    page = browser.new_page()
    page.goto(report(draft=draft, live=live))
    assert page.locator(".row:visible .number").all_inner_texts() == ["1", "62", "863"]
    page.get_by_label("Only lines that matter").uncheck()
    expect(page.locator(".listing")).not_to_contain_text("A remark")

    page.locator(".listing").evaluate("listing => listing.scrollTo(0, listing.scrollHeight)")
    page.click(".worst a")
    expect(page.locator("#line1-863")).to_have_attribute("open", "")
    heading = page.locator(".listing .head").bounding_box()
    assert page.locator("#line1-863 summary").bounding_box()["y"] >= max(0, heading["y"] + heading["height"])


def test_only_lines_that_matter_hides_comments_and_idle_rules_with_no_script(browser, report):
    page = browser.new_context(java_script_enabled=False).new_page()
    page.goto(report())
    page.get_by_label("Only lines that matter").check()
    assert page.locator(".row:visible .number").all_inner_texts() == "1 3 5 6 7 8 9 12 13 14".split()
    assert page.locator(".of-lines").is_visible()
