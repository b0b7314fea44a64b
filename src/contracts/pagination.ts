import { z } from "zod";

const DEFAULT_PAGE_SIZE = 30;

/** The number of items to return from the start of a list. The app raises it to show more. */
export const pageLimitSchema = z.number().int().positive().default(DEFAULT_PAGE_SIZE);
