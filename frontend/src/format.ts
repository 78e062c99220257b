/** Figures are spelled as bakeoff/scoring/figures.py spells them, so that page and exports agree. */

export type Maybe = number | null | undefined;
export type Format = (value: Maybe) => string;
export type Range = { low: number; high: number };

export const UNKNOWN = "–";

const BY_DECIMALS = [0, 1, 2, 3, 4].map(
  (decimals) =>
    new Intl.NumberFormat("en", {
      minimumFractionDigits: decimals,
      maximumFractionDigits: decimals,
      roundingMode: "halfEven",
    }),
);

/** Rounds the exact binary value, half to even, as Python does. */
function fixed(value: number, decimals: number): string {
  const format = BY_DECIMALS[Math.min(Math.max(decimals, 0), 4)] as Intl.NumberFormat;
  return format.format(value.toFixed(40) as `${number}`);
}

const known =
  (write: (value: number) => string): Format =>
  (value) =>
    value == null ? UNKNOWN : write(value);

export const number = known((value) =>
  fixed(value, value ? 2 - Math.floor(Math.log10(Math.abs(Number(value.toPrecision(3))))) : 0),
);
export const whole = known((value) => fixed(value, 0));
export const points = known((value) => fixed(value, 1));
export const rate = known((value) => `${number(value)} tok/s`);
export const percent = known((value) => `${whole(value)}%`);
export const share = known((value) => percent(value * 100));
export const joules = known((value) => `${number(value)} J`);
export const capacity = known((value) => `${whole(value / 2 ** 30)} GiB`);

export const seconds = known((value) => {
  if (value < 0.9995) return `${fixed(value * 1000, value < 0.00995 ? 1 : 0)} ms`;
  if (value < 59.95) return `${fixed(value, value < 9.995 ? 2 : 1)} s`;
  const minutes = Math.floor(Math.round(value) / 60);
  if (minutes < 60) return `${minutes} min ${Math.round(value) % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
});
export const milliseconds = known((value) => seconds(value / 1000));

export const size = known((value) => {
  for (const [unit, scale] of Object.entries({ TB: 1e12, GB: 1e9, MB: 1e6, kB: 1e3 })) {
    if (value >= scale * 0.9995) return `${number(value / scale)} ${unit}`;
  }
  return `${whole(value)} B`;
});

export const range = (bounds: Range | null | undefined, format: Format = whole) =>
  bounds && `${format(bounds.low)}–${format(bounds.high)}`;

export const counted = (n: number, noun: string) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

export const day = (iso: string) => DAY.format(new Date(iso));
export const moment = (iso: string) => MOMENT.format(new Date(iso));

/** `instruction_following` becomes `Instruction following`. */
export const heading = (name: string) =>
  name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export const joined = (...parts: (string | false | null | undefined)[]) =>
  parts.filter(Boolean).join(" · ");
