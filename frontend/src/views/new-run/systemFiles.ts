/** Each model enters once for each file of a system prompt, and is named after it. */

import type { EntrantInput } from "@/api/schema";
import { type Entered, modelOf, settingsOf, spell } from "./entrants";

export type SystemFile = { name: string; prompt: string };

const UTF_16: Record<string, string> = { "255,254": "utf-16le", "254,255": "utf-16be" };

export async function readSystemFile(file: File): Promise<SystemFile> {
  const bytes = new Uint8Array(await file.slice(0, 1e6).arrayBuffer());
  let text: string;
  try {
    text = new TextDecoder(UTF_16[bytes.slice(0, 2).join()], { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not text in UTF-8 or UTF-16; save it as UTF-8.`);
  }
  const name = file.name.replace(/(?<=.)\.[^.]*$/, "");
  return { name, prompt: text.replace(/\r\n?/g, "\n").trim() };
}

/** `name` is one that a plan's `reference` may hold. */
export function oncePerFile(entrants: Entered[], files: SystemFile[]) {
  return entrants.flatMap((entrant): { entrant: Entered; name: string }[] => {
    const model = modelOf(entrant);
    const settings = settingsOf(entrant);
    if (!files.length || settings.system)
      return [{ entrant, name: settings.name ?? spell(entrant) }];
    return files.map(({ name, prompt }) => ({
      entrant: { model, ...settings, system: prompt, system_name: name } as EntrantInput,
      name: spell(
        settings.name
          ? { model: settings.name, system: name }
          : { model, ...settings, system: name },
      ),
    }));
  });
}
