// What `evalray doctor tests=FOLDER` runs.
const { test, expect } = require("@playwright/test");

test("health", async ({ page }) => {
  await page.goto("/");
  await page.getByRole("button").click();
  await expect(page.getByRole("button")).toBeFocused();
});
