export { default } from "./client/index.js";
