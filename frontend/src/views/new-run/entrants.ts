/** An entrant in the form: a name, which may be in the short syntax, or a model with settings. */

import type { EntrantInput } from "@/api/schema";

export type Entered = string | EntrantInput;

const parts = (text: string) => text.split(/@(?=\w+=)(.*)/s);

export const modelOf = (entrant: Entered) =>
  typeof entrant === "string" ? (parts(entrant)[0] as string) : entrant.model;

export const isVariant = (entrant: Entered) => entrant !== modelOf(entrant);

/** As the short syntax spells them. */
export function settingsOf(entrant: Entered): Record<string, string> {
  if (typeof entrant === "string") {
    const settings = parts(entrant)[1]?.split(/,(?=\w+=)/) ?? [];
    return Object.fromEntries(settings.map((setting) => setting.split(/=(.*)/s)));
  }
  return Object.fromEntries(
    Object.entries(entrant).flatMap(([key, value]) =>
      key === "model" || value == null
        ? []
        : [[key, typeof value === "boolean" ? (value ? "on" : "off") : String(value)]],
    ),
  );
}

/** Its model and settings, alike however it was entered. */
export function spell(entrant: Entered): string {
  const { name, ...settings } = settingsOf(entrant);
  const spelled = Object.entries(settings).map((setting) => setting.join("="));
  return spelled.length ? `${modelOf(entrant)}@${spelled.sort().join(",")}` : modelOf(entrant);
}

/** No two entrants of a run may have the same. */
export const nameOf = (entrant: Entered) => settingsOf(entrant).name || spell(entrant);
