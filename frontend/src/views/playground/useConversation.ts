import { useEffect, useRef, useState } from "react";
import { ApiError } from "@/api/client";
import type { Conversation, Side, SideReply } from "@/api/schema";
import { type Frame, streamReplies } from "./streamReplies";

export type Address = { url: string; model: string; key: string };
export type Settings = Omit<Conversation, "sides"> & { system: string };

export type Reply = {
  model: string;
  text: string;
  thinking: string;
  final?: SideReply;
  refusal?: string;
};
/** `replies` has a place for each side; one that was not asked holds null. */
export type Turn = { prompt: string; replies: (Reply | null)[] };

export const isComplete = ({ url, model }: Address) => Boolean(url && model);

export const hasEnded = (reply: Reply | null) => Boolean(reply?.final ?? reply?.refusal);

export function useConversation() {
  const [turns, setTurns] = useState<Turn[]>([]);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<{ detail: string } | null>(null);
  const request = useRef<AbortController>(null);
  useEffect(() => () => request.current?.abort(), []);

  /** Resolves to false if no side was asked, so that the prompt is not lost. */
  async function send(
    prompt: string,
    addresses: readonly Address[],
    { system, ...options }: Settings,
  ) {
    // A side that is still at the last message gives way.
    request.current?.abort();
    const current = new AbortController();
    request.current = current;

    let replies: Turn["replies"] = addresses.map((address) =>
      isComplete(address) ? { model: address.model, text: "", thinking: "" } : null,
    );
    let heard = false;
    const show = () => setTurns([...turns, { prompt, replies }]);
    const update = (place: number | undefined, change: (reply: Reply) => Reply) => {
      replies = replies.map((reply, each) => (reply && each === place ? change(reply) : reply));
      if (!current.signal.aborted) show();
    };

    async function ask(places: number[]) {
      const sides = places.map((place) => {
        const { url, model, key } = addresses[place] as Address;
        const messages = [
          ...(system ? [{ role: "system" as const, content: system }] : []),
          ...turns.flatMap((turn) => exchange(turn, place)),
          { role: "user" as const, content: prompt },
        ];
        return { url: url.trim(), model, key: key || null, messages };
      });
      try {
        await streamReplies({ ...options, sides }, current.signal, (frame) => {
          heard = true;
          update(places[frame.side], (reply) => grown(reply, frame));
        });
      } catch (caught) {
        // The server refuses the whole request for one side's fault; the other is asked alone.
        if (!(caught instanceof ApiError) || caught.place[0] !== "sides" || places.length < 2)
          throw caught;
        const refused = places[Number(caught.place[1])];
        update(refused, (reply) => ({ ...reply, refusal: caught.detail }));
        await ask(places.filter((place) => place !== refused));
      }
    }

    show();
    setError(null);
    setBusy(true);
    try {
      await ask(replies.flatMap((reply, place) => (reply ? place : [])));
    } catch (caught) {
      if (current.signal.aborted) return true;
      setError({ detail: (caught as Error).message });
      if (heard) return true;
      setTurns(turns);
      return false;
    } finally {
      if (request.current === current) setBusy(false);
    }
    return true;
  }

  return {
    turns,
    busy,
    error,
    send,
    stop: () => request.current?.abort(),
    clear() {
      request.current?.abort();
      setTurns([]);
    },
  };
}

/** Each side is told only its own earlier replies, and nothing of a turn that it missed. */
function exchange({ prompt, replies }: Turn, place: number): Side["messages"] {
  const text = replies[place]?.text;
  return text
    ? [
        { role: "user", content: prompt },
        { role: "assistant", content: text },
      ]
    : [];
}

function grown(reply: Reply, frame: Frame): Reply {
  if (frame.type === "reply")
    return { ...reply, text: frame.sample.text, thinking: frame.sample.thinking, final: frame };
  const part = frame.thinking ? "thinking" : "text";
  return { ...reply, [part]: reply[part] + frame.text };
}
