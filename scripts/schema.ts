// Prints the JSON Schema of a team file: npx tsx scripts/schema.ts > schema/team.schema.json
import { z } from "zod";
import { teamSchema } from "../src/domain/team";

const schema = z.toJSONSchema(teamSchema, { io: "input", target: "draft-7" });
console.log(JSON.stringify({ title: "Agent Teams team file", ...schema }, null, 2));
