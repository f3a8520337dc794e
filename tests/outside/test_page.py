"""Tests the pages of a replay, of suggestions, of a follow-up and of a weekly check in a real browser."""

import subprocess

import pytest

ATTACK = "</script></code><img/src=x/onerror=window.hacked=1><script>window.hacked=1</script>"


@pytest.fixture
def address(replay, root, tmp_path):
    draft, log = tmp_path / "new.txt", tmp_path / "attack.log"
    draft.write_text((root / "samples/new.txt").read_text() + f"User-agent: {ATTACK}\nDisallow: {ATTACK} # {ATTACK}\n")
    line = '192.0.2.1 - - [02/Mar/2026:10:00:00 +0000] "GET /s{0}?{0}=1 HTTP/1.1" 200 1 "-" "{1}"\n'
    log.write_text((line.format(ATTACK, "Googlebot/2.1") + line.format(ATTACK, ATTACK)) * 50)
    replay(root / "samples/access.log.gz", log, "--out", tmp_path, draft=draft)
    return (tmp_path / "report.html").as_uri()


def test_the_controls_work_with_no_error_request_or_injected_script(browser, address):
    # The page's own policy is switched off, so that the escaping alone is tested.
    page = browser.new_context(bypass_csp=True).new_page()
    problems, requests = [], []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)

    figure = page.locator("#line1-14 .meter b").first
    everyone = figure.inner_text()
    page.select_option("select", label="GPTBot")
    assert "dim" in page.get_attribute("#line1-7", "class")
    assert "dim" not in page.get_attribute("#line1-14", "class")
    assert 0 < int(figure.inner_text()) < int(everyone)
    page.select_option("select", label="All crawlers")
    assert (figure.inner_text(), page.locator(".dim").count()) == (everyone, 0)

    table = page.locator("#crawlers table").first
    for first in ("Googlebot", "PerplexityBot"):
        table.get_by_role("button", name="Requests", exact=True).click()
        assert table.locator("td").first.inner_text() == first

    page.get_by_label("Find a URL").fill("onerror")
    assert ATTACK in page.inner_text("#search tbody")

    page.locator("#findings a").first.click()
    page.get_by_text(ATTACK).locator("visible=true").first.wait_for()
    page.wait_for_selector("#line1-7[open]")
    assert (problems, requests, page.evaluate("window.hacked"), page.locator("img").count()) == ([], [address], None, 0)


