"""`robolog ui` in a real browser, as its user works in it."""

import http.server
import json
import os
import re
import subprocess
import threading
import zipfile

import pytest
from playwright.sync_api import expect

ATTACK = "</textarea></script></code><img/src=x/onerror=window.hacked=1>"
expect.set_options(timeout=30_000)

DROP = """([selector, files]) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  document.querySelector(selector).dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture
def open_page(browser, robolog, tmp_path):
    """Starts a workbench and opens it. At the end, no page has had a script's error or asked another server."""
    servers, problems = [], []

    def start(*arguments, **context):
        command = [robolog, "ui", *arguments, "--no-open"]
        environment = os.environ | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
        servers.append(subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True))
        address = servers[-1].stdout.readline().strip()
        page = browser.new_context(**context).new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda message: "Security Policy" in message.text and problems.append(message.text))
        page.on("request", lambda request: request.url.startswith((address, "blob:")) or problems.append(request.url))
        page.goto(address)
        page.server = servers[-1]
        return page

    yield start
    for server in servers:
        server.kill()
        server.wait()
    assert problems == []


@pytest.fixture
def shop(open_page, root, tmp_path):
    """The sample shop, with a draft that may be saved."""
    (tmp_path / "new.txt").write_text((root / "samples/new.txt").read_text())
    page = open_page(root / "samples/access.log.gz", "--robots", "new.txt", "--baseline", root / "samples/live.txt")
    decides(page, "Do not ship")
    return page


def decides(page, decision):
    expect(page.locator("#verdict:not(.stale) h1")).to_have_text(decision)


def beside(page, line):
    return page.locator(f"#beside:not(.stale) [data-line='{line}'] b")


def type_at_end_of(page, line, text):
    page.locator("#numbers").click(position={"x": 10, "y": 24 * line - 12})
    page.focus("#draft")
    page.keyboard.type(text)


def test_a_first_time_user_loads_the_samples_and_clicks_the_draft_into_shape(open_page, root):
    page = open_page()
    page.get_by_role("button", name="sample shop").click()
    decides(page, "Do not ship")
    expect(beside(page, 7)).to_have_text(["339", "51"])

    page.get_by_role("button", name="Apply the replacement").click()
    decides(page, "Check before shipping")
    page.get_by_role("button", name="Delete the line").click()
    offer = page.locator(".offer", has_text="/print/")
    expect(offer).to_contain_text("Saves 88 requests (3.5%), and costs no landing")
    offer.get_by_role("button", name="Add").click()
    expect(offer).to_have_count(0)
    lines = page.input_value("#draft").split("\n")
    assert "Disallow: /search" in lines and "Disallow: /assets/" not in lines
    expect(beside(page, lines.index("Disallow: /print/") + 1)).to_have_text(["103", "0"])

    for _ in range(2):
        page.get_by_role("button", name="Undo").click()
    page.keyboard.press("Control+z")
    expect(page.locator("#draft")).to_have_value((root / "samples/new.txt").read_text())
    page.keyboard.press("Control+Shift+z")
    decides(page, "Check before shipping")


def test_one_click_adds_all_that_suggest_would(open_page, robolog, root):
    given = [root / "samples/access.log.gz", "--baseline", root / "samples/live.txt"]
    page = open_page(*given)
    page.get_by_role("button", name="Add all that are advised").click()
    expect(page.locator("#suggestions")).to_contain_text("no further rule")
    draft = subprocess.check_output([robolog, "suggest", *given, "--output", "-"], text=True)
    assert page.input_value("#draft") == draft


def test_the_figures_follow_the_typing_and_are_those_of_a_replay(shop, replay, root, tmp_path):
    type_at_end_of(shop, 7, "earch\nDissallow: /guides/")
    expect(beside(shop, 8).first).to_be_visible()
    (tmp_path / "typed.txt").write_text(shop.input_value("#draft"))
    for row in replay(root / "samples/access.log.gz", draft=tmp_path / "typed.txt")["lines"]:
        expect(beside(shop, row["line"])).to_have_text([f"{row['requests']:,}", f"{row['landings']:,}"])

    shop.locator("#findings article", has_text="Dissallow").locator("button").last.click()
    expect(shop.locator("#draft")).to_have_value(re.compile("\nDisallow: /guides/\n"))
    shop.focus("#draft")
    for _ in range(12):
        shop.keyboard.press("Control+z")
    expect(shop.locator("#saved")).to_have_text("Saved")


