import type { SuiteEntry } from "@/api/schema";

/** The name of each category of a suite, as in `standard:coding`. */
export const partsOf = ({ name, categories }: SuiteEntry) =>
  Object.entries(categories ?? {}).map(([category, open]) => ({
    name: `${name}:${category}`,
    category,
    open,
  }));

/** Of the chosen names, the one for this suite or for a category of it. */
export const chosenOf = (entry: SuiteEntry, chosen: string[]) =>
  [entry, ...partsOf(entry)].find(({ name }) => chosen.includes(name))?.name;

/** How many of the chosen cases need a judge. */
export const openCases = (entries: SuiteEntry[], chosen: string[]) =>
  entries
    .flatMap((entry) => [
      { name: entry.name, open: entry.cases - entry.checked },
      ...partsOf(entry),
    ])
    .reduce((sum, { name, open }) => sum + (chosen.includes(name) ? open : 0), 0);
