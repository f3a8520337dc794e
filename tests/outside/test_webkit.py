"""robolog.html from disk in WebKitGTK, which has Safari's engine and so its rules for workers."""

import os
import shutil
import subprocess

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

from workbench import ONE_FILE


@pytest.fixture
def webkit():
    """The browser has no headless mode, so it gets a screen of its own."""
    driver = shutil.which("WebKitWebDriver")
    assert driver, "WebKitWebDriver is not on PATH"
    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as screen:
        try:
            environment = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            with webdriver.WebKitGTK(service=webdriver.WebKitGTKService(driver, env=environment)) as started:
                yield started
        finally:
            screen.terminate()


def test_a_page_that_was_opened_from_disk_reads_files(webkit, replay, root):
    def wait_for(selector, text):
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        WebDriverWait(webkit, 60).until(lambda _: text in webkit.execute_script(script, selector))

    webkit.get(ONE_FILE.as_uri())
    wait_for("#welcome:not([hidden])", "sample shop")
    picker = webkit.find_element(By.CSS_SELECTOR, "#inputs input[multiple]")
    # This driver gives files only to an input that can be seen.
    webkit.execute_script("arguments[0].style = 'position: static; width: 9rem; height: 2rem; opacity: 1'", picker)
    picker.send_keys("\n".join(str(root / "samples" / name) for name in ["access.log.gz", "live.txt", "new.txt"]))
    wait_for("#verdict:not(.stale)", replay(root / "samples/access.log.gz")["answer"])
