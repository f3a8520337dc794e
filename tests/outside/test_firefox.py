"""The main jobs in Firefox. Playwright drives only a Firefox of its own, so these tests use Selenium."""

import shutil
import subprocess

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

from workbench import MISALIGNMENT, ONE_FILE, WRAPPING_LINES, assert_is_the_commands_report


class Firefox:
    def __init__(self, driver, downloads):
        self.driver = driver
        self.downloads = downloads

    def until(self, condition):
        wait = WebDriverWait(self.driver, 30, poll_frequency=0.1, ignored_exceptions=[StaleElementReferenceException])
        return wait.until(lambda _: condition())

    def find(self, selector, text=""):
        """Waits for an element that is shown, is switched on, and holds some text."""

        def first():
            elements = self.driver.find_elements(By.CSS_SELECTOR, selector)
            return next((one for one in elements if one.is_displayed() and one.is_enabled() and text in one.text), None)

        return self.until(first)

    def click(self, selector, text=""):
        def try_once():
            element = self.find(selector, text)
            self.driver.execute_script("arguments[0].scrollIntoView({ block: 'center' })", element)
            element.click()
            return True

        self.until(try_once)

    def download(self, name):
        (self.downloads / name).unlink(missing_ok=True)
        self.click("#downloads summary")
        self.click(f"[data-download='{name}']")
        return self.downloaded(name)

    def downloaded(self, name):
        file = self.downloads / name
        self.until(lambda: file.exists() and not list(self.downloads.glob("*.part")) and file.stat().st_size)
        return file

    def add_files(self, *paths):
        self.find("#inputs")
        self.driver.find_element(By.CSS_SELECTOR, "#inputs input[multiple]").send_keys("\n".join(map(str, paths)))

    def set_offline(self, is_offline):
        with self.driver.context(self.driver.CONTEXT_CHROME):
            self.driver.execute_script("Services.io.offline = arguments[0]", is_offline)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    browser, driver = shutil.which("firefox-esr"), shutil.which("geckodriver")
    assert browser and driver, "firefox-esr or geckodriver is not on PATH"
    downloads = tmp_path_factory.mktemp("downloads")
    options = webdriver.FirefoxOptions()
    options.binary_location = browser
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    with webdriver.Firefox(
        options, webdriver.FirefoxService(driver, service_args=["--allow-system-access"])
    ) as started:
        started.set_window_size(1280, 900)
        yield Firefox(started, downloads)


@pytest.fixture(params=["server", "file"])
def workbench(firefox, start_workbench, request):
    """Opens a new tab with the page of `robolog ui`, or with robolog.html from disk and the network off."""
    is_offline = request.param == "file"
    firefox.driver.switch_to.new_window("tab")
    firefox.set_offline(is_offline)
    firefox.driver.get(ONE_FILE.as_uri() if is_offline else start_workbench()[1])
    firefox.find("#welcome")
    assert not (is_offline and firefox.driver.execute_script("return navigator.onLine"))
    yield
    firefox.set_offline(False)


def test_each_report_is_the_commands_and_a_reload_keeps_the_draft(firefox, workbench, robolog, root, tmp_path):
    names = ["deploy.log.gz", "live.txt", "new.txt"]
    firefox.add_files(*(shutil.copy(root / "samples" / name, tmp_path) for name in names))
    firefox.find("#verdict:not(.stale) h1", "Do not ship")
    for name, arguments in {
        "report.zip": ["replay", "--robots", "new.txt", "--baseline", "live.txt"],
        "diagnosis.zip": ["suggest", "--baseline", "live.txt"],
        "followup.zip": ["followup"],
    }.items():
        assert_is_the_commands_report(firefox.download(name), [robolog, *arguments, "deploy.log.gz"], tmp_path)

    firefox.find("#draft").send_keys("# a remark")
    draft = firefox.download("robots.txt").read_text()
    firefox.driver.refresh()
    assert "# a remark" in draft and firefox.find("#draft").get_property("value") == draft


def test_own_files_give_a_diagnosis_a_draft_a_decision_and_a_download(firefox, workbench, root):
    firefox.add_files(root / "samples/access.log.gz", root / "samples/live.txt")
    firefox.find("#diagnosis h1", "47% of the crawl")
    firefox.click(".family summary", "/search")
    firefox.click(".family button", "See the rules")
    firefox.click("#suggestions:not(.stale) .offer[data-family^='/search'] button")
    firefox.find("#remark", "added 2 lines")
    firefox.click("#policies:not(.stale) button")
    firefox.find("#policies:not(.stale)", "It lets in no known crawler for AI training")

    firefox.click("#views a", "safe")
    firefox.find("#verdict:not(.stale) .card", "newly blocked")
    draft = firefox.find("#draft").get_property("value")
    assert "Disallow: /search\n" in draft and "User-agent: GPTBot\n" in draft
    assert firefox.download("robots.txt").read_text() == draft


def test_the_sample_is_fixed_typed_in_and_followed_up(firefox, workbench):
    firefox.click("[data-sample=start]")
    firefox.click("[data-sample=drafted]")
    firefox.find("#verdict:not(.stale) h1", "Do not ship")
    firefox.click("#draft-findings button", "Change line 7")
    firefox.find("#verdict:not(.stale) h1", "Check before shipping")

    area = firefox.find("#draft")
    area.clear()
    area.send_keys("\n".join(["User-agent: *", *WRAPPING_LINES, "Disallow: /teas/"]).replace("\t", " "))
    firefox.find("#beside:not(.stale) [data-line='5'] .flag.error")
    assert firefox.driver.execute_script(f"return ({MISALIGNMENT})()") == pytest.approx([0, 0], abs=2)

    firefox.click("[data-sample=deployed]")
    firefox.find("#look-back h1", "Act now")
    firefox.click("#subject label", "The last week")
    firefox.find("#look-back h2", "Day by day")


def test_the_forwarded_pages_find_a_url_and_give_the_draft(firefox, robolog, root, tmp_path):
    given = [root / "samples/access.log.gz", "--baseline", root / "samples/live.txt", "--out"]
    subprocess.run([robolog, "replay", *given, tmp_path / "a", "--robots", root / "samples/new.txt"], check=True)
    firefox.driver.get((tmp_path / "a/report.html").as_uri())
    firefox.find("#search input").send_keys("https://shop.example/sale/ceylon")
    firefox.find("#search tbody", "Pages that lose search visits")

    subprocess.run([robolog, "suggest", *given, tmp_path / "b"], check=True)
    firefox.driver.get((tmp_path / "b/suggestions.html").as_uri())
    (firefox.downloads / "robots.txt").unlink(missing_ok=True)
    firefox.click("a.button", "Save it")
    assert firefox.downloaded("robots.txt").read_text() == (tmp_path / "b/draft.txt").read_text()
