// These do not use Intl, because Hermes implements only part of it.
import { t } from "../runtime/translation";

const MS_PER_SECOND = 1000;
const SECONDS_PER_MINUTE = 60;
const MINUTES_PER_HOUR = 60;
const HOURS_PER_DAY = 24;
const THOUSAND = 1000;
const MILLION = 1_000_000;
/** The smallest number that would round to "1000k". */
const MIN_MILLIONS_VALUE = 999_950;
/** A smaller cost would round to "$0.00". */
const MIN_DISPLAYED_COST_USD = 0.005;

/** Returns the same duration in each unit, rounded down. */
function convertSeconds(seconds: number): { minutes: number; hours: number; days: number } {
  const minutes = Math.floor(seconds / SECONDS_PER_MINUTE);
  const hours = Math.floor(minutes / MINUTES_PER_HOUR);
  return { minutes, hours, days: Math.floor(hours / HOURS_PER_DAY) };
}

export function formatDuration(durationMs: number): string {
  const seconds = Math.max(0, Math.round(durationMs / MS_PER_SECOND));
  const { minutes, hours, days } = convertSeconds(seconds);
  if (days > 0) return t("ui.days", { days, hours: hours % HOURS_PER_DAY });
  if (hours > 0) return t("ui.hours", { hours, minutes: minutes % MINUTES_PER_HOUR });
  if (minutes > 0) return t("ui.minutes", { minutes, seconds: seconds % SECONDS_PER_MINUTE });
  return t("ui.seconds", { seconds });
}

export function formatTimeAgo(timestamp: number): string {
  const { minutes, hours, days } = convertSeconds((Date.now() - timestamp) / MS_PER_SECOND);
  if (days > 0) return t("ui.ago.days", { days });
  if (hours > 0) return t("ui.ago.hours", { hours });
  if (minutes > 0) return t("ui.ago.minutes", { minutes });
  return t("ui.ago.now");
}

function roundToOneDecimal(value: number): number {
  return Number(value.toFixed(1));
}

/** Returns a string such as "950", "12.3k" or "1.2M". */
export function formatCompactNumber(value: number): string {
  if (value >= MIN_MILLIONS_VALUE) return `${roundToOneDecimal(value / MILLION)}M`;
  if (value >= THOUSAND) return `${roundToOneDecimal(value / THOUSAND)}k`;
  return String(Math.round(value));
}

export function formatCost(costUsd: number): string {
  return costUsd > 0 && costUsd < MIN_DISPLAYED_COST_USD ? "<$0.01" : `$${costUsd.toFixed(2)}`;
}

/** Joins the non-empty `labels`, as in "codex · high". */
export function joinLabels(...labels: (string | false | null | undefined)[]): string {
  return labels.filter(Boolean).join(" · ");
}
