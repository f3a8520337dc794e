"""The workbench answers its four questions: the crawl, what to change, whether that is safe, and whether it worked."""

import json
import re
import subprocess
import zipfile

from playwright.sync_api import expect

from workbench import UNCHANGED, decides, download, drop, log_line, show, type_at_end_of


def test_a_log_and_the_live_file_open_on_the_diagnosis_with_no_decision(open_empty, robolog, root):
    log, live = root / "samples/access.log.gz", root / "samples/live.txt"
    page = open_empty()
    page.get_by_label("Add files").set_input_files([log, live])
    suggested = json.loads(subprocess.check_output([robolog, "suggest", log, "--baseline", live, "--format", "json"]))
    expect(page.locator("#diagnosis h1")).to_have_text(suggested["diagnosis"] + ".")
    expect(page.locator(".family").first).to_be_in_viewport()
    decides(page, UNCHANGED)
    expect(page.locator("#decision")).to_be_empty()

    family = page.locator(".family", has_text="/print/*")
    family.locator("summary").click()
    expect(family).to_contain_text("88 requests for 64 URLs")
    family.get_by_role("button", name="See the rules").click()
    offer = page.locator(".offer", has_text="/print/")
    expect(offer).to_be_focused()
    expect(offer).to_contain_text("It saves 88 requests (3.5% of the crawl), and would have cost no search visits")
    offer.get_by_role("button", name="Add").click()
    expect(offer).to_have_count(0)
    expect(page.locator("#decision")).to_contain_text("No harm found")
    page.go_back()
    expect(page.locator("#diagnosis h1")).to_be_visible()


def test_the_diagnosis_says_first_that_the_live_file_does_harm(open_page, root):
    page = open_page(root / "samples/access.log.gz", "--baseline", root / "samples/new.txt")
    expect(page.locator("#diagnosis .worst")).to_contain_text(re.compile("Line 7.*51 search visits", re.S))
    for part in [".worst", ".family"]:
        expect(page.locator(f"#diagnosis {part}").first).to_be_in_viewport()
    page.get_by_role("button", name="Mend it in the editor").click()
    expect(page.locator("#draft-findings article").first).to_contain_text(re.compile("Line 7.*error", re.S))
    expect(page.locator("#beside [data-line='7'] .flag.error")).to_be_visible()


def test_a_grave_problem_that_no_rule_mends_stands_beside_the_decision(open_page, root, tmp_path):
    failing = [log_line(f"/broken/{n}", day=2 + n % 14).replace(" 200 ", " 503 ") for n in range(2000)]
    (tmp_path / "failing.log").write_text("".join(failing))
    page = open_page(root / "samples/access.log.gz", "failing.log")
    drop(page, {"new.txt": "User-agent: *\nDisallow: /broken/\n"})
    expect(page.locator("#unmended")).to_contain_text("No draft mends that")
    expect(page.locator("#unmended")).to_be_in_viewport()


def test_one_click_adds_all_that_suggest_would(open_page, robolog, root):
    given = [root / "samples/access.log.gz", "--baseline", root / "samples/live.txt"]
    page = open_page(*given)
    show(page, "change")
    page.get_by_role("button", name="Add all that are advised").click()
    expect(page.locator("#suggestions")).to_contain_text("no further rule")
    draft = subprocess.check_output([robolog, "suggest", *given, "--output", "-"], text=True)
    assert page.input_value("#draft") == draft


def test_a_heavy_crawler_can_be_shut_out_and_a_platform_gets_its_code(open_page, root, tmp_path):
    lines = [log_line(f"/teas/{n % 50}", "PetalBot", day=2 + n % 14) for n in range(9000)]
    (tmp_path / "heavy.log").write_text("".join(lines))
    (tmp_path / "live.txt").write_text("# we use Shopify as our ecommerce platform\nUser-agent: *\nDisallow: /cart\n")
    page = open_page(root / "samples/access.log.gz", "heavy.log", "--baseline", "live.txt")
    show(page, "change")
    offer = page.locator(".offer", has_text="User-agent: PetalBot")
    offer.get_by_role("button", name="Add").click()
    expect(page.locator("#draft")).to_have_value(re.compile("User-agent: PetalBot\nDisallow: /\n"))
    expect(offer).to_have_count(0)
    expect(page.locator("#suggestions details", has_text="Shopify")).to_contain_text("User-agent: PetalBot")