def test_old_figures_look_old_and_a_late_answer_replaces_no_newer_one(shop, root):
    # The first answer is held back, and abort() is made to come too late to stop it.
    shop.evaluate("""() => {
      const real = fetch;
      window.fetch = async (path, request) => {
        const isFirst = path === "figures" && !window.release;
        const held = isFirst && new Promise((resolve) => { window.release = resolve; });
        const response = await real(path, { ...request, signal: undefined });
        return (await held, response);
      };
    }""")
    shop.fill("#draft", "User-agent: *\nDisallow: /\n")
    shop.wait_for_function("() => window.release !== undefined")
    expect(shop.locator("#beside")).to_have_css("opacity", "0.35")
    expect(shop.get_by_role("button", name="Delete the line")).to_be_disabled()

    shop.fill("#draft", (root / "samples/live.txt").read_text())
    decides(shop, "No change")
    shop.evaluate("window.release()")
    expect(shop.locator("#suggestions:not(.stale) .offer")).to_have_count(3)
    decides(shop, "No change")


def test_a_line_shows_its_urls_and_any_url_can_be_tested_or_found(shop):
    shop.locator("#draft").click(position={"x": 30, "y": 24 * 7 - 12})
    for heading, url in [("Pages that lose search visits", "/sale/ceylon"), ("URLs that it blocks", "/search?q=")]:
        expect(shop.locator("#line table", has_text=heading)).to_contain_text(url)
    shop.get_by_role("button", name="Search all the URLs").click()
    expect(shop.locator("#found")).to_contain_text("among those that line 7 decides")
    shop.click("#any-line")

    shop.get_by_label("URL to test").fill("https://shop.example/sale/never-requested")
    expect(shop.locator("#tested")).to_contain_text(
        re.compile("blocked.*by line 7.*In the live file it is allowed", re.S)
    )
    search = shop.get_by_role("searchbox", name="Search the traffic")
    search.fill("https://shop.example/account/orders")
    expect(shop.locator("#found td")).to_have_text(["/account/orders", "allowed", "blocked", "0", "0", "0", "138"])
    search.fill("THÉS")
    expect(shop.locator("#found td").first).to_contain_text("/fr/th%C3%A9s/")
    search.fill("never-requested")
    expect(shop.locator("#found")).to_contain_text("says nothing of whether it is blocked")

    type_at_end_of(shop, 7, "earch")
    expect(shop.locator("#tested .badge")).to_have_text("allowed")


def test_the_figures_stay_beside_their_lines_in_a_long_file_that_is_zoomed(shop):
    shop.evaluate("document.documentElement.style.zoom = 1.1")
    shop.evaluate(DROP, ["#draft", [["long.txt", "User-agent: *\n" + "#\n" * 3000 + "Disallow: /teas/"]]])
    row = shop.locator("#beside:not(.stale) [data-line='3002']").bounding_box()
    numbers = shop.locator("#numbers").bounding_box()
    assert row["y"] + row["height"] == pytest.approx(numbers["y"] + numbers["height"], abs=2)


def test_a_reload_back_and_a_new_tab_keep_the_draft(shop, tmp_path):
    type_at_end_of(shop, 7, "earch")
    text = shop.input_value("#draft")
    shop.reload()
    expect(shop.locator("#draft")).to_have_value(text)
    shop.goto("about:blank")
    shop.go_back()
    expect(shop.locator("#draft")).to_have_value(text)
    decides(shop, "Check before shipping")
    other = shop.context.new_page()
    other.goto(shop.url)
    expect(other.locator("#draft")).to_have_value(text)
    expect(other.locator("#saved")).to_have_text("Not saved")


def test_a_file_that_changed_on_disk_is_overwritten_only_when_the_user_says_so(shop, tmp_path):
    file, theirs = tmp_path / "new.txt", "User-agent: *\nDisallow: /theirs\n"
    type_at_end_of(shop, 7, "earch")
    mine = shop.input_value("#draft")
    shop.get_by_role("button", name="Save to new.txt").click()
    expect(shop.locator("#saved")).to_have_text("Saved")
    assert file.read_text() == mine

    file.write_text(theirs)
    for choice in ["Cancel", "Load that file"]:
        shop.click("#save")
        shop.get_by_role("button", name=choice).click()
    expect(shop.locator("#draft")).to_have_value(theirs)
    assert file.read_text() == theirs

    shop.click("#undo")
    file.write_text(theirs + "# again\n")
    shop.keyboard.press("Control+s")
    shop.get_by_role("button", name="Overwrite").click()
    expect(shop.locator("#saved")).to_have_text("Saved")
    assert file.read_text() == mine


