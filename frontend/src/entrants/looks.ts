/** Each entrant has a colour and a shape, so that colour never has to speak alone. */

export type Look = { color: string; shape: string; hollow: boolean };
export type Looks = (name: string) => Look;

const COLORS = 12;

// Around the origin and about 12 wide: disc, square, triangle, diamond, wedge and star.
const SHAPES = [
  "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
  "M-4.5-4.5h9v9h-9z",
  "M0-6.3L6 4H-6z",
  "M0-6L6 0L0 6L-6 0z",
  "M0 6.3L6-4H-6z",
  "M0-6.5L2.1-2.7L6.3-1.9L3.4 1.3L3.9 5.5L0 3.7L-3.9 5.5L-3.4 1.3L-6.3-1.9L-2.1-2.7z",
];

function favouriteSlot(name: string): number {
  let hash = 0;
  for (const character of name) hash = (hash * 17_402 + character.charCodeAt(0)) % 1_000_003;
  return hash % COLORS;
}

function lookAt(slot: number): Look {
  const shape = SHAPES[(slot + Math.floor(slot / COLORS)) % SHAPES.length] as string;
  const color = slot % COLORS;
  return { color: `var(--entrant-${color})`, shape, hollow: color >= SHAPES.length };
}

/**
 * A look follows from the name, so it holds across views, runs and browsers. Where two of `names`
 * want the same one, the later in the alphabet takes a free one.
 */
export function looksOf(names: readonly string[]): Looks {
  const owners = new Map<number, string>();
  const displaced: string[] = [];
  for (const name of [...new Set(names)].sort()) {
    if (owners.has(favouriteSlot(name))) displaced.push(name);
    else owners.set(favouriteSlot(name), name);
  }
  for (const name of displaced) {
    let slot = favouriteSlot(name);
    // Once every colour is taken, colours repeat with other shapes.
    const firstOfRound = Math.floor(owners.size / COLORS) * COLORS;
    while (owners.has(firstOfRound + slot)) slot = (slot + 1) % COLORS;
    owners.set(firstOfRound + slot, name);
  }
  const slots = new Map([...owners].map(([slot, name]) => [name, slot]));
  return (name) => lookAt(slots.get(name) ?? favouriteSlot(name));
}