def test_an_ai_policy_has_its_price_covers_every_crawler_and_can_be_taken_back(shop):
    expect(shop.locator("#tables tr", has_text="AI training")).to_contain_text(re.compile("100%.*and \\d+ more"))
    show(shop, "change")
    before = shop.input_value("#draft")
    expect(shop.locator("#policies")).to_contain_text("It lets in 11 crawlers for AI training")
    expect(shop.locator("#policies .badge")).to_have_count(0)

    def choose(name):
        policy = shop.locator(".policy", has=shop.get_by_text(name, exact=True))
        policy.get_by_role("button", name="Choose").click()
        return policy

    strict = choose("No AI training or AI search")
    expect(strict).to_contain_text(re.compile("in the draft.*899 requests.*all of the 72 visits", re.S))
    assert "User-agent: OAI-SearchBot" in shop.input_value("#draft")
    expect(choose("No AI training")).to_contain_text("in the draft")
    assert "OAI-SearchBot" not in shop.input_value("#draft") and "User-agent: CCBot" in shop.input_value("#draft")
    choose("As today")
    expect(shop.locator("#draft")).to_have_value(before)


def test_a_line_shows_its_urls_and_any_url_can_be_tested_or_found(shop):
    shop.locator("#beside [data-line='7']").click()
    for heading, url in [("Pages that lose search visits", "/sale/ceylon"), ("URLs that it blocks", "/search?q=")]:
        expect(shop.locator("#line table", has_text=heading)).to_contain_text(url)
    shop.locator("#beside [data-line='6']").click()
    expect(shop.locator("#line h2")).to_contain_text("Line 6")
    shop.get_by_role("button", name="List all the URLs").click()
    expect(shop.locator("#found")).to_contain_text("among those that line 6 decides")
    expect(shop.locator("#found tbody tr")).to_have_count(100)
    shop.get_by_role("button", name="Show more").click()
    expect(shop.locator("#found tbody tr").nth(200)).to_be_attached()
    shop.click("#any-line")

    shop.get_by_label("URLs to test").fill("https://shop.example/sale/never-requested")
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


def test_a_filter_stands_beside_the_decision_and_in_the_report_until_it_is_lifted(shop):
    shop.click("#show-options")
    shop.get_by_label("Only this crawler").fill("SemrushBot")
    shop.get_by_label("From", exact=True).fill("2026-03-10")
    shop.get_by_role("button", name="Apply").click()
    expect(shop.locator("#filters button")).to_have_text([re.compile("from 10 Mar"), re.compile("of SemrushBot")])
    expect(shop.locator("#verdict:not(.stale) .verdict .caution")).to_contain_text(
        re.compile("from 10 Mar 2026.*SemrushBot")
    )
    assert "the requests of SemrushBot" in download(shop, "report.html").path().read_text()
    expect(shop.locator("#heading")).not_to_contain_text("Search visits")
    for left in (1, 0):
        shop.locator("#filters button").first.click()
        expect(shop.locator("#filters button")).to_have_count(left)
    expect(shop.locator("#verdict:not(.stale)")).to_contain_text("12,000 lines · 3,724")
    expect(shop.locator("#verdict .verdict .caution")).to_have_count(0)


