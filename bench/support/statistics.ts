const sortAscending = (values) => values.toSorted((a, b) => a - b);

export function roundTo(value, decimalCount) {
  return Number(value.toFixed(decimalCount));
}

export function getMedian(values) {
  const sortedValues = sortAscending(values);
  const middleIndex = (values.length - 1) / 2;
  return (sortedValues[Math.floor(middleIndex)] + sortedValues[Math.ceil(middleIndex)]) / 2;
}

/** Uses the nearest-rank method. `percent` is greater than 0 and at most 100. */
export function getPercentile(values, percent) {
  return sortAscending(values)[Math.ceil((values.length * percent) / 100) - 1];
}

export async function measureDurationMs(operation) {
  const startedAt = performance.now();
  await operation();
  return performance.now() - startedAt;
}
