import { EventSourceParserStream } from "eventsource-parser/stream";
import { http } from "@/api/client";
import type { Conversation, SideReply, SideText } from "@/api/schema";

export type Frame = SideText | SideReply;

/** An EventSource cannot POST, and keys must stay out of URLs. */
export async function streamReplies(
  body: Conversation,
  signal: AbortSignal,
  onFrame: (frame: Frame) => void,
) {
  const { response } = await http.POST("/api/playground", { body, signal, parseAs: "stream" });
  await response.body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .pipeTo(new WritableStream({ write: ({ data }) => onFrame(JSON.parse(data)) }));
}
