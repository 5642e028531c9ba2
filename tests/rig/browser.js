// Starts the machine's own Chromium or Firefox, headless and without its calls home.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/**
 * @param {string} browser
 * @param {string[]} names
 */
function find(browser, names) {
  const setting = browser.toUpperCase();
  const folders = (process.env.PATH ?? "").split(delimiter);
  const paths = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env[setting] ?? paths.find((path) => existsSync(path));
  if (!found) throw new Error(`No ${browser} on PATH. Install it, or set ${setting} to its path.`);
  return found;
}

const chromiumOptions = () => ({
  executablePath: find("Chromium", ["chromium", "chromium-browser", "google-chrome"]),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"],
});

export const launchBrowser = () => chromium.launch(chromiumOptions());

/**
 * With a profile on disk, without which Chromium shows no notification.
 * @param {string} baseURL
 */
export const launchProfile = (baseURL) => chromium.launchPersistentContext("", { ...chromiumOptions(), baseURL });

/** Playwright drives only its own build of Firefox. Puppeteer speaks WebDriver BiDi to any. */
export async function launchFirefox() {
  const { launch } = await import("puppeteer-core");
  return launch({
    browser: "firefox",
    executablePath: find("Firefox", ["firefox-esr", "firefox"]),
    defaultViewport: { width: 1440, height: 900 },
    timeout: 120_000,
  });
}