def test_the_page_is_complete_without_javascript_and_fits_a_phone(browser, address):
    page = browser.new_context(java_script_enabled=False, viewport={"width": 360, "height": 700}).new_page()
    page.goto(address)
    page.click("#line1-7 summary")
    assert page.locator("#line1-7 table").first.is_visible()
    assert not page.locator("select").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_page_of_suggestions_has_its_picture_keeps_text_as_text_and_fits_a_phone(browser, robolog, root, tmp_path):
    live, log = tmp_path / "live.txt", tmp_path / "attack.log"
    live.write_text(f"User-agent: *\nDisallow: /basket # {ATTACK}\n")
    line = '192.0.2.1 - - [02/Mar/2026:10:00:00 +0000] "GET /search?q={0}{1} HTTP/1.1" 200 1 "-" "Googlebot/2.1"\n'
    log.write_text("".join(line.format(ATTACK, number % 3) for number in range(300)))
    inputs = [root / "samples/access.log.gz", log]
    subprocess.run([robolog, "suggest", *inputs, "--baseline", live, "--out", tmp_path], check=True)

    page = browser.new_context(bypass_csp=True, viewport={"width": 360, "height": 700}).new_page()
    problems = []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.goto((tmp_path / "suggestions.html").as_uri())
    search = page.locator(".pair", has_text="site search")
    crawl, visits = (search.locator("rect").nth(side).evaluate("bar => bar.getBBox().width") for side in (0, 1))
    assert crawl > 0 and visits == 0
    assert page.get_by_text(ATTACK).count() >= 2
    assert (problems, page.evaluate("window.hacked"), page.locator("img").count()) == ([], None, 0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_page_of_suggestions_shows_the_lines_that_must_go_and_gives_the_whole_draft(
    browser, robolog, root, tmp_path
):
    live = "User-agent: GPTBot\nAllow: /\n\nUser-agent: *\nDisallow: /café # 100%\n"
    (tmp_path / "live.txt").write_text(live)
    flags = ["--baseline", tmp_path / "live.txt", "--block", "ai-training", "--out", tmp_path / "out"]
    subprocess.run([robolog, "suggest", root / "samples/access.log.gz", *flags], check=True)
    draft = (tmp_path / "out/draft.txt").read_text()

    page = browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()
    page.goto((tmp_path / "out/suggestions.html").as_uri())
    assert page.locator("#draft .removed code").all_inner_texts() == ["User-agent: GPTBot", "Allow: /"]
    assert page.locator("#draft .row:not(.removed) code").all_text_contents() == draft.splitlines()
    with page.expect_download() as download:
        page.get_by_role("link", name="Save it as robots.txt").click()
    assert download.value.path().read_text() == draft
    page.get_by_role("button", name="Copy the whole draft").click()
    page.get_by_text("The whole draft is copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == draft

    subprocess.run([robolog, "suggest", root / "samples/access.log.gz", "--out", tmp_path / "bare"], check=True)
    page.goto((tmp_path / "bare/suggestions.html").as_uri())
    assert "do not replace it with this draft" in page.inner_text("#draft")


def test_the_page_of_a_follow_up_marks_the_deploy_in_each_chart_and_fits_a_phone(browser, robolog, root, tmp_path):
    log = tmp_path / "attack.log"
    line = '192.0.2.1 - - [20/Mar/2026:10:00:00 +0000] "GET /account/{0} HTTP/1.1" 200 1 "-" "Googlebot/2.1"\n'
    log.write_text(line.format(ATTACK))
    files = ["--robots", root / "samples/new.txt", "--baseline", root / "samples/live.txt"]
    subprocess.run([robolog, "followup", root / "samples/deploy.log.gz", log, *files, "--out", tmp_path], check=True)

    page = browser.new_context(bypass_csp=True, viewport={"width": 360, "height": 700}).new_page()
    problems = []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.goto((tmp_path / "report.html").as_uri())
    crawlers = page.locator(".crawlers tbody tr").count()
    assert (page.locator(".crawlers figure").count(), page.locator(".visits figure").count()) == (crawlers, 4)
    assert page.locator("figure line.deploy").count() == crawlers + 4

    chart = page.locator(".crawlers figure", has_text="GPTBot")
    deploy, held = (float(chart.locator(f"line.{mark}").get_attribute("x1")) for mark in ("deploy", "held"))
    bars = chart.locator("rect.new").evaluate_all("bars => bars.map(bar => bar.getBBox().x)")
    assert sum(bar < deploy for bar in bars) == 14 and deploy < max(bars) < held
    assert page.get_by_text(ATTACK).count() == 1
    assert (problems, page.evaluate("window.hacked"), page.locator("img").count()) == ([], None, 0)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_page_of_a_weekly_check_marks_the_week_and_fits_a_phone(browser, robolog, root, tmp_path):
    log = root / "samples/deploy.log.gz"
    subprocess.run([robolog, "followup", log, "--until", "2026-03-22", "--out", tmp_path], check=True)

    page = browser.new_context(bypass_csp=True, viewport={"width": 360, "height": 700}).new_page()
    problems = []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.goto((tmp_path / "report.html").as_uri())
    chart = page.locator("figure", has_text="Googlebot")
    start = float(chart.locator("line.deploy").get_attribute("x1"))
    bars = chart.locator("rect.allowed").evaluate_all("bars => bars.map(bar => bar.getBBox().x)")
    assert (sum(bar < start for bar in bars), sum(bar > start for bar in bars)) == (14, 7)
    assert "332 bytes" in page.locator(".changes tbody").inner_text()
    assert problems == [] and page.evaluate("document.documentElement.scrollWidth") <= 360
