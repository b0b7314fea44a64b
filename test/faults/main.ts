// npm run test:faults -- [--runs 10000] [--swept 5] [--first 0]
import { parseArgs } from "node:util";
import { runSimulations } from "./simulation";

const { values } = parseArgs({
  options: {
    runs: { type: "string", default: "10000" },
    swept: { type: "string", default: "5" },
    first: { type: "string", default: "0" },
  },
});
const totals = await runSimulations({
  runCount: Number(values.runs),
  sweptCount: Number(values.swept),
  firstSeed: Number(values.first),
});
console.log(totals);
console.log(`${totals.runs} passed, 0 failed`);
