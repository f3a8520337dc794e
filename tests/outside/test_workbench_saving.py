"""The workbench keeps the draft, and writes its file only over a version that the user has seen."""

from playwright.sync_api import expect

from workbench import decides, download, type_at_end_of


def test_a_reload_back_and_a_new_tab_keep_the_draft(served_shop, tmp_path):
    type_at_end_of(served_shop, 7, "earch")
    text = served_shop.input_value("#draft")
    served_shop.reload()
    expect(served_shop.locator("#draft")).to_have_value(text)
    served_shop.goto("about:blank")
    served_shop.go_back()
    expect(served_shop.locator("#draft")).to_have_value(text)
    decides(served_shop, "Check before shipping")
    other = served_shop.context.new_page()
    other.goto(served_shop.url)
    expect(other.locator("#draft")).to_have_value(text)
    expect(other.locator("#saved")).to_have_text("Not saved")


def test_a_file_that_changed_on_disk_is_overwritten_only_when_the_user_says_so(served_shop, tmp_path):
    file, theirs = tmp_path / "new.txt", "User-agent: *\nDisallow: /theirs\n"
    type_at_end_of(served_shop, 7, "earch")
    mine = served_shop.input_value("#draft")
    served_shop.get_by_role("button", name="Save to new.txt").click()
    expect(served_shop.locator("#saved")).to_have_text("Saved")
    assert file.read_text() == mine

    file.write_text(theirs)
    for choice in ["Cancel", "Load that file"]:
        served_shop.click("#save")
        served_shop.get_by_role("button", name=choice).click()
    expect(served_shop.locator("#draft")).to_have_value(theirs)
    assert file.read_text() == theirs

    served_shop.click("#undo")
    file.write_text(theirs + "# again\n")
    served_shop.keyboard.press("Control+s")
    served_shop.get_by_role("button", name="Overwrite").click()
    expect(served_shop.locator("#saved")).to_have_text("Saved")
    assert file.read_text() == mine


def test_the_bar_says_saved_only_while_the_disk_holds_the_draft(served_shop, tmp_path):
    file, theirs = tmp_path / "new.txt", "User-agent: *\nDisallow: /theirs\n"
    type_at_end_of(served_shop, 7, "earch")
    mine = served_shop.input_value("#draft")
    served_shop.click("#save")
    expect(served_shop.locator("#saved")).to_have_text("Saved")
    file.write_text(theirs)
    expect(served_shop.locator("#saved")).to_contain_text("changed on disk")

    served_shop.click("#save")
    expect(served_shop.locator("#conflict")).to_be_visible()
    served_shop.keyboard.press("Escape")
    served_shop.reload()
    expect(served_shop.locator("#draft")).to_have_value(mine)
    expect(served_shop.locator("#saved")).to_contain_text("changed on disk")

    file.write_text(theirs, encoding="utf-16")
    served_shop.click("#save")
    served_shop.get_by_role("button", name="Load that file").click()
    expect(served_shop.get_by_role("alert")).to_contain_text("UTF-16")
    expect(served_shop.locator("#draft")).to_have_value(mine)


def test_one_tab_overwrites_what_another_saved_only_after_a_question(served_shop, tmp_path):
    def new_tab():
        tab = served_shop.context.new_page()
        tab.goto(served_shop.url)
        expect(tab.locator("#verdict:not(.stale) h1")).to_be_visible()
        return tab

    def save(tab, text):
        tab.fill("#draft", text)
        tab.click("#save")
        expect(tab.locator("#saved")).to_have_text("Saved")

    save(served_shop, "User-agent: *\nDisallow: /first\n")
    second = "User-agent: *\nDisallow: /second\n"
    save(new_tab(), second)
    served_shop.reload()
    decides(served_shop, "Check before shipping")
    expect(new_tab().locator("#draft")).to_have_value(second)

    served_shop.fill("#draft", "User-agent: *\nDisallow: /\n")
    decides(served_shop, "Do not ship")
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

    assert download(page, "robots.txt").path().read_bytes() == original + b"#"
    assert not page.evaluate(warns)
