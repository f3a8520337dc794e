"""The workbench's editor: its figures, its long lines, and the buttons that change the draft."""

import re

import pytest
from playwright.sync_api import expect

from workbench import MISALIGNMENT, UNCHANGED, WRAPPING_LINES, beside, decides, drop, show, type_at_end_of


def test_the_buttons_click_a_draft_into_shape_and_undo_takes_each_back(shop, root):
    expect(beside(shop, 7)).to_have_text(["339", "51"])
    findings = shop.locator("#draft-findings")
    for rule, button in [
        ("Disallow: /s", "Change line 7"),
        ("Disallow: /assets/", "Remove line 9"),
        ("Disallow: /Print/", "Change line 8"),
        ("Disallow: /account/", "Add the line"),
    ]:
        finding = findings.locator("article", has=shop.get_by_text(rule, exact=True))
        finding.get_by_role("button", name=button).first.click()
        expect(finding).to_have_count(0)
    decides(shop, "No harm found")
    lines = shop.input_value("#draft").split("\n")
    assert {"Disallow: /search", "Disallow: /account/"} < set(lines) and "Disallow: /assets/" not in lines
    expect(beside(shop, lines.index("Disallow: /print/") + 1)).to_have_text(["103", "0"])

    for _ in range(3):
        shop.get_by_role("button", name="Undo").click()
    shop.keyboard.press("Control+z")
    expect(shop.locator("#draft")).to_have_value((root / "samples/new.txt").read_text())
    shop.keyboard.press("Control+Shift+z")
    decides(shop, "Check before shipping")


def test_a_slow_double_click_applies_one_fix(open_empty):
    page = open_empty()
    page.get_by_role("button", name="Type or paste").click()
    page.fill("#draft", "User-agent: *\nDisallow: a/\nDisallow: b/\n")
    page.get_by_role("button", name="Change line 2").click()
    # The second click of the pair comes when the next fix has taken the first one's place.
    page.get_by_role("button", name="Change line 3").hover()
    expect(page.locator("#draft-findings button:enabled")).to_have_count(1)
    page.get_by_role("button", name="Change line 3").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert page.input_value("#draft") == "User-agent: *\nDisallow: /a/\nDisallow: b/\n"
    page.get_by_role("button", name="Change line 3").click()
    expect(page.locator("#draft")).to_have_value("User-agent: *\nDisallow: /a/\nDisallow: /b/\n")


def test_a_fix_that_would_do_harm_has_a_button_only_for_its_harmless_part(shop):
    own_group = "User-agent: Googlebot\nDisallow: /print/\n"
    shop.fill("#draft", f"User-agent: *\nDisallow: /sale/\nDisallow: /search\n\n{own_group}")
    shop.locator("#draft-findings article", has_text="Copy only line 3").get_by_role("button").last.click()
    expect(shop.locator("#draft")).to_have_value(re.compile("Googlebot\nDisallow: /search\nDisallow: /print/\n$"))


def test_no_button_shuts_out_a_search_engine(open_empty):
    page = open_empty()
    page.get_by_role("button", name="Type or paste").click()
    for draft in [
        "User-agent: *\nDisallow: https://a.example/",
        "User-agent: *\nDisallow: /a /",
        "User-agent: *\nDisallow: /\nAllow: /",
        "User-agent: Googelbot\nDisallow: /",
    ]:
        page.fill("#draft", draft)
        expect(page.locator("#draft-findings:not(.stale) article").first).to_be_visible()
        assert page.locator("#draft-findings button").count() == 0, draft


@pytest.mark.parametrize("width", [1280, 375])
def test_an_added_line_and_the_focus_come_into_sight(open_page, root, tmp_path, width):
    (tmp_path / "live.txt").write_text("User-agent: *\n" + "".join(f"Disallow: /idle-{n}/\n" for n in range(200)))
    page = open_page(root / "samples/access.log.gz", "--baseline", "live.txt", viewport={"width": width, "height": 700})
    show(page, "change")
    page.locator(".offer", has_text="/print/").get_by_role("button", name="Add").click()
    expect(page.locator("#draft")).to_be_focused()
    expect(page.locator("#remark")).to_contain_text("added 2 lines, at line 203")
    expect(page.locator("#selection")).to_be_in_viewport(ratio=0.9)
    expect(page.locator("#beside:not(.stale) [data-line='203']")).to_be_in_viewport()


