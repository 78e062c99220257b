import type { LiveRun, Progress, Reading, Telemetry, Text } from "@/api/schema";

/** Everything here is bounded, so the page costs the same after a night as after a minute. */
export type LiveState = {
  progress: Progress | null;
  replies: ReadonlyMap<string, Reply>;
  readings: readonly Reading[];
};
export type Reply = { request: string; thinking: string; text: string };
export type LiveEvent = Progress | Text | Telemetry;

const KEPT_CHARACTERS = 1500;
const KEPT_READINGS = 150;

export const fromSnapshot = ({ progress, texts, telemetry }: LiveRun): LiveState =>
  [...texts, ...telemetry].reduce(apply, { progress, replies: new Map(), readings: [] });

export function apply(state: LiveState, event: LiveEvent): LiveState {
  switch (event.type) {
    case "progress":
      return { ...state, progress: event };
    case "telemetry":
      return { ...state, readings: [...state.readings, event.reading].slice(-KEPT_READINGS) };
    case "text": {
      const last = state.replies.get(event.entrant);
      const reply =
        last?.request === event.request ? last : { request: event.request, thinking: "", text: "" };
      const part = event.thinking ? "thinking" : "text";
      const grown = { ...reply, [part]: (reply[part] + event.text).slice(-KEPT_CHARACTERS) };
      return { ...state, replies: new Map(state.replies).set(event.entrant, grown) };
    }
  }
}