def test_one_of_several_hosts_can_be_picked(open_empty):
    hosts = {"shop.example": 300, "blog.example": 200, "made-up.example": 1}
    page = open_empty()
    lines = [log_line(f"/{host[:4]}/{n}", host=host) for host, requests in hosts.items() for n in range(requests)]
    drop(page, {"cdn.log": "".join(lines)})
    expect(page.locator("#host-choice option")).to_have_text(["All hosts together", "shop.example", "blog.example"])
    page.get_by_role("button", name="Work on blog.example").click()
    expect(page.locator("#filters")).to_contain_text("blog.example")
    expect(page.locator("#diagnosis:not(.stale)")).to_contain_text("200 requests")
    page.select_option("#host-choice select", "shop.example")
    expect(page.locator("#diagnosis:not(.stale)")).to_contain_text("300 requests")
    expect(page.locator("#host-choice option")).to_have_count(3)


def test_the_week_and_a_deploy_are_followed_up_as_in_the_terminal(open_page, robolog, root):
    log, new, old = (root / "samples" / name for name in ["deploy.log.gz", "new.txt", "live.txt"])

    def answer(*arguments):
        return json.loads(subprocess.check_output([robolog, "followup", log, *arguments, "--format", "json"]))["answer"]

    page = open_page(log, "--robots", new, "--baseline", old)
    show(page, "followup")
    result = page.locator("#look-back")
    expect(result).to_contain_text(answer())
    expect(result.locator("figure")).to_have_count(3)
    page.get_by_label("The deploy of my draft").check()
    expect(result).to_contain_text(answer("--robots", new, "--baseline", old))
    with zipfile.ZipFile(download(page, "followup.zip").path()) as archive:
        assert json.loads(archive.read("report.json"))["decision"] == "act-now"
    page.get_by_label("Day of the deploy").fill("2026-05-01")
    expect(result.locator(".alert")).to_contain_text("Day of the deploy")

    later = open_page(log)
    drop(later, {"robots.txt": new.read_text(), "robots-old.txt": old.read_text()})
    expect(later.locator("#look-back h1")).to_have_text("Act now")


def test_every_report_and_a_snapshot_can_be_downloaded(shop, replay, root, tmp_path):
    type_at_end_of(shop, 7, "earch")
    names = ["robots.txt", "report.html", "report.zip", "diagnosis.html", "diagnosis.zip", "snapshot.tsv.gz"]
    files = {name: download(shop, name).path() for name in names}
    with zipfile.ZipFile(files["report.zip"]) as archive:
        assert json.loads(archive.read("report.json"))["decision"] == "check"
        assert archive.read("report.html") == files["report.html"].read_bytes()
        assert archive.read("robots.txt").decode() == files["robots.txt"].read_text() == shop.input_value("#draft")
    with zipfile.ZipFile(files["diagnosis.zip"]) as archive:
        assert archive.read("suggestions.html") == files["diagnosis.html"].read_bytes()
    assert replay(files["snapshot.tsv.gz"])["totals"] == replay(root / "samples/access.log.gz")["totals"]


def test_no_view_names_a_flag_a_command_or_a_code_or_is_wider_than_a_phone(open_empty, root):
    codes = re.findall(r'"([a-z]+(?:-[a-z]+)+)", (?:Error|Warning|Note)', (root / "src/finding/code.rs").read_text())
    assert len(codes) > 50
    forbidden = re.compile("|".join([r"--[a-z]", r"robolog (ui|replay|lint|diff|test|inspect)", "landing", *codes]))
    page = open_empty(viewport={"width": 375, "height": 667})
    page.get_by_role("button", name="sample shop").click()
    for stage in ["Try a draft", "See what came"]:
        page.get_by_role("button", name=stage).click()
        expect(page.locator("#entries li")).to_have_count(3)
        parts = {"crawl": "#diagnosis h1", "change": ".policy", "safe": "#verdict h1", "followup": "#look-back h1"}
        for view, part in parts.items():
            show(page, view)
            expect(page.locator(part).first).to_be_visible()
            expect(page.locator(".stale:visible")).to_have_count(0)
            assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert forbidden.findall(" ".join(page.locator("body > :not(script)").all_text_contents())) == []
