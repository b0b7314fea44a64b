import en from "../../locales/en.json";
import ko from "../../locales/ko.json";

export const resources = { en, ko };
