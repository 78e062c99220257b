import { useEffect, useRef, useState } from "react";
import type { Conversation, Message, SideReply } from "@/api/schema";
import { type Frame, streamReplies } from "./streamReplies";

export type Address = { url: string; model: string; key: string };
export type Settings = Omit<Conversation, "sides"> & { system: string };

export type Reply = { model: string; text: string; thinking: string; final?: SideReply };
/** `replies` has a place for each side; one that was not asked holds null. */
export type Turn = { prompt: string; replies: (Reply | null)[] };

export const isComplete = ({ url, model }: Address) => Boolean(url && model);

export function useConversation() {
  const [turns, setTurns] = useState<Turn[]>([]);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<{ detail: string } | null>(null);
  const request = useRef<AbortController>(null);
  useEffect(() => () => request.current?.abort(), []);

  /** Resolves to false if the server took no part of it, so that the prompt is not lost. */
  async function send(
    prompt: string,
    addresses: readonly Address[],
    { system, ...options }: Settings,
  ) {
    const asked = addresses.flatMap((address, place) =>
      isComplete(address) ? { address, place } : [],
    );
    const sides = asked.map(({ address, place }) => ({
      ...address,
      key: address.key || null,
      messages: [
        ...(system ? [{ role: "system" as const, content: system }] : []),
        ...turns.flatMap((turn) => exchange(turn, place)),
        { role: "user" as const, content: prompt },
      ],
    }));
    const opening = addresses.map((address) =>
      isComplete(address) ? { model: address.model, text: "", thinking: "" } : null,
    );
    let replies: Turn["replies"] = opening;
    const show = () => setTurns([...turns, { prompt, replies }]);

    request.current = new AbortController();
    const { signal } = request.current;
    show();
    setError(null);
    setBusy(true);
    try {
      await streamReplies({ ...options, sides }, signal, (frame) => {
        replies = replies.map((reply, place) =>
          reply && place === asked[frame.side]?.place ? grown(reply, frame) : reply,
        );
        show();
      });
    } catch (caught) {
      if (signal.aborted) return true;
      setError({ detail: (caught as Error).message });
      if (replies !== opening) return true;
      setTurns(turns);
      return false;
    } finally {
      setBusy(false);
    }
    return true;
  }

  return {
    turns,
    busy,
    error,
    send,
    stop: () => request.current?.abort(),
    clear: () => setTurns([]),
  };
}

/** Each side is told only its own earlier replies, and nothing of a turn that it missed. */
function exchange({ prompt, replies }: Turn, place: number): Message[] {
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
