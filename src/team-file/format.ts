import { isDeepStrictEqual } from "node:util";
import { stringify } from "yaml";
import type { z } from "zod";
import { isRecord } from "../base/values";
import {
  delegationSettingsSchema,
  orchestratorSchema,
  roleSchema,
  teamSchema,
  type Team,
} from "../domain/team";

type Shape = Record<string, z.ZodType>;

const SHAPES_BY_FIELD: Record<string, Shape> = {
  orchestrator: orchestratorSchema.shape,
  delegation: delegationSettingsSchema.shape,
  roles: roleSchema.shape,
};

function omitDefaultFields(record: Record<string, unknown>, shape: Shape): Record<string, unknown> {
  const entries = Object.entries(shape)
    .filter(([key, schema]) => !isDeepStrictEqual(record[key], schema.safeParse(undefined).data))
    .map(([key]) => [key, omitDefaults(record[key], key)] as const);
  return Object.fromEntries(entries);
}

/** Returns `value`, which belongs to the field `fieldName`, without the nested fields that equal their defaults. */
export function omitDefaults(value: unknown, fieldName: string): unknown {
  if (Array.isArray(value)) return value.map((item) => omitDefaults(item, fieldName));
  const shape = SHAPES_BY_FIELD[fieldName];
  return shape && isRecord(value) ? omitDefaultFields(value, shape) : value;
}

export function formatNewFile(team: Team, isJson: boolean): string {
  const fields = omitDefaultFields(team, teamSchema.shape);
  return isJson ? `${JSON.stringify(fields, null, 2)}\n` : stringify(fields, { lineWidth: 0 });
}
