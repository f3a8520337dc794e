"""The workbench takes files wherever they are dropped, says what it took each for, and keeps the sample apart."""

import gzip
import http.server
import re
import threading

import pytest
from playwright.sync_api import expect

from workbench import UNCHANGED, add_files, decides, download, drop, entry, log_line, role_of, show

ATTACK = "</textarea></script></code><img/src=x/onerror=window.hacked=1>"
EXPORT = "Top pages,Clicks,Impressions\nhttps://shop.example/sale,30,400\nhttps://shop.example/,70,600\n"
LIVE = "User-agent: *\nDisallow: /a\n"
DRAFT = LIVE + "Disallow: /sale\n"


def test_nothing_of_the_sample_stays_once_the_user_gives_a_file(open_empty):
    page = open_empty()
    page.get_by_role("button", name="sample shop").click()
    expect(page.locator("#sample")).to_contain_text("This is a sample shop")
    show(page, "change")
    page.locator(".offer", has_text="/print/").get_by_role("button", name="Add").click()
    assert download(page, "robots.txt").suggested_filename == "sample-robots.txt"
    page.click("#show-options")
    page.get_by_label("Only this crawler").fill("bingbot")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#filters button")).to_have_count(1)

    drop(page, {"own.log": log_line("/own") * 5})
    expect(page.locator("#entries b")).to_have_text(["own.log"])
    expect(page.locator("#sample")).to_be_hidden()
    expect(page.locator("#filters button")).to_have_count(0)
    expect(page.locator("#undo")).to_be_disabled()
    assert download(page, "robots.txt").path().read_text() == ""
    page.reload()
    expect(page.locator("#entries b")).to_have_text(["own.log"])
    drop(page, {"own.log": log_line("/own") * 5})
    decides(page, UNCHANGED)
    expect(page.locator("#draft")).to_have_value("")
    assert "/print/" not in page.locator("main").text_content()


def test_text_that_was_typed_over_the_sample_can_be_had_back(open_empty):
    page = open_empty()
    page.get_by_role("button", name="sample shop").click()
    show(page, "safe")
    page.fill("#draft", DRAFT)
    drop(page, {"own.log": log_line("/own")})
    expect(page.locator("#draft")).to_have_value("")
    show(page, "safe")
    page.click("#undo")
    expect(page.locator("#draft")).to_have_value(DRAFT)


def test_a_live_file_that_comes_second_keeps_its_rules_or_is_said_to_be_dropped(open_page, root):
    page = open_page(root / "samples/access.log.gz")
    show(page, "change")
    page.locator(".offer", has_text="/print/").get_by_role("button", name="Add").click()
    drop(page, {"robots.txt": LIVE})
    expect(page.locator("#draft")).to_have_value(re.compile(f"^{re.escape(LIVE)}.*Disallow: /print/", re.S))
    expect(page.locator("#brief:not(.stale)")).not_to_contain_text("lacks")
    page.click("#undo")
    expect(page.locator("#brief")).to_contain_text("The draft lacks 1 Disallow rule of the live file")


def test_a_crawler_that_an_export_is_judged_for_is_shown_as_a_filter(open_page):
    page = open_page("--agent", "bingbot")
    drop(page, {"Pages.csv": EXPORT, "new.txt": "User-agent: Googlebot\nDisallow: /sale\n"})
    expect(page.locator("#filters")).to_contain_text("Only the rules for bingbot")
    expect(page.locator("#verdict .caution")).to_contain_text("bingbot")


def test_a_file_is_known_by_its_content_wherever_it_is_dropped(open_empty):
    page = open_empty()
    drop(page, {"robots.txt": EXPORT, "saved.csv": LIVE}, on="#live-file")
    expect(entry(page, "robots.txt")).to_contain_text("clicks from search")
    expect(role_of(page, "saved.csv")).to_have_text("Live")
    expect(page.locator("#diagnosis")).to_contain_text("add a crawl of the site")

    drop(page, {"mine.txt": DRAFT, "access.log": log_line("/b")}, on="#draft")
    expect(role_of(page, "mine.txt")).to_have_text("Draft")
    expect(entry(page, "access.log")).to_contain_text("an access log, 1 line")
    decides(page, "Do not ship")
    expect(page.locator("#verdict")).to_be_visible()


def test_one_click_swaps_two_files_that_were_guessed_wrongly(open_empty):
    page = open_empty()
    drop(page, {"Pages.csv": EXPORT, "a.txt": DRAFT, "b.txt": LIVE})
    expect(role_of(page, "a.txt")).to_have_text("Live")
    expect(page.locator("#draft")).to_have_value(LIVE)
    entry(page, "a.txt").get_by_role("button", name="Draft").click()
    expect(role_of(page, "b.txt")).to_have_text("Live")
    expect(page.locator("#draft")).to_have_value(DRAFT)
    decides(page, "Do not ship")


