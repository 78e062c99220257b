/** The server speaks of flags, variables and fields of the API; the dashboard has its own names. */

import { heading } from "@/format";

export type Rewording = readonly [RegExp, string];

export const GIVE_KEY = /set BAKEOFF_API_KEY\b[^.;]*/g;

const PHRASES: Rewording[] = [
  // A plan holds no key, so for a run the server's environment is the only place for one.
  [GIVE_KEY, "start the bakeoff server with this address's key in `BAKEOFF_API_KEYS`"],
  [/raise (BAKEOFF_\w+)/g, "start the bakeoff server with a larger `$1`"],
  [/--template '(\{\{.*?\}\})'/g, "“Build each prompt from a template”, as in `$1`"],
  [/--template\b/g, "“Build each prompt from a template”"],
  [/ --expected-column COLUMN/g, " and “Answer column”"],
  [/--prompt-column(?: (?:'[^']*'|[^\s,]+))?/g, "“Prompt column”"],
  [/--expected-column(?: (?:'[^']*'|[^\s,]+))?/g, "“Answer column”"],
  [/--id-column\b/g, "“Id column”"],
  [/--slots 1 --no-cache repeats/g, "one answer at once, with none reused, repeats"],
  [/--no-cache asks again/g, "untick “Reuse earlier answers” to ask again"],
  [/enter a model with @temp=/g, "add a variant with a “Temperature”"],
  [/use --budget\b/g, "set a “Time budget”"],
  [/--until-sure\b/g, "“Stop when sure”"],
  [/--judge-all marks checked ones too/g, "tick “Also mark the cases that have checks”"],
  [/--max-tokens\b/g, "“Tokens per answer”"],
  [/--thinking-tokens\b/g, "“Extra tokens for thinking”"],
  [/use --runtime process\b/g, "set “Runtime” to “Plain processes”"],
  [/use --runtime docker\b/g, "set “Runtime” to “Docker containers”"],
  [/and use --server\b/g, "and open its dashboard"],
  [/enter it with @think=off/g, "add a variant with “Thinking” off"],
  [/raise it with @ctx=N/g, "add a variant with a larger “Context size”"],
  [/add @name=OTHER/g, "give it a “Name in reports”"],
  [/sets num_ctx, which needs/g, "needs"],
  [/with `bakeoff export RUN --format json`/g, "as JSON"],
  [/(`bakeoff history`|\/api\/runs) lists/g, "History lists"],
  [/; \/api\/(models|pulls) lists what is/g, " any more"],
];

export const reworded = (text: string, phrases: readonly Rewording[] = PHRASES) =>
  phrases.reduce((result, [phrase, own]) => result.replace(phrase, own), text);

/** By the end of the route and the field's path, as in `/api/runs needs min_tps`. First match. */
const LABELS: Record<string, string> = {
  "judge model": "Judge model",
  "judge endpoint": "Judge endpoint",
  "judge prompt": "Judge prompt",
  "share url": "Server",
  "share token": "Its sharing token",
  "pulls name": "Model name",
  "entrants name": "Name in reports",
  "entrants endpoint": "Its own endpoint",
  entrants: "Models",
  cases: "Prompts",
  url: "Endpoint",
  key: "API key",
  ctx: "Context size",
  think: "Thinking",
  kv: "KV cache",
  flash: "Flash attention",
  quant: "Quantization",
  ollama: "Ollama version",
  system: "System prompt",
  expected: "Expected answer",
  "playground max_tokens": "Tokens per reply",
  max_tokens: "Tokens per answer",
  thinking_tokens: "Extra tokens for thinking",
  slots: "Answers at once",
  budget_s: "Time budget",
  min_quality: "Least Quality",
  min_tps: "Least tokens per second",
  max_memory_bytes: "Most memory",
  max_ctx: "Largest context",
  "needs max_wait_s": "Longest wait for a reply",
  max_wait_s: "Longest wait for a first token",
  patience_s: "Patience",
  repeat: "Answers to each case",
  within: "Close enough within",
  temp: "Temperature",
  tps: "TPS weight",
  ttft: "TTFT weight",
  quality: "Quality weight",
  q: "Search",
};
// Steps of a path that name a type of a union, or a part of the request.
const NOT_A_FIELD = /[^a-z_]|^(bool|str|int|float|body|query|path)$/;

/** A 422 reads `sides.1.url: what is wrong`. */
export function labelled(route: string, detail: string): { detail: string; place: string[] } {
  const [, path = "", fault = detail] = detail.match(/^(.*?): (.*)/) ?? [];
  const place = path.split(".");
  const fields = place.filter((step) => !NOT_A_FIELD.test(step));
  const last = fields.at(-1);
  if (!last) return { detail: fault, place };
  const whole = ` ${route.split("/").at(-1)} ${fields.join(" ")}`;
  const known = Object.entries(LABELS).find(([end]) => whole.endsWith(` ${end}`));
  return { detail: `${known?.[1] ?? heading(last)}: ${fault}`, place };
}