def test_the_bar_says_saved_only_while_the_disk_holds_the_draft(shop, tmp_path):
    file, theirs = tmp_path / "new.txt", "User-agent: *\nDisallow: /theirs\n"
    type_at_end_of(shop, 7, "earch")
    mine = shop.input_value("#draft")
    shop.click("#save")
    expect(shop.locator("#saved")).to_have_text("Saved")
    file.write_text(theirs)
    expect(shop.locator("#saved")).to_contain_text("changed on disk")

    shop.click("#save")
    expect(shop.locator("#conflict")).to_be_visible()
    shop.keyboard.press("Escape")
    shop.reload()
    expect(shop.locator("#draft")).to_have_value(mine)
    expect(shop.locator("#saved")).to_contain_text("changed on disk")

    file.write_text(theirs, encoding="utf-16")
    shop.click("#save")
    shop.get_by_role("button", name="Load that file").click()
    expect(shop.get_by_role("alert")).to_contain_text("UTF-16")
    expect(shop.locator("#draft")).to_have_value(mine)


def test_one_tab_overwrites_what_another_saved_only_after_a_question(shop, tmp_path):
    def new_tab():
        tab = shop.context.new_page()
        tab.goto(shop.url)
        expect(tab.locator("#verdict:not(.stale) h1")).to_be_visible()
        return tab

    def save(tab, text):
        tab.fill("#draft", text)
        tab.click("#save")
        expect(tab.locator("#saved")).to_have_text("Saved")

    save(shop, "User-agent: *\nDisallow: /first\n")
    second = "User-agent: *\nDisallow: /second\n"
    save(new_tab(), second)
    shop.reload()
    decides(shop, "Check before shipping")
    expect(new_tab().locator("#draft")).to_have_value(second)

    shop.fill("#draft", "User-agent: *\nDisallow: /\n")
    decides(shop, "Do not ship")
    third = new_tab()
    third.click("#save")
    expect(third.locator("#conflict")).to_be_visible()
    assert (tmp_path / "new.txt").read_text() == second


def test_unsaved_work_is_warned_of_and_can_be_downloaded_after_robolog_has_stopped(open_page, tmp_path):
    original = b"User-agent: *\r\nDisallow: /caf\xe9 # th\xc3\xa9\r\n"
    (tmp_path / "new.txt").write_bytes(original)
    page = open_page("--robots", "new.txt")
    warns = "() => !dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    expect(page.locator("#saved")).to_have_text("Saved")
    assert not page.evaluate(warns)

    page.server.kill()
    type_at_end_of(page, 3, "#")
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()

    page.click("#downloads summary")
    with page.expect_download() as download:
        page.get_by_role("button", name="The draft").click()
    assert download.value.path().read_bytes() == original + b"#"
    assert not page.evaluate(warns)


def test_the_draft_and_its_reports_can_be_downloaded(shop):
    type_at_end_of(shop, 7, "earch")
    files = {}
    for label in ["The draft", "The report", "The full report"]:
        shop.click("#downloads summary")
        with shop.expect_download() as download:
            shop.get_by_role("button", name=label).click()
        files[download.value.suggested_filename] = download.value.path()
    with zipfile.ZipFile(files["report.zip"]) as archive:
        assert json.loads(archive.read("report.json"))["decision"] == "check"
        assert archive.read("report.html") == files["report.html"].read_bytes()
        assert archive.read("robots.txt").decode() == files["robots.txt"].read_text() == shop.input_value("#draft")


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
    page.get_by_label("Choose a folder").set_input_files(folder)
    expect(page.locator("#reading tbody tr")).to_have_text([re.compile("combined12,000"), re.compile("md.*skipped")])
    expect(page.locator("#no-live")).to_be_visible()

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
        expect(without_file.locator("#failures")).to_contain_text("answers 404")
        site.shutdown()
    expect(page.locator("#verdict")).to_contain_text("means the same as")
    expect(page.locator("#findings")).to_contain_text("landings-blocked, also in the live file")