def test_pages_to_protect_are_judged_even_with_no_other_traffic(open_page, tmp_path):
    (tmp_path / "Pages.csv").write_text(EXPORT)
    page = open_page("--protect", "Pages.csv")
    expect(role_of(page, "Pages.csv")).to_have_text("Pages to protect")
    drop(page, {"new.txt": DRAFT})
    decides(page, "Do not ship")


def test_two_files_with_no_traffic_show_what_changes_and_give_no_decision(open_empty):
    page = open_empty()
    drop(page, {"new.txt": DRAFT, "old.txt": LIVE})
    expect(page.locator("#tables td").first).to_have_text("/sale")
    expect(page.locator("#waiting")).to_contain_text("only the file itself is checked")
    expect(page.locator("#decision")).to_be_empty()


def test_a_file_that_cannot_be_read_leaves_no_figures_and_an_option_reads_again(open_page):
    page = open_page("--max-upload", "1MiB")
    drop(page, {"Pages.csv": EXPORT, "live.txt": LIVE, "new.txt": DRAFT})
    expect(page.locator("#verdict")).to_contain_text("30% of the clicks")

    drop(page, {"letter.txt": "Dear reader,\n"})
    expect(page.locator("#notices")).to_contain_text(re.compile("letter.txt.*Remove that file", re.S))
    expect(entry(page, "letter.txt")).to_contain_text("cannot be read")
    expect(page.locator("#verdict")).to_be_hidden()
    expect(page.locator("#decision")).to_be_empty()
    expect(page.locator("#beside b")).to_have_count(0)
    page.get_by_role("button", name="Remove letter.txt").click()
    decides(page, "Do not ship")

    page.click("#show-options")
    page.get_by_label("Column of clicks").fill("Impressions")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#verdict")).to_contain_text("40% of the impressions")

    drop(page, {"large.log": "/\n" * 600_000})
    expect(page.get_by_role("alert")).to_contain_text("may take 1.00 MiB together")


def test_a_folder_and_the_address_of_a_site_give_an_answer(open_page, root, tmp_path):
    folder = tmp_path / "logs"
    (folder / "march").mkdir(parents=True)
    (folder / "march/access.log.gz").write_bytes((root / "samples/access.log.gz").read_bytes())
    (folder / "notes.md").write_text("Dear reader,\n")
    live = (root / "samples/new.txt").read_text()

    class Site(http.server.BaseHTTPRequestHandler):
        status = 403

        def do_GET(self):
            self.send_response(Site.status if self.path == "/robots.txt" else 404)
            self.end_headers()
            self.wfile.write(live.encode())

    page = open_page()
    page.get_by_label("Add a folder").set_input_files(folder)
    expect(entry(page, "logs/")).to_contain_text("an access log, 12,000 lines; 1 other file not used")
    expect(page.locator("#sources tbody tr")).to_have_text([re.compile("combined12,000"), re.compile("md.*skipped")])
    expect(page.locator("#live-file")).to_contain_text("no live robots.txt")

    with http.server.HTTPServer(("127.0.0.1", 0), Site) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.get_by_label("The site's address").fill(f"http://127.0.0.1:{site.server_port}/teas/")
        page.get_by_role("button", name="Fetch").click()
        expect(page.get_by_role("alert")).to_contain_text("save the file from a browser")
        Site.status = 200
        page.get_by_role("button", name="Fetch").click()
        expect(page.locator("#draft")).to_have_value(live)
        Site.status = 404
        without_file = open_page("--baseline", f"http://127.0.0.1:{site.server_port}")
        expect(without_file.locator("#notices")).to_contain_text("answers 404")
        site.shutdown()
    decides(page, UNCHANGED)
    expect(page.locator("#draft-findings")).to_contain_text(re.compile("51 search visits.*in the live file too"))


@pytest.mark.parametrize("target", ["h1", "#draft"])
@pytest.mark.parametrize("slow_request", ["opening", "inputs"])
def test_a_robots_txt_that_is_dropped_while_the_page_starts_becomes_the_draft(open_page, target, slow_request):
    page = open_page()
    page.wait_for_load_state("networkidle")
    held = []
    # With `times=1`, Playwright sometimes loses the request that follows.
    page.route(f"**/{slow_request}", lambda route: route.continue_() if held else held.append((route, route.fetch())))
    page.reload()
    for _ in range(1_000):
        if held:
            break
        page.wait_for_timeout(30)
    text = "User-agent: *\nDisallow: /a\n"
    drop(page, {"robots.txt": text}, on=target)
    # The drop gets time to overtake the answer that is held back.
    page.wait_for_timeout(300)
    route, response = held[0]
    route.fulfill(response=response)
    expect(page.locator("#draft")).to_have_value(text)


