/** The three forms of a date that RFC 9110 has a recipient accept. Each is in UTC, whether it says so or not. */
const DATES = [
  /^\w{3}, (?<day>\d\d?) (?<month>\w{3}) (?<year>\d{4}) (?<time>[\d:]{8}) GMT$/,
  /^\w+, (?<day>\d\d)-(?<month>\w{3})-(?<year>\d\d) (?<time>[\d:]{8}) GMT$/,
  /^\w{3} (?<month>\w{3}) +(?<day>\d\d?) (?<time>[\d:]{8}) (?<year>\d{4})$/,
];

// Any number of digits is allowed, and the end of a longer wait might be no date.
const MOST_SECONDS = 2 ** 32;

/** The milliseconds that an answer's Retry-After asks for, in seconds or by a date. Nothing if it is neither. */
export function retryAfter(headers: NodeJS.Dict<string | string[]>, now: number = Date.now()): number | undefined {
  const text = [headers["retry-after"]].flat()[0]?.trim() ?? "";
  if (/^\d+$/.test(text)) return Math.min(Number(text), MOST_SECONDS) * 1000;
  const { day, month, year, time } = DATES.map((form) => form.exec(text)?.groups).find(Boolean) ?? {};
  const end = year ? Date.parse(`${day} ${month} ${fullYear(year, now)} ${time} GMT`) : Number.NaN;
  return Number.isNaN(end) ? undefined : Math.max(end - now, 0);
}

/** Two digits stand for the latest such year that is at most 50 years ahead. */
function fullYear(year: string, now: number): number {
  const latest = new Date(now).getUTCFullYear() + 50;
  return year.length === 2 ? latest - ((latest - Number(year)) % 100) : Number(year);
}