def test_dropped_files_are_sorted_and_one_that_cannot_be_read_leaves_no_figures(open_page):
    page = open_page("--max-upload", "1MiB")
    export = "Top pages,Clicks,Impressions\nhttps://shop.example/sale,30,400\nhttps://shop.example/,70,600\n"
    page.evaluate(DROP, ["h1", [["Pages.csv", export], ["saved.txt", "User-agent: *\r\nDisallow: /a\r\n"]]])
    expect(page.locator("[data-role=live] li")).to_contain_text("saved.txt")
    expect(page.locator("#verdict .caution")).to_contain_text("saved.txt is taken to be live")
    page.evaluate(DROP, ["#draft", [["mine.txt", "User-agent: *\nDisallow: /a\nDisallow: /sale\n"]]])
    expect(page.locator("#verdict")).to_contain_text("pages that earn 30% of the clicks")
    expect(page.locator("#verdict .caution")).to_have_count(0)

    page.evaluate(DROP, ["main", [["letter.txt", "Dear reader,\n"]]])
    expect(page.locator("#failures")).to_contain_text(re.compile("letter.txt.*Remove that file", re.S))
    expect(page.locator("#verdict")).to_contain_text("No decision yet")
    expect(page.locator("#beside b")).to_have_count(0)
    page.locator("li", has_text="letter.txt").get_by_role("button", name="Remove").click()
    decides(page, "Do not ship")

    page.click("#options summary")
    page.get_by_label("Column of clicks").fill("Impressions")
    page.get_by_role("button", name="Apply the options").click()
    expect(page.locator("#verdict")).to_contain_text("pages that earn 40% of the impressions")

    page.evaluate(DROP, ["main", [["other.txt", "User-agent: *\nDisallow: /\n"]]])
    expect(page.get_by_role("alert")).to_contain_text("unclear which robots.txt is the live one")
    page.evaluate(DROP, ["main", [["large.log", "/\n" * 600_000]]])
    expect(page.get_by_role("alert")).to_contain_text("--max-upload")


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
    page.evaluate(DROP, [target, [["robots.txt", text]]])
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
    page.evaluate(DROP, ["h1", [["robots.txt", "User-agent: *\nDisallow: /a\n"]]])
    expect(page.get_by_role("alert")).to_contain_text("Reload it")


def test_text_from_logs_and_files_stays_text(open_page):
    # With the page's own policy switched off, so that it is the escaping that is tested.
    page = open_page(bypass_csp=True)
    line = '192.0.2.1 - - [02/Mar/2026:10:00:00 +0000] "GET /s{0}?{0}={1} HTTP/1.1" 200 1 "{2}" "{3}"\n'
    log = "".join(line.format(ATTACK, number, "-", "Googlebot/2.1") for number in range(200))
    log += line.format(ATTACK, 1, "https://www.google.com/", "Mozilla/5.0 Firefox/140.0") + ATTACK
    name = "<img src=x onerror=window.hacked=1>"
    page.evaluate(DROP, ["main", [[name, log], [f"{name}.txt", f"User-agent: *\nDisallow: /old{ATTACK}\n"]]])
    expect(page.locator("#suggestions:not(.stale) p").first).to_be_visible()
    page.fill("#draft", f"User-agent: *\nDisallow: /s{ATTACK} # \"'{ATTACK}\n{ATTACK}\nUser-agent: {ATTACK}\n")
    page.locator("#numbers").click(position={"x": 10, "y": 36})
    for box in ["#test", "#test-agent", "#query"]:
        page.fill(box, ATTACK)
    for part in ["#line", "#findings", "#removed", "#tested", "#found"]:
        expect(page.locator(part)).to_contain_text("onerror=window.hacked")
    expect(page.locator("#reading")).to_contain_text(name)
    assert (page.evaluate("window.hacked"), page.locator("img").count()) == (None, 0)


def test_it_fits_a_phone_prints_the_whole_draft_and_says_when_robolog_has_gone(shop):
    shop.set_viewport_size({"width": 375, "height": 667})
    shop.fill("#draft", "User-agent: *\n" + "".join(f"Disallow: /folder-{number}/\n" for number in range(60)))
    shop.fill("#query", "teas")
    shop.click("#inputs > summary")
    expect(shop.locator("#found td").first).to_be_visible()
    assert shop.evaluate("document.documentElement.scrollWidth") <= 375
    shop.emulate_media(media="print")
    assert shop.locator("#editor").evaluate("editor => editor.scrollHeight <= editor.clientHeight")
    shop.emulate_media(media="screen")

    shop.server.kill()
    shop.fill("#draft", "User-agent: *\n")
    expect(shop.locator("#verdict")).to_have_text(re.compile("^robolog does not answer"))
    expect(shop.locator("#beside b")).to_have_count(0)
