import { GIVE_KEY, reworded } from "@/api/wording";

/** Unlike a run, a conversation has a field for a key, and no variants. */
export const forPlayground = (detail: string) => ({
  detail: reworded(detail, [
    [GIVE_KEY, "fill in “API key”"],
    [/raise it with @ctx=N/g, "start a new conversation"],
  ]),
});