def test_a_long_file_opens_on_its_harmful_line(open_page, root, tmp_path):
    idle = "".join(f"Disallow: /idle-{n}/\n" for n in range(200))
    (tmp_path / "live.txt").write_text(f"User-agent: *\n{idle}")
    (tmp_path / "new.txt").write_text(f"User-agent: *\n{idle}Disallow: /sale/\n")
    page = open_page(root / "samples/access.log.gz", "--robots", "new.txt", "--baseline", "live.txt")
    page.set_viewport_size({"width": 1280, "height": 1100})
    expect(page.locator("#beside [data-line='202']")).to_be_in_viewport()


@pytest.mark.parametrize(("width", "zoom"), [(1280, 1), (1280, 1.1), (375, 1)])
def test_long_lines_wrap_and_the_figures_stay_beside_their_lines(shop, width, zoom):
    shop.evaluate(f"document.documentElement.style.zoom = {zoom}")
    lines = ["User-agent: *", *WRAPPING_LINES, *["#"] * 3000, "Disallow: /teas/"]
    drop(shop, {"long.txt": "\n".join(lines)}, on="#draft")
    expect(beside(shop, len(lines)).first).to_be_attached()
    shop.set_viewport_size({"width": width, "height": 700})
    shop.wait_for_function(f"() => ({MISALIGNMENT})().every((pixels) => Math.abs(pixels) <= 2)", timeout=5000)
    assert shop.locator("#draft").evaluate("area => area.scrollWidth <= area.clientWidth")
    assert shop.locator("#numbers").inner_text().count("↳") >= len(WRAPPING_LINES)


def test_the_figures_follow_the_typing_and_are_those_of_a_replay(shop, replay, root, tmp_path):
    first_text = shop.input_value("#draft")
    type_at_end_of(shop, 7, "earch\nDissallow: /guides/")
    expect(beside(shop, 8).first).to_be_visible()
    (tmp_path / "typed.txt").write_text(shop.input_value("#draft"))
    for row in replay(root / "samples/access.log.gz", draft=tmp_path / "typed.txt")["lines"]:
        expect(beside(shop, row["line"])).to_have_text([f"{row['requests']:,}", f"{row['landings']:,}"])

    shop.locator("#draft-findings article", has_text="Dissallow").locator("button").last.click()
    expect(shop.locator("#draft")).to_have_value(re.compile("\nDisallow: /guides/\n"))
    shop.focus("#draft")
    for _ in range(12):
        shop.keyboard.press("Control+z")
    expect(shop.locator("#draft")).to_have_value(first_text)


def test_old_figures_look_old_and_a_late_answer_replaces_no_newer_one(served_shop, root):
    # The first answer is held back, and abort() is made to come too late to stop it.
    served_shop.evaluate("""() => {
      const real = fetch;
      window.fetch = async (path, request) => {
        const isFirst = path === "figures" && !window.release;
        const held = isFirst && new Promise((resolve) => { window.release = resolve; });
        const response = await real(path, { ...request, signal: undefined });
        return (await held, response);
      };
    }""")
    served_shop.fill("#draft", "User-agent: *\nDisallow: /\n")
    served_shop.wait_for_function("() => window.release !== undefined")
    expect(served_shop.locator("#beside")).to_have_css("opacity", "0.35")
    expect(served_shop.get_by_role("button", name="Remove line 9")).to_be_disabled()

    served_shop.fill("#draft", (root / "samples/live.txt").read_text())
    decides(served_shop, UNCHANGED)
    served_shop.evaluate("window.release()")
    show(served_shop, "change")
    expect(served_shop.locator("#suggestions:not(.stale) .offer")).to_have_count(3)
    decides(served_shop, UNCHANGED)


def test_it_fits_a_phone_prints_the_whole_draft_and_says_when_robolog_has_gone(served_shop):
    served_shop.set_viewport_size({"width": 375, "height": 667})
    served_shop.fill("#draft", "User-agent: *\n" + "".join(f"Disallow: /folder-{number}/\n" for number in range(60)))
    served_shop.fill("#query", "teas")
    served_shop.click("#show-options")
    expect(served_shop.locator("#saved")).to_be_in_viewport()
    expect(served_shop.locator("#saved")).to_have_text("Not saved")
    expect(served_shop.locator("#found td").first).to_be_visible()
    assert served_shop.evaluate("document.documentElement.scrollWidth") <= 375
    served_shop.emulate_media(media="print")
    assert served_shop.locator("#editor").evaluate("editor => editor.scrollHeight <= editor.clientHeight")
    served_shop.emulate_media(media="screen")

    served_shop.server.kill()
    served_shop.fill("#draft", "User-agent: *\n")
    expect(served_shop.locator("#verdict")).to_have_text(re.compile("^robolog does not answer"))
    expect(served_shop.locator("#beside b")).to_have_count(0)
