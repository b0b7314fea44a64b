export { default } from "./server/index.js";
