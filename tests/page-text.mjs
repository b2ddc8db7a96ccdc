// Loads $PAGE_URL in Chromium and prints the page's text once it shows a recording.
import { execSync } from "node:child_process";
import { createRequire } from "node:module";

const { chromium } = createRequire(new URL("../web/", import.meta.url))("@playwright/test");
const browser = await chromium.launch({
  executablePath: execSync("command -v chromium", { encoding: "utf8" }).trim(),
  args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
});
try {
  const page = await browser.newPage();
  page.on("console", (message) => console.error(message.text()));
  await page.goto(process.env.PAGE_URL, { waitUntil: "commit" });
  const body = page.locator("body[data-state=ready], body[data-state=error]");
  await body.waitFor({ state: "attached", timeout: 90_000 });
  console.log(await body.innerText());
  process.exitCode = (await body.getAttribute("data-state")) === "ready" ? 0 : 1;
} finally {
  await browser.close();
}
