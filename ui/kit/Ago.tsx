import { type ReactNode, useSyncExternalStore } from "react";

const TICK_MILLISECONDS = 20_000;
const UNITS = { year: 31_536_000, month: 2_592_000, day: 86_400, hour: 3600, minute: 60 } as const;
const format = new Intl.RelativeTimeFormat("en");

function everyTick(tell: () => void): () => void {
  const timer = setInterval(tell, TICK_MILLISECONDS);
  return () => clearInterval(timer);
}

function relative(date: Date): string {
  const seconds = (date.getTime() - Date.now()) / 1000;
  const unit = (Object.keys(UNITS) as (keyof typeof UNITS)[]).find((each) => Math.abs(seconds) >= UNITS[each]);
  return unit ? format.format(Math.round(seconds / UNITS[unit]), unit) : "just now";
}

/** A time, given as text or in seconds, as the distance from now. */
export function Ago({ time }: { time?: string | number }): ReactNode {
  const date = new Date(typeof time === "number" ? time * 1000 : (time ?? ""));
  const words = useSyncExternalStore(everyTick, () => relative(date));
  if (Number.isNaN(date.getTime())) return null;
  return (
    <time dateTime={date.toISOString()} title={date.toString()}>
      {words}
    </time>
  );
}
