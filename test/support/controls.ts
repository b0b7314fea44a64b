// Locators and actions for the controls of every screen. `scope` is a page or a locator.

/** A string `name` must match exactly. */
export function getButton(scope, name) {
  return scope.getByRole("button", { name, exact: typeof name === "string" });
}

export function clickButton(scope, name) {
  return getButton(scope, name).click();
}

export function getTextbox(scope, name) {
  return scope.getByRole("textbox", { name, exact: true });
}

/** Selects a tab or an option of a segmented control. */
export function clickRadio(scope, name) {
  return scope.getByRole("radio", { name, exact: true }).click();
}

export function waitForText(scope, text) {
  return scope.getByText(text).first().waitFor();
}

/** Returns the open tab, screen or settings screen. */
export function getContent(page) {
  return page.getByTestId("content");
}

export function getDialog(page) {
  return page.getByRole("dialog");
}

/** Returns the plugin's button above the composer of the open chat. */
export function getPill(page) {
  return page.getByTestId("pills").getByRole("button");
}

/** Clicks a button of the open dialog, and waits until the dialog has closed. */
export async function closeDialogWith(page, buttonName) {
  await clickButton(getDialog(page), buttonName);
  await getDialog(page).waitFor({ state: "detached" });
}

/** Opens the picker of the field `label`, and selects the first option that matches `query`. */
export async function selectOption(page, label, query) {
  await clickButton(page, new RegExp(`^${label}: `));
  await getDialog(page).getByRole("textbox").fill(query);
  await getDialog(page).getByRole("radio").first().click();
}