def test_a_page_that_failed_to_start_answers_a_drop_by_asking_for_a_reload(open_page):
    page = open_page()
    page.route("**/opening", lambda route: route.abort())
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("robolog does not answer")
    drop(page, {"robots.txt": LIVE})
    expect(page.get_by_role("alert")).to_contain_text("Reload it")


def test_text_from_logs_and_files_stays_text(open_empty):
    # The page's own policy is switched off, so that it is the escaping that is tested.
    page = open_empty(bypass_csp=True)
    log = "".join(log_line(f"/s{ATTACK}?{ATTACK}={number}") for number in range(200))
    log += log_line(f"/s{ATTACK}?{ATTACK}=1", "Mozilla/5.0 Firefox/140.0", "https://www.google.com/") + ATTACK
    name = "<img src=x onerror=window.hacked=1>"
    drop(page, {name: log, f"{name}.txt": f"User-agent: *\nDisallow: /old{ATTACK}\n"})
    expect(page.locator("#diagnosis")).to_contain_text("onerror=window.hacked")
    for view, part in [("change", "#suggestions:not(.stale) p"), ("followup", "#look-back p:visible")]:
        show(page, view)
        expect(page.locator(part).first).to_be_visible()
    show(page, "safe")
    page.fill("#draft", f"User-agent: *\nDisallow: /s{ATTACK} # \"'{ATTACK}\n{ATTACK}\nUser-agent: {ATTACK}\n")
    page.locator("#numbers").click(position={"x": 10, "y": 36})
    for box in ["#test", "#test-agent", "#query"]:
        page.fill(box, ATTACK)
    for part in ["#line", "#draft-findings", "#removed", "#tested", "#found", "#entries", "#sources"]:
        expect(page.locator(part)).to_contain_text("onerror=window.hacked")
    assert (page.evaluate("window.hacked"), page.locator("img").count()) == (None, 0)


def test_a_pasted_live_file_and_a_few_urls_need_no_log(open_empty):
    page = open_empty()
    page.click("#paste-live")
    page.fill("#pasted", "https://shop.example/robots.txt")
    page.click("#use-pasted")
    expect(page.locator("#pasting")).to_contain_text("That text is no robots.txt")
    page.fill("#pasted", "User-agent: *\nDisallow: /basket\n")
    page.click("#use-pasted")
    expect(role_of(page, "pasted robots.txt")).to_have_text("Live")
    expect(page.locator("#draft")).to_have_value("User-agent: *\nDisallow: /basket\n")

    page.fill("#draft", "User-agent: *\nDisallow: /s\n")
    page.fill("#test", "Top pages\tClicks\nhttps://shop.example/sale\t12\n\n/basket\nshop.example/teas\n")
    expect(page.locator("#tested")).to_contain_text(
        re.compile("blocks 1 of 3 URLs for Googlebot.*newly blocks 1 and opens 1.*did not judge “Top pages")
    )
    first_row = ["https://shop.example/sale", "blocked", "2", "Disallow: /s", "allowed"]
    expect(page.locator("#tested tbody tr").first.locator("td")).to_have_text(first_row)


def test_the_page_answers_during_a_reading_which_can_be_stopped_and_started_again(open_empty, root, tmp_path):
    (tmp_path / "long.gz").write_bytes(gzip.compress((log_line("/a") * 500_000).encode()) * 500)
    page = open_empty()
    add_files(page, tmp_path / "long.gz")
    expect(page.locator("#progress progress")).to_have_attribute("value", re.compile("^[1-9]"))
    add_files(page, root / "samples/live.txt", root / "samples/new.txt")
    expect(page.locator("#draft-findings")).to_contain_text("own sitemap")

    page.click("#stop")
    expect(page.locator("#interruption")).to_contain_text("You stopped the reading")
    expect(page.locator("#waiting")).to_contain_text("There are no figures")
    page.get_by_role("button", name="Read the files again").click()
    expect(page.locator("#interruption")).to_be_hidden()
    page.click("#stop")
    add_files(page, root / "samples/access.log.gz")
    expect(page.locator("#reading")).to_be_visible()
    page.get_by_label("Remove long.gz").click()
    decides(page, "Do not ship")


def test_edits_that_a_new_draft_has_replaced_are_warned_of_before_a_reload(shop):
    would_warn = "() => !dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    shop.fill("#draft", "User-agent: *\nDisallow: /my-work\n")
    drop(shop, {"next.txt": LIVE})
    expect(shop.locator("#draft")).to_have_value(LIVE)
    assert shop.evaluate(would_warn)
    download(shop, "robots.txt")
    assert not shop.evaluate(would_warn)
